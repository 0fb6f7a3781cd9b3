"""Reads a workspace's branch and head, and reads them again only when git's own files change."""

import os
import shutil
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from muse_exporter.durations import MINUTE
from muse_exporter.model.evidence import GitEvidence
from muse_exporter.model.stamp import Stamp
from muse_exporter.probes.files import stamp
from muse_exporter.probes.git.run import GitError, ask_git

_CHECK_EVERY = 0.5
_RETRY_AFTER = MINUTE
_FORGET_AFTER = 10 * MINUTE


class _Reading(NamedTuple):
    evidence: GitEvidence | None
    sources: dict[str, Stamp | None]
    """The files that it rests on, each stamped before git read it."""
    failed: bool = False


def read_git(workspace: Path | str) -> GitEvidence | None:
    """Reads the branch and head once. None outside a repository, or where git gives no answer."""
    return _read(Path(workspace)).evidence


def _read(workspace: Path) -> _Reading:
    if not workspace.is_absolute() or not os.path.isdir(workspace):
        return _Reading(None, _stamps(workspace))
    markers = _stamps(*(folder / ".git" for folder in (workspace, *workspace.parents)))
    if not any(markers.values()):
        return _Reading(None, markers)
    try:
        return _read_repository(workspace)
    except GitError:
        return _Reading(None, markers | _stamps(workspace / ".git" / "HEAD"), failed=True)


def _read_repository(workspace: Path) -> _Reading:
    places = ask_git(workspace, "rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir").split("\n")
    if len(places) != 3:
        raise GitError("the repository's path holds a line break")
    root, private, shared = (workspace / place for place in places)
    reftables = (folder / "reftable/tables.list" for folder in (private, shared))
    sources = _stamps(private / "HEAD", shared / "packed-refs", *reftables)
    branch = None
    with suppress(GitError):  # a detached head
        reference = ask_git(workspace, "symbolic-ref", "--quiet", "HEAD")
        sources |= _stamps(shared / reference)
        branch = reference.removeprefix("refs/heads/")
    head = ask_git(workspace, "log", "-1", "--format=%H %ct", "--ignore-missing", "HEAD", "--")
    sha, _, seconds = head.partition(" ")
    # The committer chooses a commit's date, but it cannot truly be later than the branch moved.
    moved_at = max((found.changed_at for found in sources.values() if found), default=0.0)
    committed_at = min(float(seconds), moved_at) if seconds.isdecimal() else None
    return _Reading(GitEvidence(str(root), branch, sha or None, committed_at), sources)


def _stamps(*paths: Path) -> dict[str, Stamp | None]:
    return {str(path): stamp(path) for path in paths}


@dataclass(slots=True)
class _Watch:
    pending: Future[_Reading] | None = None
    reading: _Reading | None = None
    evidence: GitEvidence | None = None
    asked_at: float = 0.0
    checked_at: float = 0.0

    def collect(self) -> None:
        if self.pending and self.pending.done() and not self.pending.cancelled():
            self.reading, self.pending = self.pending.result(), None
            if not self.reading.failed:
                self.evidence = self.reading.evidence

    def is_due(self, now: float) -> bool:
        if self.pending or abs(now - self.checked_at) < _CHECK_EVERY:
            return False
        self.checked_at = now
        if self.reading is None or (self.reading.failed and abs(now - self.asked_at) >= _RETRY_AFTER):
            return True
        return any(stamp(path) != found for path, found in self.reading.sources.items())


class GitWatcher:
    """Keeps each workspace's branch and head current by running git in the background."""

    def __init__(self) -> None:
        self.available = shutil.which("git") is not None
        self._workers: ThreadPoolExecutor | None = ThreadPoolExecutor(2, "git") if self.available else None
        self._watches: dict[Path | str, _Watch] = {}
        self._forgot_at = 0.0

    def observe(self, workspace: Path | str, now: float) -> GitEvidence | None:
        """Returns what was last read, without waiting, and starts a new reading if one is due."""
        self._forget_unused(now)
        watch = self._watches.get(workspace) or self._watches.setdefault(workspace, _Watch())
        watch.collect()
        if self._workers and watch.is_due(now):
            watch.pending, watch.asked_at = self._workers.submit(_read, Path(workspace)), now
        return watch.evidence

    def close(self) -> None:
        if self._workers:
            self._workers.shutdown(wait=False, cancel_futures=True)
            self._workers = None

    def _forget_unused(self, now: float) -> None:
        if abs(now - self._forgot_at) >= _FORGET_AFTER:
            self._watches = {key: watch for key, watch in self._watches.items() if watch.checked_at > self._forgot_at}
            self._forgot_at = now
