"""Follows incidents from one round's reports to the next. It does no I/O and reads no clock."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from hashlib import sha256
from typing import NamedTuple

from muse_exporter.model import alerts
from muse_exporter.model.alerts import Alert, RunAlert
from muse_exporter.model.incident import Incident, Sighting, Told
from muse_exporter.model.notice import NoticeEvent
from muse_exporter.model.report import SessionReport
from muse_exporter.model.vocabulary import State
from muse_exporter.views.notices.sightings import owner_of, place_of

_STOPS = (alerts.STALE_UNKNOWN, alerts.STALE_UNEXPLAINED, alerts.FAILED, alerts.INTERRUPTED)


class RunTimes(NamedTuple):
    """When a session's latest run started and ended, as far as that is known."""

    started_at: float | None
    ended_at: float | None


def run_times(report: SessionReport, before: RunTimes | None) -> RunTimes:
    """The report's times. A job whose record gives no start is timed from its first heartbeat that was seen."""
    if report.started_at or not report.is_job:
        return RunTimes(report.started_at, report.ended_at)
    if before is None or (before.ended_at and report.work_open):
        return RunTimes(report.active_at, report.ended_at)
    return RunTimes(before.started_at, before.ended_at or report.ended_at)


def short_id(*parts: object) -> str:
    """An id that every process makes alike from the same parts."""
    return sha256(repr(parts).encode()).hexdigest()[:20]


def sightings_in(report: SessionReport, times: RunTimes, finished_after: float) -> dict[str, Sighting]:
    """A session's incidents by their keys, without those that are not worth a person's attention."""
    if report.is_history:
        return {}
    found: dict[str, Sighting] = {}
    for alert in _worth_telling(report, times, finished_after):
        key = short_id(report.session_id, alert.incident)
        if graver := found.get(key):
            found[key] = graver._replace(since=min(graver.since, alert.since))
        else:
            is_raised = alert not in report.silenced
            found[key] = Sighting(report, alert, alert.since, is_raised, not _follows_from_another(alert.kind, report))
    return found


def _worth_telling(report: SessionReport, times: RunTimes, finished_after: float) -> Iterator[Alert]:
    yield from (alert for alert in (*report.alerts, *report.silenced) if alert.severity is not alerts.Severity.INFO)
    started_at, ended_at = times
    if report.state is State.COMPLETED and started_at and ended_at and ended_at - started_at >= finished_after:
        # Named by a time that a restart does not change, and if possible by the start, which a wake-up does not.
        yield Alert(alerts.FINISHED, ended_at, f"finished/{report.started_at or ended_at}")


def _follows_from_another(kind: RunAlert, report: SessionReport) -> bool:
    raised = {alert.kind for alert in report.alerts}
    if kind is alerts.UNCONFIRMED_EFFECT:
        return not raised.isdisjoint(_STOPS)  # whose notice names the effect
    if kind is alerts.NO_MATERIAL_CHANGE and alerts.STALLED in raised:
        return True
    return kind in alerts.OF_A_SLOW_RUN and report.state is not State.RUNNING


def forerunner_of(key: str, sighting: Sighting, unseen: Mapping[str, Incident]) -> str | None:
    """The key of the incident whose notice a new one takes over: the open silence that a death or an ending explains.

    A headless run's end takes over any open notice, since a wait that it cuts short was not answered.
    A silence that returns takes its id back, so that no two incidents share one.
    """
    session_id, is_stop = place_of(sighting.report).session_id, sighting.alert.kind in _STOPS
    for other_key, other in unseen.items():
        is_explained = sighting.report.process.is_headless or other.kind.state is State.STALE_UNKNOWN
        if other.id == key or (
            is_stop and is_explained and not other.ended_at and other.place.session_id == session_id
        ):
            return other_key
    return None


def opened(key: str, sighting: Sighting, forerunner: Incident | None) -> Incident:
    """A new incident, or the next edition of its forerunner."""
    name = sighting.alert.name, sighting.alert.severity
    if forerunner:
        return replace(forerunner, alert=name, edition=forerunner.edition + 1, owner=None)
    return Incident(id=key, place=place_of(sighting.report), alert=name, since=sighting.since)


def after_restart(incident: Incident) -> Incident:
    """Takes a notice that was on its way for an outdated one, so that it is either sent again or resolved."""
    outdated = Told(NoticeEvent.FIRING, incident.alert, edition=-1, at=incident.since, alone=True, in_digest=False)
    return replace(incident, told={**incident.told, **dict.fromkeys(incident.offered_to, outdated)}, offered_to=())


def updated(incident: Incident, sighting: Sighting, *, is_settled: bool) -> Incident:
    """The incident as it is now. Until the evidence `is_settled`, it does not become graver."""
    alert, rank = sighting.alert, alerts.GRAVEST_FIRST.index
    name = alert.name, alert.severity
    if incident.ended_at:
        edition = incident.edition + 1
        incident = replace(incident, alert=name, since=sighting.since, edition=edition, owner=None, ended_at=None)
    elif not incident.told:
        incident = replace(incident, alert=name)
    elif is_settled and rank(alert.kind) < rank(incident.kind):
        incident = replace(incident, alert=name, edition=incident.edition + 1)
    place = place_of(sighting.report)
    if not place.branch:  # git is slow to answer after a restart
        place = incident.place._replace(lane=place.lane)
    if sighting.is_raised:
        return replace(incident, place=place, event=NoticeEvent.FIRING)
    return replace(incident, place=place, event=NoticeEvent.ACKNOWLEDGED, owner=owner_of(sighting.report))
