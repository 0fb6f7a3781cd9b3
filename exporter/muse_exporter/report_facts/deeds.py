"""Keeps of each step of a session the little that its account needs."""

import heapq
import math
import posixpath
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from muse_exporter.fold.test_history import edits_workspace, has_passed
from muse_exporter.model.account import Commit, OutsideEffect, SlowCommand, TestResult
from muse_exporter.model.decision import Decision
from muse_exporter.model.effects import CallAnswers, evidence_level
from muse_exporter.model.steps import Call
from muse_exporter.model.tools import Action

_SLOWEST = 5
_SLOW_FROM = 1.0


class Deeds:
    """What a session's calls did. What came before `since` only serves to say which code a test ran on."""

    def __init__(self, since: float) -> None:
        self.files: dict[str, None] = {}
        self.editing_commands = 0
        self._since = since
        self._commits: list[Commit] = []
        self._edited_at: list[float] = []
        self._effects: list[Call] = []
        self._tests: list[tuple[float, TestResult]] = []
        self._slowest: dict[str, SlowCommand] = {}

    def take(self, call: Call, workspace: str | None, now: float) -> None:
        """Notes a call that has begun, closed or still open."""
        began_at, ended_at, command = call.began_at or call.started_at, call.ended_at or now, call.command
        edits = edits_workspace(call, workspace)
        if edits and not call.commits:
            self._edited_at.append(ended_at)
        self._commits += (Commit(ended_at, sha, subject) for sha, subject in call.commits)
        if ended_at < self._since:
            return
        if edits and call.action is Action.EDIT and call.arguments.path:
            self.files[posixpath.normpath(call.arguments.path).removeprefix(f"{workspace}/")] = None
        else:
            self.editing_commands += edits
        if call.effects:
            self._effects.append(call)
        if command and command.runs_tests and call.outcome is not None:
            self._tests.append((began_at, TestResult(ended_at, call.label, call.summary, has_passed(call), call.tests)))
        seconds = ended_at - max(began_at, self._since)
        if command and seconds >= _SLOW_FROM and not (call.goes_on or call.asks_person):
            self._note_slow(SlowCommand(seconds, call.label, call.summary, call.outcome))

    def _note_slow(self, slow: SlowCommand) -> None:
        """Keeps the longest run of each of the slowest command lines."""
        if slow.command not in self._slowest or slow.seconds > self._slowest[slow.command].seconds:
            self._slowest[slow.command] = slow
            self._slowest = {each.command: each for each in self.slowest}

    @property
    def commits(self) -> tuple[Commit, ...]:
        return tuple(sorted((each for each in self._commits if each.at >= self._since), key=lambda each: each.at))

    @property
    def slowest(self) -> tuple[SlowCommand, ...]:
        return tuple(heapq.nlargest(_SLOWEST, self._slowest.values(), key=lambda each: each.seconds))

    def effects(self, answers: CallAnswers, decisions: Iterable[Decision]) -> Iterator[OutsideEffect]:
        """In order. A result id that a person gave outranks the one in the output."""
        given = {each.call_id: each.result_id for each in decisions}
        for call in sorted(self._effects, key=lambda call: call.began_at or 0):
            programs = ", ".join(dict.fromkeys(effect.program for effect in call.effects))
            evidence, result_id = evidence_level(call, answers), given.get(call.call_id) or call.result_id
            yield OutsideEffect(call.began_at or 0, call.call_id, programs, call.summary, evidence, result_id)

    def test_results(self, observed_heads: Iterable[tuple[float, str]]) -> tuple[TestResult, ...]:
        """In order, each with the commit that was checked out when it began."""
        heads: list[tuple[float, str | None]] = [(-math.inf, None), *observed_heads]
        heads += ((commit.at, commit.sha) for commit in self._commits)
        heads.sort(key=lambda head: head[0])
        edits, results = sorted(self._edited_at), list[TestResult]()
        for began_at, result in sorted(self._tests, key=lambda pair: pair[1].at):
            head_at, sha = heads[bisect_right(heads, began_at, key=lambda head: head[0]) - 1]
            edited = bisect_right(edits, began_at) > bisect_right(edits, head_at)
            times = results.pop().times + 1 if results and _is_alike(results[-1], result) else 1
            results.append(result._replace(head_sha=sha, edited=edited, times=times))
        return tuple(results)


def _is_alike(one: TestResult, other: TestResult) -> bool:
    return (one.command, one.passed, one.counts) == (other.command, other.passed, other.counts)
