"""One look at the sessions, for the commands that run without a server."""

import os
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from muse_exporter.assess.declared import Job
from muse_exporter.assess.first_start import acknowledgement_as_history
from muse_exporter.assess.fleet import Subject, assess_all, assess_one
from muse_exporter.assess.session import Observation
from muse_exporter.errors import ExporterError, UsageError
from muse_exporter.fold.snapshot import Snapshot
from muse_exporter.model.report import Acknowledgement, SessionReport
from muse_exporter.model.vocabulary import Liveness, Problem
from muse_exporter.probes.git import read_git
from muse_exporter.sessions.duplicates import is_stray, problems_of_copy, worker_ids
from muse_exporter.sessions.evidence_collector import EvidenceCollector
from muse_exporter.sessions.followed_log import Rules
from muse_exporter.sessions.read_batch import NOTHING_IS_NEW
from muse_exporter.sessions.selection import match_id, may_be_active, paths_by_id, search_logs
from muse_exporter.sessions.session_logs import SessionLogs
from muse_exporter.sessions.timeline import Timeline, TimelineReader
from muse_exporter.settings import Settings
from muse_exporter.settings.loading import require_paths
from muse_exporter.storage.database import connect_if_present
from muse_exporter.storage.records import Answers, Records, SessionRow
from muse_exporter.tail.catalog import Catalog, Found, by_precedence

T = TypeVar("T")

_CPU_SAMPLE_SECONDS = 0.25


class Overview(NamedTuple):
    reports: list[SessionReport]
    problems: list[Problem]
    unknown_records: Counter[str]
    older_sessions: int
    """How many were left out as older than `--retain`."""


def read_overview(settings: Settings, *, everything: bool) -> Overview:
    return Reading(settings).overview(everything=everything)


def load_timeline(settings: Settings, session: str) -> Timeline:
    reading = Reading(settings)
    found = reading.find(session)
    if isinstance(found, Job):
        return Timeline.of_job(assess_one(found, time.time()))
    return reading.timelines([found])[0]


def load_timelines(settings: Settings, *, workspace: Path, since: float) -> list[Timeline]:
    """The sessions active since then whose workspace is this folder, or is above or below it."""
    reading, here = Reading(settings), Path(os.path.realpath(workspace))

    def is_here(logs: SessionLogs) -> bool:
        facts = logs.family.main.facts
        logs.read_until(lambda: facts.workspace)
        if facts.workspace_path is None:
            return False
        there = Path(os.path.realpath(facts.workspace_path))
        return here.is_relative_to(there) or there.is_relative_to(here)

    paths = [found.path for found in reading.active_since(since)]
    return reading.timelines([path for path in paths if is_here(SessionLogs(path, reading.rules))])


