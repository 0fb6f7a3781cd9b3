"""A pattern that finds secrets, and the pieces that such patterns share.

Patterns must take linear time. Each starts at a fixed word or a word's edge, and a repeat either has a bound
or cannot be followed by a failure.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

REDACTED = "[redacted]"

Extent = tuple[int, int]

QUOTED = r"""\\"(?:(?!\\")[^\r\n])*(?:\\")?|"(?:[^"\\\r\n]|\\[^\r\n])*"?|'[^'\r\n]*'?|`[^`\r\n]*`?"""
"""A string in quotes, which may be escaped themselves. One that is never closed ends with its line."""

_BARE = r"""(?:\\[ ;&|]|[^\s;&|"'`]|[;&|](?=[^\s;&|"'`=]{1,64}(?![^\s"'`]))|["'`](?=\w))"""
VALUE = rf"""(?:\$\([^)\r\n]*\)?|\$?(?:{QUOTED})(?:(?=\w){_BARE}+)?|{_BARE}+)"""
"""One word of a shell command, or one value in a data file."""

_PLACEHOLDER = (
    r"\$[A-Z_]+\d?|\$[A-Z0-9]+_[A-Z0-9_]+|\$\{\w+\}|\$\{\{[\w .]*\}*|\$\((?!echo|printf)[a-z][\w ./~-]*\)?"
    rf"|(?i:true|false|null|none)[,)}}\]]*|\W?|{re.escape(REDACTED)}\W*"
)


class Rule:
    """The pattern's `secret` group, or else its whole match, is a secret.

    The pattern is compiled and run only for text that holds one of the lower-case `hints`. That keeps
    importing quick and ordinary text cheap.
    """

    def __init__(self, hints: str, source: str, locate: Callable[[re.Match[str]], Extent | None] | None = None) -> None:
        self.hints = hints.split()
        self._source = source
        self._locate = locate or _secret_group

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(self._source)

    def find(self, text: str) -> Iterator[Extent]:
        position = 0
        while match := self._pattern.search(text, position):
            extent = self._locate(match)
            position = max(match.end(), extent[1] if extent else 0)
            if extent:
                yield extent


def _secret_group(match: re.Match[str]) -> Extent:
    return match.span("secret" if "secret" in match.re.groupindex else 0)


def secret_value(match: re.Match[str]) -> Extent | None:
    """The `secret` group without its quotes, unless it only stands for a secret, as `$TOKEN` does."""
    start, end = match.span("secret")
    for quote in ('\\"', '"', "'", "`"):
        if match.string.startswith(quote, start, end):
            start += len(quote)
            end -= len(quote) if match.string.endswith(quote, start, end) else 0
            break
    return None if re.fullmatch(_PLACEHOLDER, match.string[start:end]) else (start, end)


def replaced(text: str, extents: Iterable[Extent], stand_in: Callable[[str], str]) -> str:
    """The text with a stand-in for each extent. Extents that touch count as one."""
    joined: list[Extent] = []
    for start, end in sorted(extents):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    pieces, position = [], 0
    for start, end in joined:
        pieces += [text[position:start], stand_in(text[start:end])]
        position = end
    return "".join([*pieces, text[position:]])
