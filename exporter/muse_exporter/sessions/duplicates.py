"""Logs that hold a session, or a part of one, that another log already shows."""

from collections.abc import Iterable
from dataclasses import replace

from muse_exporter.fold.family import CLOCK_SLACK
from muse_exporter.model.report import Blocker
from muse_exporter.model.snapshot import Snapshot
from muse_exporter.model.vocabulary import Problem
from muse_exporter.sessions.session_logs import SessionLogs


def copy_of(path: str, original: str) -> Problem:
    return Problem(path, None, f"skipped, since it holds the same session as {original}")


def problems_of_copy(copy: SessionLogs, original: SessionLogs) -> list[Problem]:
    """Reports a skipped copy if it goes further than the original, since only then is anything lost."""
    goes_further = copy.main.reader.newest_at > original.main.reader.newest_at + CLOCK_SLACK
    return [copy_of(copy.path, original.path)] if goes_further else []


def worker_ids(sessions: Iterable[SessionLogs]) -> set[str]:
    """The ids of the logs that these sessions have bound as workers."""
    return {child for logs in sessions for agent in logs.family.relevant for child in agent.workers.by_child}


def waits_in(strays: Iterable[Snapshot]) -> tuple[Blocker, ...]:
    """What a session's workers wait for in their stray logs.

    Muse 1.2.1 logs a worker's approvals in a top-level folder. That log never gets a verdict, so only its waits matter.
    """
    return tuple(replace(blocker, stops_main_agent=False) for stray in strays for blocker in stray.blockers)
