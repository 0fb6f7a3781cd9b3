"""Writes files in a folder that an agent and its commands share, given by its descriptor."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_NOFOLLOW
_LOCK_TRIES = 200
_LOCK_PAUSE = 0.005


def lock(folder: int) -> None:
    """Locks the folder until it is closed, so that writers do not undo each other. Gives up after a second."""
    for _ in range(_LOCK_TRIES):
        try:
            return fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(_LOCK_PAUSE)
        except OSError:  # a file system without locks
            break
    return None


def hide_from_git(folder: int) -> None:
    """Makes the folder ignore itself."""
    if not os.access(".gitignore", os.F_OK, dir_fd=folder, follow_symlinks=False):
        with replacing(folder, ".gitignore") as file:
            file.write(b"*\n")


@contextmanager
def replacing(folder: int, name: str) -> Iterator[BinaryIO]:
    """Yields a draft, which takes the name once the block has written all of it."""
    draft = f".{name}.{os.urandom(4).hex()}.tmp"
    try:
        with open(os.open(draft, _NEW_FILE, 0o666, dir_fd=folder), "wb") as file:
            yield file
        os.replace(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
    except OSError:
        with suppress(FileNotFoundError):
            os.unlink(draft, dir_fd=folder)
        raise
