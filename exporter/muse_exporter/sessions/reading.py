"""Answers for the commands that run without a server. Each has a tracker catch up, with a read-only ledger."""

import os
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from muse_exporter.assess.fleet import assess_all, assess_beside, assess_one
from muse_exporter.assess.session import Observation
from muse_exporter.assess.subject import Subject
from muse_exporter.errors import ExporterError, UsageError
from muse_exporter.model.report import SessionReport
from muse_exporter.model.snapshot import workspace_path
from muse_exporter.model.vocabulary import Problem
from muse_exporter.sessions.duplicates import worker_ids
from muse_exporter.sessions.evidence_collector import AskCi
from muse_exporter.sessions.followed import Followed
from muse_exporter.sessions.retention import may_be_active
from muse_exporter.sessions.session_logs import SessionLogs
from muse_exporter.sessions.store import mentions
from muse_exporter.sessions.timeline import Timeline, TimelineLogs
from muse_exporter.sessions.tracker import Tracker
from muse_exporter.settings import Settings
from muse_exporter.settings.loading import require_paths
from muse_exporter.storage.ledger import read_ledger
from muse_exporter.tail.catalog import FoundLog


class Overview(NamedTuple):
    """The list of sessions, most urgent first."""

    reports: list[SessionReport]
    problems: list[Problem]
    unknown_records: Counter[str]
    older_sessions: int
    """How many were left out as older than `--retain`."""


class NamedSession(NamedTuple):
    """The session that a person asked about, judged beside those in the list."""

    subject: Subject
    timeline: Timeline
    problems: list[Problem]


def read_overview(settings: Settings, *, everything: bool, ask_ci: AskCi | None = None) -> Overview:
    """Reads the sessions within `--retain`, or with `everything` all of them."""
    tracker, found = _survey(settings)
    since = time.time() - settings.retain
    chosen = [each.path for each in found] if everything else _active_since(tracker, found, since)
    for path in chosen:
        tracker.roster.follow(path)
    tracker.catch_up()
    tracker.read_jobs()
    newest_first = sorted(tracker.observations(), key=lambda each: -each.log.active_at)
    observations = [
        _with_ci(each, ask_ci if each.log.work_open or each.log.active_at >= since else None) for each in newest_first
    ]
    reports = assess_all([*observations, *tracker.jobs.values()], time.time())
    shown = [report for report in reports if everything or report.active_at >= since or report.is_alive_at_work]
    unknown_records: Counter[str] = Counter()
    for session in filter(tracker.roster.is_original, tracker.roster):
        unknown_records.update(session.logs.unknown_records)
    return Overview(shown, tracker.problems(), unknown_records, len(found) - len(chosen) + len(reports) - len(shown))


def read_session(
    settings: Settings, wanted: str, *, keep_steps: bool = False, ask_ci: AskCi | None = None
) -> NamedSession:
    """Reads the session or job that an id, a part of one or a name stands for. Closed steps are kept on request."""
    tracker, found = _survey(settings)
    tracker.read_jobs()
    store, problems = tracker.roster.store, tracker.ledger.problems
    if (match := store.find(wanted, tracker.jobs)) is None:
        raise UsageError(f"no session matches {wanted!r} in {', '.join(store.catalog.roots)}")
    if match.path is None:
        job = tracker.jobs[match.session_id]
        timeline = Timeline.of_job(assess_one(job, time.time()))
        return NamedSession(job, timeline, [*problems, *tracker.collector.problems])
    logs = TimelineLogs(match.path, tracker.roster.rules, keep_steps=keep_steps)
    session = tracker.roster.follow_named(logs)
    tracker.read_to_end()
    for path in _bearing_on(logs, _active_since(tracker, found, time.time() - settings.retain), tracker):
        tracker.roster.follow(path)
    tracker.catch_up()
    session.observation = _with_ci(_observation(session), ask_ci)
    timeline = logs.timeline(report_beside(session, tracker.observations()), tracker.ledger.answers)
    return NamedSession(_observation(session), timeline, [*problems, *logs.problems, *tracker.collector.problems])


def load_timeline(settings: Settings, session: str, ask_ci: AskCi | None = None) -> Timeline:
    """Reads one session with all its steps."""
    return read_session(settings, session, keep_steps=True, ask_ci=ask_ci).timeline


def load_timelines(settings: Settings, *, workspace: Path, since: float) -> list[Timeline]:
    """Reads the sessions active since then whose workspace is this folder, or is above or below it."""
    (tracker, found), here = _survey(settings), Path(os.path.realpath(workspace))
    paths, rules = _active_since(tracker, found, since), tracker.roster.rules
    nearby = [TimelineLogs(path, rules) for path in paths if _works_near(SessionLogs(path, rules), here)]
    sessions = [tracker.roster.follow_named(logs) for logs in nearby]
    tracker.catch_up()
    return [
        logs.timeline(report_beside(session, []), tracker.ledger.answers)
        for logs, session in zip(nearby, sessions, strict=True)
        if tracker.roster.is_original(session)
    ]


def report_beside(session: Followed, others: list[Observation]) -> SessionReport:
    """Judges a session together with others, for what shows only between them, such as a repeated push."""
    return assess_beside(_observation(session), others, time.time())


def _with_ci(observation: Observation, ask_ci: AskCi | None) -> Observation:
    log, evidence = observation.log, observation.evidence
    return observation._replace(evidence=replace(evidence, ci=ask_ci(log, evidence))) if ask_ci else observation


def _observation(session: Followed) -> Observation:
    if session.observation is None or session.report is None:
        raise ExporterError(f"a fault in the exporter kept it from reading {session.logs.path}; please report it")
    return session.observation


def _survey(settings: Settings) -> tuple[Tracker, list[FoundLog]]:
    """A tracker that follows nothing yet, and all the logs that there are."""
    require_paths(settings)
    tracker = Tracker(settings, read_ledger(settings.state_dir))
    return tracker, tracker.roster.store.discover(time.time())


def _active_since(tracker: Tracker, found: list[FoundLog], since: float) -> list[str]:
    now = time.time()
    return [each.path for each in found if may_be_active(each, since, tracker.collector.processes, now)]


def _bearing_on(logs: SessionLogs, paths: list[str], tracker: Tracker) -> Iterator[str]:
    """The logs that can alter a session's report: its workers' stray ones, and those in its working tree."""
    workspace, workers = workspace_path(logs.family.main.facts.workspace), worker_ids([logs])
    git = workspace and tracker.collector.ask_git(workspace, time.time())
    here = workspace and Path(os.path.realpath(git.root if git else workspace))
    # One that began elsewhere may have been resumed in any folder here, so a path that starts like this one counts.
    spellings = {os.fsencode(f'"{folder}') for folder in (here, workspace)}
    for path in paths:
        other = SessionLogs(path, tracker.roster.rules)
        is_near = here and (_works_near(other, here) or any(mentions(path, each, whole=True) for each in spellings))
        if is_near or other.session_id in workers:
            yield path


def _works_near(logs: SessionLogs, here: Path) -> bool:
    facts = logs.family.main.facts
    logs.read_until(lambda: facts.workspace)
    if (workspace := workspace_path(facts.workspace)) is None:
        return False
    there = Path(os.path.realpath(workspace))
    return here.is_relative_to(there) or there.is_relative_to(here)
