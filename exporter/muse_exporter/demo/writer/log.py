"""The lines of one log file: envelopes, frames and markers."""

import os
import random
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from muse_exporter.demo.writer.clock import Clock

Json = dict[str, Any]


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def new_uuid(ids: random.Random) -> str:
    digits = f"{ids.getrandbits(128):032x}"
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-a{digits[17:20]}-{digits[20:]}"


class Log:
    """Appends to `path`, and keeps its mtime at the clock's time."""

    def __init__(self, path: Path, session_id: str, clock: Clock, ids: random.Random) -> None:
        self.path = path
        self.folder = path.parent
        self.session_id = session_id
        self.clock = clock
        self.ids = ids
        self.run_id: str | None = None
        self.open_tasks: dict[str, str | None] = {}
        self.sequence = 0
        self._buffer: list[bytes] | None = None
        self._written_at = clock.now

    def new_id(self) -> str:
        return new_uuid(self.ids)

    def advance(self, seconds: float) -> None:
        self.clock.advance(seconds)

    @contextmanager
    def buffered(self) -> Iterator[None]:
        """Holds back everything written in the block, and appends it in one write."""
        if self._buffer is not None:
            yield
            return
        self._buffer = []
        try:
            yield
        finally:
            held, self._buffer = self._buffer, None
            if held:
                self.append_to(self.path, b"".join(held), self._written_at)

    def raw(self, data: bytes) -> None:
        """Exactly these bytes; no newline is added."""
        self._written_at = self.clock.now
        if self._buffer is None:
            self.append_to(self.path, data, self._written_at)
        else:
            self._buffer.append(data)

    def line(self, value: object) -> None:
        self.raw(msgspec.json.encode(value) + b"\n")

    def envelope(self, payload_type: str, payload: Json, /, **overrides: Any) -> Json:
        """The next record, not yet written. `overrides` replace the envelope's own keys."""
        self.sequence += 1
        return {
            "schema_version": 1,
            "id": self.new_id(),
            "stream": {"kind": "session", "id": self.session_id},
            "sequence": self.sequence,
            "recorded_at": round(self.clock.now * 1e6),
            "record_type": "event",
            "durability": "durable",
            "causation_id": None,
            "payload_type": payload_type,
            "payload_schema_version": 1,
            "payload": payload,
            **overrides,
        }

    def record(self, payload_type: str, payload: Json, /, **overrides: Any) -> Json:
        envelope = self.envelope(payload_type, payload, **overrides)
        self.line(envelope)
        return envelope

    def fact(self, payload_type: str, kind: str, /, **fields: Any) -> Json:
        """A record whose fields are under `payload.record`."""
        return self.record(payload_type, {"kind": kind, "record": fields})

    def run_event(self, kind: str, /, *, run_id: str | None = None, **fields: Any) -> Json:
        payload = {"kind": "run", "run_id": run_id or self.run_id, "event": {"kind": kind, **fields}}
        return self.record("runtime.session", payload)

    def task_event(self, task_id: str, kind: str, /, *, run_id: str | None = None, **fields: Any) -> Json:
        event = {"kind": kind, "task_id": task_id, **fields}
        payload = {"kind": "task", "run_id": run_id or self.run_id, "task_id": task_id, "event": event}
        return self.record("runtime.session", payload)

    def frame(self, *envelopes: Json) -> None:
        children = [{"child_index": index, "record_json": to_json(child)} for index, child in enumerate(envelopes)]
        self.line(
            {
                "retained_frame": "session_permission_transaction",
                "frame_schema_version": 1,
                "transaction_id": self.new_id(),
                "children": children,
            }
        )

    def marker(self) -> None:
        """What stands for streamed tool output in a main log."""
        self.sequence += 1
        self.line(
            {
                "retained_marker": "omitted_live_only",
                "schema_version": 1,
                "stream": {"kind": "session", "id": self.session_id},
                "position": {"id": self.new_id(), "sequence": self.sequence},
                "omitted_record": {"payload_kind": "task", "omission_class": "task_tool_delta_v1"},
            }
        )

    @staticmethod
    def append_to(path: Path, data: bytes, mtime: float) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(data)
        os.utime(path, (mtime, mtime))
