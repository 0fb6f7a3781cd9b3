"""Finds outside effects that began again after an attempt that was cut off."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from muse_exporter.model.effects import EffectAttempt
from muse_exporter.model.vocabulary import State


class Repeat(NamedTuple):
    """Two attempts at one effect, which may have happened twice."""

    first: EffectAttempt
    again: EffectAttempt


def find_repeats(own: Iterable[EffectAttempt], elsewhere: Iterable[EffectAttempt] = ()) -> Iterator[Repeat]:
    """Yields a session's attempts that came next after a cut-off one, and that no person's answer has settled.

    `elsewhere` has the cut-off attempts of the other sessions in its working tree, since a blind restart is usually
    a new session. A second push after one that ended is ordinary work.
    """
    attempts = [(attempt, True) for attempt in own] + [(attempt, False) for attempt in elsewhere]
    cut_off: defaultdict[str, list[EffectAttempt]] = defaultdict(list)
    for attempt, is_own in sorted(attempts, key=lambda pair: pair[0].began_at):
        identity = attempt.effect.identity
        if is_own and (firsts := [first for first in cut_off.pop(identity, ()) if not _is_settled(first, attempt)]):
            yield Repeat(firsts[-1], attempt)
        if attempt.was_cut_off or not is_own:
            cut_off[identity].append(attempt)


def repeated_programs(own: Iterable[EffectAttempt], elsewhere: Iterable[EffectAttempt] = ()) -> tuple[str, ...]:
    """Names the program of each repeat, as a report does."""
    return tuple(repeat.again.effect.program for repeat in find_repeats(own, elsewhere))


def cut_off_attempts(attempts: Iterable[EffectAttempt], state: State) -> list[EffectAttempt]:
    """Picks the attempts that another session could repeat. One that is open in a silent session counts."""
    return [each for each in attempts if each.was_cut_off or (each.is_open and state is State.STALE_UNKNOWN)]


def _is_settled(first: EffectAttempt, again: EffectAttempt) -> bool:
    """A person has looked into the second attempt, or into a push that the second follows with a later commit."""
    pushes_new_work = again.effect.kind == "push" and again.last_commit_at > first.began_at
    return again.is_answered or (first.is_answered and pushes_new_work)
