"""Settles what a log leaves open about its work, where that takes the time or the process."""

from dataclasses import replace

from muse_exporter.model.evidence import Evidence
from muse_exporter.model.snapshot import ProcessExit, Snapshot
from muse_exporter.model.supervision import Supervision
from muse_exporter.model.vocabulary import Liveness, Outcome
from muse_exporter.settings import Lane


def with_shutdown(log: Snapshot, evidence: Evidence) -> Snapshot:
    """Takes a last stop that nobody asked for as a shutdown, if the process has gone without recording its end."""
    if log.has_stopped_work and log.interruption is None and evidence.process.liveness is Liveness.GONE:
        return replace(log, interruption=ProcessExit(log.active_at, log.active_at, crashed=False))
    return log


def with_stop(log: Snapshot, supervision: Supervision) -> Snapshot:
    """Lets the reason for which `run`'s child was stopped outrank what the agent logged as it shut down.

    A run that was ended for a wait stands as one that handed over. A cancelled job interrupted whatever had no verdict.
    """
    stopped_at, blocked, run = supervision.stopped_at, supervision.given_up_on, log.run
    if stopped_at is None or run is None:
        return log
    if blocked and blocked.session_id == log.session_id:
        run = run._replace(outcome=Outcome.OK, ended_at=stopped_at)
        return replace(log, run=run, hands_over=True, blockers=blocked.blockers, work_open=False, interruption=None)
    was_over = not log.work_open and run.outcome is Outcome.OK and log.interruption is None
    if was_over or (run.outcome is Outcome.ERROR and (run.ended_at or 0) < stopped_at):
        return log
    loss = ProcessExit(stopped_at, stopped_at, crashed=False)
    return replace(log, interruption=loss, work_open=False, blockers=())


def with_lone_wake_up(log: Snapshot, lane: Lane, now: float) -> Snapshot:
    """Counts the silence of a wake-up that is all that is open from its own last record.

    In a session that was at rest it is not work until it is overdue, or each one would revive the run's deadlines.
    """
    if (wake_up := log.lone_wake_up) is None:
        return log
    heartbeat_at = log.heartbeat_at or 0
    was_at_rest = wake_up.started_at - heartbeat_at > lane.overdue_after
    if was_at_rest and now - wake_up.started_at <= lane.overdue_after:
        return replace(log, work_open=False)
    return replace(log, heartbeat_at=max(heartbeat_at, wake_up.active_at))
