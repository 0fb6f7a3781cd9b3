"""How much the log proves about a call, and its attempts at effects outside the working tree."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from muse_exporter.model.commands import Effect
from muse_exporter.model.steps import Call
from muse_exporter.model.vocabulary import Outcome

CallAnswers = Mapping[str, bool]
"""Whether an outside effect happened, by call id, as a person found out."""


class EvidenceLevel(StrEnum):
    """How far a call is known to have got."""

    ANNOUNCED = "announced"
    CALLED = "called"
    RETURNED = "returned"
    EFFECT_CONFIRMED = "effect_confirmed"
    EFFECT_UNKNOWN = "effect_unknown"


class EffectAttempt(NamedTuple):
    """An outside effect that began, and may have happened."""

    effect: Effect
    call_id: str
    began_at: float
    last_commit_at: float
    is_open: bool
    was_cut_off: bool
    is_answered: bool


def was_cut_off(call: Call) -> bool:
    """It began, and was stopped or lost before it could say how it ended."""
    return call.began_at is not None and (call.timed_out or call.outcome in (Outcome.UNKNOWN, Outcome.CANCELLED))


def evidence_level(call: Call, findings: CallAnswers) -> EvidenceLevel:
    if call.began_at is None:
        return EvidenceLevel.ANNOUNCED
    if not call.effects:
        is_unfinished = call.outcome is None or was_cut_off(call)
        return EvidenceLevel.CALLED if is_unfinished and call.call_id not in findings else EvidenceLevel.RETURNED
    if call.call_id in findings:
        return EvidenceLevel.EFFECT_CONFIRMED if findings[call.call_id] else EvidenceLevel.RETURNED
    if call.refused or call.outcome is Outcome.DENIED:
        return EvidenceLevel.RETURNED
    if call.outcome is Outcome.OK and not call.failure_hidden:
        return EvidenceLevel.EFFECT_CONFIRMED
    return EvidenceLevel.EFFECT_UNKNOWN


def attempts_in(call: Call, answers: CallAnswers) -> Iterator[EffectAttempt]:
    """Yields a call's distinct effects, unless it never began, was refused, or a person found that it did nothing."""
    if call.began_at is None or call.refused or answers.get(call.call_id) is False:
        return
    for effect in {effect.identity: effect for effect in call.effects}.values():
        yield EffectAttempt(
            effect,
            call.call_id,
            call.began_at,
            call.last_commit_at,
            is_open=call.outcome is None,
            was_cut_off=was_cut_off(call),
            is_answered=call.call_id in answers,
        )
