"""One session that a tracker follows, from its logs through its evidence to its report."""

import math
from dataclasses import replace
from enum import Enum, auto
from functools import partial

from muse_exporter.assess.first_start import acknowledgement_as_history
from muse_exporter.assess.fleet import assess_one
from muse_exporter.assess.session import Observation
from muse_exporter.model.evidence import Evidence
from muse_exporter.model.report import Blocker, SessionReport
from muse_exporter.model.snapshot import Snapshot, workspace_path
from muse_exporter.model.steps import Call
from muse_exporter.model.vocabulary import Liveness, State
from muse_exporter.progress.reader import record_paths
from muse_exporter.sessions.decisions import QuestionEnds
from muse_exporter.sessions.evidence_collector import EvidenceCollector
from muse_exporter.sessions.servers import ServerFinder
from muse_exporter.sessions.session_logs import SessionLogs
from muse_exporter.settings import Settings
from muse_exporter.storage.entry import Entry, Silence
from muse_exporter.storage.ledger import Ledger
from muse_exporter.storage.records import SessionRow

_JUST_NOW = 3.0
_CPU_SAVED_EVERY = 30.0


class Stage(Enum):
    """How far the tracker has come with a session. `read`, `refresh` and `review` each move it on."""

    LOADING = auto()
    """It is being read from the start. A state from the middle of a log could wake someone, so none is judged."""
    CHANGED = auto()
    """The logs or a person's answers have moved since the last snapshot."""
    UNREADABLE = auto()
    """The log has yielded nothing but problems."""
    NEEDS_EVIDENCE = auto()
    """The snapshot cannot be judged with the evidence at hand."""
    CURRENT = auto()
    """The observation can be judged as it is."""


