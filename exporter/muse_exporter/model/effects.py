"""How much the log proves about a call, and which outside effects ran twice."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from muse_exporter.model.commands import Effect
from muse_exporter.model.steps import Call
from muse_exporter.model.vocabulary import Outcome

CallAnswers = Mapping[str, bool]
"""Whether an outside effect happened, by call id, as a person found out."""


class EvidenceLevel(StrEnum):
    ANNOUNCED = "announced"
    CALLED = "called"
    RETURNED = "returned"
    EFFECT_CONFIRMED = "effect_confirmed"
    EFFECT_UNKNOWN = "effect_unknown"


class Repeat(NamedTuple):
    first: Call
    again: Call
    effect: Effect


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


def repeats(calls: Iterable[Call], findings: CallAnswers) -> list[Repeat]:
    """Effects that began again after an attempt that was cut off, until a person answers for either attempt.

    A second push after one that ended is ordinary work, and so is a retry after a refusal.
    """
    found = []
    cut_off: dict[str, Call] = {}
    for call in sorted((call for call in calls if call.began_at is not None), key=lambda call: call.began_at or 0):
        for effect in call.effects:
            first = cut_off.get(effect.identity)
            if first is call or call.refused:
                continue
            if cut_off.pop(effect.identity, None) and first and not _is_settled(Repeat(first, call, effect), findings):
                found.append(Repeat(first, call, effect))
            if was_cut_off(call):
                cut_off[effect.identity] = call
    return found


def _is_settled(repeat: Repeat, findings: CallAnswers) -> bool:
    # That the first attempt happened is no comfort: it is the very case of an effect made twice.
    first, again, effect = repeat
    is_new_work = first.call_id in findings and new_work_at(again, effect) > (first.began_at or 0)
    return is_new_work or findings.get(first.call_id) is False or again.call_id in findings


def new_work_at(call: Call, effect: Effect) -> float:
    """Once a person has answered for a push that was cut off, the push of a later commit is an ordinary one."""
    return call.last_commit_at if effect.kind == "push" else 0.0
