"""Collects the names of failing tests from a runner's output."""

import copy
import re
from bisect import insort
from collections.abc import Iterable
from typing import NamedTuple

from muse_exporter.model.vocabulary import MOST_FAILING_NAMES
from muse_exporter.test_counts.lines import lines_matching

LONGEST_NAME = 1000
"""A longer name is left out, since one that is cut could hide part of a secret from the redactor."""


class Naming(NamedTuple):
    """The lines in which a runner names what failed. Each pattern starts a line, and its one group is the name."""

    tests: tuple[str, ...] = ()
    """Ways to name the tests, the fullest first. Only one is used, since they spell the same test differently."""
    places: str | None = None
    """Names a file or package that failed, for runners whose names of tests do not hold it."""


class NameCollector:
    """Keeps the first names in sorted order, so that the order in which tests ran makes no difference."""

    def __init__(self, namings: Iterable[Naming]) -> None:
        patterns = dict.fromkeys(each for naming in namings for each in (*naming.tests, naming.places) if each)
        self._patterns = tuple(patterns)
        self._found: dict[str, list[str]] = {}

    def read(self, block: str) -> None:
        """Takes lines that each follow a newline."""
        for line in lines_matching(self._patterns).findall(block):
            for pattern in self._patterns:
                if (match := re.match(pattern, line)) and 0 < len(name := match[1].strip()) <= LONGEST_NAME:
                    self._keep(pattern, name)

    def _keep(self, pattern: str, name: str) -> None:
        names = self._found.setdefault(pattern, [])
        if name not in names:
            insort(names, name)
            del names[MOST_FAILING_NAMES:]

    def with_line(self, line: str) -> "NameCollector":
        """A copy that has also read a last line."""
        view = copy.copy(self)
        view._found = {pattern: list(names) for pattern, names in self._found.items()}
        view.read(f"\n{line}")
        return view

    def tests(self, naming: Naming, failed: int) -> list[str]:
        """The names by the first way of naming that gave one for each failure, or else the most."""
        ways = (self._found.get(pattern, []) for pattern in naming.tests)
        return max(ways, key=lambda names: min(len(names), failed), default=[])

    def places(self, naming: Naming) -> list[str]:
        return self._found.get(naming.places or "", [])
