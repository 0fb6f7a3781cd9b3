"""When a session was in which phase, as its log alone tells it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from muse_exporter.model.steps import Call, ModelCall, Run, Step, Wait
from muse_exporter.model.vocabulary import Phase


class _Moment(NamedTuple):
    """What changes at one time: the latest telling call's phase, or the counts of what is open."""

    at: float
    order: int = 0
    """Among moments of the same time: a run starts before its calls, and ends after them."""
    sets_phase: bool = False
    phase: Phase | None = None
    tests: int = 0
    work: int = 0
    waits: int = 0


def phase_changes(steps: Sequence[Step]) -> list[tuple[float, Phase | None]]:
    """Each change of phase. None is no phase: between runs, before a telling call, or while all waits for a person."""
    changes: list[tuple[float, Phase | None]] = []
    latest, tests, work, waits = None, 0, 0, 0
    for moment in sorted(_moments(steps), key=lambda moment: (moment.at, moment.order)):
        latest = moment.phase if moment.sets_phase else latest
        tests, work, waits = tests + moment.tests, work + moment.work, waits + moment.waits
        shown = None if waits and work <= 0 else Phase.TESTING if tests else latest
        if not changes or changes[-1][1] != shown:
            changes.append((moment.at, shown))
    return changes


def _moments(steps: Sequence[Step]) -> Iterator[_Moment]:
    began = {step.key: step.began_at for step in steps if isinstance(step, Call) and _is_telling_work(step)}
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


def _is_telling_work(call: Call) -> bool:
    return call.phase is not None and call.is_work


def _while_open(step: Step, since: float, *, tests: int = 0, work: int = 0, waits: int = 0) -> Iterator[_Moment]:
    yield _Moment(since, tests=tests, work=work, waits=waits)
    if step.ended_at is not None:
        yield _Moment(max(since, step.ended_at), tests=-tests, work=-work, waits=-waits)
