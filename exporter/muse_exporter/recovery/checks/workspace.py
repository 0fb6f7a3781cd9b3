"""The checks of the workspace against the log."""

from muse_exporter.model.advice import Check, Item, OtherSession, Result, Workspace
from muse_exporter.recovery.workspace.commits import Lineage
from muse_exporter.views import safe
from muse_exporter.views.quoting import code, file_listing, short
from muse_exporter.words import counted, listing

_NEED_GIT = (Item.CHANGES_EXPLAINED, Item.BASE_HOLDS, Item.NO_LEFTOVERS, Item.NO_REPEATED_COMMIT)


def workspace_checks(workspace: Workspace, lineage: Lineage) -> list[Check]:
    if workspace.problem is None:
        return [
            Check(Item.WORKSPACE_READABLE, Result.PASSED, "The workspace was compared with the log."),
            _edits_present(workspace),
            _changes_explained(workspace),
            _base_holds(workspace, lineage),
            _no_leftovers(workspace),
            _no_repeated_commit(workspace),
            _only_writer(workspace),
        ]
    detail = f"The workspace cannot be compared with the log: {safe.line(workspace.problem)}."
    saw_edits = workspace.matches or workspace.missing or workspace.unreadable
    return [
        Check(Item.WORKSPACE_READABLE, Result.UNKNOWN, detail),
        _edits_present(workspace) if saw_edits else Check(Item.EDITS_PRESENT, Result.UNKNOWN, detail),
        *(Check(item, Result.UNKNOWN, detail) for item in _NEED_GIT),
        _only_writer(workspace),
    ]


def _edits_present(workspace: Workspace) -> Check:
    if workspace.missing:
        return Check(Item.EDITS_PRESENT, Result.FAILED, f"Logged edits are missing: {file_listing(workspace.missing)}.")
    if workspace.unreadable:
        detail = f"Edited files cannot be compared (too large, or not readable): {file_listing(workspace.unreadable)}."
        return Check(Item.EDITS_PRESENT, Result.UNKNOWN, detail)
    detail = f"The logged edits to {counted(len(workspace.matches), 'file')} are there."
    return Check(Item.EDITS_PRESENT, Result.PASSED, detail if workspace.matches else "No logged edit is missing.")


def _changes_explained(workspace: Workspace) -> Check:
    if workspace.unexplained:
        detail = f"Nothing in the log explains the changes to {file_listing(workspace.unexplained)}."
        return Check(Item.CHANGES_EXPLAINED, Result.FAILED, detail)
    return Check(Item.CHANGES_EXPLAINED, Result.PASSED, "Every change is the session's, or older than it.")


def _base_holds(workspace: Workspace, lineage: Lineage) -> Check:
    base, head = short(workspace.base_sha), short(workspace.head_sha)
    if workspace.base_sha and not lineage.base:
        return Check(Item.BASE_HOLDS, Result.FAILED, f"The session's base {base} is not in this repository.")
    if lineage.moved:
        since = f"began on {base}" if lineage.base else "began"
        detail = f"The base moved: since the run {since}, something else took HEAD to {head}."
        return Check(Item.BASE_HOLDS, Result.FAILED, detail)
    if lineage.head is None:
        return Check(Item.BASE_HOLDS, Result.PASSED, "The repository has no commits yet.")
    if lineage.base in (lineage.head, None):
        return Check(Item.BASE_HOLDS, Result.PASSED, f"HEAD is {head}, and nothing else has moved it.")
    return Check(Item.BASE_HOLDS, Result.PASSED, f"The session itself took HEAD from {base} to {head}.")


def _no_leftovers(workspace: Workspace) -> Check:
    """Checks for conflicts, temp files and an unfinished git operation."""
    found = [
        *([f"Conflicts in {file_listing(workspace.conflicts)}."] if workspace.conflicts else []),
        *([f"Git is in the middle of {listing(workspace.unfinished_git)}."] if workspace.unfinished_git else []),
        *([f"Temp files are left: {file_listing(workspace.temp_files)}."] if workspace.temp_files else []),
    ]
    if found:
        return Check(Item.NO_LEFTOVERS, Result.FAILED, " ".join(found))
    return Check(Item.NO_LEFTOVERS, Result.PASSED, "No temp files or conflict markers.")


def _no_repeated_commit(workspace: Workspace) -> Check:
    if workspace.repeated_commits:
        subjects = listing([code(subject) for subject in workspace.repeated_commits])
        return Check(Item.NO_REPEATED_COMMIT, Result.FAILED, f"A commit was made twice: {subjects}.")
    return Check(Item.NO_REPEATED_COMMIT, Result.PASSED, "No commit was made twice.")


def _only_writer(workspace: Workspace) -> Check:
    if writers := [_name(other) for other in workspace.other_sessions if other.wrote]:
        return Check(Item.ONLY_WRITER, Result.FAILED, f"Another session wrote in this workspace: {listing(writers)}.")
    return Check(Item.ONLY_WRITER, Result.PASSED, "No other session wrote here.")


def _name(session: OtherSession) -> str:
    return safe.optional(safe.name, session.session_name) or safe.identifier(session.session_id)
