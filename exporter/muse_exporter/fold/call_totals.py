"""What one agent's calls add up to: totals, phase, test results and material change."""

import re
from collections import Counter, deque

from muse_exporter.fold.call_in_progress import CallInProgress
from muse_exporter.model.effects import EvidenceLevel, evidence_level
from muse_exporter.model.snapshot import Declaration
from muse_exporter.model.steps import Call
from muse_exporter.model.tools import Action, GoalStatus
from muse_exporter.model.vocabulary import OWN_EXIT_CODES, Outcome, Phase
from muse_exporter.shell import results
from muse_exporter.shell.pushes import on_branch

_KEPT_EFFECTS = 50
_QUIET_COMMIT = re.compile(r"\bcommit\b[^;&|\n]{0,500} (?:-[a-z]{0,3}q|--quiet|>)")


class CallTotals:
    """Sums up calls as they open, begin and close."""

    def __init__(self) -> None:
        self.outcomes: Counter[str] = Counter()
        self.last_call_at = 0.0
        self.phase: tuple[float, Phase] | None = None
        self.latest_test: CallInProgress | None = None
        self.material_change_at: float | None = None
        self.wrote_at: float | None = None
        self.commit: tuple[float, str] | None = None
        self.pull_request: str | None = None
        self.goal_stopped: tuple[float, GoalStatus] | None = None
        self.declaration: Declaration | None = None
        self.checked_out: str | None = None
        self._last_commit_at = 0.0
        # Kept apart, so that a stream of good pushes cannot push a doubtful one out.
        self._settled_effects: deque[Call] = deque(maxlen=_KEPT_EFFECTS)
        self._doubtful_effects: deque[Call] = deque(maxlen=_KEPT_EFFECTS)
        self._last_test_result: object = None

    @property
    def effects(self) -> list[Call]:
        return [*self._doubtful_effects, *self._settled_effects]

    def turn_began(self) -> None:
        self.phase = self.goal_stopped = self.declaration = None

    def call_opened(self, call: Call) -> None:
        self.last_call_at = call.started_at
        if (phase := call.phase) is not None:
            self.phase = call.started_at, phase

    def call_began(self, current: CallInProgress) -> None:
        call, command = current.call, current.call.command
        if command is None:
            return
        if command.runs_tests:
            self.latest_test = current
        if command.commits:
            self._last_commit_at = call.began_at or call.started_at
        if call.effects:
            call.effects, call.last_commit_at = on_branch(call.effects, self.checked_out), self._last_commit_at
        self.checked_out = command.switches_to or self.checked_out

    def call_closed(self, current: CallInProgress) -> None:
        call = current.call
        assert call.outcome is not None
        assert call.ended_at is not None
        self.outcomes[call.outcome] += 1
        if call.effects and call.began_at is not None:
            is_doubtful = evidence_level(call, {}) is EvidenceLevel.EFFECT_UNKNOWN
            (self._doubtful_effects if is_doubtful else self._settled_effects).append(call)
        if call.action is Action.SHELL:
            self._command_closed(current, call.ended_at)
        elif call.outcome is Outcome.OK:
            self._tool_succeeded(call, call.ended_at)

    def _tool_succeeded(self, call: Call, at: float) -> None:
        arguments = call.arguments
        if call.action is Action.EDIT:
            self.material_change_at = self.wrote_at = at
        elif arguments.goal is not None:
            self.goal_stopped = None if arguments.goal is GoalStatus.FREE else (at, arguments.goal)
        elif arguments.current_work or arguments.next_work:
            self.declaration = Declaration(at, arguments.current_work, arguments.next_work)

    def _command_closed(self, current: CallInProgress, at: float) -> None:
        call, command = current.call, current.call.command
        if command is None:
            return
        sha = None
        if current.output:
            self.pull_request = results.pull_request_in(command, current.output) or self.pull_request
            call.result_id = results.result_id_in(command, current.output) if call.effects else None
            if commits := results.commits_in(command, current.output):  # also where a later part of the line failed
                call.commits, sha = tuple(commits), commits[-1][0]
                self.commit = at, sha
        if command.commits and call.outcome is Outcome.OK and not call.commits and _QUIET_COMMIT.search(call.summary):
            call.commits = ((None, None),)
        if sha or (call.outcome is Outcome.OK and (command.commits or command.edits_files)):
            self.material_change_at = self.wrote_at = at
        if command.runs_tests and _test_run_finished(call):
            result = call.tests or call.outcome
            if result != self._last_test_result:
                self.material_change_at, self._last_test_result = at, result


def _test_run_finished(call: Call) -> bool:
    return call.tests.finished if call.tests else call.exit_code in OWN_EXIT_CODES
