"""Sorts every edited or changed file by what accounts for it."""

from collections import defaultdict
from collections.abc import Callable, Collection
from enum import Enum, auto
from pathlib import Path

from muse_exporter.model.steps import Call
from muse_exporter.model.vocabulary import Outcome
from muse_exporter.probes.files import read_regular, stamp
from muse_exporter.recovery.call_kinds import (
    BOOKKEEPING_FOLDERS,
    may_delete,
    may_have_landed,
    may_undo_edits,
    may_write,
    only_tests,
)
from muse_exporter.recovery.workspace.activity import Activity, Window
from muse_exporter.recovery.workspace.commits import Lineage
from muse_exporter.recovery.workspace.logged_edits import Fit, fit
from muse_exporter.recovery.workspace.repository import Change, Repository
from muse_exporter.recovery.workspace.working_tree import is_repository, locate

LARGEST_FILE = 16 * 1024 * 1024


class FileState(Enum):
    """How a file compares with the log."""

    MATCHES = auto()
    MISSING = auto()
    UNEXPLAINED = auto()
    PRE_EXISTING = auto()
    UNTOUCHED = auto()
    UNREADABLE = auto()
    COMMITTED_OVER = auto()
    """A commit that the session has since built on replaced its edit."""


Finding = FileState | Call
"""A call stands for a change that this command explains."""


