"""When a session was in which phase, as its log alone tells it."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import NamedTuple

from muse_exporter.model.steps import Call, ModelCall, Run, Step, Wait
from muse_exporter.model.vocabulary import Phase

Change = tuple[float, Phase | None]
"""When a phase began. None is no phase: between runs, before any call has one, or while all waits for a person."""

_RECENT_MOMENTS = 200
_MOST_CHANGES = 1000
_STRETCHES = 500
_in_order = attrgetter("at", "order")


class _Moment(NamedTuple):
    """What changes at one time: the phase that a call sets, or the counts of what is open."""

    at: float
    order: int = 0
    """Among moments of the same time: a run starts before its calls, and ends after them."""
    sets_phase: bool = False
    phase: Phase | None = None
    tests: int = 0
    work: int = 0
    waits: int = 0


class _Open(NamedTuple):
    """The phase that a call set last, and the counts of what is open."""

    latest: Phase | None = None
    tests: int = 0
    work: int = 0
    waits: int = 0


class PhaseHistory:
    """Follows a session's phases as its steps close. All but the latest moments are gone through only once."""

    def __init__(self) -> None:
        self.changes: list[Change] = []
        self._until = -math.inf
        self._past: list[Change] = []
        self._open = _Open()
        """As it stood at `_until`, where `_past` ends."""
        self._pending: list[_Moment] = []
        """The moments of closed steps since then."""
        self._counted: Counter[_Moment] = Counter()
        """The moments before then, of steps that had not closed."""
        self._room = _MOST_CHANGES

    def read_on(self, closed: Sequence[Step], others: Sequence[Step]) -> bool:
        """Takes the steps that have newly closed, and all that may yet change. False if they alter the past."""
        steps = (*closed, *others)
        began = {step.key: step.began_at for step in steps if isinstance(step, Call) and _has_work_phase(step)}
        final, loose = (list(_moments(sorted(each, key=attrgetter("started_at")), began)) for each in (closed, others))
        if Counter(moment for moment in (*final, *loose) if moment.at < self._until) != self._counted:
            return False
        moments = sorted((each for each in (*self._pending, *final, *loose) if each.at >= self._until), key=_in_order)
        if len(moments) > _RECENT_MOMENTS:
            self._until = moments[-_RECENT_MOMENTS].at
        past = bisect_left(moments, self._until, key=attrgetter("at"))
        self._open = _go_through(moments[:past], self._open, self._past)
        if len(self._past) > self._room:
            self._past = _condensed(self._past)
            self._room = len(self._past) + _MOST_CHANGES
        self._pending = [moment for moment in (*self._pending, *final) if moment.at >= self._until]
        self._counted = Counter(moment for moment in loose if moment.at < self._until)
        self.changes = self._past.copy()
        _go_through(moments[past:], self._open, self.changes)
        return True


def _go_through(moments: Sequence[_Moment], before: _Open, changes: list[Change]) -> _Open:
    """Appends to `changes`, and returns what is open afterwards."""
    latest, tests, work, waits = before
    for moment in moments:
        latest = moment.phase if moment.sets_phase else latest
        tests, work, waits = tests + moment.tests, work + moment.work, waits + moment.waits
        shown = None if waits and work <= 0 else Phase.TESTING if tests else latest
        if not changes or changes[-1][1] != shown:
            changes.append((moment.at, shown))
    return _Open(latest, tests, work, waits)


def _condensed(changes: list[Change]) -> list[Change]:
    """Fewer changes that give each phase the same time. Within a stretch too short to see, each comes once."""
    spans = [(start, end, phase) for (start, phase), (end, _) in pairwise(changes)]
    stretch = sum(end - start for start, end, phase in spans if phase) / _STRETCHES
    condensed: list[Change] = []
    seconds: dict[Phase | None, float] = {}
    since = changes[0][0]
    for start, end, phase in spans:
        if end - since > stretch:
            condensed += zip(accumulate(seconds.values(), initial=since), seconds, strict=False)
            seconds, since = {}, start
        seconds[phase] = seconds.get(phase, 0) + end - start
    return [*condensed, *zip(accumulate(seconds.values(), initial=since), seconds, strict=False), changes[-1]]


def _moments(steps: Sequence[Step], began: Mapping[str, float | None]) -> Iterator[_Moment]:
    """`began` has when each call that tells of work began, by its key."""
    for step in steps:
        match step:
            case Run():
                yield _Moment(step.started_at, order=-1, sets_phase=True)
                if step.ended_at is not None:
                    yield _Moment(step.ended_at, order=1, sets_phase=True)
            case ModelCall():
                yield from _while_open(step, step.started_at, work=1)
            case Call(began_at=began_at, phase=Phase() as phase) if began_at is not None:
                yield _Moment(began_at, sets_phase=True, phase=phase)
                if step.key in began:
                    yield from _while_open(step, began_at, tests=int(phase is Phase.TESTING), work=1)
            case Wait(person_needed_at=since) if since is not None:
                # A command that stops to ask for the network is open, but not at work.
                held_since = began.get(step.call_key or "")
                holds_work = held_since is not None and held_since <= since
                yield from _while_open(step, since, work=-holds_work, waits=1)


def _has_work_phase(call: Call) -> bool:
    return call.phase is not None and call.is_work


def _while_open(step: Step, since: float, *, tests: int = 0, work: int = 0, waits: int = 0) -> Iterator[_Moment]:
    yield _Moment(since, tests=tests, work=work, waits=waits)
    if step.ended_at is not None:
        yield _Moment(max(since, step.ended_at), tests=-tests, work=-work, waits=-waits)
