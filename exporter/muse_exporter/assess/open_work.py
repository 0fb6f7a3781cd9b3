"""Settles what a log leaves open about its work, where that takes the time or the process."""

from dataclasses import replace

from muse_exporter.model.evidence import Evidence
from muse_exporter.model.snapshot import ProcessExit, Snapshot
from muse_exporter.model.vocabulary import Liveness
from muse_exporter.settings import Lane


def with_shutdown(log: Snapshot, evidence: Evidence) -> Snapshot:
    """Takes a last stop that nobody asked for as a shutdown, if the process has gone without recording its end."""
    if log.has_stopped_work and log.interruption is None and evidence.process.liveness is Liveness.GONE:
        return replace(log, interruption=ProcessExit(log.active_at, log.active_at, crashed=False))
    return log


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