class Accountant:
    """Finds what accounts for each file. Without a repository it can still look for the logged edits."""

    def __init__(self, workspace: Path, activity: Activity, repository: Repository | None, lineage: Lineage) -> None:
        self._workspace = workspace
        self._activity = activity
        self._repository = repository
        self._lineage = lineage
        self._edits: dict[str, list[Window]] = defaultdict(list)
        self.outside: set[str] = set()
        self.not_applied: set[str] = set()
        for window in activity.edits:
            if (logged := window.call.arguments.path) and may_have_landed(window.call):
                logged_in = activity.workspace_of(window.call) or workspace
                if path := locate(logged, workspace, logged_in):
                    self._edits[path].append(window)
                else:
                    self.outside.add(logged if logged_in == workspace else str(logged_in / logged))
        self._committed_between_runs: set[str] = set()
        if repository and lineage.first and lineage.base and lineage.first != lineage.base:
            self._committed_between_runs = repository.paths_between(lineage.first, lineage.base)

    def account_for(self, changes: Collection[Change]) -> dict[str, Finding]:
        changed = {change.path for change in changes}
        findings = {path: self._edited(path, edits, path in changed) for path, edits in self._edits.items()}
        # Git names a nested repository by its folder alone.
        folders = {folder for path in findings for folder in Path(path).parents}
        nested = {str(folder) for folder in folders if is_repository(self._workspace / folder)}
        findings |= {path: self._changed(path) for path in changed - findings.keys() - nested}
        for path, old_name in ((change.path, change.renamed_from) for change in changes):
            # A renamed file keeps its time, and only looks older than the session.
            if old_name in findings and findings.get(path) is FileState.PRE_EXISTING:
                findings[path] = (
                    FileState.UNEXPLAINED if findings[old_name] is FileState.MISSING else findings[old_name]
                )
        return findings

    def _edited(self, path: str, edits: list[Window], is_changed: bool) -> Finding:
        modified_at = self._modified_at(path)
        try:
            text = None if modified_at is None else _decode(read_regular(self._workspace, path, LARGEST_FILE))
        except OSError:
            return FileState.UNREADABLE
        confirmed = [edit for edit in edits if edit.call.outcome is Outcome.OK]
        fitting = self._fit(path, text, edits)
        if fitting is Fit.ABSENT and confirmed != edits:
            self.not_applied.add(path)
            if not confirmed:
                return self._changed(path) if is_changed else FileState.UNTOUCHED
            fitting = self._fit(path, text, confirmed)

        if fitting is Fit.EXACT:
            return FileState.MATCHES
        if fitting is Fit.PRESENT and modified_at is not None:
            is_ours = modified_at <= edits[-1].end or edits[-1].covers(modified_at)
            if is_ours or self._activity.command_at(modified_at, may_write):
                return FileState.MATCHES
            is_committed = not is_changed and self._committed(path, self._lineage.head) is not None
            return FileState.MATCHES if is_committed else FileState.UNEXPLAINED
        edited_at = confirmed[-1].end
        if not is_changed and edited_at < self._lineage.base_seen_at and path in self._committed_between_runs:
            return FileState.COMMITTED_OVER
        is_undone = text is None or text == self._committed(path, self._lineage.first)
        able = may_undo_edits if is_undone else may_write
        return self._command_behind(path, modified_at, able, after=edited_at) or FileState.MISSING

    def _changed(self, path: str) -> Finding:
        found = stamp(self._workspace / path)
        if found is None:
            return self._deleted(path)
        latest = found.modified_at
        if command := self._command_behind(path, latest, may_write):
            return command
        # chmod leaves the mtime alone. The ctime is no witness otherwise, since a link or a backup moves it too.
        if found.changed_at > latest and self._repository and path in self._repository.changed_in_mode_only:
            latest = found.changed_at
            if command := self._activity.command_at(latest, may_write) or self._activity.chmod_of(path):
                return command
        if latest < self._activity.opened_at:
            return FileState.PRE_EXISTING
        return self._activity.quiet_command_at(latest) or FileState.UNEXPLAINED

    def _deleted(self, path: str) -> Finding:
        """Dates a deletion by its folder, unless the session has since left its own time there."""
        activity, folder_at = self._activity, self._folder_modified_at(path)
        command = activity.remover_of(path, after=0.0)
        if command := command or activity.command_at(folder_at, lambda call: not only_tests(call)):
            return command
        if folder_at < activity.opened_at:
            return FileState.PRE_EXISTING
        if not self._is_the_sessions_time(path, folder_at):
            return FileState.UNEXPLAINED
        return activity.command_before(folder_at, may_delete) or FileState.PRE_EXISTING

    def _is_the_sessions_time(self, deleted: str, moment: float) -> bool:
        """Whether an edit, a test run, a reading command or Muse's own notes could have touched the folder then."""
        folder = Path(deleted).parent
        edits = (edit for path, edits in self._edits.items() if Path(path).is_relative_to(folder) for edit in edits)
        notes = (self._modified_at(folder / name) for name in BOOKKEEPING_FOLDERS)
        return (
            any(edit.covers(moment) for edit in edits)
            or any(written_at is not None and abs(written_at - moment) < 1 for written_at in notes)
            or bool(self._activity.command_at(moment, may_write) or self._activity.quiet_command_at(moment))
        )

    def _command_behind(
        self, path: str, modified_at: float | None, able: Callable[[Call], bool], after: float = 0.0
    ) -> Call | None:
        activity = self._activity
        if modified_at is not None:
            return activity.command_at(modified_at, able, after=after) or activity.bringer_of(
                path, after=max(after, modified_at)
            )
        # A deletion leaves its time on the folder, until the next file comes or goes there.
        folder_at = self._folder_modified_at(path)
        if command := activity.remover_of(path, after=after) or activity.command_at(folder_at, able, after=after):
            return command
        if any(edit.covers(folder_at) for edit in activity.edits):
            return activity.command_before(folder_at, able, after=after)
        return None

    def _fit(self, path: str, text: str | None, edits: list[Window]) -> Fit:
        if text is None:
            return Fit.ABSENT
        arguments = [edit.call.arguments for edit in edits]
        fitting = fit(text, arguments, None)
        # Asking git about each of hundreds of files is slow, and tells nothing new about one that was left alone.
        is_settled = fitting is Fit.PRESENT and edits[-1].covers(self._modified_at(path) or 0.0)
        if not is_settled and all(edit.content is None for edit in arguments):
            fitting = fit(text, arguments, self._committed(path, self._lineage.first))
        # A formatter between two edits leaves only the later one to look for.
        reworked_at = self._activity.last_rework_before(edits[-1].start)
        since = [edit.call.arguments for edit in edits if edit.start > reworked_at]
        if fitting is Fit.ABSENT and len(since) < len(edits):
            return fit(text, since, None)
        return fitting

    def _committed(self, path: str, sha: str | None) -> str | None:
        content = self._repository.content(sha, path) if self._repository and sha else None
        return None if content is None else _decode(content)

    def _modified_at(self, path: str | Path) -> float | None:
        found = stamp(self._workspace / path)
        return found.modified_at if found else None

    def _folder_modified_at(self, path: str) -> float:
        times = map(self._modified_at, Path(path).parents)
        return next((moment for moment in times if moment is not None), float("inf"))


def _decode(content: bytes) -> str:
    return content.decode(errors="replace")