class Followed:
    """A session's logs and what is made of them. One that a person `is_named` is judged even if it is unreadable."""

    def __init__(self, logs: SessionLogs, settings: Settings, ledger: Ledger, *, is_named: bool = False) -> None:
        self.logs = logs
        self.stage = Stage.LOADING
        self.observation: Observation | None = None
        self.report: SessionReport | None = None
        """As of the last review. Without one, the session is not listed."""
        self.stray_waits: tuple[Blocker, ...] = ()
        self.stirred_at = -math.inf
        """When it was last seen to move, or given a reason to."""
        self.is_hinted = False
        """Whether an event has come since it was last read."""
        self.is_review_owed = False
        self._settings, self._ledger, self._is_named = settings, ledger, is_named
        row = ledger.sessions.get(logs.path)
        self._may_be_history = row is None
        self._cpu_active_at = self._saved_cpu_active_at = row.cpu_active_at if row else None
        self._servers = ServerFinder(row.servers if row else frozenset())
        self._question_ends = QuestionEnds(settings, ledger.first_start)
        self._gone_reviews = 0
        self._reviewed_at = 0.0

    @property
    def needs_second_look(self) -> bool:
        """Whether its process has been found gone only once."""
        return self._gone_reviews == 1

    def take_review_turn(self, now: float) -> bool:
        """Whether to review it now, which is once in each second of the clock unless more are owed."""
        if not (self.is_review_owed or self.stage is Stage.NEEDS_EVIDENCE or now // 1 != self._reviewed_at // 1):
            return False
        self.is_review_owed, self._reviewed_at = False, now
        return True

    def where_work_would_show(self) -> list[str]:
        """The logs of the workers at work and the progress records, which change while the main log stays as it is."""
        if self.observation is None or not self.observation.log.work_open or self.logs.main.error:
            return []
        log = self.observation.log
        worker_logs = [each.path for each in self.logs if each.log_id in log.worker_ids]
        return [*worker_logs, *record_paths((log.session_id, *log.worker_ids), workspace_path(log.workspace))]

    def note_answers(self) -> None:
        """Says that a person has acknowledged it, or answered for it."""
        if self.stage is not Stage.LOADING:
            self.stage, self.is_review_owed = Stage.CHANGED, True

    def read(self, now: float) -> None:
        """Reads one slice."""
        rewrites = self.logs.rewrites
        try:
            changed = self.logs.poll(now)
        finally:
            if self.logs.rewrites != rewrites:
                self.stage = Stage.LOADING
        if changed:
            self._gone_reviews = 0
            self._may_be_history &= self.report is None or not self.logs.main.has_mark
        if self.stage is Stage.LOADING and self.logs.is_caught_up:
            self.stage, self.is_review_owed = Stage.CHANGED, True
        elif self.stage is not Stage.LOADING and changed:
            self.stage, self.stirred_at = Stage.CHANGED, now

    def mark_history(self) -> None:
        """Marks its logs that are all history, so that whatever follows counts as new."""
        for log in self.logs:
            log.mark_as_history()
        self.account()

    def account(self) -> None:
        """Hands the ledger what the logs have newly yielded."""
        if batch := self.logs.take_batch():
            logs, facts = self.logs, self.logs.family.main.facts
            lane = self._settings.lane_for(facts.workspace, facts.model).name
            self._ledger.enter(
                Entry(logs.session_id, logs.has_real_times, batch, lane=lane, priced_model=logs.priced_model)
            )

    def take_stray_waits(self, waits: tuple[Blocker, ...]) -> None:
        """Adds the waits that its workers logged outside its folder."""
        if waits != self.stray_waits and self.stage is not Stage.LOADING:
            self.stray_waits, self.stage = waits, Stage.CHANGED
            self.refresh()

    def refresh(self) -> None:
        """Takes a new snapshot of the logs, if they have changed."""
        if self.stage is not Stage.CHANGED:
            return
        if self.logs.main.is_unreadable and not self._is_named:
            self.stage, self.observation, self.report = Stage.UNREADABLE, None, None
            return
        before = self.observation
        log = self._snapshot()
        if self.stray_waits:
            log = replace(log, blockers=log.blockers + self.stray_waits)
        self._observe(log, before.evidence if before else Evidence())
        is_current = self.report and before and not _outdates_evidence(log, before)
        self.stage = Stage.CURRENT if is_current else Stage.NEEDS_EVIDENCE

    def review(self, collector: EvidenceCollector, now: float) -> None:
        """Gathers the evidence, judges the session, and tells the ledger."""
        if self.observation is None or self.stage is Stage.LOADING:
            return
        log = self.observation.log
        if self.report is None and (log.work_open or log.interruption or now - log.active_at < _JUST_NOW):
            self.stirred_at = now  # git answers later, and a lock may be about to be taken
        evidence = collector.gather(self.logs, log, self._cpu_active_at, now)
        is_listening = partial(collector.processes.is_listening, log.session_id)
        if log.open_calls and self.logs.is_caught_up and self._servers.look(self.logs, is_listening, now):
            log = self._snapshot()
            evidence = collector.gather(self.logs, log, self._cpu_active_at, now)
        self._cpu_active_at = evidence.process.cpu_active_at
        observation = self._observe(log, evidence)
        if self._may_be_history and self._acknowledge_history(observation):
            observation = self._observe(log, evidence)
        self.report = report = assess_one(observation, now)
        if self.stage is Stage.NEEDS_EVIDENCE:
            self.stage = Stage.CURRENT
        self._ledger.enter(self._entry_for(observation, report, now))
        if ended := self._question_ends.since_last_look(observation, now):
            self._ledger.enter(Entry(log.session_id, abandoned=ended))
        self.save(followed=True, exactly=report.state is State.STALE_UNKNOWN)

    def save(self, *, followed: bool, exactly: bool = True) -> None:
        """Notes what a restart needs. Unless `exactly`, the time of the last CPU use may lag, to spare writes."""
        if exactly or (self._cpu_active_at or 0) - (self._saved_cpu_active_at or 0) >= _CPU_SAVED_EVERY:
            self._saved_cpu_active_at = self._cpu_active_at
        size = 0 if followed else self.logs.main.lines.offset  # it matters only once the log is left alone
        row = SessionRow(size, followed, self._saved_cpu_active_at, self.logs.session_id, servers=self._servers.found)
        self._ledger.note_session(self.logs.path, row)

    def _snapshot(self) -> Snapshot:
        return self.logs.snapshot(self._ledger.answers.call_answers.get(self.logs.session_id, {}))

    def _observe(self, log: Snapshot, evidence: Evidence) -> Observation:
        lane = self._settings.lane_for(log.workspace, log.model)
        acknowledgement = self._ledger.answers.acknowledgements.get(log.session_id)
        decisions = self._ledger.answers.decisions.get(log.session_id, ())
        self.observation = Observation(log, evidence, lane, self._settings.host, acknowledgement, decisions)
        return self.observation

    def _acknowledge_history(self, observation: Observation) -> bool:
        """Acknowledges a session that ended before the first start, and returns whether that is a change.

        It is asked again while an old log is being copied in, since each new record would end the acknowledgement.
        """
        first_start, earlier = self._ledger.first_start, observation.acknowledgement
        acknowledgement = acknowledgement_as_history(observation, first_start)
        self._may_be_history = acknowledgement is not None
        if acknowledgement is None or acknowledgement == earlier or (earlier and earlier.at > first_start):
            return False
        self._ledger.acknowledge(observation.log.session_id, acknowledgement)
        return True

    def _entry_for(self, observation: Observation, report: SessionReport, now: float) -> Entry:
        """The report, with what no record will ever say: that a run is silent, or that its steps were cut off."""
        log, family = observation.log, self.logs.family
        if report.is_history or not self.logs.is_caught_up:
            return Entry(log.session_id, report=report)
        # Twice in a row with no record between, since an agent writes its last records just before it exits.
        self._gone_reviews = self._gone_reviews + 1 if report.process.liveness is Liveness.GONE else 0
        is_gone, silence, abandoned = self._gone_reviews >= 2, None, []
        is_silent = report.state is State.STALE_UNKNOWN and not report.process.is_supervised
        if is_silent and log.run is not None and self._gone_reviews != 1:
            since = report.last_heartbeat_at or log.active_at
            calls = [step for step in family.open_steps() if isinstance(step, Call)]
            silence = Silence(log.run.run_id, since, min(now, since + observation.lane.stale_after), calls)
        first_start, last_exit = self._ledger.first_start, family.main.last_exit
        has_lost_workers = bool(family.workers) and last_exit is not None and last_exit.noticed_at >= first_start
        if is_gone or has_lost_workers:
            abandoned = list(family.abandoned_steps(process_gone=is_gone, noticed_since=first_start))
        return Entry(log.session_id, log.has_real_times, abandoned=abandoned, silence=silence, report=report)


def _outdates_evidence(log: Snapshot, before: Observation) -> bool:
    """Whether the log has moved although its process seemed gone, or past the test run whose output was counted."""
    has_new_test = (log.test and log.test.began_at) != (before.log.test and before.log.test.began_at)
    was_gone = before.evidence.process.liveness is Liveness.GONE
    return was_gone or (has_new_test and before.evidence.output.tests is not None)
