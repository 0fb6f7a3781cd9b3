"""Parses a progress record from a file's bytes, and writes one as JSON."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from muse_exporter.model.progress_record import ProgressRecord
from muse_exporter.model.vocabulary import TestCounts
from muse_exporter.progress.record_format import values
from muse_exporter.progress.record_format.counts import counts_from_object, counts_from_text
from muse_exporter.progress.record_format.text_form import parse_text_form

FORMAT_VERSION = 1
MAX_RECORD_BYTES = 256 * 1024
MAX_ITEMS = 200
MAX_DEPTH = 32

# Each key, the attribute that it fills, and the other labels that it goes by.
_KEYS: Mapping[str, tuple[str, ...]] = {
    "runId": ("run_id",),
    "state": ("state",),
    "phase": ("phase",),
    "phaseAt": ("phase_at",),
    "workingOn": ("working_on",),
    "startedAt": ("started_at", "started"),
    "lastHeartbeatAt": ("heartbeat_at", "last heartbeat"),
    "lastMaterialChangeAt": ("material_change_at", "last material change"),
    "branch": ("branch",),
    "baseSha": ("base_sha",),
    "headSha": ("head_sha",),
    "pr": ("pr", "pull request"),
    "completedMilestones": ("completed_milestones",),
    "remainingMilestones": ("remaining_milestones",),
    "blockers": ("blockers", "blocker"),
    "blockersAt": ("blockers_at",),
    "blockedSince": ("blocked_since",),
    "tests": ("tests",),
    "testsAt": ("tests_at",),
    "nextCheckpoint": ("next_checkpoint",),
}
# Words that a writer may well use for something else. They count where the key is missing and the value fits it.
_LOOSE_LABELS = {
    "run": "runId",
    "status": "state",
    "heartbeat": "lastHeartbeatAt",
    "base": "baseSha",
    "head": "headSha",
    "completed": "completedMilestones",
    "remaining": "remainingMilestones",
}
_VERSION_KEY = "formatVersion"
_LISTS = frozenset({"completedMilestones", "remainingMilestones", "blockers"})
_TIMES = frozenset(key for key in _KEYS if key.endswith(("At", "Since")))
_PARSERS: Mapping[str, Callable[[str], object]] = {
    "runId": str,
    "state": values.parse_state,
    "phase": values.parse_phase,
    "branch": str,
    "baseSha": values.parse_sha,
    "headSha": values.parse_sha,
}
_FENCE = re.compile(r"^```\w*[ \t\r]*$", re.MULTILINE)
_ITEM_TEXT_KEYS = ("summary", "text", "title", "name", "description", "reason", "message")
_MAY_BE_OBJECTS = _LISTS | {"pr", "workingOn", "nextCheckpoint"}


def _normalise(label: str) -> str:
    return re.sub(r"[\s_-]", "", label).lower()


_KEY_BY_LABEL = {
    _normalise(label): key for key, labels in {**_KEYS, _VERSION_KEY: ()}.items() for label in (key, *labels)
}


class MalformedRecordError(Exception):
    """Nothing in the file can be trusted. The message never quotes it."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


class NewerFormatError(MalformedRecordError):
    """A later version of the exporter wrote the record."""


class Parsed(NamedTuple):
    """What a file held."""

    record: ProgressRecord
    """The times that `with_change_times` fills in are None unless the file states them."""
    complaints: dict[str, str]
    """About values that were left out, by their key."""
    extra: dict[str, object]
    """Keys that are not ours."""


def parse_record(data: bytes, *, is_json: bool, written_at: float) -> Parsed:
    """Parses either form. A bad value becomes a complaint; a file with no good one raises MalformedRecordError."""
    text = _FENCE.sub("", _decode(data).strip("\ufeff"))
    if not text.strip():
        raise MalformedRecordError("is empty")
    is_json = is_json or text.lstrip().startswith("{")
    document = _from_json(text) if is_json else parse_text_form(text, _key_for)
    fields, extra = _split_fields(document, written_at)
    _check_version(fields.pop(_VERSION_KEY, None))
    if not fields:
        raise MalformedRecordError("has none of a progress record's fields, such as `state` or `phase`")
    attributes: dict[str, Any] = {"heartbeat_at": written_at}
    complaints = {}
    for key, raw in fields.items():
        try:
            if value := _convert(key, raw, written_at):
                attributes[_KEYS[key][0]] = value
        except ValueError as error:
            complaints[key] = f"`{key}` {error}"
    if len(complaints) == len(fields):
        raise MalformedRecordError(next(iter(complaints.values())))
    return Parsed(ProgressRecord(**attributes), complaints, extra if is_json else {})


