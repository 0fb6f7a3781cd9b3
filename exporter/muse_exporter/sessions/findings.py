"""Records what a person found out about a call's outside effect, by whichever way they say so."""

from dataclasses import dataclass
from pathlib import Path

from muse_exporter.errors import NotFoundError, RefusedError, UsageError
from muse_exporter.model.decision import Choice, Decision, Way
from muse_exporter.model.steps import Call
from muse_exporter.sessions.acknowledging import check_name_and_note, check_text
from muse_exporter.sessions.store import match_id
from muse_exporter.sessions.timeline import Timeline
from muse_exporter.storage.records import open_records

MAX_RESULT_ID = 200


@dataclass(frozen=True)
class Finding:
    """Whether the effect of a call, named by its id or a part of that, took place."""

    call: str
    happened: bool
    result_id: str | None = None
    """What the other side calls the result, such as a deployment's or a payment's id."""
    by: str | None = None
    note: str | None = None
    way: Way = Way.COMMAND
    may_correct: bool = True
    """False from a form, which showed the call as unanswered."""

    def __post_init__(self) -> None:
        check_name_and_note(self.by, self.note)
        check_text("result id", self.result_id, MAX_RESULT_ID)
        if self.result_id and not self.happened:
            raise UsageError("what did not happen has no result id")


def record_finding(state_dir: Path, timeline: Timeline, finding: Finding, now: float) -> Call:
    """Returns the call that it is about."""
    calls, session_id = {call.call_id: call for call in timeline.calls}, timeline.report.session_id
    if (call_id := match_id(finding.call, calls, "calls")) is None:
        raise NotFoundError(f"this session has no call {finding.call!r}")
    if calls[call_id].began_at is None:
        raise UsageError(f"{finding.call} never ran, so there is nothing to answer for")
    earlier = timeline.call_answers.get(call_id)
    if earlier is not None and not finding.may_correct and earlier != finding.happened:
        raise RefusedError(f"someone has recorded that it {'happened' if earlier else 'did not happen'}")
    decision = Decision(
        at=now,
        choice=Choice.HAPPENED if finding.happened else Choice.DID_NOT_HAPPEN,
        way=finding.way,
        by=finding.by or None,
        note=finding.note or None,
        subject=calls[call_id].label,
        call_id=call_id,
        result_id=finding.result_id or None,
    )
    with open_records(state_dir) as records:
        records.save_call_answer(session_id, call_id, finding.happened, now)
        records.save_decision(session_id, decision)
    return calls[call_id]
