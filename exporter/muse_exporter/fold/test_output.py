"""One test command's counts, from output that reaches the log by several routes and is counted once."""

import re
import zlib

from muse_exporter.model.commands import TestLine
from muse_exporter.model.vocabulary import TestCounts, furthest
from muse_exporter.test_counts import TestCounter

_HAS_WORDS = re.compile(rb"[a-z]{3}|%")


class _Stretch:
    """The length and checksum of some output, by which a repeat of it is recognised."""

    def __init__(self) -> None:
        self.length = self._checksum = 0
        self._has_words = False

    def extend(self, chunk: bytes) -> None:
        self.length += len(chunk)
        self._checksum = zlib.crc32(chunk, self._checksum)
        self._has_words = self._has_words or bool(_HAS_WORDS.search(chunk))

    def opens(self, chunk: bytes) -> bool:
        """Whether the chunk starts with this output. Rows of dots never match, since they all look alike."""
        return self._has_words and zlib.crc32(chunk[: self.length]) == self._checksum


class TestOutput:
    """Counts the tests in one command's streamed and returned output."""

    def __init__(self, runner: str | None) -> None:
        self._runner = runner
        self._returned = TestCounter(runner)
        self._streamed: TestCounter | None = None
        self.has_gap = False
        self._all, self._since_first, self._last = _Stretch(), _Stretch(), _Stretch()

    @property
    def runner(self) -> str | None:
        """The runner that printed the output, or else the one that the command names."""
        return (self._streamed or self._returned).runner

    def stream(self, text: str) -> None:
        """Takes a worker's live output, which its results repeat."""
        self._streamed = self._streamed or TestCounter(self._runner)
        self._streamed.feed(text)

    def receive(self, text: str, *, truncated: bool) -> None:
        """Takes the output in a result or a poll."""
        self.has_gap |= truncated
        if chunk := self._unseen(text.encode()):
            self._returned.feed(chunk)
            self._last = _Stretch()
            for stretch in (self._last, self._since_first, self._all) if self._all.length else (self._last, self._all):
                stretch.extend(chunk)

    def _unseen(self, chunk: bytes) -> bytes:
        """Drops what earlier chunks held. Chunks probably hold only new output, but that is unconfirmed."""
        if self._all.opens(chunk):
            return chunk[self._all.length :]
        if self._since_first.opens(chunk) and b"\n" in chunk[: self._since_first.length]:
            return chunk[self._since_first.length :]
        is_repeat = len(chunk) == self._last.length and b"\n" in chunk and self._last.opens(chunk)
        return b"" if is_repeat else chunk

    def counts(self, *, ended: bool = False) -> TestCounts | None:
        """The counts so far. `ended` says that the command exited by itself."""
        returned = self._returned.end() if ended and not self.has_gap else self._returned.counts()
        if self.has_gap and returned and not returned.finished:
            returned = None  # only a closing summary is right across a gap
        if self._streamed is None:
            return returned
        return furthest((returned, self._streamed.end() if ended else self._streamed.counts()))


def as_far_as_shown(counts: TestCounts, line: TestLine, output: str) -> TestCounts:
    """Drops the total, and the end, of a runner that has no summary if a pipe may have cut them off."""
    lines = len(output.splitlines())
    lost_end = line.first_lines is not None and lines >= line.first_lines
    lost_start = line.last_lines is not None and lines >= line.last_lines
    if not (lost_start or lost_end or line.is_searched):
        return counts
    may_hide_failure = lost_end or (line.hides_failures and not counts.failed)
    return counts._replace(total=None, finished=counts.finished and not may_hide_failure)
