"""Finds the temp files and conflict markers that a cut-off tool or merge leaves behind."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from muse_exporter.probes.files import read_regular
from muse_exporter.recovery.workspace.repository import Change

_TEMP_NAME = re.compile(r".*(?:\.(?:tmp|temp|swp|swo|orig|rej|bak|part|partial)|~)|.*\.tmp[.-]?\w{4,}|\.#.+|sed\w{6}")
_LARGEST_SOURCE = 2 * 1024 * 1024
_MOST_FILES = 2000


def temp_files(changes: Iterable[Change]) -> tuple[str, ...]:
    return tuple(sorted(each.path for each in changes if each.untracked and _is_temporary(Path(each.path).name)))


def _is_temporary(name: str) -> bool:
    # `sed -i` writes to "sed" and six random characters, which a plain word such as "sediments" also fits.
    return _TEMP_NAME.fullmatch(name) is not None and not (name.isalpha() and name.islower())


def conflicts(workspace: Path, changes: Iterable[Change], edited: Iterable[str]) -> tuple[str, ...]:
    """Lists the files in conflict. Edited ones are searched too, since the session may have committed the markers."""
    changes = sorted(changes, key=lambda change: change.untracked)[:_MOST_FILES]
    unmerged = {change.path for change in changes if change.unmerged}
    candidates = {*edited, *(change.path for change in changes)} - unmerged
    return tuple(sorted(unmerged | {path for path in candidates if _has_markers(workspace, path)}))


def _has_markers(workspace: Path, path: str) -> bool:
    with suppress(OSError):
        content = b"\n" + read_regular(workspace, path, _LARGEST_SOURCE)
        return b"\n<<<<<<< " in content and b"\n>>>>>>> " in content
    return False
