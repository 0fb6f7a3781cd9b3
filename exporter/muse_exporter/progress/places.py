"""Where progress records are kept. The writer and the reader must agree on this."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from muse_exporter.agents.watched import AGENT
from muse_exporter.model.progress_record import PROGRESS_FOLDER
from muse_exporter.probes.files import UnsafeFileError, open_folder

SUFFIXES = (".json", ".md", ".txt")
QUESTIONS_SUFFIX = ".ask"

SESSION_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)

_PROJECT_MARKERS = (".git", AGENT.workspace_folder)


class Place(NamedTuple):
    """A folder of records. No link is followed after `root`."""

    root: Path
    folder: str = ""
    private: bool = False
    """In a folder that all users share, so it counts only if it is ours."""

    @property
    def path(self) -> Path:
        return self.root / self.folder

    @contextmanager
    def open(self) -> Iterator[int]:
        with open_folder(self.root, self.folder) as descriptor:
            if self.private and os.fstat(descriptor).st_uid != os.geteuid():
                raise UnsafeFileError(errno.EPERM, "belongs to another user", str(self.path))
            yield descriptor


def workspace_place(workspace: Path) -> Place:
    return Place(workspace, PROGRESS_FOLDER)


def session_places(workspace: Path | None) -> list[Place]:
    """Every folder to which a session's commands may write, best first."""
    if workspace is None:
        return temp_places()
    # Where a workspace is one folder of a larger project, a command may take the project's top for it.
    roots = dict.fromkeys([workspace, project_root(workspace) or workspace])
    return [*map(workspace_place, roots), *temp_places()]


def with_fallbacks(place: Place) -> list[Place]:
    """A folder of records that name no session, and all that may stand in for it."""
    return [place, *temp_places(place), *older_temp_places(place)]


def temp_places(instead_of: Place | None = None) -> list[Place]:
    """The fallback folders in TMPDIR and in /tmp, since an agent's shell and a service often disagree about TMPDIR.

    A session's id is unique. Any other name is so only in its own folder, which `instead_of` gives.
    """
    if not instead_of:
        return _in_temp_folders("")
    import hashlib  # slow to load, and a session's `beat` does not need it

    return _in_temp_folders(f"-{hashlib.sha256(_real_path(instead_of)).hexdigest()[:16]}")


def older_temp_places(instead_of: Place) -> list[Place]:
    """The fallback folders as earlier releases named them. They are read, and never written.

    Nothing in such a folder says which one it stands in for, so the name has to be worked out as they did.
    """
    return _in_temp_folders(f"-{int.from_bytes(_real_path(instead_of)) % (10**18 + 9):x}")


def _real_path(place: Place) -> bytes:
    return os.fsencode(os.path.realpath(place.root))


def _in_temp_folders(suffix: str) -> list[Place]:
    roots = dict.fromkeys(Path(root) for root in (os.environ.get("TMPDIR", ""), "/tmp") if os.path.isabs(root))
    return [Place(root, f"muse-progress-{os.geteuid()}{suffix}", private=True) for root in roots]


def project_root(start: Path) -> Path | None:
    """The nearest folder at or above `start` that looks like the top of a project."""
    for folder in (start, *start.parents):
        if any(os.path.lexists(folder / marker) for marker in _PROJECT_MARKERS):
            return folder
    return None
