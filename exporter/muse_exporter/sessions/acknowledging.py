"""Records that a person has seen what needs them, or takes that back, by whichever way they say so."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from muse_exporter.assess.acknowledged import present_incidents
from muse_exporter.assess.subject import Subject
from muse_exporter.durations import DAY, format_age
from muse_exporter.errors import RefusedError, UsageError
from muse_exporter.model.acknowledgement import Acknowledgement
from muse_exporter.model.alerts import Alert
from muse_exporter.model.decision import Choice, Decision, Way
from muse_exporter.model.report import SessionReport
from muse_exporter.storage.records import open_records

MAX_NAME = 80
MAX_NOTE = 500
_LONGEST = 365 * DAY


@dataclass(frozen=True)
class AckRequest:
    """What a person says with an acknowledgement. Without `lasts`, in seconds, it holds until its incidents end."""

    by: str | None = None
    lasts: float | None = None
    note: str | None = None
    way: Way = Way.COMMAND
    shown: frozenset[str] | None = None
    """The `mark_of` each alert that a form or a notification showed. None stands for all that is wrong now."""
    key: str | None = None
    """Names a request that may take effect only once."""

    def __post_init__(self) -> None:
        if self.lasts is not None and not 0 < self.lasts <= _LONGEST:
            raise UsageError("an acknowledgement must last longer than zero and at most a year, such as 30m")
        check_name_and_note(self.by, self.note)


@dataclass(frozen=True)
class UndoRequest:
    """Takes back the session's acknowledgement. With `given_at`, only the one that was given then."""

    by: str | None = None
    note: str | None = None
    way: Way = Way.COMMAND
    given_at: float | None = None

    def __post_init__(self) -> None:
        check_name_and_note(self.by, self.note)


def check_name_and_note(by: str | None, note: str | None) -> None:
    """Refuses a name or a note that cannot go with a decision."""
    check_text("name", by, MAX_NAME)
    check_text("note", note, MAX_NOTE, is_one_line=False)


def check_text(what: str, text: str | None, limit: int, *, is_one_line: bool = True) -> None:
    """Refuses what is too long, or cannot be stored as text."""
    if not text:
        return
    if len(text) > limit:
        raise UsageError(f"the {what} has {len(text)} characters, and may have {limit}")
    if text.encode(errors="ignore").decode() != text:
        raise UsageError(f"the {what} is not UTF-8 text")
    if is_one_line and text.splitlines() != [text]:
        raise UsageError(f"the {what} must be one line")


def mark_of(alert: Alert) -> str:
    """Stands for the alert's incident in a form or a button."""
    return sha256(alert.incident.encode(errors="replace")).hexdigest()[:12]


def acknowledge(
    state_dir: Path, subject: Subject, report: SessionReport, request: AckRequest, now: float
) -> Acknowledgement | None:
    """Covers the session's present incidents, in place of an earlier acknowledgement. `serve` sees it within a second.

    A session from before the first start is left as it is, with None: `serve` would otherwise send its spans.
    """
    if report.is_history:
        return None
    alerts = [*report.alerts, *report.silenced]
    with open_records(state_dir) as records:
        if request.shown is None:
            incidents = present_incidents(subject, report)
            # `serve` may have other thresholds, and remembers evidence that a single look cannot see.
            if standing := records.standings().get(report.session_id):
                incidents |= {alert.incident for alert in (*standing.alerts, *standing.silenced)}
        else:
            alerts = [*_still_raised(report, request, now), *report.silenced]
            incidents = frozenset(alert.incident for alert in alerts)
        until = None if request.lasts is None else now + request.lasts
        by, note = request.by or None, request.note or None
        acknowledgement = Acknowledgement(now, incidents, by, until, note)
        records.save_acknowledgement(report.session_id, acknowledgement)
        about = _subject_of(alerts, report)
        decision = Decision(now, Choice.ACKNOWLEDGED, request.way, by, note, about, request.key)
        records.save_decision(report.session_id, decision)
    return acknowledgement


def undo(state_dir: Path, report: SessionReport, request: UndoRequest, now: float) -> None:
    """Lets the alerts that a person's acknowledgement stops return, or raises `RefusedError`."""
    with open_records(state_dir) as records:
        given = records.answers().acknowledgements.get(report.session_id)
        if given is None or not given.by_person or (given.until is not None and given.until <= now):
            raise RefusedError("this session has no acknowledgement to undo")
        if request.given_at not in (None, given.at):
            raise RefusedError(f"{given.by or 'someone'} has acknowledged it since, and that stands")
        records.delete_acknowledgement(report.session_id)
        about = _subject_of(report.silenced, report)
        decision = Decision(now, Choice.UNACKNOWLEDGED, request.way, request.by or None, request.note or None, about)
        records.save_decision(report.session_id, decision)


def _subject_of(alerts: Iterable[Alert], report: SessionReport) -> str:
    """What a decision is on record as being about: the alerts' names, or without any the state."""
    return ", ".join(dict.fromkeys(alert.name for alert in alerts)) or report.state


def _still_raised(report: SessionReport, request: AckRequest, now: float) -> list[Alert]:
    """The alerts that were shown and that nobody has acknowledged. With none, the request is refused."""
    shown = request.shown or ()
    if request.key and any(decision.key == request.key for decision in report.decisions):
        raise RefusedError("that button has been used already")
    if raised := [alert for alert in report.alerts if mark_of(alert) in shown]:
        return raised
    if (given := report.acknowledgement) and any(mark_of(alert) in shown for alert in report.silenced):
        raise RefusedError(f"{given.by or 'someone'} acknowledged that {format_age(now - given.at)} ago")
    raise RefusedError("what you saw has ended, so nothing was acknowledged")
