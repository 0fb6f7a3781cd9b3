"""Outside effects that a session made again across an interruption, its own or an earlier session's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from muse_exporter import privacy
from muse_exporter.model.advice import RepeatedEffect
from muse_exporter.model.effects import EvidenceLevel, Repeat, evidence_level, new_work_at, repeats, was_cut_off
from muse_exporter.model.steps import Call
from muse_exporter.model.vocabulary import Outcome, State
from muse_exporter.recovery.workspace.other_writers import is_edit
from muse_exporter.sessions.timeline import Timeline

_NEVER_ROUTINE = ("message", "payment")
"""Other effects are rightly made again once there is new work to send."""


def repeated_effects(timeline: Timeline, neighbours: Sequence[Timeline]) -> tuple[RepeatedEffect, ...]:
    """A blind restart is usually a new session, so the first attempt is often in another log."""
    attempts = _attempts(timeline)
    own_logs = {call.log_id for call in attempts}
    found = [(repeat, timeline) for repeat in repeats(attempts, timeline.call_answers)]
    for other in neighbours:
        found += (
            (repeat, other)
            for repeat in repeats([*_cut_off_attempts(other), *attempts], timeline.call_answers)
            if repeat.again.log_id in own_logs
            and repeat.first.log_id not in own_logs
            and not _pushes_new_work(repeat, other)
        )
    for session in (timeline, *neighbours):
        found += ((repeat, session) for repeat in _redone(session, timeline, attempts))
    described = {(repeat.again.key, repeat.effect.identity): _describe(repeat, first) for repeat, first in found}
    return tuple(described.values())


def _attempts(session: Timeline) -> list[Call]:
    return [call for call in session.calls if call.effects]


def _cut_off_attempts(session: Timeline) -> Iterator[Call]:
    for call in _attempts(session):
        if session.call_answers.get(call.call_id) is not False:
            if was_cut_off(call):
                yield call
            elif call.outcome is None and session.report.state is State.STALE_UNKNOWN:
                yield replace(call, outcome=Outcome.UNKNOWN)


def _pushes_new_work(repeat: Repeat, first_session: Timeline) -> bool:
    first, again, effect = repeat
    return first.call_id in first_session.call_answers and new_work_at(again, effect) > (first.began_at or 0)


def _redone(session: Timeline, timeline: Timeline, attempts: Sequence[Call]) -> Iterator[Repeat]:
    """Effects that succeeded in a run that was then lost, and were made again before any run had completed."""
    runs = (*session.runs, *timeline.runs)
    completions = [run.ended_at for run in runs if run.outcome is Outcome.OK and run.ended_at]
    latest = {
        (call.run_id, effect.identity): (call, effect, lost_at)
        for call, lost_at in _confirmed_before_a_loss(session)
        for effect in call.effects
        if effect.kind != "push"  # a second push of the same commits does nothing
    }
    for first, effect, lost_at in latest.values():
        until = min((moment for moment in completions if moment > lost_at), default=float("inf"))
        later = (call for call in attempts if lost_at < (call.began_at or 0.0) < until and not call.refused)
        again = next((call for call in later if any(each.identity == effect.identity for each in call.effects)), None)
        if again is not None and again.call_id not in timeline.call_answers:
            repeat = Repeat(first, again, effect)
            if _sends_nothing_new(repeat, timeline):
                yield repeat


def _confirmed_before_a_loss(session: Timeline) -> Iterator[tuple[Call, float]]:
    lost = {run.run_id: run.ended_at for run in session.runs if run.outcome in (Outcome.UNKNOWN, Outcome.ERROR)}
    if session.report.state is State.STALE_UNKNOWN and session.runs and session.runs[-1].outcome is None:
        lost[session.runs[-1].run_id] = session.report.last_heartbeat_at
    for call in session.calls:
        # A plug-in's calls are told apart by its name alone, so any two would look like one.
        is_confirmed = call.command and call.effects and evidence_level(call, {}) is EvidenceLevel.EFFECT_CONFIRMED
        if is_confirmed and (lost_at := lost.get(call.run_id)):
            yield call, max(lost_at, call.ended_at or 0.0)


def _sends_nothing_new(repeat: Repeat, timeline: Timeline) -> bool:
    changes = (call for call in _calls_between(repeat, timeline) if is_edit(call) or _commits(call))
    return repeat.effect.kind in _NEVER_ROUTINE or not any(changes)


def _calls_between(repeat: Repeat, timeline: Timeline) -> Iterator[Call]:
    """After the first attempt, and up to the second one's own line."""
    start, end = repeat.first.began_at or 0.0, repeat.again.began_at or 0.0
    return (call for call in timeline.calls if call.began_at is not None and start < call.began_at <= end)


def _commits(call: Call) -> bool:
    return call.command is not None and call.command.commits


def _describe(repeat: Repeat, first_session: Timeline) -> RepeatedEffect:
    return RepeatedEffect(
        kind=repeat.effect.kind,
        summary=repeat.again.summary,
        call_id=privacy.name(repeat.again.call_id),
        first_call_id=privacy.name(repeat.first.call_id),
        first_session_id=first_session.report.session_id,
        how_to_check=repeat.effect.how_to_check,
    )
