"""Reads one log's lines in order, and hands on the events that they hold."""

import msgspec

from muse_exporter.agents.adapter import OnEvent, SkipListener
from muse_exporter.agents.muse.call_records import CallRecords
from muse_exporter.agents.muse.decoding import BadJsonError, LenientDecoder
from muse_exporter.agents.muse.documents import MAX_DOCUMENT_BYTES, PrettyDocument, closes_document
from muse_exporter.agents.muse.routes import route
from muse_exporter.agents.muse.wire import NO_ENVELOPE, Line
from muse_exporter.model.events import LogIdentified, OutputOmitted, RunOrphaned, TaskEnded
from muse_exporter.model.vocabulary import Outcome
from muse_exporter.words import counted

# Up to 1.4.11, `muse exec --json` counts microseconds from a fixed instant instead of reading a clock.
_FAKE_CLOCK = range(1_780_531_400_000_000, 1_780_531_410_000_000)
_USAGE_STREAM = "exec.usage"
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
        self._has_fake_clock = False
        self._document: PrettyDocument | None = None
        self._has_decoded_a_line = False
        self._untimed = 0

    @property
    def has_real_times(self) -> bool:
        return not self._has_fake_clock and not (self._untimed and self.first_at is None)

    @property
    def flaws(self) -> list[str]:
        flaws = []
        if self._document is not None:
            flaws.append("the JSON document is cut off before its closing brace")
        if self._has_decoded_a_line and self.log_id is None:
            flaws.append("no record names its session in `stream.id`, so none can be shown or sent")
        if self._untimed:
            instead = "the file's time" if self.first_at is None else "the time of an earlier one"
            untimed = counted(self._untimed, "record")
            flaws.append(f"no time in microseconds (`recorded_at`) in {untimed}; {instead} stands in")
        return flaws

    def read(self, line: bytes) -> None:
        if self._document is not None and self._continues(self._document, line):
            return
        try:
            record = _decode_strictly(line)
        except (ValueError, RecursionError):
            self._read_damaged(line)
            return
        self._take(record)

    def is_whole(self, line: bytes) -> bool:
        if self._document is not None:
            return closes_document(line)
        if not line.rstrip().endswith(b"}"):
            return False
        try:
            _decode(line)
        except BadJsonError:
            return False
        return True

    def _continues(self, document: PrettyDocument, line: bytes) -> bool:
        """Whether the line belongs to the open document, which is read as soon as it is whole."""
        if not document.takes(line):
            self._document = None
            self._bad_line("malformed", "the JSON before this line was cut off")
            return False
        if closes_document(line):
            self._document = None
            if document.is_too_long:
                self._bad_line("too_long", f"the JSON document is longer than {MAX_DOCUMENT_BYTES >> 20} MiB")
            else:
                self.read(bytes(document.text))
        return True

    def _bad_line(self, cause: str, message: str) -> None:
        if self._listener:
            self._listener.bad_line(cause, message)

    def _take(self, record: Line) -> None:
        if record.payload_type is None:
            self._take_other(record)
            return
        self._has_decoded_a_line = True
        if record.stream.id != self.log_id and self._is_foreign(record):
            self.ends_with_marker = False  # the file's mtime is no longer the marker's
            return
        at = self._admit(record)
        if at is None:
            return
        payload = record.payload
        way = route(record.payload_type, payload.kind, payload.event.kind)
        if record.recorded_at is None and (way.translate or way.translate_call):
            self._untimed += 1
        if (translate := way.translate) is not None:
            if (event := translate(at, payload)) is not None:
                self._on_event(event, self.alive_at)
                if type(event) is RunOrphaned or (type(event) is TaskEnded and event.outcome is Outcome.UNKNOWN):
                    return  # written by the next process
        elif (translate_call := way.translate_call) is not None:
            for event in translate_call(self._calls, at, payload):
                self._on_event(event, self.alive_at)
        elif way.unknown_type is not None and self._listener:
            self._listener.unknown_record(way.unknown_type)
        if way.proves_life:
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
        if (self.first_at is None or self._has_fake_clock) and micros in _FAKE_CLOCK:
            self._has_fake_clock = True
            self.sequence += 1  # a capture's own numbers start again with each `muse exec`
            return self.file_time
        at = micros / 1e6
        if sequence is not None and record.stream.kind != _USAGE_STREAM:  # which has numbers of its own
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
        elif record.export_schema_version is not None:
            for entry in record.events:
                if entry.envelope != NO_ENVELOPE:
                    self.read(bytes(entry.envelope))
        elif record.schema_version is None:
            self._bad_line("malformed", "valid JSON, but not a Muse record")
            return
        elif self._listener:
            self._listener.unknown_record("untyped")
        self._has_decoded_a_line = True

    def _read_damaged(self, line: bytes) -> None:
        line = line.decode("utf-8-sig", "replace").encode().strip()  # files joined with `cat` keep their marks
        if not line:
            return
        if line in (b"{", b"["):
            self._document = PrettyDocument(line)
            return
        try:
            record = _decode(line)
        except BadJsonError as error:
            glued = self._glued_record(line)
            saved = "; the whole record after it on the same line was read" if glued else ""
            self._bad_line(error.cause, f"{error}{saved}")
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
