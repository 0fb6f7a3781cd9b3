"""What a session's page shows of its steps, kept between updates so that each costs only what is new."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from muse_exporter.model.steps import Call, Run, Step, Wait
from muse_exporter.model.vocabulary import Outcome
from muse_exporter.sessions.timeline import Timeline
from muse_exporter.views.timeline.phases import PhaseHistory
from muse_exporter.web.pages.phases import PhaseChart, build_phase_chart
from muse_exporter.web.pages.runs import RunList, build_run_list
from muse_exporter.web.pages.waterfall import RunRows, Show, Waterfall

_start_of = attrgetter("started_at")


class Charts(NamedTuple):
    """The parts of the page that are made of steps."""

    run_id: str | None
    runs: RunList | None
    """None, as is the waterfall, if there is no such run."""
    waterfall: Waterfall | None
    phases: PhaseChart | None
    waits: list[Wait]
    running_tests: str | None
    """The key of the open call that the report's counter is about, which output files keep ahead of the log's."""


class Outline:
    """Takes each closed step of one reading of a session's logs once. Any thread may ask it for charts."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._taken = 0
        self._runs: dict[str, Run] = {}
        self._by_run: defaultdict[str, list[Step]] = defaultdict(list)
        self._rows: defaultdict[str, RunRows] = defaultdict(RunRows)
        self._waits: list[Wait] = []
        self._calls: Counter[str] = Counter()
        self._errors: Counter[str] = Counter()
        self._last_test: list[Call] = []
        self._last_start = 0.0
        self._phases = PhaseHistory()

    def charts(self, timeline: Timeline, run_id: str | None, show: Show, first: int | None, now: float) -> Charts:
        """For the run `run_id`, or else the latest."""
        with self._lock:
            if len(timeline.closed) < self._taken:  # a later request has overtaken this one
                return Outline().charts(timeline, run_id, show, first, now)
            closed = self._take(timeline.closed[self._taken :])
            self._runs.update((step.key, step) for step in timeline.unsettled if isinstance(step, Run))
            runs = sorted(self._runs.values(), key=_start_of)
            others = [*runs, *(step for step in timeline.unsettled if not isinstance(step, Run))]
            # A log from a host whose clock is ahead must not run off the chart.
            now = max(now, self._last_start, *map(_start_of, others))
            calls = [step for step in others if isinstance(step, Call)]
            run_list = build_run_list(runs, self._calls + _by_run(calls), self._errors + _errors(calls), run_id, now)
            run_id, waterfall = runs[run_list.chosen.number - 1].run_id if run_list else None, None
            if run_id is not None:
                own = [step for step in others if step.run_id == run_id]
                waterfall = self._rows[run_id].page(self._by_run[run_id], own, show, first, now)
            is_running = (test for test in _last_test([*self._last_test, *calls]) if test.outcome is None)
            return Charts(
                run_id=run_id,
                runs=run_list,
                waterfall=waterfall,
                phases=self._phase_chart(closed, others, now) if timeline.has_real_times else None,
                waits=[*self._waits, *(step for step in others if isinstance(step, Wait))],
                running_tests=next((test.key for test in is_running if test.began_at is not None), None),
            )

    def _take(self, newly_closed: Iterable[Step]) -> list[Step]:
        """Returns them without the runs, which a later record may change."""
        closed = []
        for step in newly_closed:
            self._taken += 1
            if isinstance(step, Run):
                self._runs[step.key] = step
            else:
                closed.append(step)
                self._by_run[step.run_id].append(step)
        calls = [step for step in closed if isinstance(step, Call)]
        self._calls += _by_run(calls)
        self._errors += _errors(calls)
        self._waits += (step for step in closed if isinstance(step, Wait))
        self._last_test = _last_test([*self._last_test, *calls])
        self._last_start = max([self._last_start, *map(_start_of, closed)])
        return closed

    def _phase_chart(self, closed: list[Step], others: list[Step], now: float) -> PhaseChart | None:
        if not self._phases.read_on(closed, others):
            self._phases = PhaseHistory()
            self._phases.read_on([step for steps in self._by_run.values() for step in steps], others)
        return build_phase_chart(self._phases.changes, now)


def _by_run(calls: Iterable[Call]) -> Counter[str]:
    return Counter(call.run_id for call in calls)


def _errors(calls: Iterable[Call]) -> Counter[str]:
    return _by_run(call for call in calls if call.outcome is Outcome.ERROR)


def _last_test(calls: Iterable[Call]) -> list[Call]:
    """The test command that started last, if there is any."""
    return sorted((call for call in calls if call.command and call.command.runs_tests), key=_start_of)[-1:]
