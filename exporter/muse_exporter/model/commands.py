"""What is known about a shell command line."""

from dataclasses import dataclass

from msgspec import Struct

from muse_exporter.model.test_runs import Suite
from muse_exporter.model.vocabulary import Phase


@dataclass(frozen=True, slots=True)
class Effect:
    """Something that a command does outside the working tree."""

    kind: str
    """A key of `effects.HOW_TO_CHECK`, such as `push` or `deploy`, or the user's own."""
    program: str
    identity: str
    """A digest that is equal for two attempts at the same effect."""
    how_to_check: str
    """How a person finds out whether it happened. Holds nothing from the command's arguments."""
    masked: bool = False
    """The line can exit 0 although the effect failed."""
    last: bool = True
    """Nothing but filters runs after it, so the end of the output is its own."""
    unobserved: bool = False
    """Neither the exit code nor the output says how it ended: it was left running, or its errors were thrown away."""
    follows_head: bool = False
    """A push of whichever branch is checked out. Its identity is a guess until `pushes.on_branch` names that."""


@dataclass(frozen=True, slots=True)
class TestLine:
    """Which tests a line runs, and what the rest of the line does to their result."""

    suite: Suite
    exit_code_is_own: bool
    edits_afterwards: bool
    first_lines: int | None
    """How many lines a `head` lets through."""
    last_lines: int | None
    """How many lines a `tail` lets through."""
    is_searched: bool
    """Only the lines that match a pattern are left."""
    hides_failures: bool
    """That pattern may drop the lines that report a failure."""


class Command(Struct, frozen=True, gc=False):
    """What a whole command line does, as far as its programs are known."""

    program: str
    """The most telling program and its subcommand (`git push`). It leaves the machine: never an argument or folder."""
    phase: Phase | None = None
    runs_tests: bool = False
    runner: str | None = None
    """The test runner, where the command names one."""
    test_line: TestLine | None = None
    """Set if it runs tests."""
    ends_by_itself: bool = False
    """Known to: tests, a build, a check or an outside effect. Never a dev server or a watcher."""
    serves: bool = False
    """Known to run until it is stopped: a dev server or a watcher."""
    commits: bool = False
    edits_files: bool = False
    """Known to edit the working tree, as `sed -i` and `git apply` do."""
    read_only: bool = False
    """Every part is known to change nothing."""
    names_pull_request: bool = False
    """Creates or shows the pull request of the current branch."""
    waits_for_ci: bool = False
    switches_to: str | None = None
    """The branch that it leaves checked out."""
    effects: tuple[Effect, ...] = ()
    unknown_programs: tuple[str, ...] = ()

    @property
    def may_serve(self) -> bool:
        """Whether its output or its sockets may show it to be a server. A test run never is one."""
        return not self.runs_tests and (not self.ends_by_itself or bool(self.unknown_programs))
