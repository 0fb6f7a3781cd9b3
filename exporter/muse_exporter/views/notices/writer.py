"""Puts a notice together from its headline, evidence, advice and whereabouts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from urllib.parse import quote, urlsplit

from muse_exporter.durations import format_age
from muse_exporter.model import alerts
from muse_exporter.model.check_in import LABELS
from muse_exporter.model.incident import Incident, Sighting
from muse_exporter.model.notice import Notice, NoticeEvent, Place
from muse_exporter.model.report import Blocker, SessionReport
from muse_exporter.model.vocabulary import BlockerKind, Content, State
from muse_exporter.settings import Settings
from muse_exporter.settings.values import is_loopback
from muse_exporter.views import local, names, safe, wording
from muse_exporter.views.cost import session_cost
from muse_exporter.views.notices.advice import advice_for
from muse_exporter.views.notices.facts import figures, how_it_ended, waiting
from muse_exporter.views.notices.length import TEXT_BYTES, cut, fitted
from muse_exporter.views.notices.sightings import NAMES_ONLY, blocker_of, place_of
from muse_exporter.views.outbound import Outbound

_OWN_BYTES = 1100  # what is kept for our own words around a quoted command or check-in
_HEADLINES = {
    alerts.REPEATED_EFFECT: "an outside effect may have happened twice",
    alerts.FAILED: "the run failed",
    alerts.STALE_UNEXPLAINED: "state unknown",
    alerts.STALE_UNKNOWN: "state unknown",
    alerts.BLOCKED_OVERDUE: "waiting for a person, past the deadline",
    alerts.BLOCKED: "waiting for a person",
    alerts.INTERRUPTED: "interrupted",
    alerts.UNCONFIRMED_EFFECT: "an outside effect is not confirmed",
    alerts.CI_FAILED: "CI failed",
    alerts.STALLED: "getting nowhere",
    alerts.WORKSPACE_SHARED: "sharing a working tree",
    alerts.PROVIDER_THROTTLED: "throttled by the provider",
    alerts.NO_MATERIAL_CHANGE: "nothing changed for an hour",
    alerts.OVER_BUDGET: "over budget",
    alerts.PAST_DEADLINE: "running past the deadline",
    alerts.FINISHED: "finished",
}


class NoticeWriter:
    """Words notices at a content level, or with None for this machine, which is told what the local page shows."""

    def __init__(self, settings: Settings, content: Content | None, text_bytes: int = TEXT_BYTES) -> None:
        self._text_bytes = text_bytes
        self._outbound = None if content is None else Outbound(content, settings.allowed_url_hosts)
        self._host = names.word(settings.host)
        is_reachable = content is None or not is_loopback(urlsplit(settings.base_url).hostname or "")
        self._base_url = settings.base_url if is_reachable else None

    def notice(
        self, incident: Incident, sighting: Sighting | None, reports: Sequence[SessionReport], now: float
    ) -> Notice:
        """Says how an incident stands now."""
        place, kind = incident.place, incident.kind
        headline = _HEADLINES.get(kind, kind.summary)
        if kind is alerts.FAILED and sighting and sighting.report.quota_resets_at:
            headline = "the run failed, as its quota is spent"
        advice = advice_for(sighting) if sighting else kind.advice
        if incident.event is NoticeEvent.RESOLVED:
            report = next((each for each in reports if place_of(each).session_id == place.session_id), None)
            outcome = self._reason(report) if report else "Its log or record was deleted, or is too old to follow."
            headline, lines = f"now {report.state}" if report else "no longer listed", [outcome, f"Was: {headline}."]
        else:
            lines = [*self._ownership(incident, now), *(self._evidence(sighting, now) if sighting else ())]
            if incident.event is NoticeEvent.ACKNOWLEDGED:
                headline = "acknowledged, still waiting"
            else:
                lines.append(advice)
        lines.append(self._whereabouts(place, sighting))
        title, text = f"{_title_of(place)}: {headline}", "\n".join(filter(None, lines))
        if kind.state is State.STALE_UNKNOWN:  # not even in a branch's name: at a glance it would read as a verdict
            title, text = (re.sub(r"(?i)fail[a-z]*", "…", each) for each in (title, text))
        return Notice(
            id=incident.id,
            event=incident.event,
            kind=kind,
            title=title,
            text=cut(text, self._text_bytes),
            url=self._base_url and f"{self._base_url}/sessions/{quote(place.session_id, safe='')}",
            place=place,
            since=incident.since,
            advice=advice,
        )

    def digest(self, digest_id: str, members: Sequence[Notice]) -> Notice:
        """One notice for several of one event, of which the first is the gravest."""
        first = members[0]
        gists = Counter(member.title.rpartition(": ")[2] for member in members)
        tally = "; ".join(f"{gist} ({count})" for gist, count in gists.most_common(3))
        lines = [f"{member.title}. {cut(member.text.partition(chr(10))[0], 200)}" for member in members]
        shown = "\n".join(lines).encode()[: TEXT_BYTES - 100].count(b"\n") + 1
        if shown < len(lines):
            lines[shown - 1 :] = [f"And {len(lines) - shown + 1} more, which `muse-exporter status` lists."]
        return Notice(
            id=digest_id,
            event=first.event,
            kind=first.kind,
            title=f"{self._host}: {tally}{'; and more' if len(gists) > 3 else ''}",
            text=cut("\n".join(lines), TEXT_BYTES),
            url=self._base_url and f"{self._base_url}/",
            since=min(member.since for member in members),
            members=tuple(members),
        )

    def _ownership(self, incident: Incident, now: float) -> Iterator[str]:
        """A note is free text, so at the level `metadata` only its existence is told."""
        if not (owner := incident.owner):
            return
        name = (owner.name and (self._prose(owner.name) or names.person(owner.name))) or "Someone"
        if incident.event is NoticeEvent.FIRING:
            yield f"{name} acknowledged it earlier, and it is still open."
        else:
            yield f"{name} has acknowledged it{f' for {format_age(owner.until - now)}' if owner.until else ''}."
        if owner.note:
            note = self._prose(owner.note)
            yield f"Note: {note}" if note else "Their note is on the session's page."

    def _prose(self, text: str) -> str:
        return self._outbound.prose(text) if self._outbound else text

    def _evidence(self, sighting: Sighting, now: float) -> Iterator[str]:
        report, alert = sighting.report, sighting.alert
        if blocker := blocker_of(sighting):
            yield waiting(blocker, now)
            yield self._asked(blocker, self._text_bytes - _OWN_BYTES)
        elif alert.kind is alerts.STALLED and (stall := NAMES_ONLY.session(report).stall):
            yield stall.summary
        elif alert.kind is alerts.FINISHED:
            yield how_it_ended(report)
        else:
            yield self._reason(report)
        for label, programs in (("Not confirmed", report.unconfirmed_effects), ("Run again", report.repeated_effects)):
            if programs and not blocker:
                yield f"{label}: {', '.join(f'`{names.program(each)}`' for each in programs[:5])}."
        if alert.kind in (alerts.FINISHED, alerts.OVER_BUDGET) and (cost := session_cost(report)):
            yield f"Session cost: {cost}."
        yield " · ".join(figures(report, now))

    def _reason(self, report: SessionReport) -> str:
        return self._outbound.reason(report) if self._outbound else local.report(report).reason

    def _asked(self, blocker: Blocker, room: int) -> str:
        """The command, the check-in or the question itself, in `room` bytes. Empty at the level `metadata`."""
        show = self._outbound.whole if self._outbound else safe.whole
        if check_in := blocker.check_in:
            labels = ("", *(f"{label}: " for label in LABELS))
            parts = fitted([show(part) for part in (check_in.before, *check_in.answers)], room - len("\n".join(labels)))
            return "\n".join(label + part for label, part in zip(labels, parts, strict=True) if part)
        if self._outbound and blocker.kind is BlockerKind.APPROVAL:
            return cut(self._outbound.whole(blocker.summary, is_command=True), room)
        return cut(show(blocker.summary), room)

    def _whereabouts(self, place: Place, sighting: Sighting | None) -> str:
        pane = sighting.report.tmux_pane if sighting and not self._outbound else None
        what = "A headless run: session" if sighting and sighting.report.process.is_headless else "Session"
        return f"{what} {place.session_id} on {place.host}{f', in tmux pane {safe.name(pane)}' if pane else ''}."


def _title_of(place: Place) -> str:
    name = place.repo or f"Session {wording.short_session_id(place.session_id)}"
    return f"{name} ({place.branch})" if place.branch else name
