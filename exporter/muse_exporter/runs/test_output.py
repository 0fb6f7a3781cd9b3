"""One test command's counts, from output that reaches the log by several routes and is counted once."""

import re
import zlib
from collections.abc import Iterable

from muse_exporter.commands.counters import TestCounter
from muse_exporter.vocabulary import TestCounts

_HAS_WORDS = re.compile(rb"[a-z]{3}|%")


def furthest(candidates: Iterable[TestCounts | None]) -> TestCounts | None:
    """The best informed of several views of one test command."""
    known = (counts for counts in candidates if counts is not None)
    return max(known, key=lambda counts: (counts.finished, counts.done, counts.total is not None), default=None)


class TestOutput:
    def __init__(self, runner: str | None) -> None:
        self._runner = runner
        self._returned = TestCounter(runner)
        self._streamed: TestCounter | None = None
        self._has_gap = False
        self._length = self._checksum = 0
        self._last_chunk = (0, 0)
        self._is_distinctive = False

    def stream(self, text: str) -> None:
        """A worker's live output, which its results repeat."""
        self._streamed = self._streamed or TestCounter(self._runner)
        self._streamed.feed(text)

    def receive(self, text: str, *, truncated: bool) -> None:
        """The output in a result or a poll."""
        self._has_gap |= truncated
        if chunk := self._unseen(text.encode()):
            self._returned.feed(chunk)
            self._length += len(chunk)
            self._checksum = zlib.crc32(chunk, self._checksum)
            self._last_chunk = (len(chunk), zlib.crc32(chunk))
            self._is_distinctive = self._is_distinctive or bool(_HAS_WORDS.search(chunk))

    def _unseen(self, chunk: bytes) -> bytes:
        """Chunks probably hold only new output, but that is unconfirmed. Rows of dots cannot be told apart."""
        if self._is_distinctive and zlib.crc32(chunk[: self._length]) == self._checksum:
            return chunk[self._length :]
        if b"\n" in chunk and _HAS_WORDS.search(chunk) and (len(chunk), zlib.crc32(chunk)) == self._last_chunk:
            return b""
        return chunk

    def counts(self, *, ended: bool = False) -> TestCounts | None:
        """`ended` says that the command exited by itself."""
        returned = self._returned.end() if ended and not self._has_gap else self._returned.counts()
        if self._has_gap and returned and not returned.finished:
            returned = None  # only a closing summary is right across a gap
        if self._streamed is None:
            return returned
        return furthest((returned, self._streamed.end() if ended else self._streamed.counts()))
