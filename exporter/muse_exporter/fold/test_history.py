"""Remembers one agent's edits and test results, so that a later count cannot mislead."""

import posixpath
import re
from collections.abc import Sequence

from muse_exporter.fold.call_in_progress import CallInProgress
from muse_exporter.model.progress_record import PROGRESS_FOLDER
from muse_exporter.model.steps import Call
from muse_exporter.model.test_runs import Suite, TestRun, after
from muse_exporter.model.tools import Action
from muse_exporter.model.vocabulary import OWN_EXIT_CODES, Outcome
from muse_exporter.shell.recognition import is_scratch_file

_KEPT_SUITES = 32
_PYTEST_RAN_NOTHING = (4, 5)
_INLINE_WRITE = re.compile(r"""\.write_text\(|\bwriteFileSync\(|\bopen\([^()\n]{1,200}, ?['"]w['"]""")


class TestHistory:
    """The failed runs that still stand, and the latest run of each suite, which may clear another agent's."""

    def __init__(self) -> None:
        self.edited_at: float | None = None
        self.failures: list[TestRun] = []
        self.latest_runs: dict[Suite, TestRun] = {}

    def note_edit(self, call: Call) -> None:
        self.edited_at = max(self.edited_at or 0, call.ended_at or 0)

    def note_run(self, run: TestRun) -> None:
        self.failures = after(self.failures, run)
        if not run.passed:
            self.failures.append(run)
        self.latest_runs[run.suite] = run
        # The smallest go first, so that many single tests cannot push out the whole suite.
        if len(self.failures) > _KEPT_SUITES:
            self.failures.remove(min(self.failures, key=_size))
        if len(self.latest_runs) > _KEPT_SUITES:
            del self.latest_runs[min(self.latest_runs.values(), key=_size).suite]


def standing_failures(histories: Sequence[TestHistory]) -> tuple[TestRun, ...]:
    """The failed runs of a session's agents that no later run by any of them has cleared, oldest first."""
    standing: list[TestRun] = []
    for history in histories:
        failures = history.failures
        for other in histories if failures else ():
            for run in other.latest_runs.values() if other is not history else ():
                failures = after(failures, run)
        standing += failures
    return tuple(sorted(standing, key=lambda run: run.began_at))


def edits_workspace(call: Call, workspace: str | None) -> bool:
    """Whether a closed call may have changed a file after any tests of its own ran. A failed line may have, too."""
    if command := call.command:
        text = call.arguments.command or ""
        edits = command.edits_files or (
            not command.read_only and "/tmp/" not in text and bool(_INLINE_WRITE.search(text))
        )
        edits = command.test_line.edits_afterwards if command.test_line else edits
        return edits and call.began_at is not None
    if call.action is not Action.EDIT or call.outcome is not Outcome.OK:
        return False
    path = (call.arguments.path or "").removeprefix(f"{workspace}/")
    return not (f"{PROGRESS_FOLDER}/" in path or (path.startswith("/") and is_scratch_file(path)))


def has_passed(call: Call, runner: str | None = None) -> bool | None:
    """Whether a closed call's tests passed; None unless it shows. `runner` is the one that its output named."""
    command, counts = call.command, call.tests
    if command is None or command.test_line is None:
        return None
    if counts and (counts.failed or (counts.finished and counts.passed)):
        return not counts.failed
    ran_nothing = (runner or command.runner) == "pytest" and call.exit_code in _PYTEST_RAN_NOTHING
    if counts or not command.test_line.exit_code_is_own or ran_nothing:
        return None
    return call.exit_code == 0 if call.exit_code in OWN_EXIT_CODES else None


def as_test_run(current: CallInProgress, workspace: str | None) -> TestRun | None:
    """A closed call as a test run. None unless it shows whether its tests passed."""
    call, counts, runner = current.call, current.call.tests, current.runner
    line = call.command.test_line if call.command else None
    if line is None or call.began_at is None or call.ended_at is None or (passed := has_passed(call, runner)) is None:
        return None
    place = _within(posixpath.join(call.arguments.workdir or "", line.suite.place), workspace)
    targets = filter(None, (_within(target, workspace) for target in line.suite.targets))
    suite = line.suite._replace(place=place, targets=tuple(targets))
    return TestRun(suite, runner, call.began_at, call.ended_at, passed, counts)


def _within(path: str, workspace: str | None) -> str:
    """The path from the workspace, which is itself the empty one."""
    return f"{posixpath.normpath(path)}/".removeprefix(f"{workspace}/").removeprefix("./").rstrip("/")


def _size(run: TestRun) -> tuple[bool, int]:
    return run.suite.is_whole, run.counts.done if run.counts else 0
