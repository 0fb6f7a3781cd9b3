"""Turns what the logs newly say into totals and spans, and commits them with the marks in one transaction.

A crash therefore loses nothing: whatever was not committed is read and accounted for again.
"""

import logging
import sqlite3
from collections import defaultdict
from collections.abc import Callable

from muse_exporter.model.report import Acknowledgement
from muse_exporter.model.steps import Step
from muse_exporter.outputs.otlp.encoding import SpanData, encode
from muse_exporter.outputs.otlp.spans import SpanMaker
from muse_exporter.outputs.prometheus import counting
from muse_exporter.sessions.read_batch import ResumePoint
from muse_exporter.sessions.session_logs import SessionLogs
from muse_exporter.settings import Settings
from muse_exporter.storage.database import transaction
from muse_exporter.storage.outbox import Outbox
from muse_exporter.storage.records import Mark, Records, SessionRow

logger = logging.getLogger(__name__)

_COMMIT_EVERY = 0.25
_RETRY_EVERY = 5.0
_MAX_UNCOMMITTED_SPAN_BYTES = 32 << 20


class Ledger:
    def __init__(
        self, connection: sqlite3.Connection, settings: Settings, now: float, on_queued: Callable[[], None] | None
    ) -> None:
        """Without `on_queued` there is no backend, and no span is made."""
        self._connection, self._settings, self._on_queued = connection, settings, on_queued
        self._records = Records(connection)
        self._outbox = Outbox(connection, settings.outbox_max_mb << 20)
        self.horizon = ResumePoint(self._records.first_start(now), self._mark_of)
        self.totals = counting.restore_totals(self._records.totals())
        self.sessions = self._records.sessions()
        self.answers = self._records.answers()
        self.failure: sqlite3.Error | None = None
        self.spans_lost = 0
        """For want of memory, while the state file could not be written."""
        self._answers_version = self._records.version_of_others()
        self._written_off: dict[str, set[str]] = {}
        self._next_commit_at = 0.0
        self._begin_batch()

    def _begin_batch(self) -> None:
        self._marks: dict[str, Mark] = {}
        self._spans: list[bytes] = []
        self._span_bytes = 0
        self._rows: dict[str, SessionRow] = {}
        self._new_write_offs: defaultdict[str, set[str]] = defaultdict(set)
        self._acknowledgements: dict[str, Acknowledgement] = {}

    def _mark_of(self, log: str) -> Mark | None:
        return self._marks.get(log) or self._records.mark(log)

    def account(self, logs: SessionLogs) -> None:
        written_off = self._written_off_in(logs.session_id)  # first, so that a failure here loses no news
        if (news := logs.take_news()) is None:
            return
        maker = SpanMaker(self._settings, logs.session_id, has_real_times=logs.has_real_times)
        self._marks |= news.marks
        counting.count_reading(self.totals, news)
        for output in news.outputs:
            if not isinstance(output, Step):
                counting.count_output(self.totals, output)
            elif output.key not in written_off:
                self._close(output, maker)

    def write_off(self, session_id: str, step: Step, maker: SpanMaker) -> None:
        """Accounts for a step that no record closed. If one does later, it adds nothing."""
        if self._claim(session_id, step.key):
            self._close(step, maker)

    def queue_silence(self, session_id: str, run_id: str, since: float, make: Callable[[str], SpanData]) -> None:
        """Once for each silence. `make` gets the span's key."""
        prefix = f"{run_id}/silence/"
        if not (self._on_queued and self._claim(session_id, key := f"{prefix}{since:.6f}")):
            return
        # A restart can forget a heartbeat that only a file's mtime showed, and so date a known silence earlier.
        known = (each for each in self._written_off_in(session_id) if each.startswith(prefix))
        if key == max(known, key=lambda each: float(each.removeprefix(prefix))):
            self._queue(make(key))

    def acknowledge(self, session_id: str, acknowledgement: Acknowledgement) -> None:
        self._acknowledgements[session_id] = acknowledgement
        everyone = {**self.answers.acknowledgements, session_id: acknowledgement}
        self.answers = self.answers._replace(acknowledgements=everyone)

    def note_session(self, path: str, row: SessionRow) -> None:
        if self.sessions.get(path) != row:
            self.sessions[path] = self._rows[path] = row

    def release(self, session_id: str) -> None:
        self._written_off.pop(session_id, None)

    def reload_answers(self) -> bool:
        """Picks up `ack`, which writes from another process. Returns whether anything changed."""
        try:
            if (version := self._records.version_of_others()) == self._answers_version:
                return False
            before, saved = self.answers, self._records.answers()
        except sqlite3.Error:
            return False  # `commit` reports it, and the gauges must stay fresh meanwhile
        self.answers = saved._replace(acknowledgements={**saved.acknowledgements, **self._acknowledgements})
        self._answers_version = version
        return self.answers != before

    def commit(self, now: float, *, at_once: bool = False) -> None:
        if not at_once and 0 < self._next_commit_at - now <= _RETRY_EVERY:
            return
        totals = self.totals.unsaved()
        if not (totals or self._marks or self._spans or self._rows or self._new_write_offs or self._acknowledgements):
            return
        try:
            with transaction(self._connection):
                self._write(totals, now)
        except sqlite3.Error as error:
            if self.failure is None:
                logger.error("Cannot write the state file (%s). Holding changes in memory, and trying again", error)
            self.failure, self._next_commit_at = error, now + _RETRY_EVERY
            self.totals.add(counting.ERRORS, "state")
            return
        if self.failure is not None:
            logger.info("The state file can be written again")
        if self._spans and self._on_queued:
            self._on_queued()
        self.failure, self._next_commit_at = None, now + _COMMIT_EVERY
        self.totals.mark_saved()
        self._begin_batch()

    def _write(self, totals: dict[str, float], now: float) -> None:
        self._records.save_marks(self._marks)
        self._records.save_totals(totals)
        self._records.save_sessions(self._rows)
        self._records.save_written_off((name, key) for name, keys in self._new_write_offs.items() for key in keys)
        for session_id, acknowledgement in self._acknowledgements.items():
            self._records.save_acknowledgement(session_id, acknowledgement)
        self._outbox.add(self._spans, now)

    def _written_off_in(self, session_id: str) -> set[str]:
        if session_id not in self._written_off:
            uncommitted = self._new_write_offs.get(session_id, set())
            self._written_off[session_id] = self._records.written_off(session_id) | uncommitted
        return self._written_off[session_id]

    def _claim(self, session_id: str, key: str) -> bool:
        if key in (written_off := self._written_off_in(session_id)):
            return False
        written_off.add(key)
        self._new_write_offs[session_id].add(key)
        return True

    def _close(self, step: Step, maker: SpanMaker) -> None:
        counting.count_output(self.totals, step)
        if self._on_queued:
            self._queue(maker.span(step))

    def _queue(self, span: SpanData) -> None:
        if self.failure is not None and self._span_bytes > _MAX_UNCOMMITTED_SPAN_BYTES:
            self.spans_lost += 1
            return
        self._spans.append(encode(span))
        self._span_bytes += len(self._spans[-1])