class Reading:
    def __init__(self, settings: Settings) -> None:
        require_paths(settings)
        self.rules = Rules.of(settings.commands, NOTHING_IS_NEW)
        self._settings = settings
        self._problems: list[Problem] = []
        self.answers, self._rows, self._first_start = self._read_state()
        self._catalog = Catalog(settings.logs)
        self._found = by_precedence(self._catalog.discover(time.time()))
        ask_git = cache(read_git)
        self._witness = EvidenceCollector(settings, lambda workspace, now: ask_git(workspace))
        self._witness.begin_round(time.time())

    def overview(self, *, everything: bool) -> Overview:
        since = time.time() - self._settings.retain
        chosen = self._found if everything else self.active_since(since)
        sessions = self._distinct([self._read(found.path) for found in chosen], lambda logs: logs)
        readable = [logs for logs in sessions if not logs.main.is_unreadable]
        workers = worker_ids(readable)
        observations = [each for each in self.observe(readable) if not is_stray(each.log, workers)]
        reports = assess_all([*observations, *self._jobs()], time.time())
        shown = [report for report in reports if everything or report.active_at >= since or report.is_alive_at_work]
        problems = [*self._problems, *self._catalog.problems.values(), *self._witness.progress.problems]
        problems += (problem for logs in sessions for problem in logs.problems)
        unknown_records: Counter[str] = Counter()
        for logs in sessions:
            unknown_records.update(logs.unknown_records)
        return Overview(shown, problems, unknown_records, len(self._found) - len(chosen) + len(reports) - len(shown))

    def active_since(self, since: float) -> list[Found]:
        now = time.time()
        return [found for found in self._found if may_be_active(found, since, self._witness.processes, now)]

    def find(self, session: str, *, by_name: bool = True) -> str | Job:
        """The path of a session's log, or the job, that an id, a part of one or a name stands for."""
        jobs = {job.job_id: job for job in self._jobs()}
        known: dict[str, str | Job] = {**jobs, **paths_by_id(self._found, self.rules)}
        if (session_id := match_id(session, known)) is not None:
            return known[session_id]
        if by_name and session and (path := search_logs(session, self._found, self._read)):
            return path
        raise UsageError(f"no session matches {session!r} in {', '.join(self._catalog.roots)}")

    def subject(self, session: str) -> tuple[Subject, list[Problem]]:
        found, problems = self.find(session), []
        if isinstance(found, Job):
            subject: Subject = found
        else:
            logs = self._read(found)
            subject, problems = self.observe([logs], self._neighbours([found]))[0], logs.problems
        return subject, [*self._problems, *problems, *self._witness.progress.problems]

    def overview_of(self, session: str) -> Overview:
        subject, problems = self.subject(session)
        return Overview([assess_one(subject, time.time())], problems, Counter(), 0)

    def timelines(self, paths: Sequence[str]) -> list[Timeline]:
        replays = [TimelineReader(path, self.rules) for path in paths]
        for replay in replays:
            replay.catch_up()
        replays = self._distinct(replays, lambda replay: replay.logs)
        observations = self.observe([replay.logs for replay in replays], self._neighbours(paths))
        return [
            replay.timeline(assess_one(observation, time.time()), self.answers.findings.get(replay.logs.session_id, {}))
            for replay, observation in zip(replays, observations, strict=True)
        ]

    def observe(self, sessions: Sequence[SessionLogs], neighbours: Sequence[Snapshot] = ()) -> list[Observation]:
        snapshots = [logs.snapshot(self.answers.findings.get(logs.session_id, {})) for logs in sessions]
        self._witness.introduce([*snapshots, *neighbours])
        self._witness.begin_round(time.time())
        observations = list(map(self._observe, sessions, snapshots))
        computing = [
            index
            for index, (log, evidence, *_) in enumerate(observations)
            if evidence.process.liveness is Liveness.ALIVE and any(call.is_command for call in log.open_calls)
        ]
        if computing:  # CPU use shows only between two samples
            time.sleep(_CPU_SAMPLE_SECONDS)
            self._witness.begin_round(time.time())
            for index in computing:
                observations[index] = self._observe(sessions[index], snapshots[index])
        return observations

    def _observe(self, logs: SessionLogs, snapshot: Snapshot) -> Observation:
        row = self._rows.get(logs.path)
        evidence = self._witness.gather(logs, snapshot, row.cpu_active_at if row else None, time.time())
        lane = self._settings.lane_for(snapshot.workspace, snapshot.model)
        acknowledgement = self.answers.acknowledgements.get(snapshot.session_id)
        observation = Observation(snapshot, evidence, lane, self._settings.host, acknowledgement)
        # Of a session that it has followed, `serve` has decided whether it is history.
        return observation if row else observation._replace(acknowledgement=self._acknowledgement(observation))

    def _jobs(self) -> list[Job]:
        jobs = self._witness.jobs(self.answers, time.time())
        return [job._replace(acknowledgement=self._acknowledgement(job)) for job in jobs]

    def _acknowledgement(self, subject: Subject) -> Acknowledgement | None:
        if subject.acknowledgement is not None or self._first_start is None:
            return subject.acknowledgement
        return acknowledgement_as_history(subject, self._first_start)

    def _neighbours(self, paths: Sequence[str]) -> list[Snapshot]:
        """The sessions written to more recently, which have the better claim to a record that names none."""
        written_at = max((found.stamp.modified_at for found in self._found if found.path in paths), default=0)
        newer = [found for found in self._found if found.stamp.modified_at > written_at]
        newest = sorted(newer, key=lambda found: -found.stamp.modified_at)[:20]
        return [self._read(found.path).snapshot({}) for found in newest]

    def _read(self, path: str) -> SessionLogs:
        logs = SessionLogs(path, self.rules)
        logs.read_to_end()
        return logs

    def _distinct(self, items: list[T], logs_of: Callable[[T], SessionLogs]) -> list[T]:
        first: dict[str, T] = {}
        for item in items:
            logs = logs_of(item)
            if (original := first.setdefault(logs.session_id, item)) is not item:
                self._problems += problems_of_copy(logs, logs_of(original))
        return list(first.values())

    def _read_state(self) -> tuple[Answers, dict[str, SessionRow], float | None]:
        try:
            if (connection := connect_if_present(self._settings.state_dir)) is not None:
                with closing(connection):
                    records = Records(connection)
                    return records.answers(), records.sessions(), records.saved_first_start()
        except (ExporterError, sqlite3.Error) as error:
            self._problems.append(Problem(str(self._settings.state_dir), None, f"no acknowledgements: {error}"))
        return Answers(), {}, None
