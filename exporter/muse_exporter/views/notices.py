"""The words of a notice, at one channel's content level."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from urllib.parse import quote, urlsplit

from muse_exporter.assess.incidents import wait
from muse_exporter.durations import format_age
from muse_exporter.model import alerts
from muse_exporter.model.check_in import LABELS
from muse_exporter.model.incident import Incident, Owner, Sighting
from muse_exporter.model.notice import Notice, NoticeEvent, Place
from muse_exporter.model.report import Blocker, SessionReport
from muse_exporter.model.vocabulary import BlockerKind, Content, State, TestCounts
from muse_exporter.settings import Settings
from muse_exporter.settings.values import is_loopback
from muse_exporter.views import local, names, safe
from muse_exporter.views.cost import session_cost
from muse_exporter.views.outbound import Outbound
from muse_exporter.words import counted

TEXT_BYTES = 3500  # ntfy takes 4,096
_OWN_BYTES = 1100  # what is kept for our own words around a quoted command or check-in
_STILL_WAITING = "acknowledged, still waiting"
_GO_ON = "To go on, run `muse-exporter recover` with the session's id on its host, and resume it."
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

_NAMES_ONLY = Outbound(Content.METADATA, ())


def place_of(report: SessionReport) -> Place:
    session = _NAMES_ONLY.session(report)
    return Place(session.session_id, session.host, session.lane, session.repo, session.branch)


def owner_of(report: SessionReport) -> Owner | None:
    if not (given := report.acknowledgement):
        return None
    return Owner(safe.optional(safe.line, given.by), safe.optional(safe.message, given.note), given.until)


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
        advice = _advice(sighting) if sighting else kind.advice
        if incident.event is NoticeEvent.RESOLVED:
            report = next((each for each in reports if place_of(each).session_id == place.session_id), None)
            outcome = self._reason(report) if report else "Its log was deleted or is too old to be followed."
            headline, lines = f"now {report.state}" if report else "no longer listed", [outcome, f"Was: {headline}."]
        else:
            lines = [*self._ownership(incident, now), *(self._evidence(sighting, now) if sighting else ())]
            if incident.event is NoticeEvent.ACKNOWLEDGED:
                headline = _STILL_WAITING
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
            text=_cut(text, self._text_bytes),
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
        lines = [f"{member.title}. {_cut(member.text.partition(chr(10))[0], 200)}" for member in members]
        shown = "\n".join(lines).encode()[: TEXT_BYTES - 100].count(b"\n") + 1
        if shown < len(lines):
            lines[shown - 1 :] = [f"And {len(lines) - shown + 1} more, which `muse-exporter status` lists."]
        return Notice(
            id=digest_id,
            event=first.event,
            kind=first.kind,
            title=f"{self._host}: {tally}{'; and more' if len(gists) > 3 else ''}",
            text=_cut("\n".join(lines), TEXT_BYTES),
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
        if blocker := _blocker_of(sighting):
            yield _need(blocker, now)
            yield self._asked(blocker, self._text_bytes - _OWN_BYTES)
        elif alert.kind is alerts.STALLED and (stall := _NAMES_ONLY.session(report).stall):
            yield stall.summary
        elif alert.kind is alerts.FINISHED:
            yield _how_it_ended(report)
        else:
            yield self._reason(report)
        for label, programs in (("Not confirmed", report.unconfirmed_effects), ("Run again", report.repeated_effects)):
            if programs and not blocker:
                yield f"{label}: {', '.join(f'`{names.program(each)}`' for each in programs[:5])}."
        if alert.kind in (alerts.FINISHED, alerts.OVER_BUDGET) and (cost := session_cost(report)):
            yield f"Session cost: {cost}."
        yield " · ".join(_figures(report, now))

    def _reason(self, report: SessionReport) -> str:
        return self._outbound.reason(report) if self._outbound else local.report(report).reason

    def _asked(self, blocker: Blocker, room: int) -> str:
        """The command, the check-in or the question itself, in `room` bytes. Empty at the level `metadata`."""
        show = self._outbound.whole if self._outbound else safe.whole
        if check_in := blocker.check_in:
            labels = ("", *(f"{label}: " for label in LABELS))
            parts = _fitted(
                [show(part) for part in (check_in.before, *check_in.answers)], room - len("\n".join(labels))
            )
            return "\n".join(label + part for label, part in zip(labels, parts, strict=True) if part)
        if self._outbound and blocker.kind is BlockerKind.APPROVAL:
            return _cut(self._outbound.whole(blocker.summary, is_command=True), room)
        return _cut(show(blocker.summary), room)

    def _whereabouts(self, place: Place, sighting: Sighting | None) -> str:
        pane = sighting.report.tmux_pane if sighting and not self._outbound else None
        what = "A headless run: session" if sighting and sighting.report.process.is_headless else "Session"
        return f"{what} {place.session_id} on {place.host}{f', in tmux pane {safe.name(pane)}' if pane else ''}."


def _title_of(place: Place) -> str:
    name = place.repo or f"Session {place.session_id[-8:]}"
    return f"{name} ({place.branch})" if place.branch else name


def _advice(sighting: Sighting) -> str:
    """What to do. A waiting `ask` and a headless run are not dealt with in the agent's terminal."""
    report, blocker = sighting.report, _blocker_of(sighting)
    if blocker and blocker.question_id and not report.process.supervision.given_up_on:
        command = f"muse-exporter answer {place_of(report).session_id} yes|no --question {blocker.question_id}"
        return f"Answer on the session's page, or on its host with `{command}`. No answer is not a yes."
    return _headless_advice(sighting) if report.process.is_headless else sighting.alert.kind.advice


