"""Which commit a session pushed, going by its log and its repository's reflog."""

import math
from contextlib import suppress
from typing import NamedTuple, Self

from muse_exporter.durations import MINUTE
from muse_exporter.model.effects import EffectAttempt
from muse_exporter.model.evidence import Evidence
from muse_exporter.model.snapshot import Snapshot
from muse_exporter.model.vocabulary import Liveness
from muse_exporter.probes.git import GitError
from muse_exporter.probes.git.origin import Push, local_branches, pushes_to, tracked_branches
from muse_exporter.shell.pushes import sends_branch

_PUBLISHING = ("git push", "gh pr create", "gh pr new")


class Work(NamedTuple):
    """All of a session that decides which commit and which pull request are its own."""

    workspace: str
    branch: str | None
    head: str | None
    has_committed: bool
    attempts: tuple[EffectAttempt, ...]
    """To push, or to open a pull request."""
    published_at: float | None
    """When the latest of those began that is known to have worked."""
    declared_pr: str | None
    logged_pr: str | None
    since: float
    until: float

    @classmethod
    def of(cls, log: Snapshot, evidence: Evidence) -> Self:
        attempts = tuple(attempt for attempt in log.effects if attempt.effect.program in _PUBLISHING)
        worked = (each.began_at for each in attempts if each.call_id not in log.unconfirmed_effects)
        git, record, head = evidence.git, evidence.progress, log.head[1] if log.head else None
        is_at_work = log.work_open and evidence.process.liveness is not Liveness.GONE
        return cls(
            workspace=log.workspace or "",
            branch=(git.branch if git else None) or log.branch or (record.branch if record else None),
            head=head,
            has_committed=head != log.base_sha,
            attempts=attempts,
            published_at=max(worked, default=None),
            declared_pr=record.pr if record else None,
            logged_pr=log.pr,
            since=math.floor(min([log.opened_at, *(attempt.began_at for attempt in attempts)])),
            until=math.inf if is_at_work else log.active_at + MINUTE,
        )

    def is_on(self, branch: str) -> bool:
        """Whether the session works on that branch, or has pushed to it."""
        return branch == self.branch or self._has_sent(branch)

    @property
    def has_published(self) -> bool:
        return self.published_at is not None or self.declared_pr is not None

    @property
    def publications(self) -> tuple[object, ...]:
        """Changes when the session may have another pull request."""
        return self.branch, self.published_at, self.declared_pr, self.logged_pr

    def find_push(self) -> Push | None:
        """The session's latest push. Without a reflog, it is where `origin`'s branch was last seen."""
        with suppress(GitError):
            branches = {name: sha for name, sha in tracked_branches(self.workspace).items() if self.is_on(name)}
            pushes = [push for branch in branches for push in pushes_to(self.workspace, branch)]
            if own := [push for push in pushes if self._has_made(push)]:
                return max(own, key=lambda push: push.at)
            if self.has_published and branches:
                branch = min(branches, key=lambda name: not self._has_sent(name))
                return Push(0, branches[branch], branch)
        return None

    def untracked_push(self) -> Push | None:
        """The pushed branch's commit, if it is older than the push. A clone of one branch tracks no other."""
        with suppress(GitError):
            for at, sha, branch in local_branches(self.workspace) if self.published_at else ():
                if branch and self._has_sent(branch) and at <= (self.published_at or 0):
                    return Push(self.published_at or 0, sha, branch)
        return None

    def _has_sent(self, branch: str) -> bool:
        return any(sends_branch(attempt.effect, branch) for attempt in self.attempts)

    def _has_made(self, push: Push) -> bool:
        """A push from a script is not in the log, so it counts only if its commit is."""
        is_own_commit = self.has_committed and push.sha.startswith(self.head or "-")
        return self.since <= push.at <= self.until and (bool(self.attempts) or is_own_commit)
