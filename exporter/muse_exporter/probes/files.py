"""Opens files that a sandboxed agent can write, refusing symbolic links, pipes and devices."""

import errno
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path, PurePath
from typing import BinaryIO

from muse_exporter.model.stamp import Stamp

_FOLDER = os.O_RDONLY | os.O_DIRECTORY
_FILE = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY


class UnsafeFileError(OSError):
    """The path leaves its root, passes through a symbolic link or is not a regular file."""


class FileTooLargeError(OSError):
    """The file is larger than its reader's limit."""


def stamp(file: Path | str | int) -> Stamp | None:
    """The stamp of a descriptor, or of a path without following a last link. None if the file cannot be seen."""
    try:
        found = os.fstat(file) if isinstance(file, int) else os.lstat(file)
    except (OSError, ValueError):
        return None
    return Stamp.of(found)


def is_plain_name(name: str) -> bool:
    """Whether text from a log or a flag can be part of one visible file name."""
    return name.isprintable() and 0 < len(name.encode()) <= 200 and "/" not in name and not name.startswith(".")


def open_regular(root: Path, relative: Path | str) -> BinaryIO:
    """Opens a regular file below `root`. Links are followed in `root` itself and nowhere after it."""
    parts = _parts_below(relative)
    if not parts:
        raise UnsafeFileError(errno.EISDIR, "is not a regular file", str(root))
    with _descend(root, parts[:-1]) as folder:
        # Checked before opening, since opening a device can act on it, and after, since it may have been swapped.
        _require_regular(os.lstat(parts[-1], dir_fd=folder), relative)
        descriptor = os.open(parts[-1], _FILE, dir_fd=folder)
    try:
        _require_regular(os.fstat(descriptor), relative)
    except OSError:
        os.close(descriptor)
        raise
    return os.fdopen(descriptor, "rb")


def read_regular(root: Path, relative: Path | str, limit: int) -> bytes:
    """The whole of a regular file of at most `limit` bytes."""
    with open_regular(root, relative) as file:
        if os.fstat(file.fileno()).st_size <= limit and len(data := file.read(limit + 1)) <= limit:
            return data
    raise FileTooLargeError(errno.EFBIG, f"is larger than the limit of {limit:,} bytes", str(relative))


def open_folder(root: Path, relative: Path | str) -> AbstractContextManager[int]:
    """The descriptor of a folder below `root`, by the rules of `open_regular`."""
    return _descend(root, _parts_below(relative))


def _parts_below(relative: Path | str) -> tuple[str, ...]:
    _require_valid(relative)
    path = PurePath(relative)
    if path.is_absolute() or ".." in path.parts:
        raise UnsafeFileError(errno.EPERM, "is outside the folder that may be read", str(relative))
    return path.parts


@contextmanager
def _descend(root: Path, names: Sequence[str]) -> Iterator[int]:
    _require_valid(root)
    folder = os.open(root, _FOLDER)
    try:
        for name in names:
            if stat.S_ISLNK(os.lstat(name, dir_fd=folder).st_mode):
                raise UnsafeFileError(errno.ELOOP, "leads through a symbolic link, which is not followed", name)
            parent, folder = folder, os.open(name, _FOLDER | os.O_NOFOLLOW, dir_fd=folder)
            os.close(parent)
        yield folder
    finally:
        os.close(folder)


def _require_valid(path: Path | str) -> None:
    try:
        valid = b"\0" not in os.fsencode(path)
    except UnicodeError:
        valid = False
    if not valid:
        raise UnsafeFileError(errno.EINVAL, "is not a valid file name", ascii(str(path)))


def _require_regular(found: os.stat_result, relative: Path | str) -> None:
    if stat.S_ISLNK(found.st_mode):
        raise UnsafeFileError(errno.ELOOP, "is a symbolic link, which is not followed", str(relative))
    if not stat.S_ISREG(found.st_mode):
        raise UnsafeFileError(errno.EINVAL, "is not a regular file", str(relative))
