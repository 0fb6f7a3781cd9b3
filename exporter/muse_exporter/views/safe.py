"""Makes one piece of raw text fit to show on this machine. Every function redacts first and cuts afterwards."""

from collections.abc import Callable
from functools import lru_cache

from muse_exporter import privacy
from muse_exporter.privacy import LONG_TEXT, REDACTED, SHORT_TEXT, redact
from muse_exporter.privacy import for_display_lines as lines

__all__ = ["REDACTED", "lines", "redact"]  # passed on as they are

WHOLE_TEXT = 16_000
_LINE_BREAK = " ↵ "
_NOTICE_ROOM = 100


def remembered(make_safe: Callable[[str], str]) -> Callable[[str], str]:
    """Caches a function, since every scrape and refresh asks for the same texts. Long ones get less room."""
    of_short, of_long = lru_cache(maxsize=8192)(make_safe), lru_cache(maxsize=1024)(make_safe)
    return lambda text: of_short(text) if len(text) <= SHORT_TEXT else of_long(text)


identifier = remembered(privacy.identifier)
"""A session's, run's or call's id, which stays itself however random it looks."""

name = remembered(privacy.name)
"""A tool's, program's, model's or branch's name. It may also leave the machine."""

line = remembered(lambda text: excerpt(text, SHORT_TEXT))
"""Free text such as a command line, as one short line in which a line break shows."""

phase = remembered(lambda text: privacy.for_display(text, privacy.PHASE_TEXT))
"""A phase, which a progress record may put in words of its own."""

message = remembered(lambda text: privacy.for_display(text, LONG_TEXT))
"""Text that a person reads in full, such as a question, an error or a path, as one long line."""


@remembered
def whole(text: str) -> str:
    """Text that a person must judge, with its lines. Past `WHOLE_TEXT`, its middle goes and a notice says so."""
    shown = _redact_across_lines(text).replace("\r", "").strip("\n").rstrip()
    if len(shown) <= WHOLE_TEXT:
        return shown
    kept = (WHOLE_TEXT - _NOTICE_ROOM) // 2
    return f"{shown[:kept]}\n[… {len(shown) - 2 * kept:,} characters cut from the middle …]\n{shown[-kept:]}"


def _redact_across_lines(text: str) -> str:
    """Also blanks a value whose name ends the line above it."""
    redacted = redact(text)
    joined = " ".join(redacted.split())
    if joined == redacted or redact(joined) == joined:
        return redacted
    shown, above = [], ""
    for each in redacted.split("\n"):
        first = "".join(each.split()[:1])
        is_value = first and not above.endswith(REDACTED) and redact(f"{above} {first}").endswith(f" {REDACTED}")
        shown.append(each.replace(first, REDACTED, 1) if is_value else each)
        above = shown[-1].rstrip()[-SHORT_TEXT:] or above
    return "\n".join(shown)


def optional(make_safe: Callable[[str], str], text: str | None) -> str | None:
    """Applies one of the functions above to a text that may be absent or empty."""
    return make_safe(text) if text else None


def excerpt(text: str, limit: int) -> str:
    """One line of at most `limit` characters. A mark stands for each line break, so no command reads as a comment."""
    if "\n" not in text:
        return privacy.for_display(text, limit)
    marked = _LINE_BREAK.join(" ".join(words) for words in map(str.split, whole(text).split("\n")) if words)
    return marked if len(marked) <= limit else f"{marked[: limit - 1]}…"
