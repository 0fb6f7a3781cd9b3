"""Finds the pushes that git saw arrive, though the log holds no good end of them.

Git writes "update by push" in a remote-tracking reflog only after the remote has accepted the ref.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from muse_exporter.model.effects import EvidenceLevel, evidence_level
from muse_exporter.model.steps import Call
from muse_exporter.probes.git import GitError
from muse_exporter.recovery.workspace.activity import Activity, Window
from muse_exporter.recovery.workspace.git_calls import git_calls
from muse_exporter.recovery.workspace.repository import Repository
from muse_exporter.recovery.workspace.working_tree import working_tree_of
from muse_exporter.sessions.timeline import Timeline
from muse_exporter.shell.pushes import sends_branch

_MORE_THAN_ONE_BRANCH = ("--all", "--branches", "--mirror", "--tags", "--follow-tags", "--delete", "-d", "--repo")


class Arrival(NamedTuple):
    """The remote accepted `sha` for the branch that `ref` tracks."""

    ref: str
    sha: str


def arrived_pushes(timeline: Timeline, activity: Activity, neighbours: Sequence[Timeline]) -> dict[str, Arrival]:
    """Returns what arrived, by call id. `neighbours` are the other sessions in the working tree."""
    in_doubt = [
        window
        for window in activity.commands
        if evidence_level(window.call, timeline.call_answers) is EvidenceLevel.EFFECT_UNKNOWN
        and _only_pushes(window.call)
        and timeline.workspace_of(window.call) == timeline.workspace
    ]
    arrivals: dict[str, Arrival] = {}
    if in_doubt and timeline.workspace and timeline.has_real_times and working_tree_of(timeline.workspace):
        calls = [call for session in (timeline, *neighbours) for call in session.calls if call.effects]
        with suppress(GitError):
            repository = Repository(timeline.workspace)
            for window in in_doubt:
                if arrival := next(_arrivals(window, repository, calls), None):
                    arrivals[window.call.call_id] = arrival
    return arrivals


def _only_pushes(call: Call) -> bool:
    """Whether the push is all that is in doubt about it."""
    is_known = call.command is not None and not call.command.unknown_programs
    return is_known and [effect.program for effect in call.effects] == ["git push"]


def _arrivals(window: Window, repository: Repository, calls: Sequence[Call]) -> Iterator[Arrival]:
    pushes = git_calls(window.call, "push", repository.workspace)
    if len(pushes) != 1 or pushes[0].arguments.has(_MORE_THAN_ONE_BRANCH) or len(pushes[0].arguments.operands) > 3:
        return
    _, *operands = pushes[0].arguments.operands
    source = operands[1].removeprefix("+").partition(":")[0] if operands[1:] else "HEAD"
    remote = f"refs/remotes/{operands[0] if operands else 'origin'}/"
    (effect,) = window.call.effects
    # From the next attempt on, an entry may be that one's.
    retries = (call.began_at for call in calls if effect.identity in {each.identity for each in call.effects})
    retried_at = min((int(at) for at in retries if at and at > window.start), default=window.end + 1)
    for ref in repository.refs_below(remote):
        if sends_branch(effect, ref.removeprefix(remote)):
            for push in repository.pushes_to(ref):
                if window.covers(push.at) and push.at < retried_at and _was_at(source, push.at, repository) == push.sha:
                    yield Arrival(ref.removeprefix("refs/remotes/"), push.sha)


def _was_at(source: str, moment: float, repository: Repository) -> str | None:
    """The commit that HEAD or a branch was at. A push from just before, of an older commit, does not match it."""
    ref = "HEAD" if source in ("HEAD", "@") else f"refs/heads/{source.removeprefix('refs/heads/')}"
    if ref != "HEAD" and ref not in repository.refs_below("refs/heads/"):
        return None
    return next((move.sha for move in reversed(repository.reflog(ref)) if move.at <= moment), None)
