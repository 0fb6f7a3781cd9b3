"""The one place that decides a session's state. Silence is never failure."""

from typing import NamedTuple

from muse_exporter.model.evidence import WakeGrace
from muse_exporter.model.report import Blocker
from muse_exporter.model.snapshot import Snapshot
from muse_exporter.model.vocabulary import BlockerKind, Heartbeat, Liveness, Outcome, State
from muse_exporter.settings import Lane


class Situation(NamedTuple):
    """A snapshot, with what evidence and the time add to it."""

    log: Snapshot
    heartbeat: Heartbeat | None
    process: Liveness
    blockers: tuple[Blocker, ...]


def state_of(situation: Situation) -> State:
    log, heartbeat, process, blockers = situation
    if log.run is None:
        return State.IDLE
    if log.interruption is not None:
        return State.INTERRUPTED
    if log.run.outcome is Outcome.ERROR:
        return State.FAILED
    if log.run.outcome is Outcome.CANCELLED:
        return State.CANCELLED
    if log.run.outcome is Outcome.OK and (log.hands_over or any(b.kind is BlockerKind.DECLARED for b in blockers)):
        return State.BLOCKED
    if not log.work_open:
        return State.BLOCKED if any(blocker.question_id for blocker in blockers) else State.COMPLETED
    if process is Liveness.GONE:
        return State.STALE_UNKNOWN
    return state_of_open_work(heartbeat, blockers)


def state_of_open_work(heartbeat: Heartbeat | None, blockers: tuple[Blocker, ...]) -> State:
    if any(blocker.stops_main_agent or heartbeat is not Heartbeat.CURRENT for blocker in blockers):
        return State.BLOCKED
    if heartbeat is Heartbeat.STALE_UNKNOWN:
        return State.STALE_UNKNOWN
    return State.RUNNING


def heartbeat_of(last_at: float, lane: Lane, grace: WakeGrace | None, now: float) -> Heartbeat:
    # During the grace period a heartbeat stays as old as it was when the host fell asleep.
    age = (grace.slept_at if grace and is_excused(last_at, grace, now) else now) - last_at
    if age <= lane.overdue_after:
        return Heartbeat.CURRENT
    return Heartbeat.HEARTBEAT_OVERDUE if age <= lane.stale_after else Heartbeat.STALE_UNKNOWN


def is_excused(last_at: float, grace: WakeGrace | None, now: float) -> bool:
    return grace is not None and now < grace.until and last_at < grace.woke_at
