"""Compares the log with the workspace."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from muse_exporter.model.advice import ExplainedChange, Workspace
from muse_exporter.model.steps import Call
from muse_exporter.probes.git import GitError
from muse_exporter.recovery.call_kinds import BOOKKEEPING_FOLDERS, may_have_landed
from muse_exporter.recovery.workspace.activity import Activity
from muse_exporter.recovery.workspace.changed_files import Accountant, FileState, Finding
from muse_exporter.recovery.workspace.commits import Lineage, logged_base, trace_lineage
from muse_exporter.recovery.workspace.conflicts_and_temp_files import conflicts, temp_files
from muse_exporter.recovery.workspace.repository import Change, Repository
from muse_exporter.recovery.workspace.working_tree import is_repository
from muse_exporter.sessions.timeline import Timeline


class Ownership(NamedTuple):
    """The paths that `git status` lists, by whose change they are."""

    own: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    edited: tuple[str, ...] = ()
    """Those of its own that the session wrote with an editing tool."""
    must_unstage: bool = False
    """`git stash` would fail on one of the session's paths as it is staged."""


class Comparison(NamedTuple):
    """The findings, with what the next steps need beside them."""

    workspace: Workspace
    lineage: Lineage = Lineage()
    files: Ownership = Ownership()
    root: Path | None = None
    """The top of the working tree."""


def compare(timeline: Timeline, activity: Activity) -> Comparison:
    folder = timeline.workspace
    _, logged_sha = logged_base(timeline) or (None, None)
    known = Workspace(path=str(folder) if folder else None, base_sha=logged_sha)
    if folder is None:
        return Comparison(replace(known, problem="the log names no workspace"))
    if problem := _folder_problem(folder) or _log_problem(timeline, activity):
        return Comparison(replace(known, problem=problem))
    try:
        return _compare_with_git(known, timeline, activity, Repository(folder))
    except GitError as error:
        known = replace(known, problem=str(error).rstrip("."))
        return Comparison(_with_files(known, Accountant(folder, activity, None, Lineage()), []))


def _folder_problem(folder: Path) -> str | None:
    if not folder.is_absolute():
        return "the log's workspace is not a path on this system"
    try:
        with os.scandir(folder) as entries:
            return None if any(entries) else "the workspace is empty: was it unmounted?"
    except FileNotFoundError:
        return "the workspace does not exist: it was deleted or unmounted, or is on another host"
    except (OSError, ValueError) as error:
        return f"the workspace cannot be opened ({getattr(error, 'strerror', error)})"


def _log_problem(timeline: Timeline, activity: Activity) -> str | None:
    if not timeline.has_real_times:
        return "this capture has no real times; use the session's log in Muse's store"
    if any(edit.call.arguments.path is None and may_have_landed(edit.call) for edit in activity.edits):
        return "the log holds an edit without its path"
    return None


def _compare_with_git(known: Workspace, timeline: Timeline, activity: Activity, repository: Repository) -> Comparison:
    folder = repository.workspace
    everything = list(repository.changes())
    changes = [change for change in everything if _top(change.path) not in BOOKKEEPING_FOLDERS]
    lineage = trace_lineage(timeline, repository, activity)
    found = _with_files(known, Accountant(folder, activity, repository, lineage), changes)
    subjects = Counter(commit.subject for commit in lineage.own)
    found = replace(
        found,
        temp_files=temp_files(changes),
        conflicts=conflicts(folder, changes, found.matches),
        unfinished_git=tuple(repository.unfinished_operations()),
        base_sha=lineage.base or known.base_sha,
        head_sha=lineage.head,
        base_moved=lineage.moved,
        commits=tuple(f"{commit.sha[:12]} {commit.subject}" for commit in lineage.own),
        repeated_commits=tuple(subject for subject, times in subjects.items() if times > 1),
    )
    return Comparison(found, lineage, _ownership(found, everything, folder), repository.root)


def _ownership(found: Workspace, changes: list[Change], folder: Path) -> Ownership:
    changed = {change.path for change in changes}
    accounted = (*found.matches, *(change.path for change in found.explained))
    # A repository inside the workspace cannot be stashed.
    own = dict.fromkeys(path for path in accounted if path in changed and not is_repository(folder / path))
    must_unstage = any(change.trips_stash and change.path in own for change in changes)
    return Ownership(tuple(own), tuple(sorted(changed - own.keys())), found.matches, must_unstage)


def _with_files(known: Workspace, accountant: Accountant, changes: list[Change]) -> Workspace:
    findings = accountant.account_for(changes)
    findings = {path: finding for path, finding in findings.items() if _top(path) not in BOOKKEEPING_FOLDERS}

    def paths(account: FileState) -> tuple[str, ...]:
        return tuple(sorted(path for path, finding in findings.items() if finding is account))

    return replace(
        known,
        matches=paths(FileState.MATCHES),
        missing=paths(FileState.MISSING),
        unexplained=paths(FileState.UNEXPLAINED),
        pre_existing=paths(FileState.PRE_EXISTING),
        unreadable=paths(FileState.UNREADABLE),
        explained=tuple(_explained(findings)),
        not_applied=tuple(sorted(accountant.not_applied)),
        outside=tuple(sorted(accountant.outside)),
    )


def _explained(findings: dict[str, Finding]) -> Iterable[ExplainedChange]:
    for path, finding in sorted(findings.items()):
        if isinstance(finding, Call):
            yield ExplainedChange(path, finding.call_id, finding.label)
        elif finding is FileState.COMMITTED_OVER:
            yield ExplainedChange(path, None, "a commit between runs")


def _top(path: str) -> str:
    return path.partition("/")[0]
