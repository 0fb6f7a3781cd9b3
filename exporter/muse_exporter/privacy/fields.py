"""Secrets that are known by the name they are given: in variables, flags, data files, headers and prose."""

import re
from enum import Enum, auto
from functools import lru_cache

from muse_exporter.privacy.rule import QUOTED, VALUE, Extent, Rule, secret_value

_HINTS = "pass pw secret token key auth cred cookie sig salt pin otp pat bearer dsn private webhook"
_SECRET_ENDINGS = (
    *("password", "passwd", "passphrase", "passcode", "secret", "token", "credential", "credentials", "creds"),
    *("apikey", "accesskey", "secretkey", "privatekey", "authkey", "accountkey"),
    *("sshpass", "storepass", "keypass", "bearer", "webhook"),
)
_KEY_KINDS = "api|access|secret|private|auth|account|app|client|license|master|signing|encryption|shared|subscription"
_DOUBTFUL = "pass|pw|pwd|key|keys|auth|cookie|secrets|passwords|sig|signature|salt|pin|otp|pat|dsn"
_ABOUT_A_SECRET = (
    "file|path|dir|name|id|ids|url|uri|endpoint|type|count|limit|length|size|ttl|expiry|budget|usage|env|stdin|field"
    "|header|prefix|policy|helper|provider|store|ref|arn|mode|method|enabled|required|sock|at|error|exception"
)
_STATES = "wrong|invalid|valid|incorrect|correct|empty|blank|unknown|unset|weak|strong|optional|fine|ready|gone|here"
_LAST_WORD = rf"(?!(?:{_STATES}|\w{{1,20}}(?:ed|ing))\b)\w{{4,64}}(?=[.,;]?(?:$|\n)|[.,;] )"


class _Kind(Enum):
    SECRET = auto()
    DOUBTFUL = auto()
    """A secret only if its value looks like one: `key`, `auth`, `pass`."""
    HARMLESS = auto()


@lru_cache(maxsize=1024)
def _kind_of(name: str) -> _Kind:
    words = _words(name)
    last_part = _words(name.rpartition(".")[2])
    if words[-2:] == ["webhook", "url"]:
        return _Kind.SECRET
    if not last_part or re.fullmatch(_ABOUT_A_SECRET, words[-1]) or words[0] == "no":
        return _Kind.HARMLESS
    if words[-1].endswith(_SECRET_ENDINGS) or re.search(rf"\b(?:{_KEY_KINDS}) key\b", " ".join(words)):
        return _Kind.SECRET
    within = any(word.endswith(_SECRET_ENDINGS) for word in last_part)
    doubtful = within or re.fullmatch(_DOUBTFUL, words[-1])
    if doubtful and len(words) > 1 and (name.isupper() or words[-1] in ("pass", "pw", "pwd")):
        return _Kind.SECRET
    return _Kind.DOUBTFUL if doubtful else _Kind.HARMLESS


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def _looks_secret(value: str) -> bool:
    if re.match(r"[~.]{0,2}/|Test[A-Z_]|test_", value) or re.search(r"\.[a-z]{2,4}\Z", value):
        return False
    letters, digits = any(map(str.isalpha, value)), any(map(str.isdigit, value))
    is_jumbled = re.search(r"[a-z][!@#$%^&*]+\w|[a-z][A-Z]{2}[a-z]", value) is not None
    return len(value) >= 6 and ((letters and digits) or is_jumbled)


def _value_after(match: re.Match[str], kind: _Kind, shape: str = VALUE) -> Extent | None:
    if kind is _Kind.HARMLESS:
        return None
    text, start = match.string, match.end()
    if kind is _Kind.DOUBTFUL:
        glance = re.compile(VALUE).match(text, start, start + 100)
        if not glance or not _looks_secret(glance[0].strip("\"'`")):
            return None
    value = re.compile(f"(?P<secret>{shape})").match(text, start)
    return secret_value(value) if value else None


