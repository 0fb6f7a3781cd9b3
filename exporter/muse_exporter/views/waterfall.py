"""A run's steps in the order and nesting that a waterfall shows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from muse_exporter.model.steps import Step


class Row(NamedTuple):
    step: Step
    depth: int


def rows(steps: Iterable[Step], run_id: str) -> list[Row]:
    """Each step is followed by its children, by start."""
    own = sorted((step for step in steps if step.run_id == run_id), key=lambda step: step.started_at)
    keys = {step.key for step in own}
    children: defaultdict[str | None, list[Step]] = defaultdict(list)
    for step in own:
        children[step.parent_key if step.parent_key in keys else None].append(step)
    ordered, waiting = [], [Row(step, 0) for step in reversed(children.pop(None, []))]
    while waiting:
        ordered.append(row := waiting.pop())
        waiting += (Row(child, row.depth + 1) for child in reversed(children.pop(row.step.key, [])))
    return ordered


def with_parents(ordered: Sequence[Row], keys: set[str]) -> list[Row]:
    """The rows with these keys and all their ancestors, since a row reads as a child of the one above it."""
    kept, wanted = [], set[str | None](keys)
    for row in reversed(ordered):
        if row.step.key in wanted:
            kept.append(row)
            wanted.add(row.step.parent_key)
    return kept[::-1]
