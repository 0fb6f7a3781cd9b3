"""Splits a simple command's words into options and operands."""

import re
from collections.abc import Collection, Sequence

_OFF = ("false", "False", "none", "0")


class Arguments:
    """The options and operands among `words`. `with_value` names the options that take a value."""

    def __init__(self, words: Sequence[str], with_value: Collection[str] = ()) -> None:
        self.words = words
        self.operands: list[str] = []
        self.options: list[tuple[str, str | None]] = []
        remaining = iter(words)
        for word in remaining:
            if not word.startswith("-"):
                self.operands.append(word)
            elif word in with_value:
                self.options.append((word, next(remaining, "")))
            elif word[:2] in with_value:
                self.options.append((word[:2], word[2:]))
            else:
                name, equals, value = word.partition("=")
                self.options.append((name, value if equals else None))

    def has(self, names: Collection[str]) -> bool:
        """Whether one of the options is given, and not switched off as in `--watch=false`."""
        return any(name in names and value not in _OFF for name, value in self.options)

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.options if name in names and value is not None]


def unbundled(words: Sequence[str], with_value: Collection[str] = ()) -> list[str]:
    """Spells `-sXPOST` as `-s -X POST`, for programs whose short options may be bundled."""
    spelled: list[str] = []
    for word in words:
        if not re.match(r"-[A-Za-z].", word) or (spelled and spelled[-1] in with_value):
            spelled.append(word)
            continue
        for position, letter in enumerate(word[1:20], 2):
            spelled.append(f"-{letter}")
            if spelled[-1] in with_value:
                spelled += filter(None, [word[position:]])
                break
    return spelled
