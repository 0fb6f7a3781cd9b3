"""Which attempts count as repeats, within one session and between two."""

from types import SimpleNamespace

import pytest

from muse_exporter.assess.repeats import cut_off_attempts, find_repeats
from muse_exporter.model.commands import Effect
from muse_exporter.model.effects import EffectAttempt, attempts_in
from muse_exporter.model.vocabulary import Outcome, State


def attempt(at, kind="push", **facts):
    ended = EffectAttempt(Effect(kind, kind, kind, ""), f"call_{at}", at, 0.0, False, False, False)
    return ended._replace(**facts)


def lost(at, kind="push", **facts):
    return attempt(at, kind, was_cut_off=True, **facts)


@pytest.mark.parametrize("in_another_session", [False, True])
@pytest.mark.parametrize(
    ("first", "later", "repeats"),
    [
        (lost(1), [attempt(2)], [(1, 2)]),
        (lost(1), [attempt(2, "deploy")], []),
        (lost(3), [attempt(2)], []),
        (lost(1), [attempt(2), attempt(3)], [(1, 2)]),
        (lost(1), [lost(2), attempt(3)], [(1, 2), (2, 3)]),
        (lost(1), [attempt(2, is_answered=True), attempt(3)], []),
        (lost(1), [attempt(3, last_commit_at=2)], [(1, 3)]),
        (lost(1, is_answered=True), [attempt(3)], [(1, 3)]),
        (lost(1, is_answered=True), [attempt(3, last_commit_at=2)], []),
        (lost(1, "deploy", is_answered=True), [attempt(3, "deploy", last_commit_at=2)], [(1, 3)]),
    ],
)
def test_the_rule_is_the_same_wherever_the_first_attempt_was(in_another_session, first, later, repeats):
    found = find_repeats(later, [first]) if in_another_session else find_repeats([first, *later])
    assert [(repeat.first.began_at, repeat.again.began_at) for repeat in found] == repeats


@pytest.mark.parametrize(("state", "times"), [(State.RUNNING, [2]), (State.STALE_UNKNOWN, [2, 3])])
def test_an_open_attempt_can_be_repeated_only_once_its_session_is_silent(state, times):
    attempts = [attempt(1), lost(2), attempt(3, is_open=True)]
    assert [each.began_at for each in cut_off_attempts(attempts, state)] == times


@pytest.mark.parametrize(
    ("answers", "repeats"),
    [({}, [(1, 2), (2, 3)]), ({"call_1": False}, [(2, 3)]), ({"call_2": False}, [(1, 3)])],
)
def test_an_attempt_that_did_not_happen_neither_is_repeated_nor_repeats(answers, repeats):
    facts = {"effects": (attempt(0).effect,), "timed_out": True, "outcome": Outcome.ERROR}
    calls = [
        SimpleNamespace(call_id=f"call_{at}", began_at=at, refused=False, last_commit_at=0, **facts) for at in (1, 2, 3)
    ]
    found = find_repeats(each for call in calls for each in attempts_in(call, answers))
    assert [(repeat.first.began_at, repeat.again.began_at) for repeat in found] == repeats
