"""Wraps encoded spans in an export request without decoding them.

In protobuf a nested message is a tag, a length and its bytes, so a request can be put together by joining bytes.
"""

from collections.abc import Iterable
from functools import lru_cache

from opentelemetry.proto.common.v1.common_pb2 import AnyValue, InstrumentationScope, KeyValue
from opentelemetry.proto.resource.v1 import resource_pb2
from opentelemetry.sdk.resources import Resource

from muse_exporter import __version__

_RESOURCE_SPANS = _RESOURCE = _SCOPE = b"\x0a"  # field 1 of their messages
_SCOPE_SPANS = _SPANS = b"\x12"  # field 2


class RequestEncoder:
    def __init__(self, resource: Resource) -> None:
        attributes = [
            KeyValue(key=_encodable(key), value=AnyValue(string_value=_encodable(str(value))))
            for key, value in sorted(resource.attributes.items())
        ]
        scope = InstrumentationScope(name="muse-exporter", version=__version__)
        self._resource = _field(_RESOURCE, resource_pb2.Resource(attributes=attributes).SerializeToString())
        self._scope = _field(_SCOPE, scope.SerializeToString())

    def encode(self, spans: Iterable[bytes]) -> bytes:
        scope_spans = b"".join([self._scope, *(_field(_SPANS, span) for span in spans)])
        return _field(_RESOURCE_SPANS, self._resource + _field(_SCOPE_SPANS, scope_spans))


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _field(tag: bytes, message: bytes) -> bytes:
    return tag + _varint(len(message)) + message


@lru_cache(maxsize=2048)
def _varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)
