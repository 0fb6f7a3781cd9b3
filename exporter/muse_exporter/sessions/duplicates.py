"""Logs that hold a session, or a part of one, that another log already shows."""

from collections.abc import Container, Iterable

from muse_exporter.fold.family import CLOCK_SLACK
from muse_exporter.model.snapshot import Snapshot
from muse_exporter.model.vocabulary import Problem
from muse_exporter.sessions.session_logs import SessionLogs


def copy_of(path: str, original: str) -> Problem:
    return Problem(path, None, f"skipped, since it holds the same session as {original}")


def problems_of_copy(copy: SessionLogs, original: SessionLogs) -> list[Problem]:
    """Skipping a copy loses something only if it goes further."""
    goes_further = copy.main.reader.newest_at > original.main.reader.newest_at + CLOCK_SLACK
    return [copy_of(copy.path, original.path)] if goes_further else []


def worker_ids(sessions: Iterable[SessionLogs]) -> set[str]:
    return {child for logs in sessions for agent in logs.family.agents for child in agent.workers.by_child}


def is_stray(log: Snapshot, workers: Container[str]) -> bool:
    """Muse 1.2.1 logs a worker's approvals in a top-level folder. It never gets a verdict, so only its waits matter."""
    return log.session_id in workers and not log.blockers
