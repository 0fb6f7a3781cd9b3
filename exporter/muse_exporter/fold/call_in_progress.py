"""One tool call between its first record and its last, and what its output says."""

from muse_exporter.fold.context import FoldContext
from muse_exporter.fold.test_output import TestOutput, as_far_as_shown
from muse_exporter.model.events import MonitorReported
from muse_exporter.model.report import OpenCall
from muse_exporter.model.steps import Call
from muse_exporter.model.tools import Action, Arguments, CommandResult, ToolResult
from muse_exporter.model.vocabulary import Outcome, SavedCounts, furthest, was_stopped
from muse_exporter.shell import results
from muse_exporter.shell.fingerprints import OutputWatch, both_ends
from muse_exporter.shell.serving import ServingSigns

_KEPT_OUTPUT = 16_384


class CallInProgress:
    """An open call, with what is needed to close it and is not part of its step."""

    __slots__ = (
        "_context",
        "_tests",
        "answered_denied",
        "call",
        "handle",
        "has_answered",
        "is_empty_poll",
        "last_answer",
        "output",
        "saved_counts",
        "saved_output",
        "serving",
        "tests_at",
        "verdict",
        "watch",
    )

    def __init__(self, call: Call, context: FoldContext) -> None:
        self.call = call
        self.verdict: Outcome | None = None
        """How it ended, where a record has said so ahead of the closing one."""
        self.has_answered = False
        self.answered_denied = False
        """Its result reads as a denial. That counts only if the call fails: a file may start with the same words."""
        self.is_empty_poll = False
        """It asked after a command, which runs on and has printed nothing."""
        self.handle: int | None = None
        self.saved_output: str | None = None
        """The logged path of the file that holds the whole output."""
        self.saved_counts = SavedCounts()
        """Set from outside the fold, which reads no file."""
        self.tests_at: float | None = None
        self.last_answer = ""
        """Both ends of what the call has returned, to compare with what other calls did."""
        self.watch: OutputWatch | None = None
        """Set once the log has streamed some of its output."""
        self.serving: ServingSigns | None = None
        """Kept for a command that may be a server although its name does not say so."""
        self._context = context
        self._tests: TestOutput | None = None
        self.output = ""
        """The end of the output, kept only for commands whose output tells something."""
        if call.action is Action.SHELL:
            self._classify()
        elif call.action is Action.OTHER and (effect := context.effect_of_tool(call.tool)):
            call.effects = (effect,)

    def _classify(self) -> None:
        call = self.call
        if call.arguments.command is not None:
            call.command = self._context.classify(call.arguments.command)
            call.effects = call.command.effects
            call.goes_on = call.command.serves or call.arguments.persistent
            if call.command.may_serve and not call.goes_on:
                self.serving = ServingSigns()
            if call.command.runs_tests:
                self._tests = TestOutput(call.command.runner)

    @property
    def needs_saved_counts(self) -> bool:
        """Whether it runs tests, and a file may hold more of its output than the log."""
        return self._tests is not None and (self.saved_output is not None or self._tests.has_gap or self.is_monitor)

    @property
    def is_monitor(self) -> bool:
        """Whether it is a background command that has no handle for polls, since its output comes as events."""
        return self.call.background and self.call.action is Action.SHELL and self.handle is None

    def judge_serving(self, output: str = "") -> None:
        """Decides again whether it is a server. Only a command in the background can be taken for one."""
        if self.serving is not None and self.call.background:
            self.serving.printed(output)
            self.call.goes_on = self.serving.serves

    def monitored(self, event: MonitorReported) -> None:
        if event.has_ended:
            self.call.poll_saw_exit = True
        else:
            self._keep(f"{event.text}\n")
            self.stream(f"{event.text}\n", event.at)

    @property
    def runner(self) -> str | None:
        return self._tests.runner if self._tests else None

    def stream(self, text: str, at: float) -> None:
        self.watch = self.watch or OutputWatch()
        self.watch.add(text, at)
        self.judge_serving(text)
        if self._tests is not None:
            self._tests.stream(text)
            self._recount(self._tests, at)

    def answer(self, answer: ToolResult, at: float) -> CommandResult | None:
        """Takes a result of the call's own, and returns what it says of a command."""
        call = self.call
        self.has_answered, self.answered_denied = True, answer.looks_denied
        result = answer.command if call.action in (Action.SHELL, Action.POLL) else None
        self.last_answer = both_ends(self.last_answer + answer.text)
        if result is None:
            return None
        if call.action is Action.POLL:
            self.is_empty_poll = result.still_running and not result.output.strip()
            return result
        if call.command is None and result.command is not None:  # some logs show no arguments
            call.arguments = Arguments(command=result.command)
            self._classify()
        self._receive(result, at)
        if result.still_running:
            call.background, self.handle = True, result.handle
            if result.persistent:
                call.goes_on, self.serving = True, None
            self.judge_serving(result.output)
            if self.serving is not None and call.task_id in self._context.servers:
                call.goes_on, self.serving = True, ServingSigns(listens=True)
        else:
            self._take_ending(result)
            if result.outcome is Outcome.CANCELLED:
                self.judge_serving(result.output)
        return result

    def receive_poll(self, result: CommandResult, at: float) -> None:
        self.last_answer = both_ends(self.last_answer + result.output)
        self._receive(result, at)
        self.judge_serving(result.output)
        if result.exit_code is not None:
            self._take_ending(result)
            self.call.poll_saw_exit = True

    def _take_ending(self, result: CommandResult) -> None:
        call = self.call
        call.exit_code = call.exit_code if result.exit_code is None else result.exit_code
        call.timed_out |= result.timed_out
        by_exit_code = None if call.exit_code is None else Outcome.ERROR if call.exit_code else Outcome.OK
        self.verdict = self.verdict or result.outcome or by_exit_code

    def _keep(self, output: str) -> None:
        command = self.call.command
        if command is not None and (command.effects or command.commits or command.program.startswith(("gh", "glab"))):
            self.output = (self.output + output)[-_KEPT_OUTPUT:]

    def _receive(self, result: CommandResult, at: float) -> None:
        self._keep(result.output)
        if self._tests is not None:
            self._tests.receive(result.output, truncated=result.truncated)
            self._recount(self._tests, at)

    def _recount(self, tests: TestOutput, at: float) -> None:
        if (counts := tests.counts()) != self.call.tests:
            self.call.tests, self.tests_at = counts, at

    def end(self, outcome: Outcome, at: float) -> None:
        """Closes the step, and judges its effects and its tests by the output."""
        call = self.call
        if outcome is Outcome.OK and call.exit_code:
            outcome = Outcome.ERROR
        call.close(outcome, at)
        if self.has_answered and self.verdict is not None:
            call.result_at = call.ended_at
        code = call.exit_code
        stopped = code is not None and was_stopped(code)
        if call.effects and call.command is not None:
            call.timed_out |= stopped
            call.refused = code is not None and not stopped and results.is_refusal(call.command, self.output)
            call.failure_hidden = outcome is Outcome.OK and results.hides_failure(call.command, self.output)
        if self._tests is not None:
            ended = outcome in (Outcome.OK, Outcome.ERROR) and not (stopped or call.timed_out)
            saved = self.saved_counts.at_exit if ended else self.saved_counts.so_far
            counts = furthest((saved, self._tests.counts(ended=ended)))
            if counts and self.runner == "go" and call.command and call.command.test_line:
                counts = as_far_as_shown(counts, call.command.test_line, self.last_answer)
            if counts != call.tests:
                call.tests, self.tests_at = counts, at

    def describe(self) -> OpenCall:
        call = self.call
        return OpenCall(
            call_id=call.call_id,
            label=call.label,
            summary=call.summary,
            since=call.began_at or call.started_at,
            is_command=call.action is Action.SHELL,
            is_running=call.began_at is not None,
            is_work=call.is_work,
            waits_for_ci=call.command is not None and call.command.waits_for_ci,
        )
