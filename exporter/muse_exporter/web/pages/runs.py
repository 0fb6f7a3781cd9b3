"""A session's runs, a screenful around the chosen one."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from muse_exporter.model.steps import Run
from muse_exporter.views import local, safe
from muse_exporter.web.pages.waterfall import end_of

RUNS_SHOWN = 9


class RunLine(NamedTuple):
    """A run that is safe to show, with its number in the session and its counts."""

    number: int
    run: Run
    seconds: float
    calls: int
    errors: int


@dataclass(frozen=True)
class RunList:
    """The runs on the page, and the nearest ones before and after them."""

    lines: list[RunLine]
    """Newest first."""
    chosen: RunLine
    total: int
    earlier: Run | None
    later: Run | None


def build_run_list(
    runs: list[Run], calls: Counter[str], errors: Counter[str], run_id: str | None, now: float
) -> RunList | None:
    """The runs around `run_id`, or else the latest run. None if there is no such run. Calls are counted by run id."""
    matching = [
        index for index, run in enumerate(runs) if not run_id or run_id in (run.run_id, safe.identifier(run.run_id))
    ]
    if not matching:
        return None
    chosen = matching[-1]
    first = max(0, min(chosen - RUNS_SHOWN // 2, len(runs) - RUNS_SHOWN))
    last = first + RUNS_SHOWN

    lines = [
        RunLine(number, local.step(run), end_of(run, now) - run.started_at, calls[run.run_id], errors[run.run_id])
        for number, run in enumerate(runs[first:last], first + 1)
    ]
    return RunList(
        lines=lines[::-1],
        chosen=lines[chosen - first],
        total=len(runs),
        earlier=local.step(runs[first - 1]) if first else None,
        later=local.step(runs[last]) if last < len(runs) else None,
    )
