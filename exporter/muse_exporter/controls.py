"""Terminal escapes, commands to a CI runner, and characters that are invisible, reorder text or cannot be encoded."""

import re

# Of any other escape only the ESC goes. Taking the letter after it too could behead a token.
_ESCAPES = (
    r"(?:\x1b\[|\x9b(?=[0-9?]))[0-?]{0,64}[ -/]?[@-~]"
    r"|(?:\x1b[\]PX^_]|\x9d)[^\x07\x1b\x9c\x9d\n]*(?:\x07|\x1b\\|\x9c)"
    r"|\x1b[()][B0]"
)
_INVISIBLE = (
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    r"\u2028-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb\U000e0000-\U000e0fff]"
)
# `::error::`, and `##[error]` with its relatives `##vso[` and `##teamcity[`. The match is the gap after the first mark.
_IN_CI_COMMAND = r"(?<=(?<!\w):)(?=:[A-Za-z][\w-]*(?:::| ))|(?<=#)(?=#\w*\[)"


def split_at_controls(text: str) -> list[str]:
    """Text and controls by turns. Tabs and line ends are text; a carriage return by itself becomes a space."""
    if text.isascii() and text.isprintable():
        return [text]
    return re.split(f"({_ESCAPES}|{_INVISIBLE})", re.sub(r"\r(?!\n|\Z)", " ", text))


def without_controls(text: str) -> str:
    return "".join(split_at_controls(text)[::2])


def without_ci_commands(text: str) -> str:
    """Puts a space in whatever a CI runner would obey if it were printed."""
    return re.sub(_IN_CI_COMMAND, " ", text)
