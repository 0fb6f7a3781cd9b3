"""Places a path in a workspace or a working tree."""

import os
from pathlib import Path


def locate(path: str, workspace: Path, logged_in: Path | None = None) -> str | None:
    """A logged path as git would name it, or None if it leads out of the workspace."""
    try:
        real = Path(os.path.realpath((logged_in or workspace) / path))
        return None if path.startswith("~/") else real.relative_to(os.path.realpath(workspace)).as_posix()
    except (ValueError, OSError):
        return None


def working_tree_of(path: Path) -> Path | None:
    """The top of the innermost repository or worktree that holds the path."""
    real = Path(os.path.realpath(path))
    return next((folder for folder in (real, *real.parents) if is_repository(folder)), None)


def is_repository(folder: Path) -> bool:
    """Whether the folder is the top of a repository or a worktree."""
    return os.path.lexists(folder / ".git")
