"""Reassembles output that arrives in pieces into whole lines, without terminal escapes."""

import codecs
import re
from collections.abc import Iterator
from functools import cache

LONGEST_LINE = 128 * 1024
"""The rest of a longer line is dropped. unittest prints a whole suite's dots on one line."""

_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]?|\][^\x07\x1b\n]*\x07?|[()][0-9A-B]?|[=>78\\M])?")


def without_escapes(text: str) -> str:
    return _ESCAPE.sub("", text) if "\x1b" in text else text


@cache
def lines_matching(patterns: tuple[str, ...]) -> re.Pattern[str]:
    """Finds the lines of a block that start with one of the patterns, without a step in Python for the others."""
    # Without groups, the engine rejects most alternatives by their first character alone.
    plain = re.sub(r"(?<!\\)\((?!\?)", "(?:", "|".join(dict.fromkeys(patterns)))
    return re.compile(rf"\n(?={plain})(.*)", re.MULTILINE | re.ASCII)


class LineBuffer:
    """Holds back the last line until its newline arrives."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._unfinished = ""

    @property
    def unfinished(self) -> str:
        return without_escapes(self._unfinished)

    def feed(self, chunk: str | bytes) -> Iterator[str]:
        """Blocks of the lines that `chunk` completes, with a newline before each line."""
        for start in range(0, len(chunk), LONGEST_LINE):
            piece = chunk[start : start + LONGEST_LINE]
            text = piece if isinstance(piece, str) else self._decoder.decode(piece)
            first, newline, rest = text.replace("\r", "\n").partition("\n")
            self._unfinished += first[: LONGEST_LINE - len(self._unfinished)]
            if newline:
                middle, _, last = rest.rpartition("\n")
                block = f"\n{self._unfinished}\n{middle}"
                self._unfinished = last[:LONGEST_LINE]
                yield without_escapes(block)
