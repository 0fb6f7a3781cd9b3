"""URLs and e-mail addresses."""

import re
from collections.abc import Collection
from fnmatch import fnmatchcase

from muse_exporter.privacy.rule import Extent, Rule

REMOVED_URL = "[url]"

_REST = r"""[^\s"'<>`]"""
_WEBHOOKS = (
    r"hooks\.slack\.com/\w{1,20}|discord(?:app)?\.com/api(?:/v\d\d?)?/webhooks|office\.com/webhook(?:b2)?"
    r"|hooks\.zapier\.com|hc-ping\.com|ntfy\.sh|webhook\.site|pagerduty\.com/integration|ifttt\.com/trigger"
)


def _email_address(match: re.Match[str]) -> Extent:
    """What follows the credentials in a URL is its host, and that stays."""
    _, in_url, before = match.string[max(match.start() - 300, 0) : match.start()].rpartition("://")
    is_credential = in_url and re.fullmatch(r"""[^\s/:"']*(?::(?!\d+/)[^\s"']*)?""", before)
    return match.span("mailbox" if is_credential else 0)


RULES = (
    # A password may hold any character, so it runs to the last "@". Digits and a slash after the colon are a port.
    Rule("://", r"""://(?P<secret>[^\s/:"']{0,256}:(?!\d{1,5}[/"'])(?:(?!://)\S){0,1000})@(?=[\w\[$/{])"""),
    Rule("://", r"""://(?!git@)(?P<secret>[^\s/?#"']+)@"""),
    Rule("://", rf"""://(?:(?!://)[^\s"'<>`?#])*[?#](?P<secret>{_REST}+)"""),
    Rule("?", rf"(?<=[\w/])\?(?P<secret>[\w.%-]{{1,100}}={_REST}*)"),
    Rule("hook hc-ping ntfy pagerduty ifttt", rf"(?i)(?:{_WEBHOOKS})/(?P<secret>{_REST}+)"),
    Rule("hook", r"/(?:web)?hooks?/(?P<secret>(?=[\w-]{0,40}\d)[\w-]{20,})(?![\w.-])"),
    Rule(
        "@",
        r"(?<![\w.:/-])(?!npm:|mailto:)[\w.-]{1,64}:(?P<secret>[^\s:/@]{1,128})"
        r"@(?!sha\d|latest\b)(?:[A-Za-z]|(?:\d{1,3}\.){3}\d)",
    ),
    Rule(
        "@ %40",
        r"(?<![\w.+-])(?!git@)(?P<mailbox>[\w.+-]{1,100})(?:@|%40)"
        r"(?!\dx\.)(?:[\w-]{1,63}\.){1,8}(?!service\b)[^\W\d_]{2,24}(?!\w)",
        _email_address,
    ),
)

_URL = (
    r"(?i)(?:(?:[a-z][a-z0-9+.-]{0,30})?:(?://|\\/\\/)|(?<![\w.@/-])(?=www\.|git@[\w.-]{1,100}:"
    r"|(?:[a-z0-9-]{1,63}\.){1,8}(?:com|org|net|io|dev|ai|co|cloud|internal|corp)(?::\d{1,5})?[/?]))"
    rf"(?P<address>{_REST}+)"
)


def without_urls(text: str, allowed_hosts: Collection[str]) -> str:
    """`allowed_hosts` are whole names, or globs such as `*.example.com`."""

    def replace(url: re.Match[str]) -> str:
        address = url["address"].rstrip(".,;:!)")
        authority = re.split(r"[/?#\\]", address, maxsplit=1)[0]
        host = authority.rpartition("@")[2].partition(":")[0].lower()
        is_plain = re.fullmatch(r"[\w.-]+", host) and "://" not in address
        if is_plain and any(fnmatchcase(host, allowed.lower()) for allowed in allowed_hosts):
            return url[0]
        return REMOVED_URL + url["address"][len(address) :]

    return re.sub(_URL, replace, text) if "/" in text or "." in text else text
