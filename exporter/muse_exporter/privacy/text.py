"""Redacted text in the shape that each destination needs."""

import re
from collections.abc import Collection

from muse_exporter.privacy.addresses import without_urls
from muse_exporter.privacy.redaction import redact

SHORT_TEXT = 200
LONG_TEXT = 2000
PHASE_TEXT = 40

_READ_AHEAD = 16_384
"""How far past the limit a text is searched for secrets. What lies beyond is dropped unread."""
_CALL_ID = re.compile(r"call_[0-9a-f]{1,64}")
"""No rule could match one, and each span has a new one."""


def for_display(text: str, limit: int = SHORT_TEXT) -> str:
    """One redacted line of at most `limit` characters."""
    return _cut(_one_line(_head(text, limit)), limit)


def for_display_lines(text: str, limit: int = LONG_TEXT) -> str:
    """As `for_display`, but lines and their indents stay."""
    return _cut(redact(_head(text, limit)).replace("\r", "").replace("\t", "    ").strip("\n").rstrip(), limit)


def for_export(text: str, allowed_hosts: Collection[str], limit: int = SHORT_TEXT) -> str:
    """As `for_display`, for text that leaves the machine: only URLs of `allowed_hosts` stay."""
    line = _one_line(_head(text, limit))
    bare = without_urls(line, allowed_hosts)
    return _cut(line if bare == line else redact(bare), limit)


def name(text: str, limit: int = 100) -> str:
    """A name such as a tool's, a model's or a branch's, fit to leave the machine."""
    return for_export(text, (), limit) if "://" in text else for_display(text, limit)


def identifier(text: str) -> str:
    """An id as it is, however random it looks.

    Only what no id holds is taken out: control characters, a credential of a known kind, and endless length.
    """
    if _CALL_ID.fullmatch(text):
        return text
    line = re.sub(r"[^\S ]", " ", _head(text, SHORT_TEXT))
    return _cut(redact(line, may_look_random=True), SHORT_TEXT)


def _one_line(text: str) -> str:
    redacted = redact(text)
    line = " ".join(redacted.split())
    # Joining lines can put a value next to its name.
    return line if line == redacted else redact(line)


def _head(text: str, limit: int) -> str:
    end = limit + _READ_AHEAD
    if len(text) <= end:
        return text
    # Half a secret may match no rule, so end between words.
    gap = max(text.rfind(space, limit, end) for space in " \n")
    return f"{text[: gap if gap > 0 else end]} …"


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: max(limit - 1, 0)]}…"[:limit]
