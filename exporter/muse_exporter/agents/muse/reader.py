"""Reads one log's lines in order, and hands on the events that they hold."""

import msgspec

from muse_exporter.agents.adapter import OnEvent, SkipListener
from muse_exporter.agents.muse.call_records import CallRecords
from muse_exporter.agents.muse.decoding import BadJsonError, LenientDecoder
from muse_exporter.agents.muse.routes import route
from muse_exporter.agents.muse.wire import Line
from muse_exporter.model.events import Event, LogIdentified, OutputOmitted, RunOrphaned, TaskEnded
from muse_exporter.model.vocabulary import Outcome

# Up to 1.4.11, `muse exec --json` counts microseconds from a fixed instant instead of reading a clock.
_FAKE_CLOCK = range(1_780_531_400_000_000, 1_780_531_410_000_000)
_GLUE_SEARCH_BYTES = 4 << 20
_GLUE_SEARCH_TRIES = 500

_decode = LenientDecoder(Line)
_decode_strictly = _decode.strictly


class RecordReader:
    """Muse's `LogReader`. It drops repeated and mirrored records, and saves what it can of a damaged line."""

    def __init__(self, on_event: OnEvent, listener: SkipListener | None) -> None:
        self._on_event = on_event
        self._listener = listener
        self._calls = CallRecords()
        self.file_time = 0.0
        self.log_id: str | None = None
        self.sequence = 0
        self.newest_at = 0.0
        self.first_at: float | None = None
        self.alive_at = 0.0
        self.ends_with_marker = False
        self.has_fake_clock = False

    def read(self, line: bytes) -> None:
        try:
            record = _decode_strictly(line)
        except (ValueError, RecursionError):
            self._read_damaged(line)
            return
        self._take(record)

    def is_whole(self, line: bytes) -> bool:
        if not line.rstrip().endswith(b"}"):
            return False
        try:
            _decode(line)
        except BadJsonError:
            return False
        return True

    def _take(self, record: Line) -> None:
        if record.payload_type is None:
            self._take_other(record)
            return
        if record.stream.id != self.log_id and self._is_foreign(record):
            self.ends_with_marker = False  # the file's mtime is no longer the marker's
            return
        at = self._admit(record)
        if at is None:
            return
        payload = record.payload
        translate, translate_call, proves_life, unknown_type = route(
            record.payload_type, payload.kind, payload.event.kind
        )
        if translate is not None:
            if (event := translate(at, payload)) is not None:
                self._on_event(event, self.alive_at)
                kind = type(event)
                if kind is RunOrphaned or (kind is TaskEnded and _is_orphaned(event)):
                    return  # written by the next process
        elif translate_call is not None:
            for event in translate_call(self._calls, at, payload):
                self._on_event(event, self.alive_at)
        elif unknown_type is not None and self._listener:
            self._listener.unknown_record(unknown_type)
        if proves_life:
            self.alive_at = at

    def _is_foreign(self, record: Line) -> bool:
        """Whether the record only mirrors a child's log. A log belongs to the first stream in it."""
        if self.log_id is None and record.stream.id is not None:
            self.log_id = record.stream.id
            self._on_event(LogIdentified(0.0, self.log_id), 0.0)
        return record.stream.id not in (None, self.log_id)

    def _admit(self, record: Line) -> float | None:
        """The record's time, or None if it repeats an earlier record."""
        micros, sequence = record.recorded_at, record.sequence
        self.ends_with_marker = False
        if micros is None:
            self.sequence = max(self.sequence, sequence or 0)
            return self.newest_at or self.file_time
        if _FAKE_CLOCK.start <= micros < _FAKE_CLOCK.stop and (self.has_fake_clock or self.first_at is None):
            self.has_fake_clock = True
            self.sequence += 1  # a capture's own numbers start again with each `muse exec`
            return self.file_time
        at = micros / 1e6
        if sequence is not None:
            if sequence <= self.sequence and at <= self.newest_at:
                return None
            self.sequence = sequence
        if at > self.newest_at:
            self.newest_at = at
            if self.first_at is None:
                self.first_at = at
        return at

    def _take_other(self, record: Line) -> None:
        if record.retained_marker is not None:
            is_own = record.stream.id in (None, self.log_id)
            if is_own and not self.ends_with_marker:
                self._on_event(OutputOmitted(self.newest_at), self.alive_at)
            self.ends_with_marker = is_own
        elif record.retained_frame is not None:
            for child in record.children:
                self.read(child.record_json.encode())
        elif self._listener and record.schema_version is not None:
            self._listener.unknown_record("untyped")
        elif self._listener:
            self._listener.bad_line("malformed", "valid JSON, but not a Muse record")

    def _read_damaged(self, line: bytes) -> None:
        line = line.decode("utf-8-sig", "replace").encode().strip()  # files joined with `cat` keep their marks
        if not line:
            return
        try:
            record = _decode(line)
        except BadJsonError as error:
            glued = self._glued_record(line)
            saved = "; the whole record after it on the same line was read" if glued else ""
            if self._listener:
                self._listener.bad_line(error.cause, f"{error}{saved}")
            if glued is None:
                return
            record = glued
        self._take(record)

    def _glued_record(self, line: bytes) -> Line | None:
        """The record that a resume appended straight after a torn one."""
        start, earliest = len(line), max(1, len(line) - _GLUE_SEARCH_BYTES)
        for _ in range(_GLUE_SEARCH_TRIES if line.endswith(b"}") else 0):
            if (start := line.rfind(b'{"', earliest, start)) < 0:
                break
            try:
                record = _decode_strictly(memoryview(line)[start:])
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                continue
            # An envelope that a torn checkpoint merely embeds is older than what was already read.
            is_next = record.payload_type is not None and (record.sequence or 0) > self.sequence
            return record if is_next or record.retained_frame or record.retained_marker else None
        return None


def _is_orphaned(event: Event) -> bool:
    return isinstance(event, TaskEnded) and event.outcome is Outcome.UNKNOWN
