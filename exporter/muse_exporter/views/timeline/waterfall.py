"""A run's steps in the order and nesting that a waterfall shows."""

from collections.abc import Iterable, Sequence
from itertools import count
from operator import attrgetter
from typing import NamedTuple

from muse_exporter.model.steps import Step

Place = tuple[float, ...]
"""For a step's ancestors and then for itself: the start, and a number that breaks ties. Rows sort by it."""

place_of = attrgetter("place")


class Row(NamedTuple):
    """A step, and where it stands among the rows."""

    step: Step
    place: Place

    @property
    def depth(self) -> int:
        return len(self.place) // 2 - 1


def rows(steps: Iterable[Step], run_id: str) -> list[Row]:
    """Each step is followed by its children, by start."""
    placed, _ = Layout().place([step for step in steps if step.run_id == run_id], [])
    return placed


class Layout:
    """Places the steps of one run as they close, without moving those that it has placed."""

    def __init__(self) -> None:
        self._rows: dict[str, Row] = {}
        self._parents: set[str] = set()
        self._numbers = count()

    def place(self, closed: Sequence[Step], others: Sequence[Step]) -> tuple[list[Row], list[Row]]:
        """The rows, in order, of steps that have newly closed, and of those that may yet change."""
        waiting = {step.key: (step, next(self._numbers)) for step in (*closed, *others)}
        while waiting:
            self._add(*waiting.popitem()[1], waiting)
        return self._sorted(step.key for step in closed), self._sorted(step.key for step in others)

    def with_parents(self, keys: Iterable[str]) -> list[Row]:
        """The rows with these keys and all their ancestors, since a row reads as a child of the one above it."""
        kept, wanted = set[str](), set[str | None](keys)
        while wanted:
            if (key := wanted.pop()) in self._rows and key not in kept:
                kept.add(key)
                wanted.add(self._rows[key].step.parent_key)
        return self._sorted(kept)

    def _add(self, step: Step, number: int, waiting: dict[str, tuple[Step, int]]) -> None:
        parent_key, above = step.parent_key or "", Place()
        if parent_key in waiting:
            self._add(*waiting.pop(parent_key), waiting)
        if parent_key in self._rows:
            above = self._rows[parent_key].place
            self._parents.add(parent_key)
        place = self._rows[step.key].place if step.key in self._parents else (*above, step.started_at, number)
        self._rows[step.key] = Row(step, place)

    def _sorted(self, keys: Iterable[str]) -> list[Row]:
        return sorted((self._rows[key] for key in keys), key=place_of)
