"""The part of a run's waterfall that fits on one page, laid out on its own time axis."""

from bisect import insort
from collections.abc import Hashable, Sequence
from copy import copy
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from jinja2.runtime import Macro

from muse_exporter.model.steps import ModelCall, Run, Step
from muse_exporter.model.vocabulary import Outcome
from muse_exporter.views import local, wording
from muse_exporter.views.timeline.waterfall import Layout, Row, place_of

ROWS_PER_PAGE = 200
NARROWEST_BAR = 0.003

_REMEMBERED_ROWS = 5 * ROWS_PER_PAGE
_PROBLEMS = frozenset(Outcome) - {Outcome.OK}


class Show(StrEnum):
    """Which rows the reader has asked for."""

    ALL = "all"
    CALLS = "calls"
    PROBLEMS = "problems"
    OPEN = "open"

    def select(self, rows: Sequence[Row]) -> Sequence[Row]:
        match self:
            case Show.ALL:
                return rows
            case Show.CALLS:
                return [row for row in rows if not isinstance(row.step, ModelCall)]
            case Show.PROBLEMS:
                return [row for row in rows if row.step.outcome in _PROBLEMS]
            case Show.OPEN:
                return [row for row in rows if row.step.outcome is None]


@dataclass
class ShownStep:
    """A step that is safe to show. It keeps its markup, since making that is most of an update's work."""

    step: Step
    kind: str
    _markup: dict[Hashable, str] = field(default_factory=dict)

    def markup(self, macro: Macro, *arguments: Hashable) -> str:
        """What the macro makes of the step, its kind and these arguments, on which alone it may depend."""
        if (key := (macro.name, *arguments)) not in self._markup:
            self._markup[key] = macro(self.step, self.kind, *arguments)
        return self._markup[key]


class Bar(NamedTuple):
    """One row: a step, and its place as shares of the chart's width."""

    shown: ShownStep
    depth: int
    seconds: float
    left: float
    width: float
    is_context: bool
    """It is here only as a parent of the rows that were asked for."""


@dataclass(frozen=True)
class Waterfall:
    """One page of bars, and how many rows each filter has."""

    bars: list[Bar]
    start: float
    end: float
    counts: dict[Show, int]
    first: int
    """The page holds the rows `first` up to `last` of `total`, the open ones from before it, and their parents."""
    last: int
    total: int

    @property
    def earlier(self) -> int:
        return max(0, self.first - ROWS_PER_PAGE)

    @property
    def later(self) -> int | None:
        """None for the last page, which follows the run."""
        return self.last if self.last + ROWS_PER_PAGE < self.total else None


class RunRows:
    """The rows of one run's closed steps under each filter, so that a page needs no pass over them."""

    def __init__(self) -> None:
        self._layout = Layout()
        self._closed: dict[Show, list[Row]] = {choice: [] for choice in Show}
        self._shown: dict[str, tuple[Step, ShownStep]] = {}
        """By key, each with a copy of the raw step that it was made of."""

    def page(
        self, closed: Sequence[Step], others: Sequence[Step], show: Show, first: int | None, now: float
    ) -> Waterfall:
        """The page of rows that starts at `first`, or else the run's last rows. `closed` may only grow."""
        new, loose = self._layout.place(closed[len(self._closed[Show.ALL]) :], others)
        for choice, rows in self._closed.items():
            _merge(rows, choice.select(new))
        chosen = self._closed[show].copy()
        _merge(chosen, show.select(loose))
        if first is None or not 0 <= first < len(chosen):
            first = max(0, len(chosen) - ROWS_PER_PAGE)
        page = chosen[first : first + ROWS_PER_PAGE]
        still_open = [row for row in Show.OPEN.select(show.select(loose)) if row.place < page[0].place]

        # The run's own bar spans every page, and would squeeze this one's calls into a sliver.
        timed = page if len(page) == len(chosen) else [row for row in page if not isinstance(row.step, Run)]
        start = min((row.step.started_at for row in timed), default=now)
        end = max((end_of(row.step, now) for row in timed), default=now)
        wanted = {row.step.key for row in (*still_open[:ROWS_PER_PAGE], *page)}
        if len(self._shown) > _REMEMBERED_ROWS:
            self._shown.clear()
        return Waterfall(
            bars=[
                _bar(row, self._show(row.step), start, end, now, is_context=row.step.key not in wanted)
                for row in self._layout.with_parents(wanted)
            ],
            start=start,
            end=end,
            counts={choice: len(rows) + len(choice.select(loose)) for choice, rows in self._closed.items()},
            first=first,
            last=first + len(page),
            total=len(chosen),
        )

    def _show(self, step: Step) -> ShownStep:
        """The same object for as long as a step that has ended stays as it is."""
        made_of, shown = self._shown.get(step.key, (None, None))
        if shown is None or step.outcome is None or step != made_of:
            shown = ShownStep(local.step(step), wording.step_kind(step))
            self._shown[step.key] = copy(step), shown
        return shown


def _merge(rows: list[Row], new: Sequence[Row]) -> None:
    """Adds rows that are in order to others that are."""
    if not rows:
        rows += new
        return
    for row in new:
        insort(rows, row, key=place_of)


def end_of(step: Step, now: float) -> float:
    return max(step.started_at, now if step.ended_at is None else step.ended_at)


def _bar(row: Row, shown: ShownStep, start: float, end: float, now: float, *, is_context: bool) -> Bar:
    def place(moment: float) -> float:
        return min(1.0, max(0.0, (moment - start) / (end - start or 1)))

    step = row.step
    ended_at = end_of(step, now)
    left = min(place(step.started_at), 1 - NARROWEST_BAR)
    width = max(place(ended_at) - left, NARROWEST_BAR)
    seconds = ended_at - step.started_at
    return Bar(shown, row.depth, seconds, left, width, is_context)
