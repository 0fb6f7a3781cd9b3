"""Gathers the evidence for each session from outside its logs."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from muse_exporter.assess.declared import Job
from muse_exporter.model.ci import Ci
from muse_exporter.model.evidence import Evidence, GitEvidence, LiveOutput, ProcessEvidence, WakeGrace
from muse_exporter.model.progress_record import ProgressRecord
from muse_exporter.model.snapshot import Snapshot, workspace_path
from muse_exporter.model.supervision import Supervision
from muse_exporter.model.vocabulary import Liveness, Problem
from muse_exporter.probes.output import OutputReader
from muse_exporter.probes.processes import ProcessProbe
from muse_exporter.probes.sleep import SleepDetector
from muse_exporter.progress.jobs import JobRecords
from muse_exporter.progress.reader import ProgressReader
from muse_exporter.sessions.recency import Recency
from muse_exporter.sessions.session_logs import SessionLogs
from muse_exporter.settings import Settings
from muse_exporter.storage.records import Answers
from muse_exporter.tail.events import FileEvents

AskGit = Callable[[Path, float], GitEvidence | None]
AskCi = Callable[[Snapshot, Evidence], Ci | None]


class EvidenceCollector:
    """Asks the processes, the progress records, the commands' output and git about each session."""

    def __init__(self, settings: Settings, ask_git: AskGit, events: FileEvents) -> None:
        self.processes = ProcessProbe(settings.host)
        self.progress = ProgressReader(events)
        self.job_records = JobRecords(settings.progress, events)
        self.ask_ci: AskCi | None = None
        """Set by a service that follows GitHub. It must not wait."""
        self.supervise: Callable[[], Supervision] | None = None
        """Set by `run`, whose child has all the sessions."""
        self.ask_git = ask_git
        self._settings = settings
        self._output = OutputReader()
        self._sleep = SleepDetector(settings.wake_grace)
        self._grace: WakeGrace | None = None
        self._recency = Recency()
        self._worker_ids: dict[str, tuple[str, ...]] = {}
        self._displaced: set[str] = set()

    @property
    def problems(self) -> list[Problem]:
        """What is wrong with the progress records and the questions."""
        return list(dict.fromkeys([*self.job_records.problems, *self.progress.problems]))

    def begin_round(self, now: float) -> None:
        """Takes a fresh look at the host, which the sessions of one review share."""
        self.processes.refresh(now)
        self._grace = self._sleep.observe(now)

    def introduce(self, snapshots: Iterable[Snapshot]) -> None:
        """Notes which sessions there are, since a record that names none goes to its workspace's most recent."""
        self._recency = Recency()
        for snapshot in snapshots:
            self._recency.note(snapshot)

    def meet(self, snapshot: Snapshot) -> None:
        """Adds one session to those introduced, or notes that it has moved."""
        if (displaced := self._recency.note(snapshot)) and self.progress.has_unnamed_record(displaced):
            self._displaced.add(displaced)

    def take_outdated(self, now: float) -> set[str]:
        """The ids of the sessions and workers whose progress record or questions have changed since the last call."""
        displaced, self._displaced = self._displaced, set()
        return displaced | self.progress.changed(now)

    def gather(self, logs: SessionLogs, snapshot: Snapshot, cpu_active_at: float | None, now: float) -> Evidence:
        """The evidence for one session. `cpu_active_at` is what earlier rounds saw."""
        session_id, workspace = snapshot.session_id, workspace_path(snapshot.workspace)
        commands = logs.running_commands() if snapshot.open_calls else []
        process = ProcessEvidence()
        if logs.main.folder is not None:
            logged = logs.logged_commands() if commands else []
            process = self.processes.observe(session_id, logs.main.folder, logged, now)
        if cpu_active_at is not None and cpu_active_at > (process.cpu_active_at or 0):
            process = replace(process, cpu_active_at=cpu_active_at)
        if self.supervise:
            process = _supervised(process, self.supervise(), snapshot)
        takes_unnamed = self._recency.most_recent(snapshot.workspace) == session_id
        # Once the work is over, a new commit is someone else's.
        wants_git = snapshot.work_open or snapshot.interruption is not None
        askers = session_id, *snapshot.worker_ids
        evidence = Evidence(
            process=process,
            output=self._output.live(commands, now) if commands else LiveOutput(),
            progress=self._record(session_id, workspace, now, takes_unnamed=takes_unnamed),
            worker_progress=self._worker_records(snapshot, workspace, now),
            questions=tuple(question for asker in askers for question in self.progress.questions(asker, now)),
            sees_workspace=not (snapshot.open_calls and workspace) or os.path.isdir(workspace),
            git=self.ask_git(workspace, now) if workspace and wants_git else None,
            grace=self._grace,
        )
        return replace(evidence, ci=self.ask_ci(snapshot, evidence)) if self.ask_ci else evidence

    def job(self, name: str, answers: Answers) -> Job | None:
        """A record in the `--progress` folders, unless it describes a session with a log."""
        if name in self._recency or (record := self.job_records.record(name)) is None:
            return None
        lane, host = self._settings.default_lane, self._settings.host
        return Job(name, record, lane, host, self._grace, answers.acknowledgements.get(name))

    def forget(self, session_id: str) -> None:
        """Frees what is cached for a session and its workers."""
        self.processes.forget(session_id)
        if heir := self._recency.forget(session_id):
            self._displaced.add(heir)
        for each in (session_id, *self._worker_ids.pop(session_id, ())):
            self.progress.forget(each)

    def _record(self, name: str, workspace: Path | None, now: float, *, takes_unnamed: bool) -> ProgressRecord | None:
        return self.progress.for_session(
            name, workspace, takes_unnamed=takes_unnamed, other_sessions=self._recency, now=now
        )

    def _worker_records(self, snapshot: Snapshot, workspace: Path | None, now: float) -> tuple[ProgressRecord, ...]:
        for finished in set(self._worker_ids.get(snapshot.session_id, ())).difference(snapshot.worker_ids):
            self.progress.forget(finished)
        self._worker_ids[snapshot.session_id] = snapshot.worker_ids
        records = (self._record(name, workspace, now, takes_unnamed=False) for name in snapshot.worker_ids)
        return tuple(record for record in records if record)


def _supervised(process: ProcessEvidence, supervision: Supervision, log: Snapshot) -> ProcessEvidence:
    """A command that is over has gone, unless nothing stopped it and it may have left a process behind.

    That is one which holds the lock, or one which cannot be seen and waits for a person, as `status` would have it.
    """
    waits_unseen = process.liveness is Liveness.UNKNOWN and any(each.stops_main_agent for each in log.blockers)
    lives_on = (process.liveness is Liveness.ALIVE or waits_unseen) and supervision.stopped_at is None
    liveness = Liveness.GONE if supervision.is_over and not lives_on else process.liveness
    return replace(process, liveness=liveness, is_headless=True, is_supervised=True, supervision=supervision)
