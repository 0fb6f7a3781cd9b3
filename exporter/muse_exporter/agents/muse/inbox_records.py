"""Translates the records of what reaches the agent from outside its run: the person, and work in the background."""

from msgspec import Struct

from muse_exporter.agents.muse.decoding import BadJsonError, LenientDecoder, text_of
from muse_exporter.agents.muse.wire import Id, Payload
from muse_exporter.model import events
from muse_exporter.model.events import Event

_BY_PERSON = {"top_level_turn.run_origin": True, "inbox_delivery.run_origin": False}


class _Source(Struct, gc=False):
    source: str | None = None
    task_id: Id | None = None
    action: str | None = None


_decode_source = LenientDecoder(_Source)


def retained_fact(at: float, payload: Payload) -> Event | None:
    by_person = _BY_PERSON.get(payload.record.payload_type or "")
    return None if by_person is None else events.RunAttributed(at, by_person)


def person_typed(at: float, payload: Payload) -> Event:
    return events.PersonSpoke(at)


def command_invoked(at: float, payload: Payload) -> Event | None:
    if payload.record.command in ("/exit", "/quit"):
        return events.PersonQuit(at)
    return events.StopRequested(at) if payload.record.command == "/tasks" else None


def item_queued(at: float, payload: Payload) -> Event | None:
    raw = bytes(payload.event.source)
    try:
        source = _decode_source(raw)
    except BadJsonError:
        return None
    if source.source == "monitor_event":
        has_ended = b'"stream_ended"' in raw  # no capture shows which field holds it
        return events.MonitorReported(at, source.task_id, text_of(payload.event.body), has_ended)
    if source.source == "goal_control" and source.action in ("set", "edit", "resume"):
        return events.PersonSpoke(at)  # `/goal`, whose run has no prompt
    return None


def task_backgrounded(at: float, payload: Payload) -> Event | None:
    return events.TaskBackgrounded(at, payload.event.task_id) if payload.event.task_id else None


def workflow_launched(at: float, payload: Payload) -> Event | None:
    task_id = payload.event.workflow_task_id
    return events.WorkflowLaunched(at, task_id) if task_id else None
