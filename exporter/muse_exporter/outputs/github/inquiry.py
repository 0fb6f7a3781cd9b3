"""Asks GitHub for a command that runs without a server, and waits for the answers."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from urllib.parse import quote

from msgspec import Struct

from muse_exporter.model.ci import Ci
from muse_exporter.model.evidence import Evidence
from muse_exporter.model.snapshot import Snapshot
from muse_exporter.outputs.github.api import TurnedDownError
from muse_exporter.outputs.github.lookup import Lookup, push_shown_by
from muse_exporter.outputs.github.pulls import find_pull, pulls_from
from muse_exporter.outputs.github.server import Server
from muse_exporter.outputs.github.work import Work
from muse_exporter.settings import Settings

_PATIENCE = 10.0


class _Commit(Struct):
    sha: str | None = None
    id: str | None = None
    """Gitea's name for `sha`."""


class _Branch(Struct):
    commit: _Commit


class Inquiry:
    """Trouble with GitHub is logged, and gives no answer. After ten seconds of questions, no more are asked."""

    def __init__(self, settings: Settings) -> None:
        self._lookup = Lookup(Server(settings.github_repo, os.environ), time.time)
        self._repository_of = cache(self._lookup.repository_of)
        self._first_asked_at: float | None = None

    def ci_of(self, log: Snapshot, evidence: Evidence) -> Ci | None:
        work, lookup = Work.of(log, evidence), self._lookup
        if not (repository := self._repository_of(work.workspace)):
            return None
        self._first_asked_at = self._first_asked_at or time.monotonic()
        if time.monotonic() - self._first_asked_at > _PATIENCE:
            lookup.api.pause(f"it has not answered for every session within {_PATIENCE:g} s", _PATIENCE)
        push, pull = work.find_push(), None
        if push is None and work.has_published:
            with lookup.attempt(f"read the pull requests of {repository}"):
                pull = find_pull(lookup.api, repository, work, None)
            push = push_shown_by(pull, work)
        return push and lookup.ci_of(repository, work.workspace, push)

    def head_of(self, workspace: str, branch: str) -> str | None:
        """The commit that a branch of the workspace's `origin` is at."""
        if repository := self._repository_of(workspace):
            path = f"/repos/{repository}/branches/{quote(branch, errors='replace')}"
            with self._lookup.attempt(f"read the branches of {repository}"), suppress(TurnedDownError):
                commit = self._lookup.api.get(path, _Branch).commit
                return commit.sha or commit.id
        return None

    def pull_requests(self, workspace: str, branch: str) -> Iterator[tuple[int, float]]:
        """The number of each pull request from a branch, and when it was opened."""
        if repository := self._repository_of(workspace):
            with self._lookup.attempt(f"read the pull requests of {repository}"):
                pulls = pulls_from(self._lookup.api, repository, branch, "all")
                yield from ((pull.number, pull.created_at.timestamp()) for pull in pulls if pull.created_at)
