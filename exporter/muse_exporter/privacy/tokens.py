"""Secrets that are known by their own shape."""

from muse_exporter.privacy.rule import Rule

# For prefixes that could also be the end of a word. A token may follow an escape such as \n or %20.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"

RULES = (
    Rule(
        "private",
        r"(?s)-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}\s*(?P<secret>.*?)(?:-{4,5} ?END |\Z)",
    ),
    Rule("putty-user-key", r"(?s)Private-Lines: \d+\s+(?P<secret>.*?)(?:Private-MAC|\Z)"),
    Rule("eyj", r"eyJ[\w-]{8,}(?:\.[\w-]*){0,4}"),  # JSON in base64: a JWT, or a part of one
    Rule("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"(?:gh[pousr]_|github_pat_)\w{16,}"),
    Rule("glpat- gldt- glrt- glptt- glcbt- glsa_ glc_", r"gl(?:(?:pat|dt|rt|ptt|cbt)-|sa_|c_)[\w.=+/-]{16,}"),
    Rule("xox xapp-", r"(?:xox[a-z](?:\.xox[a-z])?|xapp)-[\w-]{10,}"),
    Rule("akia asia", r"A[KS]IA[A-Z0-9]{16}\W{1,5}(?P<secret>[A-Za-z0-9/+]{40})(?![\w/+])"),  # a key after its id
    Rule("akia asia abia acca", r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16,}"),
    Rule("aiza ya29. gocspx-", r"AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}"),
    Rule("_live_ _test_ whsec_", rf"(?:{_START}[sr]k_(?:live|test)_|whsec_)[A-Za-z0-9+/=]{{10,}}"),
    Rule("sk-", rf"{_START}sk-(?:(?:ant|proj|live|test|lf|or|svcacct|admin)-[\w-]{{12,}}|[A-Za-z0-9]{{16}}[\w-]*)"),
    Rule("llm| llm_", r"LLM[|_]\d{6,20}[|_][\w-]{16,}"),
    Rule("pypi-age age-secret-key-", r"pypi-AgE[\w-]{16,}|AGE-SECRET-KEY-1[A-Z0-9]{20,}"),
    Rule("sg. hvs. hvb. dp. atlasv1.", rf"{_START}(?:SG|hv[sb]|dp\.(?:pt|st|sa)|atlasv1)\.[\w-]{{20}}[\w.-]*"),
    Rule(
        "npm_ hf_ gsk_ r8_ xai- pplx- _v1_ shpat_ shpss_ shpca_ lin_api_ ntn_ secret_ sbp_ rubygems_ dapi key- pul-",
        rf"{_START}(?:npm_|hf_|gsk_|r8_|xai-|pplx-|do[por]_v1_|shp(?:at|ss|ca)_|lin_api_|ntn_|secret_|sbp_|rubygems_"
        r"|dapi|key-|pul-)[A-Za-z0-9]{28,}",
    ),
    Rule(
        "dckr_pat_ sntrys_ sntryu_ tskey- nvapi- lsv2_ atatt pmak- nrak- sq0 figd_",
        r"(?:dckr_pat_|sntry[su]_|tskey-|nvapi-|lsv2_|ATATT|PMAK-|NRAK-|sq0(?:atp|csp)-|figd_)[\w=+/-]{20,}",
    ),
    Rule(":aa", r"(?<!\d)\d{8,10}:AA[\w-]{30,}"),  # Telegram
    # Password hashes
    Rule("$2 $5$ $6$ $y$ $argon2 $apr1$", r"\$(?:2[aby]|[56y]|argon2i?d?|apr1)\$[\w./$=,+]{20,}(?<!,)"),
)
