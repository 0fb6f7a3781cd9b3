"""Notes when one agent's work last advanced, and what it has been repeating since."""

import re
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable

from muse_exporter.fold.call_in_progress import CallInProgress
from muse_exporter.fold.circles import Circles
from muse_exporter.fold.undoing import Undoing
from muse_exporter.model.progress_record import PROGRESS_FOLDER
from muse_exporter.model.stall import Loop, Pace, Printing
from muse_exporter.model.steps import Call
from muse_exporter.model.test_runs import TestRun
from muse_exporter.model.tools import Action
from muse_exporter.model.vocabulary import Outcome
from muse_exporter.shell import fingerprints

_RECENT_REQUESTS = 24
_RECENT_OUTCOMES = 8
_FAILURES = re.compile(r"\bFAIL|_FAIL\b|\b(\d+) fail(?:ed|ing|ures?)?\b")
_DID_NOT_BUILD = re.compile(r"\[(?:build|setup) failed\]|errors? during collection")


class PaceKeeper:
    """Compares each call with the recent ones, by fingerprints of what was asked and of what came back."""

    def __init__(self) -> None:
        self.advanced_at = self.afresh_at = 0.0
        self.circles = Circles()
        self.loop: Loop | None = None
        self._omitted_output_at: float | None = None
        self._outcomes: dict[int, deque[Hashable]] = {}
        """By request, the least recently made first."""
        self._made: Counter[int] = Counter()
        """The requests since the last advance, with the one that made it."""
        self._trail: deque[Hashable] = deque(maxlen=_RECENT_REQUESTS)
        """The latest calls with what came of them, to compare with another agent's."""
        self._milestones = 0
        self._undoing = Undoing()

    def start_afresh(self, at: float) -> None:
        """Forgets all repeats, because a person has stepped in or a piece of the work is done."""
        self._advance(at)
        self.afresh_at = max(self.afresh_at, at)
        self._outcomes.clear()
        self.circles.start_afresh()

    def note_milestones(self, completed: int, at: float) -> None:
        if completed > self._milestones:
            self.start_afresh(at)
        self._milestones = completed

    def note_omitted_output(self, calls: Iterable[CallInProgress], at: float) -> None:
        """Notes that some command printed, unless that may be a poll which has been made before."""
        commands = (each.call for each in calls if each.call.command)
        if not any(_is_poll(call) and _request(call) in self._outcomes for call in commands):
            self._omitted_output_at = at

    def call_began(self, call: Call) -> None:
        if call.action is not Action.POLL and not _only_reports(call) and _request(call) not in self._outcomes:
            self._advance(call.began_at or call.started_at)

    def call_closed(self, current: CallInProgress, run: TestRun | None, *, edits: bool, waits: bool) -> None:
        """Takes a closed call. `waits` says that the agent has other work open, which the call may be asking after."""
        call, request = current.call, _request(current.call)
        if _only_reports(call) or call.ended_at is None:
            return
        goes_back = self._undoing.goes_back(call)
        if self._moves_to_new_code(call):
            self.afresh_at = max(self.afresh_at, call.ended_at)
            self.circles.start_afresh()
        run = run or _hidden_failure(current)
        if run and not run.passed and _DID_NOT_BUILD.search(current.last_answer):
            run = run._replace(counts=None)  # the errors tell one such run from the next, and the counts do not
        result = _result(run, current.last_answer) if run else None
        if edits or goes_back or (call.command and call.command.edits_files):
            self.circles.note_edit()
        elif request not in self._outcomes and not (call.command and call.command.runs_tests):
            self.circles.note_look()
        if run is not None:
            self.circles.note_run(run, result)
        self._trail.append((request, result or (hash(current.last_answer) if call.outcome is Outcome.OK else None)))
        if self._is_new(request, current, result, waits=waits) and not current.is_empty_poll:
            self._advance(call.ended_at)
            self._made[request] = 1
        else:
            self._repeat(request, call, call.ended_at)

    def describe(
        self,
        calls: Iterable[CallInProgress],
        real: Callable[[float], float],
        heartbeat_at: float,
        *,
        at_work: bool,
        waits: bool,
    ) -> Pace:
        """How the agent stands, given its open calls and whether it `waits` for a worker."""
        commands = (each for each in calls if each.call.command and each.call.began_at and each.call.is_work)
        awaited = [each for each in commands if at_work and not self.is_in_loop(each.call)]
        # A worker's log has its commands' output. The main agent's only says that some command printed.
        streamed = [each.watch.printing for each in awaited if each.watch]
        return Pace(
            advanced_at=real(self.advanced_at),
            afresh_at=real(self.afresh_at),
            heartbeat_at=real(heartbeat_at),
            is_at_work=at_work,
            loop=self.loop,
            circle=self.circles.circle(),
            printing=Printing.newest(streamed) if streamed else Printing(self._omitted_output_at if awaited else None),
            awaited_command=awaited[0].call.label if awaited else None,
            has_workers=waits,
        )

    def only_repeats(self, other: "PaceKeeper") -> bool:
        """Whether another agent has made all of this one's recent calls, and failed too or got the same."""
        return set(self._trail) <= set(other._trail)

    def is_in_loop(self, call: Call) -> bool:
        """Whether the call is one of those that the agent is repeating."""
        return self.loop is not None and _request(call) in self._made

    def _moves_to_new_code(self, call: Call) -> bool:
        """Whether the call has committed new work or bisected, after which the same failure is a new finding."""
        if call.command and call.command.commits and call.outcome is Outcome.OK:
            return self._undoing.commit_moves_on()
        return "git bisect " in (call.arguments.command or "")

    def _is_new(self, request: int, current: CallInProgress, result: Hashable, *, waits: bool) -> bool:
        """Whether the request or its outcome is unlike the recent ones.

        Most requests are made once, so an output is first read at the second, and taken to be like the first. While
        the agent waits, every output is read, since two polls are enough for a stall.
        """
        call, known = current.call, self._outcomes.pop(request, None)
        self._outcomes[request] = outcomes = deque(maxlen=_RECENT_OUTCOMES) if known is None else known
        if len(self._outcomes) > _RECENT_REQUESTS:
            del self._outcomes[next(iter(self._outcomes))]
        if known is None and result is None and not waits:
            return True
        if result is None:
            result = call.outcome, fingerprints.of_output(current.last_answer, call.arguments.command or "")
        if result in outcomes:
            return False
        outcomes.append(result)
        return known is None or len(outcomes) > 1

    def _advance(self, at: float) -> None:
        self.advanced_at, self.loop = max(self.advanced_at, at), None
        self._made.clear()

    def _repeat(self, request: int, call: Call, at: float) -> None:
        self._made[request] += 1
        times, earlier = self._made[request], self.loop
        only_polls = _is_poll(call) and (earlier is None or earlier.only_polls)
        # A command tells a person more than the edit or the poll beside it.
        is_telling = earlier is None or times > earlier.times or (times == earlier.times and call.command is not None)
        if is_telling:
            self.loop = Loop(at, len(self._made), times, call.label, call.outcome is not Outcome.OK, only_polls)
        elif earlier is not None:
            self.loop = earlier._replace(last_at=at, distinct_calls=len(self._made), only_polls=only_polls)


