"""The ledger of `serve`: it hands entries to the outputs, and commits their work with the marks in one transaction.

A crash therefore loses nothing: whatever was not committed is read and accounted for again.
"""

import logging
import math
import sqlite3
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from muse_exporter.durations import DAY
from muse_exporter.model.acknowledgement import Acknowledgement
from muse_exporter.model.decided_waits import decision_in
from muse_exporter.model.decision import Decision
from muse_exporter.model.steps import Step
from muse_exporter.model.transition import Standing, Transition
from muse_exporter.storage.database import transaction
from muse_exporter.storage.entry import Entry, LedgerOutput, Silence
from muse_exporter.storage.ledger import Ledger
from muse_exporter.storage.read_batch import ResumePoint
from muse_exporter.storage.records import Answers, Mark, Records, SessionRow
from muse_exporter.tail.catalog import name_of

logger = logging.getLogger(__name__)

_COMMIT_EVERY = 0.25
_RETRY_EVERY = 5.0
GONE_FOR_GOOD_AFTER = 7 * DAY
"""A log that comes back later is counted again."""
_DROPPED_AT_ONCE = 200


@dataclass
class _Unsaved:
    """The ledger's own changes since the last commit."""

    marks: dict[str, tuple[Mark, str]] = field(default_factory=dict)
    sessions: dict[str, SessionRow | None] = field(default_factory=dict)
    written_off: list[tuple[str, str]] = field(default_factory=list)
    acknowledgements: dict[str, Acknowledgement] = field(default_factory=dict)
    transitions: list[Transition] = field(default_factory=list)
    deleted_sessions: set[str] = field(default_factory=set)
    decisions: list[tuple[str, Decision]] = field(default_factory=list)

    def write(self, records: Records) -> None:
        for session_id in self.deleted_sessions:
            records.delete_session(session_id)
        records.save_marks(self.marks)
        records.save_sessions(self.sessions)
        records.save_written_off(self.written_off)
        records.save_transitions(self.transitions)
        for session_id, acknowledgement in self.acknowledgements.items():
            records.save_acknowledgement(session_id, acknowledgement)
        for session_id, decision in self.decisions:
            records.save_decision(session_id, decision)


