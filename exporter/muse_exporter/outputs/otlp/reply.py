"""What a backend's answer means for the spans in the request."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from enum import Enum, auto
from http.client import responses

from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as service
from opentelemetry.proto.common.v1.common_pb2 import InstrumentationScope

from muse_exporter.storage.outbox import DropReason


class Verdict(Enum):
    ACCEPTED = auto()
    REJECTED = auto()
    TOO_LARGE = auto()
    THROTTLED = auto()
    UNAVAILABLE = auto()
    SERVER_ERROR = auto()
    MISCONFIGURED = auto()
    """The key, address or certificate is wrong. Once a person mends it, the same spans will be accepted."""


_VERDICTS = {
    **dict.fromkeys((401, 402, 403, 404, 405, 407, 410, 415, 421, 426, 431), Verdict.MISCONFIGURED),
    **dict.fromkeys((408, 425, 502, 503, 504), Verdict.UNAVAILABLE),
    413: Verdict.TOO_LARGE,
    429: Verdict.THROTTLED,
}
_VERDICTS_BY_CLASS = {2: Verdict.ACCEPTED, 3: Verdict.MISCONFIGURED, 4: Verdict.REJECTED}


@dataclass(frozen=True)
class Reply:
    verdict: Verdict
    problem: str | None = None
    """The kind of trouble, the same each time that it recurs."""
    detail: str = ""
    """The backend's own words."""
    retry_after: float | None = None
    rejected_spans: int = 0

    def __str__(self) -> str:
        return f"{self.problem} ({self.detail})" if self.detail else str(self.problem)

    def loss(self, spans: int) -> tuple[int, DropReason] | None:
        """How many of the request's spans are lost for good, and why. None if they are to be sent again."""
        if self.verdict is Verdict.ACCEPTED:
            return min(self.rejected_spans, spans), DropReason.PARTIAL
        if self.verdict is Verdict.REJECTED:
            return spans, DropReason.REJECTED
        if self.verdict is Verdict.TOO_LARGE and spans == 1:
            return spans, DropReason.TOO_LARGE
        return None


def read_reply(status: int, headers: Mapping[str, str], body: bytes, now: float) -> Reply:
    verdict = _VERDICTS.get(status) or _VERDICTS_BY_CLASS.get(status // 100, Verdict.SERVER_ERROR)
    content_type = headers.get("Content-Type", "").lower()
    if verdict is Verdict.ACCEPTED:
        return _read_success(content_type, body)
    problem = f"HTTP {status} {responses.get(status, '')}".strip()
    if status // 100 == 3:
        return Reply(verdict, problem, f"redirects are not followed; it points to {headers.get('Location')}")
    retry_after = _seconds_to_wait(headers, now)
    if retry_after and verdict is Verdict.UNAVAILABLE:
        verdict = Verdict.THROTTLED
    return Reply(verdict, problem, _error_text(content_type, body), retry_after)


def _read_success(content_type: str, body: bytes) -> Reply:
    if "html" in content_type and body:
        return Reply(Verdict.ACCEPTED, "the answer is a web page, so this may not be an OTLP endpoint")
    rejected, message = 0, ""
    # The status has accepted the spans. A body that cannot be read does not take that back.
    with suppress(DecodeError, ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        if body.lstrip(b" ").startswith(b"{"):
            fields = json.loads(body).get("partialSuccess", {})
            rejected, message = int(fields.get("rejectedSpans", 0)), str(fields.get("errorMessage", ""))
        else:
            partial = service.ExportTraceServiceResponse.FromString(body).partial_success
            rejected, message = partial.rejected_spans, partial.error_message
    if rejected > 0:
        return Reply(Verdict.ACCEPTED, "partial success", message, rejected_spans=rejected)
    return Reply(Verdict.ACCEPTED, "accepted with a warning" if message else None, message)


def _error_text(content_type: str, body: bytes) -> str:
    if "protobuf" in content_type:
        # The body is a google.rpc.Status, whose message is string field 2. Reading it as another type with such
        # a field saves a dependency.
        with suppress(DecodeError):
            return InstrumentationScope.FromString(body).version
    return "" if "html" in content_type else body.decode(errors="replace")


def _seconds_to_wait(headers: Mapping[str, str], now: float) -> float | None:
    value = headers.get("Retry-After", "").strip()
    if value.isascii() and value.replace(".", "", 1).isdigit():
        return float(value)
    # A date is by the backend's clock, which need not agree with ours.
    until, server_now = _timestamp(value), _timestamp(headers.get("Date", ""))
    return None if until is None else max(until - (server_now or now), 0)


def _timestamp(date: str) -> float | None:
    with suppress(ValueError, OverflowError):
        if parts := parsedate_tz(date):
            return float(mktime_tz(parts))
    return None
