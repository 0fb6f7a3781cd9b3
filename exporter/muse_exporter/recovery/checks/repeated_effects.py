"""Lists the outside effects that a session made again across an interruption, its own or an earlier session's.

Beyond the repeats that alerts count, it finds effects that succeeded in a run that was then lost.
"""

import math
from collections.abc import Iterator, Sequence

from muse_exporter.assess.repeats import Repeat, cut_off_attempts, find_repeats
from muse_exporter.model.advice import RepeatedEffect
from muse_exporter.model.effects import EffectAttempt, EvidenceLevel, attempts_in, evidence_level
from muse_exporter.model.steps import Call
from muse_exporter.model.vocabulary import Outcome, State
from muse_exporter.recovery.call_kinds import commits, is_edit
from muse_exporter.sessions.timeline import Timeline

_NEVER_ROUTINE = ("message", "payment")
"""Other effects are rightly made again once there is new work to send."""


def repeated_effects(timeline: Timeline, neighbours: Sequence[Timeline]) -> tuple[RepeatedEffect, ...]:
    """Lists a session's repeats. `neighbours` are the other sessions in its working tree."""
    own = _attempts(timeline)
    elsewhere = {each: other for other in neighbours for each in cut_off_attempts(_attempts(other), other.report.state)}
    found = [(repeat, elsewhere.get(repeat.first, timeline)) for repeat in find_repeats(own, elsewhere)]
    for session in (timeline, *neighbours):
        found += ((repeat, session) for repeat in _redone_after_a_loss(session, timeline, list(own)))
    by_second_attempt = {
        again: RepeatedEffect(
            kind=again.effect.kind,
            summary=own[again].summary,
            call_id=again.call_id,
            first_call_id=first.call_id,
            first_session_id=session.report.session_id,
            how_to_check=again.effect.how_to_check,
        )
        for (first, again), session in found
    }
    return tuple(by_second_attempt.values())


def _attempts(session: Timeline) -> dict[EffectAttempt, Call]:
    return {attempt: call for call in session.calls for attempt in attempts_in(call, session.call_answers)}


def _redone_after_a_loss(session: Timeline, timeline: Timeline, attempts: Sequence[EffectAttempt]) -> Iterator[Repeat]:
    """Finds effects that succeeded in a lost run of `session`, and were made again before any run had completed."""
    completions = (*session.completions, *timeline.completions)
    latest = {
        (call.run_id, first.effect.identity): (first, lost_at)
        for call, lost_at in _confirmed_before_a_loss(session)
        for first in attempts_in(call, {})
        if first.effect.kind != "push"  # a second push of the same commits does nothing
    }
    for (_, identity), (first, lost_at) in latest.items():
        until = min((moment for moment in completions if moment > lost_at), default=math.inf)
        later = (each for each in attempts if lost_at < each.began_at < until and each.effect.identity == identity)
        if (again := next(later, None)) and not again.is_answered and _sends_nothing_new(first, again, timeline):
            yield Repeat(first, again)


def _confirmed_before_a_loss(session: Timeline) -> Iterator[tuple[Call, float]]:
    lost = {run.run_id: run.ended_at for run in session.runs if run.outcome in (Outcome.UNKNOWN, Outcome.ERROR)}
    if session.report.state is State.STALE_UNKNOWN and session.runs and session.runs[-1].outcome is None:
        lost[session.runs[-1].run_id] = session.report.last_heartbeat_at
    for call in session.calls:
        # A plug-in's calls are told apart by its name alone, so any two would look like one.
        is_confirmed = call.command and evidence_level(call, {}) is EvidenceLevel.EFFECT_CONFIRMED
        if is_confirmed and (lost_at := lost.get(call.run_id)):
            yield call, max(lost_at, call.ended_at or 0.0)


def _sends_nothing_new(first: EffectAttempt, again: EffectAttempt, timeline: Timeline) -> bool:
    between = (call for call in timeline.calls if first.began_at < (call.began_at or 0.0) <= again.began_at)
    return first.effect.kind in _NEVER_ROUTINE or not any(is_edit(call) or commits(call) for call in between)
