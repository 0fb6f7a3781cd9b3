"""Works out what one channel is owed and when, and which notices become a digest. It does no I/O."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from muse_exporter.model import alerts
from muse_exporter.model.incident import Incident, Sighting, Told
from muse_exporter.model.notice import NoticeEvent
from muse_exporter.outputs.notify.incidents import short_id
from muse_exporter.outputs.notify.outbox import Situation
from muse_exporter.outputs.notify.routes import Route
from muse_exporter.settings import Settings


class Delivery(NamedTuple):
    """One notice to send."""

    keys: list[str]
    """The incidents that it speaks of. With none, there is only something to note."""
    digest_id: str | None
    told: Mapping[str, Told]
    """What to note once it is accepted, by each incident's id."""


class Agenda:
    """One channel's view of the outbox."""

    def __init__(self, route: Route, settings: Settings, configured_at: float) -> None:
        self._route, self._channel, self._configured_at = route, route.channel, configured_at
        self._repeat = settings.notify_repeat
        self._standing_digest = f"digest-{short_id(settings.host)}"
        self.delay = settings.notify_after

    def due_times(self, situation: Situation) -> dict[str, float]:
        """When each incident that the channel is owed something about is to be sent, by its key."""
        due: dict[str, float] = {}
        alike: defaultdict[str, list[str]] = defaultdict(list)
        for key, incident in situation.incidents.items():
            if (at := self._due_at(incident, situation.sightings.get(key))) is not None:
                due[key] = at
                if not self._told(incident) and incident.kind not in alerts.OF_A_WAIT:
                    alike[incident.kind.name].append(key)
        # Many of one kind probably have one cause, so the first waits for the last, but for one more delay at most.
        for keys in filter(self._are_many, alike.values()):
            times = [due[key] for key in keys]
            due |= dict.fromkeys(keys, min(max(times), min(times) + self.delay))
        return due

    def deliveries(self, situation: Situation, now: float) -> Iterator[Delivery]:
        """What is due, with the gravest news first."""
        incidents, due = situation.incidents, self.due_times(situation)
        keys = sorted((key for key in due if due[key] <= now), key=lambda key: _urgency(incidents[key]))
        for event in NoticeEvent:
            batch = [key for key in keys if incidents[key].event is event]
            if self._are_many(batch) and (event is NoticeEvent.FIRING or not self._channel.can_withdraw):
                yield self._digest(batch, situation, now)
            else:
                yield from (self._single(key, situation, now) for key in batch)

    def first_news(self, situation: Situation, now: float) -> set[str]:
        """The ids of the troubles that are due, and of which the channel has not heard."""
        due = (situation.incidents[key] for key, at in self.due_times(situation).items() if at <= now)
        return {each.id for each in due if each.kind is not alerts.FINISHED and not self._told(each)}

    def firing(self, situation: Situation) -> list[str]:
        """The keys of the incidents that the channel has as firing, and that still do."""
        troubles = ((key, each) for key, each in situation.incidents.items() if each.kind is not alerts.FINISHED)
        events = ((key, each.event, told.event) for key, each in troubles if (told := self._told(each)))
        return [key for key, now, then in events if now is then is NoticeEvent.FIRING]

    def _due_at(self, incident: Incident, sighting: Sighting | None) -> float | None:
        told = self._told(incident)
        if incident.kind is alerts.FINISHED:
            is_new = not told and incident.since >= self._configured_at
            return incident.since if is_new and self._is_for_channel(incident, sighting) else None
        if incident.event is not NoticeEvent.FIRING:
            return told.at if told and told.event is not incident.event else None
        if sighting is None:
            return None
        if told is None:
            return incident.since + self.delay if self._is_for_channel(incident, sighting) else None
        if (told.event, told.edition) != (incident.event, incident.edition):
            return told.at
        return told.at + self._repeat if sighting.is_news else None

    def _is_for_channel(self, incident: Incident, sighting: Sighting | None) -> bool:
        if sighting is None or not sighting.is_news:
            return False
        lane, is_overdue = incident.place.lane, incident.kind is alerts.BLOCKED_OVERDUE
        return lane in self._route.lanes or (is_overdue and lane in self._route.escalated_lanes)

    def _told(self, incident: Incident) -> Told | None:
        """None also once the channel has been told of the end."""
        told = incident.told.get(self._route.key)
        return told if told and told.event is not NoticeEvent.RESOLVED else None

    def _are_many(self, keys: list[str]) -> bool:
        return self._channel.digest_from is not None and len(keys) >= self._channel.digest_from

    def _single(self, key: str, situation: Situation, now: float) -> Delivery:
        incident = situation.incidents[key]
        before, after = self._told(incident), self._now_told(incident, now, in_digest=False)
        if before and incident.ended_at and self._channel.can_withdraw:
            if before.in_digest and not self._in_digest(situation):
                after = replace(before, in_digest=False) if before.alone else after
                return Delivery([key], self._standing_digest, {incident.id: after})
            if not before.alone:
                return Delivery([], None, {incident.id: after})
        return Delivery([key], None, {incident.id: after})

    def _digest(self, keys: list[str], situation: Situation, now: float) -> Delivery:
        """Where a digest can be replaced there is only one, which goes on naming its earlier members."""
        members = [situation.incidents[key] for key in keys]
        told = {incident.id: self._now_told(incident, now, in_digest=True) for incident in members}
        if not self._channel.can_withdraw:
            return Delivery(keys, f"digest-{short_id(*sorted(told))}", told)
        earlier = set(self._in_digest(situation)).intersection(self.firing(situation)).difference(keys)
        return Delivery([*keys, *sorted(earlier)], self._standing_digest, told)

    def _in_digest(self, situation: Situation) -> list[str]:
        open_ones = ((key, each) for key, each in situation.incidents.items() if not each.ended_at)
        return [key for key, each in open_ones if (told := self._told(each)) and told.in_digest]

    def _now_told(self, incident: Incident, now: float, *, in_digest: bool) -> Told:
        before = self._told(incident)
        was_alone, was_in_digest = (before.alone, before.in_digest) if before else (False, False)
        alone = was_alone or not in_digest
        return Told(incident.event, incident.alert, incident.edition, now, alone, was_in_digest or in_digest)


def _urgency(incident: Incident) -> tuple[int, float]:
    return alerts.GRAVEST_FIRST.index(incident.kind), incident.since
