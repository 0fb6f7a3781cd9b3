"""Serialises a span as OTLP protobuf. The SDK's encoder gives the same message, several times more slowly."""

from dataclasses import dataclass, field
from functools import lru_cache
from itertools import starmap
from typing import NamedTuple

from opentelemetry.proto.common.v1.common_pb2 import AnyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

Value = str | int | bool | tuple[str, ...]
Attribute = tuple[str, Value]


class SpanEvent(NamedTuple):
    """Something that happened during a span, such as a retry."""

    name: str
    at: float
    attributes: list[Attribute]


@dataclass(slots=True)
class SpanData:
    """A finished span, with times in seconds since the epoch."""

    trace_id: str
    span_id: bytes
    parent_span_id: bytes
    name: str
    started_at: float
    ended_at: float
    attributes: list[Attribute]
    events: list[SpanEvent] = field(default_factory=list)
    is_client: bool = False
    is_error: bool = False


def encode(data: SpanData) -> bytes:
    """Serialises a span. The same data always gives the same bytes."""
    span = Span(
        trace_id=bytes.fromhex(data.trace_id),
        span_id=data.span_id,
        parent_span_id=data.parent_span_id,
        name=data.name,
        kind=Span.SPAN_KIND_CLIENT if data.is_client else Span.SPAN_KIND_INTERNAL,
        start_time_unix_nano=nanoseconds(data.started_at),
        end_time_unix_nano=nanoseconds(data.ended_at),
    )
    if data.is_error:
        span.status.code = Status.STATUS_CODE_ERROR
    for event in data.events:
        encoded = span.events.add(name=event.name, time_unix_nano=nanoseconds(event.at))
        for key, value in event.attributes:
            _set(encoded.attributes.add(key=key).value, value)
    # Concatenated messages merge, so the attributes that most spans share are serialised once.
    return span.SerializeToString() + b"".join(starmap(_attribute, data.attributes))


def nanoseconds(seconds: float) -> int:
    """Converts a time by way of the log's microseconds, which a float holds exactly."""
    return round(seconds * 1e6) * 1000


@lru_cache(maxsize=2048, typed=True)
def _attribute(key: str, value: Value) -> bytes:
    span = Span()
    _set(span.attributes.add(key=key).value, value)
    return span.SerializeToString()


def _set(target: AnyValue, value: Value) -> None:
    if isinstance(value, str):
        target.string_value = value
    elif isinstance(value, bool):
        target.bool_value = value
    elif isinstance(value, int):
        target.int_value = value
    else:
        target.array_value.SetInParent()
        for text in value:
            target.array_value.values.add(string_value=text)
