"""One session that `serve` follows: its logs, its evidence, and the decisions that are made once."""

import math

from muse_exporter.assess.first_start import acknowledgement_as_history
from muse_exporter.assess.session import Observation, assess
from muse_exporter.durations import MINUTE
from muse_exporter.fold.snapshot import Snapshot
from muse_exporter.model.evidence import Evidence
from muse_exporter.model.report import Acknowledgement, SessionReport
from muse_exporter.model.steps import Call
from muse_exporter.model.vocabulary import Liveness, State
from muse_exporter.outputs.otlp.spans import SpanMaker
from muse_exporter.outputs.prometheus.counting import expect_model
from muse_exporter.service.ledger import Ledger
from muse_exporter.sessions.evidence_collector import EvidenceCollector
from muse_exporter.sessions.selection import ATTENTION_SPAN
from muse_exporter.sessions.session_logs import SessionLogs
from muse_exporter.settings import Lane, Settings
from muse_exporter.storage.records import SessionRow

_LIVELY_FOR = 10 * MINUTE
_QUIET_REVIEW_EVERY = 5.0
_CPU_SAVED_EVERY = 30.0


class Followed:
    def __init__(self, logs: SessionLogs, settings: Settings, ledger: Ledger) -> None:
        self.logs = logs
        self.snapshot: Snapshot | None = None
        self.observation: Observation | None = None
        """None until the session has been read to its end once: a state from the middle of a log could page."""
        self.report: SessionReport | None = None
        """As of the last review."""
        self._settings, self._ledger = settings, ledger
        row = ledger.sessions.get(logs.path)
        self._may_be_history = row is None
        self._cpu_active_at = self._saved_cpu_active_at = row.cpu_active_at if row else None
        self._is_snapshot_stale = True
        self._whole_rewrite: int | None = None
        self._gone_reviews = 0
        self._reviewed_at = -math.inf

    def is_lively(self, now: float) -> bool:
        if self.report is None or not self.logs.is_caught_up:
            return True
        is_awaited = self.report.work_open and self.report.process.liveness is not Liveness.GONE
        return is_awaited or now - self.logs.main.lines.stamp.changed_at < _LIVELY_FOR

    def read(self, now: float) -> bool:
        """Reads one slice, and returns whether the logs changed."""
        changed = self.logs.poll(now)
        self._is_snapshot_stale |= changed
        if changed:
            self._gone_reviews = 0
            self._may_be_history &= self.report is None or not self.logs.main.has_mark
        return changed

    def account(self) -> None:
        self._ledger.account(self.logs)

    def refresh(self, *, answers_changed: bool) -> bool:
        """Brings the observation up to date with the logs. Returns whether its evidence is now out of date."""
        if self.logs.is_caught_up:
            self._whole_rewrite = self.logs.rewrites
        if self._whole_rewrite != self.logs.rewrites or not (self._is_snapshot_stale or answers_changed):
            return False
        if self.logs.main.is_unreadable:
            self.snapshot = self.observation = self.report = None
            return False
        before = self.observation
        self.snapshot = log = self.logs.snapshot(self._ledger.answers.findings.get(self.logs.session_id, {}))
        self._is_snapshot_stale = False
        if before is None:
            return True
        self._observe(log, before.evidence)
        has_new_test = (log.test and log.test.began_at) != (before.log.test and before.log.test.began_at)
        was_gone = before.evidence.process.liveness is Liveness.GONE
        return was_gone or (has_new_test and before.evidence.output.tests is not None)

    def is_due_for_review(self, now: float) -> bool:
        return self.is_lively(now) or abs(now - self._reviewed_at) >= _QUIET_REVIEW_EVERY

    def review(self, witness: EvidenceCollector, now: float) -> None:
        """Gathers the evidence, and acts on what it shows."""
        if (log := self.snapshot) is None or self._whole_rewrite != self.logs.rewrites:
            return
        self._reviewed_at = now
        evidence = witness.gather(self.logs, log, self._cpu_active_at, now)
        self._cpu_active_at = evidence.process.cpu_active_at
        observation = self._observe(log, evidence)
        if self._may_be_history and self._acknowledge_history(observation):
            observation = self._observe(log, evidence)
        self.report = report = assess(observation, now)
        if log.model:
            expect_model(self._ledger.totals, log.model)
        is_history = report.acknowledged and not (observation.acknowledgement or Acknowledgement(0, 0)).by_person
        if self.logs.is_caught_up and not is_history:
            self._send_what_no_record_will(log, report, observation.lane, now)
        self.save(followed=True, exactly=report.state is State.STALE_UNKNOWN)

    def save(self, *, followed: bool, exactly: bool = True) -> None:
        if exactly or (self._cpu_active_at or 0) - (self._saved_cpu_active_at or 0) >= _CPU_SAVED_EVERY:
            self._saved_cpu_active_at = self._cpu_active_at
        size = 0 if followed else self.logs.main.lines.offset  # it matters only once the log is left alone
        self._ledger.note_session(self.logs.path, SessionRow(size, followed, self._saved_cpu_active_at))

    def _observe(self, log: Snapshot, evidence: Evidence) -> Observation:
        lane = self._settings.lane_for(log.workspace, log.model)
        acknowledgement = self._ledger.answers.acknowledgements.get(log.session_id)
        self.observation = Observation(log, evidence, lane, self._settings.host, acknowledgement)
        return self.observation

    def _acknowledge_history(self, observation: Observation) -> bool:
        """Decided at first sight, and again as an old log that is being copied in grows."""
        log, first_start = observation.log, self._ledger.horizon.first_start
        acknowledgement = acknowledgement_as_history(observation, first_start)
        self._may_be_history = acknowledgement is not None
        earlier = observation.acknowledgement
        if acknowledgement is None or acknowledgement == earlier or (earlier and earlier.at > first_start):
            return False
        self._ledger.acknowledge(log.session_id, acknowledgement)
        return True

    def _send_what_no_record_will(self, log: Snapshot, report: SessionReport, lane: Lane, now: float) -> None:
        # Twice in a row with no record between, since Muse writes its last records just before it exits.
        self._gone_reviews = self._gone_reviews + 1 if report.process.liveness is Liveness.GONE else 0
        is_gone, family = self._gone_reviews >= 2, self.logs.family
        is_silent = report.state is State.STALE_UNKNOWN and (is_gone or not self._gone_reviews)
        first_start, last_exit = self._ledger.horizon.first_start, family.main.last_exit
        has_lost_workers = bool(family.workers) and last_exit is not None and last_exit.noticed_at >= first_start
        if not (is_gone or is_silent or has_lost_workers):
            return
        maker = SpanMaker(self._settings, log.session_id, has_real_times=log.has_real_times)
        if is_silent and log.run is not None:
            run_id, since = log.run.run_id, report.last_heartbeat_at or log.active_at
            at = min(now, since + lane.stale_after)
            calls = [step for step in family.open_steps() if isinstance(step, Call)]
            self._ledger.queue_silence(
                log.session_id, run_id, since, lambda key: maker.silence(key, run_id, at, at - since, calls)
            )
        if is_gone or has_lost_workers:
            for step in family.abandoned_steps(process_gone=is_gone, noticed_since=first_start):
                self._ledger.write_off(log.session_id, step, maker)


def is_retained(report: SessionReport, retain: float, now: float) -> bool:
    age = now - report.active_at
    is_undecided = report.state is State.RUNNING  # with a short --retain it would leave before it could turn stale
    return age <= retain or is_undecided or report.is_alive_at_work or (report.needs_person and age <= ATTENTION_SPAN)
