"""Finds out which runner is speaking, and hands it its lines."""

import copy
import re
from collections.abc import Sequence
from functools import cache

from muse_exporter.model.vocabulary import TestCounts
from muse_exporter.test_counts.cargo import Cargo
from muse_exporter.test_counts.ctest import CTest
from muse_exporter.test_counts.go import Go
from muse_exporter.test_counts.gradle import Gradle
from muse_exporter.test_counts.jest import Jest
from muse_exporter.test_counts.lines import Lines
from muse_exporter.test_counts.mocha import Mocha
from muse_exporter.test_counts.nextest import Nextest
from muse_exporter.test_counts.node import Node
from muse_exporter.test_counts.pytest import Pytest
from muse_exporter.test_counts.reader import Reader, Sign, add_up
from muse_exporter.test_counts.rspec import RSpec
from muse_exporter.test_counts.surefire import Surefire
from muse_exporter.test_counts.tap import Tap
from muse_exporter.test_counts.unittest import Unittest
from muse_exporter.test_counts.vitest import Vitest

_IN_ORDER = (Pytest, Unittest, Jest, Vitest, Tap, Node, Mocha, Cargo, Nextest, Go, CTest, Surefire, Gradle, RSpec)
READERS: dict[str, type[Reader]] = {reader.runner: reader for reader in _IN_ORDER}


def runner_named_in(arguments: Sequence[str]) -> str | None:
    """A hint from a command's arguments, for callers that cannot afford to load the shell parser."""
    words = (word for argument in arguments for word in re.split(r"[\s;&|()]+", argument))  # as in `sh -c "..."`
    names = (word.rpartition("/")[2] for word in words)
    return next((name for name in names if name in READERS), None)


class TestCounter:
    """Counts the tests in one command's output. `runner` is a hint: output is also recognised without it."""

    __test__ = False  # pytest would collect it by its name

    def __init__(self, runner: str | None = None) -> None:
        self._lines = Lines()
        self._reader = READERS[runner](expected=True) if runner in READERS else None
        self._earlier: TestCounts | None = None
        """What other runners reported before the present one."""

    def feed(self, chunk: str | bytes) -> None:
        for block in self._lines.feed(chunk):
            position = 0
            while match := self._telling_lines().search(block, position):
                position = match.end()
                self._read(match[1])

    def counts(self) -> TestCounts | None:
        """The counts so far."""
        view = self._with_last_line(unfinished=True)
        return add_up(view._earlier, view._reader.counts() if view._reader else None)

    def end(self) -> TestCounts | None:
        """The counts, given that the command exited by itself and nothing more will come."""
        view = self._with_last_line(unfinished=False)
        return add_up(view._earlier, view._reader.end() if view._reader else None)

    def _with_last_line(self, *, unfinished: bool) -> "TestCounter":
        view = copy.copy(self)
        view._reader = self._reader and self._reader.snapshot()
        if line := self._lines.unfinished:
            view._read(line, unfinished=unfinished)
        return view

    def _telling_lines(self) -> re.Pattern[str]:
        reader = self._reader
        return _any_line_of(reader.runner if reader else None, reader is None or not reader.busy)

    def _read(self, line: str, *, unfinished: bool = False) -> None:
        if (self._reader is None or not self._reader.busy) and (newcomer := self._newcomer(line)):
            previous, self._reader = self._reader, newcomer()
            if previous is not None:
                self._earlier = add_up(self._earlier, self._reader.take_over(previous))
        if self._reader is not None:
            self._reader.read(line, unfinished=unfinished)

    def _newcomer(self, line: str) -> type[Reader] | None:
        """The runner that takes over with this line. A mere likeness displaces nobody who has counted."""
        reader = self._reader
        if reader is not None and reader.recognises(line, Sign.SURE):
            return None
        if sure := _printer_of(line, Sign.SURE):
            return sure
        if reader is None or not (reader.expected or reader.done or reader.counts() or self._earlier):
            return None if reader and reader.recognises(line, Sign.LIKELY) else _printer_of(line, Sign.LIKELY)
        return None


def _printer_of(line: str, sign: Sign) -> type[Reader] | None:
    return next((reader for reader in READERS.values() if reader.recognises(line, sign)), None)


@cache
def _any_line_of(runner: str | None, or_newcomer: bool) -> re.Pattern[str]:
    """One search skips the lines that tell nothing, which most do, without a step in Python for each."""
    rules = list(READERS[runner].rules if runner else ())
    if or_newcomer:
        rules += [rule for other in READERS.values() for rule in other.rules if rule.sign is not Sign.NONE]
    patterns = dict.fromkeys(rule.pattern for rule in rules)
    # Without groups, the engine rejects most alternatives by their first character alone.
    plain = re.sub(r"(?<!\\)\((?!\?)", "(?:", "|".join(patterns))
    return re.compile(rf"\n(?={plain})(.*)", re.MULTILINE | re.ASCII)
