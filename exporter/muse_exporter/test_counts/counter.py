"""Detects which runner printed some output, and hands the lines to that runner's reader."""

import copy
import re
from collections.abc import Sequence
from functools import cache

from muse_exporter.model.vocabulary import MOST_FAILING_NAMES, TestCounts
from muse_exporter.test_counts.lines import LineBuffer, lines_matching
from muse_exporter.test_counts.names import NameCollector
from muse_exporter.test_counts.reader import Certainty, Reader, add_up
from muse_exporter.test_counts.runners.cargo import Cargo
from muse_exporter.test_counts.runners.ctest import CTest
from muse_exporter.test_counts.runners.go import Go
from muse_exporter.test_counts.runners.gradle import Gradle
from muse_exporter.test_counts.runners.jest import Jest
from muse_exporter.test_counts.runners.mocha import Mocha
from muse_exporter.test_counts.runners.nextest import Nextest
from muse_exporter.test_counts.runners.node import Node
from muse_exporter.test_counts.runners.pytest import Pytest
from muse_exporter.test_counts.runners.rspec import RSpec
from muse_exporter.test_counts.runners.surefire import Surefire
from muse_exporter.test_counts.runners.tap import Tap
from muse_exporter.test_counts.runners.unittest import Unittest
from muse_exporter.test_counts.runners.vitest import Vitest

_IN_ORDER = (Pytest, Unittest, Jest, Vitest, Tap, Node, Mocha, Cargo, Nextest, Go, CTest, Surefire, Gradle, RSpec)
READERS: dict[str, type[Reader]] = {reader.runner: reader for reader in _IN_ORDER}


def runner_named_in(arguments: Sequence[str]) -> str | None:
    """The runner that a command's arguments name, for callers that cannot afford to load the shell parser."""
    words = (word for argument in arguments for word in re.split(r"[\s;&|()]+", argument))  # as in `sh -c "..."`
    names = (word.rpartition("/")[2] for word in words)
    return next((name for name in names if name in READERS), None)


class TestCounter:
    """Counts the tests in one command's output. `runner` is a hint: output is also recognised without it."""

    __test__ = False  # pytest would collect it by its name

    def __init__(self, runner: str | None = None) -> None:
        self._lines = LineBuffer()
        self._reader = READERS[runner](expected=True) if runner in READERS else None
        self._earlier: TestCounts | None = None
        """What other runners reported before the present one."""
        self._earlier_readers: frozenset[type[Reader]] = frozenset()
        self._names = NameCollector(reader.naming for reader in _IN_ORDER)

    @property
    def runner(self) -> str | None:
        """The runner whose output was read last."""
        reader = self._with_last_line(unfinished=False)._reader
        return reader.runner if reader else None

    def feed(self, chunk: str | bytes) -> None:
        for block in self._lines.feed(chunk):
            self._names.read(block)
            position = 0
            while match := self._relevant_lines().search(block, position):
                position = match.end()
                self._read(match[1])

    def counts(self) -> TestCounts | None:
        """The counts so far."""
        view = self._with_last_line(unfinished=True)
        return view._named(add_up(view._earlier, view._reader.counts() if view._reader else None))

    def end(self) -> TestCounts | None:
        """The counts, given that the command exited by itself and nothing more will come."""
        view = self._with_last_line(unfinished=False)
        view._names = self._names.with_line(self._lines.unfinished)
        return view._named(add_up(view._earlier, view._reader.end() if view._reader else None))

    def _named(self, counts: TestCounts | None) -> TestCounts | None:
        """Adds the names of what failed, as the runners that were read spell them."""
        if counts is None or not counts.failed or self._reader is None:
            return counts
        namings = [reader.naming for reader in self._earlier_readers | {type(self._reader)}]
        tests = sorted({name for naming in namings for name in self._names.tests(naming, counts.failed)})
        places = sorted({name for naming in namings for name in self._names.places(naming)})
        return counts._replace(
            failing=tuple((tests or places)[:MOST_FAILING_NAMES]), failing_in=tuple(places[:MOST_FAILING_NAMES])
        )

    def _with_last_line(self, *, unfinished: bool) -> "TestCounter":
        """A copy that has also read the line that has no newline yet."""
        view = copy.copy(self)
        view._reader = copy.copy(self._reader)
        if line := self._lines.unfinished:
            view._read(line, unfinished=unfinished)
        return view

    def _relevant_lines(self) -> re.Pattern[str]:
        reader = self._reader
        return _relevant_line_pattern(reader.runner if reader else None, reader is None or not reader.in_suite)

    def _read(self, line: str, *, unfinished: bool = False) -> None:
        if (self._reader is None or not self._reader.in_suite) and (next_reader := self._next_reader(line)):
            previous, self._reader = self._reader, next_reader()
            if previous is not None:
                counts = self._reader.take_over(previous)
                self._earlier = add_up(self._earlier, counts)
                if counts and counts.failed:
                    self._earlier_readers |= {type(previous)}
        if self._reader is not None:
            self._reader.read(line, unfinished=unfinished)

    def _next_reader(self, line: str) -> type[Reader] | None:
        """The reader that takes over with this line. A likely match never displaces one that has counted tests."""
        reader = self._reader
        if reader is not None and reader.recognises(line, Certainty.SURE):
            return None
        if sure := _reader_for(line, Certainty.SURE):
            return sure
        if reader is None or not (reader.expected or reader.done or reader.counts() or self._earlier):
            return None if reader and reader.recognises(line, Certainty.LIKELY) else _reader_for(line, Certainty.LIKELY)
        return None


def _reader_for(line: str, certainty: Certainty) -> type[Reader] | None:
    return next((reader for reader in READERS.values() if reader.recognises(line, certainty)), None)


@cache
def _relevant_line_pattern(runner: str | None, with_others: bool) -> re.Pattern[str]:
    """Matches the lines that `runner` reads, and `with_others` those that identify another runner."""
    rules = list(READERS[runner].rules if runner else ())
    if with_others:
        rules += [rule for other in READERS.values() for rule in other.rules if rule.certainty is not Certainty.NONE]
    return lines_matching(tuple(rule.pattern for rule in rules))
