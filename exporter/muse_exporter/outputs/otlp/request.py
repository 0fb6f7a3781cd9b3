"""Wraps encoded spans in an export request without decoding them, so that they leave as they were stored."""

from collections.abc import Iterable
from functools import lru_cache

from google.protobuf.wrappers_pb2 import UInt64Value
from opentelemetry.proto.common.v1.common_pb2 import InstrumentationScope
from opentelemetry.proto.resource.v1 import resource_pb2
from opentelemetry.proto.trace.v1.trace_pb2 import ResourceSpans, ScopeSpans
from opentelemetry.sdk.resources import Resource

from muse_exporter import __version__

_RESOURCE_SPANS = b"\x0a"  # the tag of field 1
_SCOPE_SPANS = _SPANS = b"\x12"  # the tag of field 2


def export_request(resource: Resource, spans: Iterable[bytes]) -> bytes:
    """Builds an `ExportTraceServiceRequest`. In protobuf, a field appended to a message becomes part of it."""
    described = resource_pb2.Resource()
    for key, value in sorted(resource.attributes.items()):
        described.attributes.add(key=_encodable(key)).value.string_value = _encodable(str(value))
    scope_spans = ScopeSpans(scope=InstrumentationScope(name="muse-exporter", version=__version__)).SerializeToString()
    scope_spans += b"".join(_field(_SPANS, span) for span in spans)
    resource_spans = ResourceSpans(resource=described).SerializeToString() + _field(_SCOPE_SPANS, scope_spans)
    return _field(_RESOURCE_SPANS, resource_spans)


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _field(tag: bytes, message: bytes) -> bytes:
    return tag + _varint(len(message)) + message


@lru_cache(maxsize=2048)
def _varint(number: int) -> bytes:
    """A number as protobuf writes it, without its tag. A wrapper leaves zero out."""
    return UInt64Value(value=number).SerializeToString()[1:] or b"\0"