def dump_record(record: ProgressRecord, extra: Mapping[str, object]) -> bytes:
    """Encodes a record as JSON, with the `extra` keys that another writer put in the file."""
    fields: dict[str, object] = {_VERSION_KEY: FORMAT_VERSION}
    for key, (attribute, *_) in _KEYS.items():
        value = getattr(record, attribute)
        if isinstance(value, TestCounts):
            fields[key] = value.stated
        elif value and key in _TIMES:
            fields[key] = datetime.fromtimestamp(value, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        elif value:
            fields[key] = value
    return json.dumps(fields | dict(extra), indent=2, ensure_ascii=False).encode(errors="replace") + b"\n"


def with_last_good_values(parsed: Parsed, earlier: ProgressRecord | None) -> ProgressRecord:
    """The parsed record, with each value that made no sense taken from the `earlier` one."""
    attributes = {_KEYS[key][0] for key in parsed.complaints} - {"heartbeat_at"}
    return replace(parsed.record, **{name: getattr(earlier, name) for name in attributes if earlier})


def _key_for(label: str) -> str | None:
    return _KEY_BY_LABEL.get(_normalise(label)) or _LOOSE_LABELS.get(_normalise(label))


def _split_fields(document: Mapping[str, object], written_at: float) -> tuple[dict[str, object], dict[str, object]]:
    """Separates our fields, by their keys, from the writer's own, by their labels."""
    fields = {key: raw for label, raw in document.items() if (key := _KEY_BY_LABEL.get(_normalise(label)))}
    taken, extra = set(fields), {}
    for label, raw in document.items():
        key = _LOOSE_LABELS.get(_normalise(label))
        if key and key not in taken and _fits(key, raw, written_at):
            fields[key] = raw
        elif _normalise(label) not in _KEY_BY_LABEL:
            extra[label] = raw
    return fields, extra


def _fits(key: str, raw: object, written_at: float) -> bool:
    try:
        _convert(key, raw, written_at)
    except (ValueError, MalformedRecordError):
        return False
    return key not in _LISTS or isinstance(raw, list | str)


def _decode(data: bytes) -> str:
    """Reads Unicode, or Windows-1252, which Windows editors call ANSI."""
    import charset_normalizer  # slow to load, and most commands meet no record

    encodings = [json.detect_encoding(data).removesuffix("-sig"), "cp1252"]
    # With a sample of one byte, how odd the text looks plays no part: valid Unicode always wins.
    text = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=1, cp_isolation=encodings, preemptive_behaviour=False
    ).best()
    if text is None or (text.encoding == "cp1252" and 0 in data):
        raise MalformedRecordError("ends or breaks in the middle of a character")
    return str(text)


def _from_json(text: str) -> Mapping[str, object]:
    try:
        document = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise MalformedRecordError(f"is not valid JSON: {error.msg.removesuffix(' at')}", error.lineno) from None
    except (RecursionError, ValueError):
        raise MalformedRecordError("is nested too deeply or has too long a number") from None
    if _is_too_deep(document):
        raise MalformedRecordError(f"is nested too deeply: the limit is {MAX_DEPTH} levels")
    if not isinstance(document, dict):
        raise MalformedRecordError("is not a JSON object")
    return document


def _is_too_deep(value: object, depth: int = 1) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return depth > MAX_DEPTH or any(_is_too_deep(child, depth + 1) for child in children)


def _check_version(raw: object) -> None:
    spelled = " ".join(_texts(_VERSION_KEY, raw)).removesuffix(".0") or str(FORMAT_VERSION)
    if not re.fullmatch(r"[1-9][0-9]{0,8}", spelled):
        raise MalformedRecordError(f"`{_VERSION_KEY}` is not a whole number from 1")
    if int(spelled) > FORMAT_VERSION:
        raise NewerFormatError(
            f"has format version {spelled}, and this muse-exporter reads {FORMAT_VERSION}: upgrade it"
        )


def _convert(key: str, raw: object, written_at: float) -> object:
    if key == "tests" and isinstance(raw, dict):
        return counts_from_object(raw)
    texts = [text for text in _texts(key, raw) if not is_blank(key, text)]
    if not texts:
        return None
    if key in _LISTS:
        return tuple(texts[:MAX_ITEMS])
    if key == "tests":
        return counts_from_text("\n".join(texts))
    if key in _TIMES:
        is_vague = key == "lastHeartbeatAt" and values.is_time_of_day(texts[0])
        return None if is_vague else values.parse_time(texts[0], written_at)
    return _PARSERS[key](texts[0]) if key in _PARSERS else "; ".join(texts)


def is_blank(key: str, text: str) -> bool:
    return values.denies_blockers(text) if key == "blockers" else values.says_nothing(text)


def _texts(key: str, raw: object) -> list[str]:
    texts = []
    for item in raw if isinstance(raw, list) else [raw]:
        if key in _MAY_BE_OBJECTS and isinstance(item, dict):
            names = ("url", "number") if key == "pr" else _ITEM_TEXT_KEYS
            item = next((item[name] for name in names if name in item), item or None)
        if isinstance(item, list | dict) or item is True:
            raise MalformedRecordError(f"`{key}` is not {'a list of texts' if key in _LISTS else 'text or a number'}")
        if item is not None and item is not False:
            texts.append(str(item).strip())
    return texts