def _request(call: Call) -> int:
    """A fingerprint of what was asked. A call whose arguments the log leaves out is unlike any other."""
    arguments = call.arguments
    if arguments.command is not None:
        return hash((arguments.workdir, fingerprints.of_command(arguments.command)))
    if call.action in (Action.POLL, Action.WAIT):
        return hash(call.tool)
    return hash((call.tool, call.key if arguments.digest is None else arguments.digest))


def _only_reports(call: Call) -> bool:
    """Whether the call only says how the work is going, which is no work."""
    is_beat = call.label == "muse-exporter beat" or f"{PROGRESS_FOLDER}/" in (call.arguments.path or "")
    return is_beat or call.action is Action.REPORT


def _is_poll(call: Call) -> bool:
    if command := call.command:
        return command.read_only or (fingerprints.sleeps(call.summary) and not command.runs_tests)
    return call.action in (Action.POLL, Action.WAIT, Action.READ)


def _hidden_failure(current: CallInProgress) -> TestRun | None:
    """A test run with no count and no exit code of its own, whose last word on failures is that there are some."""
    call = current.call
    line = call.command.test_line if call.command else None
    if line is None or call.tests or call.exit_code is None:
        return None
    if _FAILURES.findall(current.last_answer)[-1:] in ([], ["0"]):
        return None
    return TestRun(line.suite, None, call.started_at, call.ended_at or call.started_at, False, None)


def _result(run: TestRun, output: str) -> Hashable:
    """A value that is equal for two test runs that ended alike."""
    if run.counts is None:
        return run.passed, fingerprints.of_failure(output)
    is_unnamed = run.counts.failed and not run.counts.failing
    return run.counts.passed, run.counts.failed, run.suite if is_unnamed else run.counts.failing