def _headless_advice(sighting: Sighting) -> str:
    """What to do about a run that has no terminal."""
    report, kind = sighting.report, sighting.alert.kind
    supervision = report.process.supervision
    if kind is alerts.INTERRUPTED and supervision.was_cancelled:
        return f"Its job was cancelled or timed out. {kind.advice}"
    if kind is alerts.STALLED:
        return "It will not stop by itself. Look at its latest calls, then let it go on or cancel it."
    if kind not in (alerts.BLOCKED, alerts.BLOCKED_OVERDUE):
        return kind.advice
    if supervision.given_up_on or not report.work_open:
        return f"It has ended without an answer. {_GO_ON}"
    return f"Nobody can answer a headless run, so it waits until it is cancelled. {_GO_ON}"


def _blocker_of(sighting: Sighting) -> Blocker | None:
    return next((each for each in sighting.report.blockers if wait(each) == sighting.alert.incident), None)


def _need(blocker: Blocker, now: float) -> str:
    who, waited = "A subagent has waited" if blocker.subagent else "It has waited", format_age(now - blocker.since)
    if blocker.kind is BlockerKind.APPROVAL:
        return f"{who} {waited} for approval of `{names.program(blocker.program)}`."
    if blocker.kind is BlockerKind.QUESTION:
        return f"{who} {waited} for the answer to a {'check-in' if blocker.check_in else 'question'}."
    return f"{who} {waited} since it declared itself blocked."


def _how_it_ended(report: SessionReport) -> str:
    facts = [f"It completed after {format_age((report.ended_at or 0) - (report.started_at or 0))}"]
    if report.tests is None:
        facts.append("no test run was seen")
    elif report.tests.failed or report.tests.failed_earlier:
        facts.append("tests are failing")
    elif report.tests.outdated:
        facts.append("files were edited after the last test run")
    if report.remaining_milestones:
        facts.append(f"{counted(len(report.remaining_milestones), 'milestone')} left")
    if report.ends_with_question:
        facts.append("its last message asks you something")
    return "; ".join(facts) + "."


def _figures(report: SessionReport, now: float) -> Iterator[str]:
    if report.tests:
        yield f"Tests {_tests(report.tests, report.state)}"
    if ci := _NAMES_ONLY.session(report).ci:
        is_in_doubt = ci.is_failing and report.state is State.STALE_UNKNOWN
        yield f"CI not passing at {ci.sha[:7]}" if is_in_doubt else f"CI {ci}"
    if done := len(report.completed_milestones):
        yield f"Milestones {done} / {done + len(report.remaining_milestones)}"
    if report.last_heartbeat_at and report.state is not State.COMPLETED:
        yield f"Last heartbeat {format_age(now - report.last_heartbeat_at)} ago"
    changed_at = report.last_material_change_at
    yield f"Last change {format_age(now - changed_at)} ago" if changed_at else "No change seen"


def _tests(counts: TestCounts, state: State) -> str:
    if state is not State.STALE_UNKNOWN:
        return str(counts)
    return f"{counts.progress}, {counts.failed} not passing" if counts.failed else counts.progress


def _fitted(parts: list[str], room: int) -> list[str]:
    """Cuts only the longest parts, until all take at most `room` bytes."""
    sizes = sorted(len(part.encode(errors="replace")) for part in parts)
    limit = max((room - sum(sizes[:whole])) // (len(sizes) - whole) for whole in range(len(sizes)))
    return [_cut(part, limit) for part in parts]


def _cut(text: str, limit: int) -> str:
    """At most `limit` bytes. The middle goes, since a question often ends with its point."""
    data, mark = text.encode(errors="replace"), " [… cut …] "
    if len(data) <= limit:
        return data.decode()
    kept = (limit - len(mark.encode())) // 2
    return data[:kept].decode(errors="ignore") + mark + data[-kept:].decode(errors="ignore")
