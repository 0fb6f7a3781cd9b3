"""Holds a queued span to the privacy settings under which it is sent, whatever they were when it was queued."""

import hashlib
from collections.abc import Callable

from google.protobuf.message import DecodeError
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from muse_exporter import __version__
from muse_exporter.settings import Settings
from muse_exporter.views import names
from muse_exporter.views.outbound import Outbound

_STAMP_FIELD = b"\xc1\x3e"  # the tag of a 64-bit field 1000, which a span does not have and its readers skip
_STAMP_SIZE = len(_STAMP_FIELD) + 8

_NAMES: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(
        ("gen_ai.conversation.id", "gen_ai.tool.call.id", "muse.run.id", "muse.open_call_ids"), names.identifier
    ),
    **dict.fromkeys(("gen_ai.tool.name", "gen_ai.request.model", "gen_ai.agent.version", "error.type"), names.word),
    **dict.fromkeys(("gen_ai.response.finish_reasons", "muse.wait.decision", "muse.wait.decided_by"), names.word),
    **dict.fromkeys(("muse.command.program", "muse.wait.subject", "muse.open_calls"), names.program),
    "gen_ai.agent.name": names.role,
    "vcs.repository.name": names.repository,
    "vcs.ref.head.name": names.branch,
}
_SUBJECTS = {"invoke_agent": names.role, "execute_tool": names.word, "chat": names.word}


class QueuedSpans:
    """Stamps each span with the settings that made it, so that only those made under others need decoding."""

    def __init__(self, settings: Settings) -> None:
        self._outbound = Outbound(settings.content, settings.allowed_url_hosts)
        policy = " ".join((__version__, settings.content, *sorted(settings.allowed_url_hosts)))
        self._stamp = _STAMP_FIELD + hashlib.blake2b(policy.encode(), digest_size=8).digest()

    def stamped(self, span: bytes) -> bytes:
        """A new span as it is stored."""
        return self._stamp + span

    def to_send(self, stored: bytes) -> bytes:
        """A stored span as it may be sent. One that needs no change keeps its bytes."""
        encoded = stored[_STAMP_SIZE:] if stored.startswith(_STAMP_FIELD) else stored
        if stored.startswith(self._stamp):
            return encoded
        try:
            span = Span.FromString(encoded)
        except DecodeError:
            return b""  # nothing in a damaged span can be checked, and it is not to hold up the queue
        before = span.SerializeToString()
        self._narrow(span)
        after = span.SerializeToString()
        return encoded if after == before else after

    def _narrow(self, span: Span) -> None:
        operation, _, subject = span.name.partition(" ")
        if subject and operation in _SUBJECTS:
            span.name = f"{operation} {_SUBJECTS[operation](subject)}"
        rules = {
            **_NAMES,
            "muse.command.line": self._outbound.command,
            "muse.wait.text": self._outbound.prose if subject == "question" else self._outbound.command,
            "file.path": self._outbound.path,
        }
        for attributes in (span.attributes, *(event.attributes for event in span.events)):
            for attribute in [each for each in attributes if each.key in rules]:
                is_text = attribute.value.HasField("string_value")
                for value in [attribute.value] if is_text else attribute.value.array_value.values:
                    value.string_value = rules[attribute.key](value.string_value)
                if is_text and not attribute.value.string_value:
                    attributes.remove(attribute)
