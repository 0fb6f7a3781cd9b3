"""Judges whether a file's text shows the edits that the log records."""

from collections.abc import Sequence
from enum import Enum, auto

from muse_exporter.model.tools import Arguments


class Fit(Enum):
    """How well a file's text agrees with its logged edits."""

    EXACT = auto()
    """The file is what the edits made of it."""
    PRESENT = auto()
    """The edits are in the file, which may hold other changes too."""
    ABSENT = auto()


def fit(text: str, edits: Sequence[Arguments], original: str | None) -> Fit:
    """Compares text with its edits, which may have started from `original`, the file as committed before them."""
    last_write = max((position for position, edit in enumerate(edits) if edit.content is not None), default=0)
    edits = edits[last_write:]
    text = _plain(text)
    expected = _replay(None if original is None else _plain(original), edits)
    if expected == text:
        return Fit.EXACT
    if expected is not None and original is not None and text == _plain(original):
        return Fit.ABSENT
    shown = (_shows(text, edit) or _overlaps(edit, edits[position + 1 :]) for position, edit in enumerate(edits))
    return Fit.PRESENT if all(shown) else Fit.ABSENT


def _replay(text: str | None, edits: Sequence[Arguments]) -> str | None:
    for edit in edits:
        if edit.content is not None:
            text = _plain(edit.content)
        elif text is None or not edit.find or _plain(edit.find) not in text:
            return None
        else:
            text = text.replace(_plain(edit.find), _written(edit), 1)
    return text


def _shows(text: str, edit: Arguments) -> bool:
    written, replaced = _written(edit), _plain(edit.find or "")
    if edit.content == "":
        return not text
    # Where an edit only takes text away, what it leaves was there before too.
    only_removes = written != replaced and written in replaced
    return written in text and not (only_removes and replaced in text)


def _overlaps(edit: Arguments, later_edits: Sequence[Arguments]) -> bool:
    """A later edit rewrote some of the same text, so this one need not show."""
    written = _written(edit)
    for later in later_edits:
        replaced = _plain(later.find or "")
        if edit.content == "" or (edit.find and _plain(edit.find) in _written(later)):
            return True
        if any(line in written for line in _lines(replaced)) or any(line in replaced for line in _lines(written)):
            return True
    return False


def _written(edit: Arguments) -> str:
    return _plain(edit.content if edit.content is not None else edit.replace or "")


def _lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if line]


def _plain(text: str) -> str:
    """Tools and git may each convert line ends and keep a byte order mark."""
    return text.replace("\r\n", "\n").removeprefix("\ufeff")
