"""The outbox of notices: the open incidents, and what each channel has accepted about them.

A channel is owed the difference between the two, so an outage leaves no backlog of things that are over.
"""

import math
import os
import threading
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from muse_exporter.durations import MINUTE
from muse_exporter.model import alerts
from muse_exporter.model.ci import CiState
from muse_exporter.model.incident import Incident, Sighting, Told
from muse_exporter.model.notice import NoticeEvent
from muse_exporter.model.report import SessionReport
from muse_exporter.model.transition import Transition
from muse_exporter.model.vocabulary import Liveness, State
from muse_exporter.outputs.notify import incidents
from muse_exporter.settings import Settings
from muse_exporter.storage.entry import Entry
from muse_exporter.storage.incidents import IncidentRows
from muse_exporter.views.notices.sightings import place_of

SETTLES_IN = 2.0
"""After a start, how long evidence from outside the logs may still be missing."""
FOUND_AGAIN_IN = MINUTE
"""After a remount, how long a session may take to be listed."""
_IN_FLIGHT_FOR = 2 * MINUTE


@dataclass(frozen=True)
class Situation:
    """The outbox and the latest reports, as one value for the senders."""

    incidents: Mapping[str, Incident]
    sightings: Mapping[str, Sighting] = field(default_factory=dict)
    lanes_at_work: Collection[str] = ()
    """The lane of each session whose open work may still need a person."""
    listed: dict[str, SessionReport] = field(default_factory=dict)
    """By the session's id as a notice gives it. The tracker's thread goes on changing this one."""
    reviewed_at: float | None = None

    @property
    def reports(self) -> list[SessionReport]:
        return list(self.listed.copy().values())


class NoticeOutbox:
    """A `LedgerOutput` that the senders read in memory, so that people are told even while the disk is full."""

    def __init__(self, rows: IncidentRows, settings: Settings, channels: Collection[str], now: float) -> None:
        self._rows, self._settings = rows, settings
        known = rows.channels()
        self.channel_since = {key: known.get(key, now) for key in channels}
        self._has_new_channels = known != self.channel_since
        self._saved: Mapping[str, Incident] = rows.incidents()
        self._written: Mapping[str, Incident] = self._saved
        self.situation = Situation({key: incidents.after_restart(each) for key, each in self._saved.items()})
        self._lock = threading.Condition()
        self._first_review_at = math.inf
        self._unmounted_at = self._pruned_at = -math.inf
        self._noted: dict[str, tuple[str, Collection[str], incidents.RunTimes]] = {}
        """For each listed session, its id as a notice gives it, the keys of its sightings and its run's times."""
        self._lanes: dict[str, str] = {}
        self._unapplied: set[str] = set()
        """The keys of the sightings that the incidents may not reflect yet."""
        self._in_doubt = {key for key, incident in self.situation.incidents.items() if not incident.ended_at}
        """The keys of the open incidents that no report shows."""
        self.on_amended: Callable[[], None] = lambda: None
        """Is called when a sender has something to be committed."""

    def review(self, transitions: Iterable[Transition], unread: Collection[str], now: float) -> None:
        """Opens, updates and ends incidents by a pass's transitions. Those of an `unread` session do not end."""
        self._first_review_at = min(self._first_review_at, now)
        is_settled = now - self._first_review_at >= SETTLES_IN
        sightings = self._sightings_after(transitions)
        with self._lock:
            before = self.situation.incidents
            moved = self._moved(before, sightings, is_settled=is_settled)
            if is_settled:
                self._unapplied = set()
                for key in self._over(before, unread, now):
                    moved[key] = replace(before[key], event=NoticeEvent.RESOLVED, ended_at=now)
                    self._in_doubt.remove(key)
            if abs(now - self._pruned_at) >= MINUTE:
                self._pruned_at = now
                moved = {key: None for key, each in before.items() if not self._is_kept(each, now)} | moved
            current = {key: each for key, each in {**before, **moved}.items() if each} if moved else before
            self.situation = Situation(current, sightings, sorted(self._lanes.values()), self.situation.listed, now)

    def _sightings_after(self, transitions: Iterable[Transition]) -> Mapping[str, Sighting]:
        gone: set[str] = set()
        found: dict[str, Sighting] = {}
        for session_id, report in ((each.session_id, each.report) for each in transitions):
            name, keys, times = self._noted.pop(session_id, ("", (), None))
            gone.update(keys)
            self._lanes.pop(session_id, None)
            if report is None:
                self.situation.listed.pop(name, None)
                continue
            name = name or place_of(report).session_id
            times = incidents.run_times(report, times)
            seen = incidents.sightings_in(report, times, self._settings.finished_after)
            self._noted[session_id], self.situation.listed[name] = (name, tuple(seen), times), report
            found |= seen
            if report.work_open and not report.acknowledged and report.process.liveness is not Liveness.GONE:
                self._lanes[session_id] = report.lane
        if not (gone or found):
            return self.situation.sightings
        sightings = {**self.situation.sightings, **found}
        for key in gone - found.keys():
            del sightings[key]
        self._in_doubt = (self._in_doubt | gone).difference(found)
        self._unapplied = (self._unapplied - gone).union(found)
        return sightings

    def _moved(
        self, before: Mapping[str, Incident], sightings: Mapping[str, Sighting], *, is_settled: bool
    ) -> dict[str, Incident | None]:
        """The incidents that the new sightings open or alter, and as None those that another takes over."""
        moved: dict[str, Incident | None] = {}
        has_new = any(key not in before for key in self._unapplied)
        unseen = {key: before[key] for key in before.keys() - sightings.keys()} if has_new else {}
        for key in sorted(self._unapplied):
            if (incident := before.get(key)) is None:
                if forerunner := incidents.forerunner_of(key, sightings[key], unseen):
                    moved[forerunner] = None
                    self._in_doubt.discard(forerunner)
                incident = incidents.opened(key, sightings[key], unseen.pop(forerunner) if forerunner else None)
            if (updated := incidents.updated(incident, sightings[key], is_settled=is_settled)) != before.get(key):
                moved[key] = updated
        return moved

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
                self.on_amended()
            return has_changed

    def _over(self, known: Mapping[str, Incident], unread: Collection[str], now: float) -> list[str]:
        """The open incidents whose session is listed without them, or has been deleted or retired."""
        sessions, listed = {key: known[key].place.session_id for key in self._in_doubt}, self.situation.listed
        if any(each not in listed for each in sessions.values()) and not self._is_mounted():
            self._unmounted_at = now
        is_sure = now - self._unmounted_at >= FOUND_AGAIN_IN
        readable = ((key, listed.get(each)) for key, each in sessions.items() if each not in unread)
        return [key for key, report in readable if (_can_clear(report, known[key]) if report else is_sure)]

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
        """Keeps nothing of an entry: `review` is given the transitions, which a held-up entry must not delay."""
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


def _can_clear(report: SessionReport, incident: Incident) -> bool:
    """Not if `run`'s child was stopped before it could complete, nor a failure of CI while GitHub has not answered."""
    was_cut_off = report.process.supervision.stopped_at is not None and report.state is not State.COMPLETED
    is_ci_unknown = not report.work_open and (report.ci is None or report.ci.state is CiState.UNKNOWN)
    return not was_cut_off and not (incident.kind is alerts.CI_FAILED and is_ci_unknown)
