"""The questions that recovery asks git. Paths are relative to the workspace, which may be a repository's subfolder."""

import os
import re
import time
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from muse_exporter.probes.git import run_git

PATIENCE = 15.0
"""Seconds for all the questions together. After that, each gets one more."""

_LARGEST_ANSWER = 64 * 1024 * 1024
_MOST_MOVES = 1000
_FIELDS_BEFORE_PATH = {"1": 8, "2": 9, "u": 10, "?": 1}
_MAKES_A_COMMIT = ("commit", "cherry-pick")
_OPERATIONS = {
    "MERGE_HEAD": "a merge",
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "index.lock": "writing its index (index.lock is left)",
}


class Change(NamedTuple):
    """A path that `git status` lists."""

    path: str
    unmerged: bool = False
    untracked: bool = False
    renamed_from: str | None = None
    trips_stash: bool = False
    """It was removed from the index, or only announced with `git add -N`. `git stash` fails on such a path."""


class Move(NamedTuple):
    """HEAD, or another ref, came to `sha`."""

    sha: str
    at: float
    subject: str
    made_it: bool
    """The commit was made then, not checked out or pulled."""


class Repository:
    """A workspace's repository, read only. Every method raises GitError where git fails or takes too long."""

    def __init__(self, workspace: Path, patience: float = PATIENCE) -> None:
        self.workspace = workspace
        self._deadline = time.monotonic() + patience
        self.prefix = self._text("rev-parse", "--show-prefix").removesuffix("\n")
        self.root = Path(self._text("rev-parse", "--show-toplevel").removesuffix("\n"))
        self.head = self.resolve("HEAD")

    def run(self, *arguments: str) -> bytes:
        timeout = max(1.0, round(self._deadline - time.monotonic()))
        return run_git(self.workspace, *arguments, timeout=timeout, limit=_LARGEST_ANSWER)

    def resolve(self, name: str) -> str | None:
        """The full id of HEAD or of a commit, or None where the repository has no such thing."""
        if not re.fullmatch(r"HEAD|[0-9a-f]{7,64}", name):  # an option or a range must not reach git
            return None
        return self._text("rev-list", "--ignore-missing", "--max-count=1", name, "--").strip() or None

    def changes(self) -> Iterator[Change]:
        """Lists the changed paths. A rename counts under both of its names."""
        entries = iter(self._text("status", "--porcelain=v2", "-z", "--renames", "-uall", "--", ".").split("\0"))
        for entry in entries:
            if (kind := entry[:1]) in _FIELDS_BEFORE_PATH:
                fields = entry.split(" ", _FIELDS_BEFORE_PATH[kind])
                source = next(entries).removeprefix(self.prefix) if kind == "2" else None
                renamed_from = source if "R" in fields[1] else None
                path = fields[-1].removeprefix(self.prefix).rstrip("/")
                trips_stash = kind != "?" and (fields[1] in ("D.", ".A") or renamed_from is not None)
                yield Change(path, kind == "u", kind == "?", renamed_from, trips_stash)
                if renamed_from:
                    yield Change(renamed_from)

    def content(self, sha: str, path: str) -> bytes | None:
        listed = self._text("ls-tree", "-z", sha, "--", f":(literal){path}").split(maxsplit=3)
        return self.run("cat-file", "blob", listed[2]) if listed[1:2] == ["blob"] else None

    def paths_between(self, old: str, new: str) -> set[str]:
        return set(self._text("diff-tree", "-r", "-z", "--name-only", "--relative", old, new).split("\0"))

    @cached_property
    def changed_in_mode_only(self) -> set[str]:
        """The files that have their committed content, and another mode."""
        if self.head is None:
            return set()
        counts = self._text("diff", "--numstat", "-z", "--relative", "--no-renames", "--diff-filter=M", "HEAD", "--")
        return {entry.removeprefix("0\t0\t") for entry in counts.split("\0") if entry.startswith("0\t0\t")}

    def refs_below(self, prefix: str) -> list[str]:
        refs = self._text("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").splitlines()
        return [ref for ref in refs if ref.startswith(prefix)]

    def pushes_to(self, ref: str) -> list[Move]:
        """Lists the moves of a remote-tracking ref that a push made. A fetch does not say who pushed."""
        return self.reflog(ref, "--grep-reflog=^update by push")

    def reflog(self, ref: str = "HEAD", *filters: str) -> list[Move]:
        """Lists the moves of a ref, oldest first. Empty where git keeps no reflog."""
        entries = self._records("--walk-reflogs", "--date=unix", "--format=%H%n%gd%n%gs%n%s", *filters, ref)
        return [
            Move(sha, float(selector.rpartition("{")[2].rstrip("}")), subject, action.startswith(_MAKES_A_COMMIT))
            for sha, selector, action, subject in entries
        ]

    def commits_since(self, base: str | None) -> list[Move]:
        """Lists the commits after `base`, oldest first."""
        entries = self._records("--first-parent", "--format=%H%n%ct%n%s", f"{base}..HEAD" if base else "HEAD")
        return [Move(sha, float(at), subject, made_it=True) for sha, at, subject in entries]

    def unfinished_operations(self) -> list[str]:
        git_dir = Path(self._text("rev-parse", "--absolute-git-dir").removesuffix("\n"))
        return sorted({what for name, what in _OPERATIONS.items() if os.path.lexists(git_dir / name)})

    def _records(self, *arguments: str) -> list[list[str]]:
        if self.head is None:
            return []
        log = self._text("log", "-z", f"--max-count={_MOST_MOVES}", *arguments, "--")
        return [record.split("\n") for record in reversed(log.split("\0")) if record]

    def _text(self, *arguments: str) -> str:
        return os.fsdecode(self.run(*arguments))
