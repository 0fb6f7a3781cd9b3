"""Finds the pushes and pull requests that git or GitHub saw arrive, though the log holds no good end of them.

Git writes "update by push" in a remote-tracking reflog only after the remote has accepted the ref.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Protocol

from muse_exporter.model.commands import Effect
from muse_exporter.model.effects import EvidenceLevel, evidence_level
from muse_exporter.model.steps import Call
from muse_exporter.probes.git import GitError, read_git
from muse_exporter.recovery.workspace.activity import Activity, Window
from muse_exporter.recovery.workspace.git_calls import git_calls
from muse_exporter.recovery.workspace.repository import Repository
from muse_exporter.recovery.workspace.working_tree import working_tree_of
from muse_exporter.sessions.timeline import Timeline
from muse_exporter.shell.pushes import sends_branch
from muse_exporter.views.quoting import short

_MORE_THAN_ONE_BRANCH = ("--all", "--branches", "--mirror", "--tags", "--follow-tags", "--delete", "-d", "--repo")
_CLOCK_SKEW = 5.0


class Forge(Protocol):
    """The server of a workspace's `origin`. Where it is not to be asked, or does not answer, it knows nothing."""

    def head_of(self, workspace: str, branch: str) -> str | None: ...

    def pull_requests(self, workspace: str, branch: str) -> Iterable[tuple[int, float]]:
        """The number of each pull request from a branch, and when it was opened."""


def arrivals_in(
    timeline: Timeline, activity: Activity, neighbours: Sequence[Timeline], forge: Forge | None
) -> dict[str, str]:
    """Says what shows that all of a call's effects arrived, by its id. `neighbours` share the working tree."""
    in_doubt = [
        window
        for window in activity.commands
        if evidence_level(window.call, timeline.call_answers) is EvidenceLevel.EFFECT_UNKNOWN
        and _only_publishes(window.call)
        and timeline.workspace_of(window.call) == timeline.workspace
    ]
    arrivals: dict[str, str] = {}
    if in_doubt and timeline.workspace and timeline.has_real_times and working_tree_of(timeline.workspace):
        calls = [call for session in (timeline, *neighbours) for call in session.calls if call.effects]
        with suppress(GitError):
            signs = _Signs(Repository(timeline.workspace), calls, forge)
            for window in in_doubt:
                found = [next(signs.of(effect, window), "") for effect in window.call.effects]
                if all(found):
                    arrivals[window.call.call_id] = ", and the ".join(found)
    return arrivals


def _only_publishes(call: Call) -> bool:
    """Whether a push, a new pull request or one of each is all that is in doubt about it."""
    is_known = call.command is not None and not call.command.unknown_programs
    programs = [effect.program for effect in call.effects]
    return is_known and programs in (["git push"], ["gh pr create"], ["git push", "gh pr create"])


class _Signs:
    """Looks for what one attempt at an effect left behind."""

    def __init__(self, repository: Repository, calls: Sequence[Call], forge: Forge | None) -> None:
        self._repository, self._calls, self._forge = repository, calls, forge
        self._workspace = str(repository.workspace)

    def of(self, effect: Effect, window: Window) -> Iterator[str]:
        # From the next attempt on, a sign may be that one's.
        retries = (call.began_at for call in self._calls if effect.identity in {each.identity for each in call.effects})
        retried_at = min((int(at) for at in retries if at and at > window.start), default=math.inf)
        if effect.program == "git push":
            return self._of_push(effect, window, retried_at)
        return self._of_pull_request(window, retried_at)

    def _of_push(self, effect: Effect, window: Window, retried_at: float) -> Iterator[str]:
        repository = self._repository
        pushes = git_calls(window.call, "push", repository.workspace)
        if len(pushes) != 1 or pushes[0].arguments.has(_MORE_THAN_ONE_BRANCH) or len(pushes[0].arguments.operands) > 3:
            return
        _, *operands = pushes[0].arguments.operands
        source, _, target = operands[1].removeprefix("+").partition(":") if operands[1:] else ("HEAD", "", "")
        remote = f"refs/remotes/{operands[0] if operands else 'origin'}/"
        refs = [ref for ref in repository.refs_below(remote) if sends_branch(effect, ref.removeprefix(remote))]
        for ref in refs:
            for push in repository.pushes_to(ref):
                if window.covers(push.at) and push.at < retried_at and _was_at(source, push.at, repository) == push.sha:
                    yield f"reflog shows {short(push.sha)} pushed to {ref.removeprefix('refs/remotes/')}"

        if self._forge is None or remote != "refs/remotes/origin/" or retried_at < math.inf:
            return
        # A commit that was there before shows nothing: the line may have been cut off before it made a new one.
        there_before = {move.sha for ref in refs for move in repository.reflog(ref) if move.at < window.start}
        if window.call.command and window.call.command.commits:
            there_before.add(_was_at(source, math.floor(window.start) - 1, repository) or "")
        local = (ref.removeprefix("refs/heads/") for ref in repository.refs_below("refs/heads/"))
        branch = next((name for name in (target.removeprefix("refs/heads/"), *local) if sends_branch(effect, name)), "")
        sha = _was_at(source, window.end, repository)
        if branch and sha and sha not in there_before and self._forge.head_of(self._workspace, branch) == sha:
            yield f"branch {branch} on GitHub is at {short(sha)}"

    def _of_pull_request(self, window: Window, retried_at: float) -> Iterator[str]:
        if self._forge and (git := read_git(self._workspace)) and git.branch:
            for number, opened_at in self._forge.pull_requests(self._workspace, git.branch):
                if window.start - _CLOCK_SKEW <= opened_at < min(window.end + _CLOCK_SKEW, retried_at):
                    yield f"pull request #{number} on GitHub was opened at that time"


def _was_at(source: str, moment: float, repository: Repository) -> str | None:
    """The commit that HEAD or a branch was at. A push from just before, of an older commit, does not match it."""
    ref = "HEAD" if source in ("HEAD", "@") else f"refs/heads/{source.removeprefix('refs/heads/')}"
    if ref != "HEAD" and ref not in repository.refs_below("refs/heads/"):
        return None
    return next((move.sha for move in reversed(repository.reflog(ref)) if move.at <= moment), None)
