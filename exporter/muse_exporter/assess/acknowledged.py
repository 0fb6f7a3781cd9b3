"""Splits the alerts that hold into those that are raised and those that an acknowledgement stops."""

from msgspec.structs import replace

from muse_exporter.assess import incidents
from muse_exporter.assess.declared import Job
from muse_exporter.assess.subject import Subject
from muse_exporter.model import alerts
from muse_exporter.model.acknowledgement import Acknowledgement
from muse_exporter.model.alerts import Alert, Severity
from muse_exporter.model.report import SessionReport
from muse_exporter.model.vocabulary import State

_ENDINGS = (State.COMPLETED, State.CANCELLED, State.IDLE)


def with_alerts(subject: Subject, report: SessionReport, holding: list[Alert], now: float) -> SessionReport:
    """Fills in a report's alerts and its acknowledgement."""
    stored = subject.acknowledgement
    if not holding and stored is None:
        return report
    if stored and stored.until is not None and now >= stored.until:
        stored = None
    if stored and stored.incidents is None and _last_news_at(subject, report) <= stored.at:
        return replace(report, silenced=tuple(holding), acknowledged=True, acknowledgement=stored)

    given = [each for each in (stored, _of_quitting(subject, report)) if each]
    seen = {alert: each for each in reversed(given) for alert in holding if _covers(each, subject, report, alert)}
    raised = _without_consequences([alert for alert in holding if alert not in seen], list(seen), report)
    acknowledgement = next(iter(seen.values()), None)
    if stored and report.state in _ENDINGS and incidents.ending(subject, report.state) in (stored.incidents or ()):
        acknowledgement = stored
    acknowledged = acknowledgement is not None and all(alert.severity is Severity.INFO for alert in raised)
    if acknowledged:
        raised = []
    return replace(
        report,
        alerts=tuple(raised),
        silenced=tuple(alert for alert in holding if alert not in raised),
        acknowledged=acknowledged,
        acknowledgement=acknowledgement,
    )


def present_incidents(subject: Subject, report: SessionReport) -> frozenset[str]:
    """What a person who acknowledges the session now has seen.

    The silence is always among them, since `serve` may call it stale sooner than the caller does.
    """
    present = {alert.incident for alert in (*report.alerts, *report.silenced)}
    present.add(incidents.ending(subject, report.state) if report.state in _ENDINGS else incidents.silence(subject))
    return frozenset(present)


def _covers(acknowledgement: Acknowledgement, subject: Subject, report: SessionReport, alert: Alert) -> bool:
    """A silence is covered only if it was already too long: one that came to be so later is new."""
    if _may_be_redated(alert, report, acknowledgement.at):
        return incidents.undated(alert.incident) in map(incidents.undated, acknowledgement.incidents or ())
    is_later_silence = alert.incident == incidents.silence(subject) and alert.since > acknowledgement.at
    return alert.incident in (acknowledgement.incidents or ()) and not is_later_silence


def _may_be_redated(alert: Alert, report: SessionReport, seen_at: float) -> bool:
    """Whether the alert is for a stall or a wait that may have been there then, under another time."""
    if alert.kind is alerts.STALLED:
        return alert.since <= seen_at
    is_same_run = (report.started_at or 0) <= seen_at
    return is_same_run and any(incidents.wait(each) == alert.incident for each in report.blockers if not each.is_dated)


def _without_consequences(unseen: list[Alert], seen: list[Alert], report: SessionReport) -> list[Alert]:
    """A run that is known to have stopped is slow as well, which is no news."""
    has_stopped = report.state is not State.RUNNING and any(alert.kind in alerts.OF_A_STOPPED_RUN for alert in seen)
    return [alert for alert in unseen if not (has_stopped and alert.kind in alerts.OF_A_SLOW_RUN)]


def _last_news_at(subject: Subject, report: SessionReport) -> float:
    """When work last moved or ended, a blocker opened or a crash was found."""
    loss = None if isinstance(subject, Job) else subject.log.interruption
    opened = (blocker.since for blocker in report.blockers)
    times = (report.last_heartbeat_at, report.ended_at, loss and loss.noticed_at, *opened)
    return max(filter(None, times), default=0.0)


def _of_quitting(subject: Subject, report: SessionReport) -> Acknowledgement | None:
    """A person's own `/exit` covers the work and the waits that it cut off, but no failure and no outside effect."""
    if isinstance(subject, Job) or (quit_at := subject.log.quit_at) is None:
        return None
    cut_off = {incidents.wait(blocker) for blocker in report.blockers if blocker.since <= quit_at}
    cut_off.add(incidents.death(subject))
    if report.state is State.INTERRUPTED:
        cut_off.add(incidents.ending(subject, report.state))
    return Acknowledgement(quit_at, frozenset(cut_off), note="The person quit with /exit.")
