"""Template filters that put a report's times and sentences into words."""

import re
from datetime import UTC, datetime

from markupsafe import Markup

from muse_exporter.model.report import Blocker

_CODE_SPAN = re.compile(r"`([^`]+)`")
_CHECK_IN_LABELS = ("About to", "Why", "Considered", "If no")


def local_time(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp, UTC).astimezone()


def time_of_day(timestamp: float, now: float) -> str:
    """In the exporter's time zone, and with the date unless it is today."""
    moment = local_time(timestamp)
    return moment.strftime("%H:%M:%S" if moment.date() == local_time(now).date() else "%b %d %H:%M")


def with_code(sentence: str) -> Markup:
    """Sets what is between backticks as code. Markup's `format` and `join` escape every piece."""
    pieces = enumerate(_CODE_SPAN.split(sentence))
    return Markup().join(Markup("<code>{}</code>").format(piece) if index % 2 else piece for index, piece in pieces)


def around_check_in(blocker: Blocker) -> tuple[str, str]:
    """What was said before and after the four lines that are shown as a table. Without them, all is before."""
    text = blocker.summary
    if blocker.check_in is None:
        return text, ""
    for label, value in zip(_CHECK_IN_LABELS, blocker.check_in, strict=True):
        text = re.sub(rf"(?i)[-*_]*{label}[*_:\s]+{re.escape(' '.join(value.split()))}", "\0", text, count=1)
    before, *after = (piece.strip() if any(map(str.isalnum, piece)) else "" for piece in text.split("\0"))
    return before, " ".join(filter(None, after))
