"""A run's steps in the order and nesting that a waterfall shows."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from muse_exporter.model.steps import Call, Run, Step
from muse_exporter.model.vocabulary import Phase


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


def phase_changes(steps: Iterable[Step]) -> list[tuple[float, Phase | None]]:
    """When the phase changed, as the log alone tells it. None is no phase: between runs, or before a telling call."""
    moments: list[tuple[float, Phase | None, int]] = []  # when, the new phase, and the change in running test commands
    for step in steps:
        if isinstance(step, Run):
            moments += [(at, None, 0) for at in (step.started_at, step.ended_at) if at is not None]
        elif isinstance(step, Call) and step.phase is not None:
            is_test = step.phase is Phase.TESTING and step.began_at is not None and step.is_work
            moments.append((step.started_at, step.phase, int(is_test)))
            if is_test and step.ended_at is not None:
                moments.append((step.ended_at, None, -1))
    changes: list[tuple[float, Phase | None]] = []
    latest, running_tests = None, 0
    for at, phase, delta in sorted(moments, key=lambda moment: moment[0]):
        running_tests += delta
        latest = latest if delta < 0 else phase
        shown = Phase.TESTING if running_tests else latest
        if not changes or changes[-1][1] != shown:
            changes.append((at, shown))
    return changes
