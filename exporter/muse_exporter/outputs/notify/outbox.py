"""The outbox of notices: the open incidents, and what each channel has accepted about them.

A channel is owed the difference between the two, so an outage leaves no backlog of things that are over.
"""

import math
import os
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from muse_exporter.durations import MINUTE
from muse_exporter.model import alerts
from muse_exporter.model.incident import Incident, Sighting, Told
from muse_exporter.model.notice import NoticeEvent
from muse_exporter.model.report import SessionReport
from muse_exporter.model.vocabulary import Liveness, State
from muse_exporter.outputs.notify import incidents
from muse_exporter.settings import Settings
from muse_exporter.storage.entry import Entry
from muse_exporter.storage.incidents import IncidentRows
from muse_exporter.views.notices import place_of

SETTLES_IN = 2.0
"""After a start, how long evidence from outside the logs may still be missing."""
FOUND_AGAIN_IN = MINUTE
"""After a remount, how long a session may take to be listed."""
_IN_FLIGHT_FOR = 2 * MINUTE


@dataclass(frozen=True)
class Situation:
    """The outbox and the latest round, as one immutable value for the senders."""

    incidents: Mapping[str, Incident]
    sightings: Mapping[str, Sighting] = field(default_factory=dict)
    reports: Sequence[SessionReport] = ()
    reviewed_at: float | None = None

    @property
    def lanes_at_work(self) -> list[str]:
        """The lane of each session whose open work may still need a person."""
        watched = (each for each in self.reports if each.work_open and not each.acknowledged)
        return [report.lane for report in watched if report.process.liveness is not Liveness.GONE]


class NoticeOutbox:
    """A `LedgerOutput` that the senders read in memory, so that people are told even while the disk is full."""

    def __init__(self, rows: IncidentRows, settings: Settings, channels: Collection[str], now: float) -> None:
        self._rows, self._settings = rows, settings
        known = rows.channels()
        self.channel_since = {key: known.get(key, now) for key in channels}
        self._has_new_channels = not known.keys() >= self.channel_since.keys()
        self._saved: Mapping[str, Incident] = rows.incidents()
        self._written: Mapping[str, Incident] = self._saved
        self.situation = Situation({key: incidents.after_restart(each) for key, each in self._saved.items()})
        self._lock = threading.Condition()
        self._first_review_at = math.inf
        self._unmounted_at = -math.inf

    def review(self, reports: Sequence[SessionReport], unread: Collection[str], now: float) -> None:
        """Opens, updates and ends incidents by a round's reports. Those of an `unread` session do not end."""
        self._first_review_at = min(self._first_review_at, now)
        is_settled = now - self._first_review_at >= SETTLES_IN
        after = self._settings.finished_after
        sightings = {key: each for report in reports for key, each in incidents.sightings_in(report, after).items()}
        with self._lock:
            before = self.situation.incidents
            unseen = {key: incident for key, incident in before.items() if key not in sightings}
            current = {}
            for key, sighting in sightings.items():
                if (incident := before.get(key)) is None:
                    forerunner = incidents.forerunner_of(key, sighting, unseen)
                    incident = incidents.opened(key, sighting, unseen.pop(forerunner) if forerunner else None)
                current[key] = incidents.updated(incident, sighting, is_settled=is_settled)
            for key in self._over(unseen, reports, unread, now) if is_settled else ():
                unseen[key] = replace(unseen[key], event=NoticeEvent.RESOLVED, ended_at=now)
            current |= {key: incident for key, incident in unseen.items() if self._is_kept(incident, now)}
            self.situation = Situation(before if current == before else current, sightings, reports, now)

    def note_told(self, channel: str, told: Mapping[str, Told]) -> None:
        """Notes what a channel has accepted, by each incident's id. Any thread may call it."""
        self._amend(told, lambda each: replace(_not_offered(each, channel), told={**each.told, channel: told[each.id]}))

    def note_offered(self, channel: str, ids: Collection[str], patience: float) -> None:
        """Notes that a channel is about to hear of these incidents, and waits up to `patience` for the commit."""
        if self._amend(ids, lambda each: replace(each, offered_to=tuple(sorted({*each.offered_to, channel})))):
            with self._lock:
                self._lock.wait_for(lambda: not self.has_unsaved, patience)

    def note_refused(self, channel: str, ids: Collection[str]) -> None:
        """Takes back `note_offered`."""
        self._amend(ids, lambda each: _not_offered(each, channel))

    def _amend(self, ids: Collection[str], change: Callable[[Incident], Incident]) -> bool:
        """Applies `change` to the incidents with these ids, and returns whether it made a difference."""
        with self._lock:
            before = self.situation.incidents
            current = {key: change(each) if each.id in ids else each for key, each in before.items()}
            if has_changed := current != before:
                self.situation = replace(self.situation, incidents=current)
            return has_changed

    def _over(
        self, unseen: Mapping[str, Incident], reports: Sequence[SessionReport], unread: Collection[str], now: float
    ) -> list[str]:
        """The open incidents whose session is listed without them, or has been deleted or retired."""
        sessions = {key: incident.place.session_id for key, incident in unseen.items() if not incident.ended_at}
        listed = {place_of(report).session_id for report in reports} if sessions else set()
        if not listed.issuperset(sessions.values()) and not self._is_mounted():
            self._unmounted_at = now
        stopped = {place_of(report).session_id for report in reports if _was_cut_off(report)}
        is_sure = now - self._unmounted_at >= FOUND_AGAIN_IN
        kept = stopped.union(unread)
        return [key for key, each in sessions.items() if each not in kept and (is_sure or each in listed)]

    def _is_mounted(self) -> bool:
        """An unmounted disk leaves a folder missing or empty. One of progress records may well be empty."""
        try:
            has_logs = all(path.is_file() or os.listdir(path) for path in self._settings.logs)
        except OSError:
            return False
        return has_logs and all(map(os.path.exists, self._settings.progress))

    def _is_kept(self, incident: Incident, now: float) -> bool:
        """An ended incident stays until every channel knows. A finished run's stays so that it is told once."""
        if incident.ended_at is None:
            return True
        known = [told for channel, told in incident.told.items() if channel in self.channel_since]
        is_owed = incident.kind is alerts.FINISHED or any(told.event is not NoticeEvent.RESOLVED for told in known)
        return now - incident.ended_at < (max(self._settings.retain, _IN_FLIGHT_FOR) if is_owed else _IN_FLIGHT_FOR)

    def stage(self, entry: Entry) -> Callable[[], None]:
        """Keeps nothing of an entry: `review` is given each round's reports whole."""
        return lambda: None

    @property
    def has_unsaved(self) -> bool:
        return self._has_new_channels or self.situation.incidents is not self._saved

    def write(self, now: float) -> None:
        self._written = self.situation.incidents
        self._rows.save_changes(self._saved, self._written)
        if self._has_new_channels:
            self._rows.save_channels(self.channel_since)

    def mark_saved(self) -> None:
        with self._lock:
            self._saved, self._has_new_channels = self._written, False
            self._lock.notify_all()


def _not_offered(incident: Incident, channel: str) -> Incident:
    return replace(incident, offered_to=tuple(each for each in incident.offered_to if each != channel))


def _was_cut_off(report: SessionReport) -> bool:
    """Whether `run`'s child was stopped before it could complete, which clears nothing."""
    return report.process.supervision.stopped_at is not None and report.state is not State.COMPLETED