class WritableLedger(Ledger):
    """Stages each entry with every output before it merges any of it, so a mark moves only with its spans and counts.

    An entry that cannot be staged waits for the next round, and the session's later entries wait behind it.
    """

    standings: dict[str, Standing]

    def __init__(self, connection: sqlite3.Connection, outputs: Sequence[LedgerOutput], now: float) -> None:
        self._connection, self._outputs = connection, outputs
        self._records = records = Records(connection)
        self._answers_version = records.answers_version()
        super().__init__(records.first_start(now), records.sessions(), records.answers())
        self.resume_point = ResumePoint(self.first_start, self._mark_of)
        self.standings = records.standings()
        self.is_writable = True
        """Whether the last commit succeeded."""
        self._unsaved = _Unsaved()
        self._waiting: dict[str, deque[Entry]] = {}
        self._written_off: dict[str, set[str]] = {}
        self._next_commit_at = 0.0

    @property
    def commit_due_at(self) -> float:
        has_unsaved = self._unsaved != _Unsaved() or any(output.has_unsaved for output in self._outputs)
        return self._next_commit_at if has_unsaved else math.inf

    def acknowledge(self, session_id: str, acknowledgement: Acknowledgement) -> None:
        super().acknowledge(session_id, acknowledgement)
        self._unsaved.acknowledgements[session_id] = acknowledgement

    def enter(self, entry: Entry) -> None:
        if entry.transition and entry.transition.after:
            self.standings[entry.session_id] = entry.transition.after
        elif entry.transition:
            del self.standings[entry.session_id]
        self._waiting.setdefault(entry.session_id, deque()).append(entry)
        if entry.session_id not in self.faults:
            self._drain(entry.session_id)

    def note_session(self, path: str, row: SessionRow) -> None:
        if (earlier := self.sessions.get(path)) != row:
            self.servers.difference_update(earlier.servers if earlier else ())
            self.servers.update(row.servers)
            self.sessions[path] = self._unsaved.sessions[path] = row

    def drop_gone(self, deleted_logs: set[str], now: float) -> bool:
        overdue, present_ids = [], set()
        for path, row in list(self.sessions.items()):
            if (path in deleted_logs) != (row.gone_at is not None):
                self.note_session(path, row._replace(gone_at=now if path in deleted_logs else None))
            if path in deleted_logs and now - (row.gone_at or now) > GONE_FOR_GOOD_AFTER:
                overdue.append(path)
            else:
                present_ids.add(row.session_id or name_of(path))
        for path in overdue[:_DROPPED_AT_ONCE]:
            session_id, self._unsaved.sessions[path] = self.sessions.pop(path).session_id or name_of(path), None
            if session_id not in present_ids:  # it has not been moved or copied
                self._unsaved.deleted_sessions.add(session_id)
                self._acknowledgements.pop(session_id, None)
        return len(overdue) <= _DROPPED_AT_ONCE

    def release(self, session_id: str) -> None:
        self._written_off.pop(session_id, None)

    def begin_round(self) -> set[str]:
        for session_id in list(self.faults):
            self._drain(session_id)
        try:
            if (version := self._records.answers_version()) == self._answers_version:
                return set()
            before, saved = self.answers, self._records.answers()
        except sqlite3.Error:
            return set()  # `commit` reports it, and the gauges must stay fresh meanwhile
        self._acknowledgements = {**saved.acknowledgements, **self._unsaved.acknowledgements}
        self.answers, self._answers_version = saved._replace(acknowledgements=self._acknowledgements), version
        return _differing(before, self.answers)

    def commit(self, now: float, *, at_once: bool = False) -> None:
        if not at_once and 0 < self._next_commit_at - now <= _RETRY_EVERY:
            return
        outputs = [output for output in self._outputs if output.has_unsaved]
        if not outputs and self._unsaved == _Unsaved():
            return
        try:
            with transaction(self._connection):
                self._unsaved.write(self._records)
                for output in outputs:
                    output.write(now)
        except sqlite3.Error as error:
            if self.is_writable:
                logger.error("Cannot write the state file (%s). Holding changes in memory, and trying again", error)
            self.is_writable, self._next_commit_at = False, now + _RETRY_EVERY
            self.enter(Entry("", fault="state"))
            return
        if not self.is_writable:
            logger.info("The state file can be written again")
        self.is_writable, self._next_commit_at, self._unsaved = True, now + _COMMIT_EVERY, _Unsaved()
        for output in outputs:
            output.mark_saved()

    def _drain(self, session_id: str) -> None:
        """Accounts for a session's waiting entries in order, up to the first that fails."""
        waiting = self._waiting[session_id]
        try:
            while waiting:
                self._account_for(self._without_repeats(waiting[0]))
                waiting.popleft()
        except Exception as error:
            if session_id not in self.faults:
                logger.exception("A fault in accounting for session %s; please report it", session_id)
            self.faults[session_id] = error
            self.enter(Entry("", fault="session"))
        else:
            del self._waiting[session_id]
            self.faults.pop(session_id, None)

    def _account_for(self, entry: Entry) -> None:
        merges = [output.stage(entry) for output in self._outputs]
        for merge in merges:
            merge()
        self._unsaved.marks |= {log: (mark, entry.session_id) for log, mark in entry.batch.marks.items()}
        for item in (*entry.abandoned, entry.silence):
            if item is not None:
                self._written_off[entry.session_id].add(item.key)
                self._unsaved.written_off.append((entry.session_id, item.key))
        decisions = filter(None, map(decision_in, (*entry.batch.outputs, *entry.abandoned)))
        self._unsaved.decisions += ((entry.session_id, decision) for decision in decisions)
        if entry.transition:
            self._unsaved.transitions.append(entry.transition)

    def _without_repeats(self, entry: Entry) -> Entry:
        """Leaves out the steps and the silence that were written off before."""
        if not (entry.batch.outputs or entry.abandoned or entry.silence):
            return entry
        known = self._written_off_in(entry.session_id)
        outputs = [each for each in entry.batch.outputs if not (isinstance(each, Step) and each.key in known)]
        return replace(
            entry,
            batch=replace(entry.batch, outputs=outputs),
            abandoned=list({step.key: step for step in entry.abandoned if step.key not in known}.values()),
            silence=entry.silence if entry.silence and _is_new(entry.silence, known) else None,
        )

    def _written_off_in(self, session_id: str) -> set[str]:
        if session_id not in self._written_off:
            unsaved = {key for each, key in self._unsaved.written_off if each == session_id}
            self._written_off[session_id] = self._records.written_off(session_id) | unsaved
        return self._written_off[session_id]

    def _mark_of(self, log: str) -> Mark | None:
        """Waiting entries count, so that a log that is read again does not enter them twice."""
        waiting = (entry.batch.marks.get(log) for entries in self._waiting.values() for entry in reversed(entries))
        unsaved, _ = self._unsaved.marks.get(log, (None, None))
        return next(filter(None, waiting), None) or unsaved or self._records.mark(log)


def _differing(before: Answers, after: Answers) -> set[str]:
    """The ids of the sessions for which any kind of answer differs."""
    kinds: Iterable[tuple[Mapping[str, object], Mapping[str, object]]] = zip(before, after, strict=True)
    return {name for old, new in kinds for name in {*old, *new} if old.get(name) != new.get(name)}


def _is_new(silence: Silence, written_off: set[str]) -> bool:
    """A restart can forget a heartbeat that only a file's mtime showed, and so date a known silence earlier."""
    run, _, since = silence.key.rpartition("/")
    return all(float(key.rpartition("/")[2]) < float(since) for key in written_off if key.startswith(f"{run}/"))