def _assigned_value(match: re.Match[str]) -> Extent | None:
    name = match["name"]
    kind = _kind_of(name)
    if match["sign"] == ":" and match.string.endswith("://", 0, match.start()):
        return None  # the user in a URL, such as x-access-token
    if kind is _Kind.SECRET and match["quote"] and match.string.startswith(("[", "{"), match.end()):
        return _value_after(match, kind, r"\[[^\]\r\n]*\]?|\{[^}\r\n]*\}?")
    if kind is _Kind.DOUBTFUL and match["sign"] == "=" and name.lower() in ("pass", "pw", "pwd", "pin"):
        kind = _Kind.DOUBTFUL if match.string.startswith("/", match.end()) else _Kind.SECRET
    if kind is _Kind.SECRET and match["sign"] == ":" and not match["quote"]:
        if match["indent"] is not None:
            return _value_after(match, kind, rf"{QUOTED}|[|>][-+]?(?:\r?\n{match['indent']}[ \t]+[^\r\n]*)+|[^\r\n]+")
        if name.lower() in ("token", "secret", "credential", "credentials"):  # "Missing secret: NPM_TOKEN"
            kind = _Kind.DOUBTFUL
    return _value_after(match, kind)


def _following_value(match: re.Match[str]) -> Extent | None:
    return _value_after(match, _Kind.SECRET if match["name"] == "pass" else _kind_of(match["name"]))


def _spoken_value(match: re.Match[str]) -> Extent | None:
    """After "the password is" may come the password, or "wrong"."""
    is_password = match[0].lower().startswith("pass")
    if (match["verb"] or is_password) and re.compile(r"[\"'`]\S").match(match.string, match.end()):
        return _value_after(match, _Kind.SECRET)
    if match["verb"] and is_password and (word := re.compile(_LAST_WORD).match(match.string, match.end())):
        return word.span()
    return _value_after(match, _Kind.DOUBTFUL)


def _element_text(match: re.Match[str]) -> Extent | None:
    return match.span("text") if _kind_of(match["name"]) is _Kind.SECRET else None


_WORD = r"(?P<name>[\w.-]{2,100}+)"
_NO_FLAG = r"(?![-<>=\s])"
_CAPITALS = r"(?P<name>[A-Z][A-Z0-9_]{2,100})"

RULES = (
    Rule(
        _HINTS,
        rf"""(?m)(?:^(?P<indent>[+-]?[ ]{{0,40}}))?(?<![\w.-]){_WORD}(?P<quote>\\?["'`]\]?|\*\*)?"""
        r"(?:: ?[sS]tr(?:ing)?(?= =))?[ \t]{0,40}(?P<sign>=>|[:?]?=(?!=)|:(?!:|//)|\uff1a|%3[Dd])"
        r"(?:\*\*(?= ))?[ \t]{0,40}",
        _assigned_value,
    ),
    Rule(_HINTS, rf"""(?<![\w.-])--?{_WORD}(?:[ \t]+(?:\\\n[ \t]*)?|["'], ?){_NO_FLAG}""", _following_value),
    Rule("env arg set", rf"\b(?:ENV|ARG|setx?(?: -\w{{1,3}})?|setenv) {_CAPITALS} +{_NO_FLAG}", _following_value),
    Rule("config", rf"\bconfig(?:ure)?(?: set| --\w+){{1,2}} (?:\S{{0,100}}:)?{_WORD} +{_NO_FLAG}", _following_value),
    Rule("value", rf"""\bname["']?: ["']?{_CAPITALS}["']?,?\s{{1,80}}["']?value["']?: """, _following_value),
    Rule("</", rf"<{_WORD}>(?P<text>[^<\r\n]+)(?=</)", _element_text),
    Rule(
        "authorization",
        r"""(?i)authorization\\?["']?\]? ?[:=,] ?\\?["']?(?:(?:bearer|basic|token|negotiate|bot|apikey)(?: |%20))?"""
        r"""(?P<secret>(?:digest|aws4|oauth)\b[^\r\n']*|[^\s"'\\]+)""",
        secret_value,
    ),
    Rule("cookie", r"""(?i)\bcookie\\?["']?: ?\\?["']?(?P<secret>[^\s="']{1,100}=(?:="[^"\s]*"|[^\r\n"'])*)"""),
    Rule("bearer", r"(?i)\bbearer +(?P<secret>(?=[a-z]{0,19}[0-9_.~+/-]\w|[a-z]{20})[\w.~+/=-]{8,})"),
    Rule(
        "pass secret token key",
        r"(?i)\b(?:pass(?:word|wd|phrase|code)|secret|token|(?:api|access|secret|private|license) key)"
        r"(?: (?:for|of|to) (?:the )?[\w.@-]{1,40}(?= is| was|:))?(?P<verb> is:?| was| to|:)? +",
        _spoken_value,
    ),
    Rule("identified password", r"(?i)\b(?:identified (?:with \w+ )?by|password) (?P<secret>'[^'\n]*')", secret_value),
)
