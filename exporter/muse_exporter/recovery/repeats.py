"""Outside effects that a session made again, after an attempt of its own or of an earlier session was cut off."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from muse_exporter import privacy
from muse_exporter.monitor.history import History
from muse_exporter.recovery.model import RepeatedEffect
from muse_exporter.runs.effects import Repeat, repeats, was_cut_off
from muse_exporter.runs.steps import Call
from muse_exporter.vocabulary import Outcome, State


def repeated_effects(history: History, neighbours: Iterable[History]) -> tuple[RepeatedEffect, ...]:
    """A blind restart is usually a new session, so the first attempt is often in another log."""
    attempts = [call for call in history.calls if call.effects]
    own_logs = {call.log_id for call in attempts}
    found = [_describe(repeat, history) for repeat in repeats(attempts, history.findings)]
    for other in neighbours:
        found += (
            _describe(repeat, other)
            for repeat in repeats([*_cut_off_attempts(other), *attempts], history.findings)
            if repeat.again.log_id in own_logs and repeat.first.log_id not in own_logs
        )
    return tuple(found)


def _cut_off_attempts(session: History) -> Iterator[Call]:
    for call in session.calls:
        if call.effects and session.findings.get(call.call_id) is not False:
            if was_cut_off(call):
                yield call
            elif call.outcome is None and session.report.state is State.STALE_UNKNOWN:
                yield replace(call, outcome=Outcome.UNKNOWN)


def _describe(repeat: Repeat, first_session: History) -> RepeatedEffect:
    return RepeatedEffect(
        kind=repeat.effect.kind,
        summary=repeat.again.summary,
        call_id=privacy.name(repeat.again.call_id),
        first_call_id=privacy.name(repeat.first.call_id),
        first_session_id=first_session.report.session_id,
        how_to_check=repeat.effect.how_to_check,
    )
