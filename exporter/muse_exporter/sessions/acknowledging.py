"""Records that a person has seen what needs them, by whichever way they say so."""

from dataclasses import dataclass
from pathlib import Path

from muse_exporter.assess.acknowledged import present_incidents
from muse_exporter.assess.subject import Subject
from muse_exporter.errors import UsageError
from muse_exporter.model.acknowledgement import Acknowledgement
from muse_exporter.model.decision import Choice, Decision, Way
from muse_exporter.model.report import SessionReport
from muse_exporter.storage.records import open_records

MAX_NAME = 80
MAX_NOTE = 500


@dataclass(frozen=True)
class AckRequest:
    """What a person says with an acknowledgement. Without `lasts`, in seconds, it holds until its incidents end."""

    by: str | None = None
    lasts: float | None = None
    note: str | None = None
    way: Way = Way.COMMAND

    def __post_init__(self) -> None:
        if self.lasts is not None and self.lasts <= 0:
            raise UsageError("an acknowledgement must last longer than zero, such as 30m")
        check_name_and_note(self.by, self.note)


def check_name_and_note(by: str | None, note: str | None) -> None:
    """Refuses what is too long to go with a decision, or cannot be stored as text."""
    for what, text, limit in (("name", by or "", MAX_NAME), ("note", note or "", MAX_NOTE)):
        if len(text) > limit:
            raise UsageError(f"the {what} has {len(text)} characters, and may have {limit}")
        if text.encode(errors="ignore").decode() != text:
            raise UsageError(f"the {what} is not UTF-8 text")
    if by and "\n" in by:
        raise UsageError("the name must be one line")


def acknowledge(
    state_dir: Path, subject: Subject, report: SessionReport, request: AckRequest, now: float
) -> Acknowledgement | None:
    """Covers the session's present incidents, in place of an earlier acknowledgement. `serve` sees it within a second.

    A session from before the first start is left as it is, with None: `serve` would otherwise send its spans.
    """
    if report.is_history:
        return None
    with open_records(state_dir) as records:
        incidents = present_incidents(subject, report)
        # `serve` may have other thresholds, and remembers evidence that a single look cannot see.
        if standing := records.standings().get(report.session_id):
            incidents |= {alert.incident for alert in (*standing.alerts, *standing.silenced)}
        until = None if request.lasts is None else now + request.lasts
        acknowledgement = Acknowledgement(now, incidents, request.by or None, until, request.note or None)
        records.save_acknowledgement(report.session_id, acknowledgement)
        about = ", ".join(dict.fromkeys(alert.name for alert in (*report.alerts, *report.silenced))) or report.state
        decision = Decision(now, Choice.ACKNOWLEDGED, request.way, acknowledgement.by, acknowledgement.note, about)
        records.save_decision(report.session_id, decision)
    return acknowledgement
