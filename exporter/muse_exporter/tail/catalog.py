"""Finds the main log of each session below some roots, and notices new ones without walking the store again."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from muse_exporter.agents.watched import AGENT
from muse_exporter.model.stamp import Stamp
from muse_exporter.model.vocabulary import Problem
from muse_exporter.tail.events import FileEvents

_MAX_DEPTH = 6
_BUSY_FOLDERS = 4
_FOLDERS_PER_SECOND = 100
_FOLDERS_PER_SECOND_BESIDE_EVENTS = 10


class FoundLog(NamedTuple):
    """A log, as it was when it was found."""

    path: str
    stamp: Stamp


@dataclass(slots=True)
class FolderListing:
    """A folder that is listed again only when its mtime says so."""

    path: str
    depth: int = 0
    modified_at: float = -1.0
    is_settled: bool = False

    def subfolders_if_changed(self, now: float) -> list[str] | None:
        """The names of the visible subfolders, or None if the folder has not changed since the last call."""
        modified_at = os.stat(self.path).st_mtime
        if modified_at == self.modified_at and self.is_settled:
            return None
        with os.scandir(self.path) as entries:
            names = [entry.name for entry in entries if not entry.name.startswith(".") and entry.is_dir()]
        # An entry made in the same tick of the file system's clock would leave the mtime as it is.
        tick = 2.0 if modified_at.is_integer() else 0.05
        self.modified_at, self.is_settled = modified_at, abs(now - modified_at) > tick
        return sorted(names)


class Catalog:
    """Remembers which folders and logs it has seen, and lists again only the folders that changed."""

    def __init__(self, roots: Iterable[Path], events: FileEvents | None = None) -> None:
        self.roots = [str(root) for root in dict.fromkeys(roots)]
        self.problems: dict[str, Problem] = {}
        self._events = events or FileEvents()
        self._hinted: set[str] = set()
        self._logs: set[str] = set()
        self._folders: dict[str, FolderListing] = {}
        self._busy: list[FolderListing] = []
        self._checked_all_at: float | None = None

    @property
    def missing_roots(self) -> list[str]:
        return [root for root in self.roots if not os.path.exists(root)]

    def deleted_among(self, logs: Iterable[str]) -> set[str]:
        """Those that are missing from a root that holds other logs, and so is mounted."""
        prefixes = (root + os.sep for root in self.roots)
        mounted = tuple(prefix for prefix in prefixes if any(log.startswith(prefix) for log in self._logs))
        return {log for log in logs if log not in self._logs and log.startswith(mounted) and not os.path.lexists(log)}

    def is_out_of_reach(self, log: str) -> bool:
        """Whether the log's whole root is gone, as on an unmounted disk, so that the session may still exist."""
        return any(log.startswith(root + os.sep) for root in self.missing_roots)

    def discover(self, now: float) -> list[FoundLog]:
        """The logs that no earlier call has returned."""
        found = [log for root in self.roots for log in self._visit_root(root, now)]
        rate = _FOLDERS_PER_SECOND_BESIDE_EVENTS if self._events.are_reliable else _FOLDERS_PER_SECOND
        period = max(1.0, len(self._folders) / rate)
        checks_all = self._checked_all_at is None or abs(now - self._checked_all_at) >= period
        hinted, self._hinted = [self._folders[path] for path in self._hinted if path in self._folders], set()
        for listing in list(self._folders.values()) if checks_all else (*hinted, *self._busy):
            found += self._check(listing, now)
        if checks_all:
            self._checked_all_at = now
            self._busy = self._likeliest_to_change()
        return found

    def forget(self, log: str) -> None:
        """Drops a log that is gone, so that it is discovered again if it comes back."""
        self._logs.discard(log)
        if log not in self.roots:
            folder = os.path.dirname(log)
            self._folders[folder] = FolderListing(folder, _MAX_DEPTH)
            self._hinted.add(folder)
            if parent := self._folders.get(os.path.dirname(folder)):
                parent.is_settled = False

    def _on_event(self, folder: str, name: str) -> bool:
        self._hinted.add(folder)
        return True

    def _drop(self, listing: FolderListing) -> None:
        self._folders.pop(listing.path, None)
        self.problems.pop(listing.path, None)
        self._events.unwatch(listing.path, self._on_event)
        if listing in self._busy:
            self._busy.remove(listing)

    def _likeliest_to_change(self) -> list[FolderListing]:
        """The folders that changed last, and those on the way to the latest date, where new sessions appear."""
        latest = max(self._folders, default="") + os.sep
        newest = sorted(self._folders, key=lambda path: -self._folders[path].modified_at)[:_BUSY_FOLDERS]
        return [each for path, each in self._folders.items() if path in newest or latest.startswith(path + os.sep)]

    def _visit_root(self, root: str, now: float) -> Iterator[FoundLog]:
        if root in self._logs or root in self._folders:
            return
        if os.path.isdir(root):
            yield from self._visit(root, 0, now)
        elif found := self._claim(root):
            yield found

    def _visit(self, folder: str, depth: int, now: float) -> Iterator[FoundLog]:
        log = log_in(folder)
        if log in self._logs or folder in self._folders:
            return
        if found := self._claim(log):
            yield found
        elif depth <= _MAX_DEPTH:
            listing = self._folders[folder] = FolderListing(folder, depth)
            self._busy.append(listing)  # it may be a session whose log is about to appear
            yield from self._check(listing, now)

    def _check(self, listing: FolderListing, now: float) -> Iterator[FoundLog]:
        self._events.watch(listing.path, self._on_event)
        try:
            names = listing.subfolders_if_changed(now)
        except (FileNotFoundError, NotADirectoryError):
            self._drop(listing)
            return
        except OSError as error:
            self.problems[listing.path] = Problem(listing.path, None, f"cannot list the folder: {error.strerror}")
            return
        if names is None:
            return
        self.problems.pop(listing.path, None)
        log = log_in(listing.path)
        if found := self._claim(log):
            yield found
        if log in self._logs:
            self._drop(listing)
            return
        store = AGENT.store
        for name in [store.sessions_folder] if store.sessions_folder in names else names:
            if name not in store.other_folders and not (name == store.children_folder and listing.depth):
                yield from self._visit(f"{listing.path}/{name}", listing.depth + 1, now)

    def _claim(self, log: str) -> FoundLog | None:
        if log in self._logs:
            return None
        try:
            stamp = Stamp.of_log(os.stat(log))
        except OSError:
            return None
        self._logs.add(log)
        return FoundLog(log, stamp)


def log_in(folder: str) -> str:
    """The path of the log in a session's folder."""
    return f"{folder}/{AGENT.store.log_name}"


def children_of(folder: str | Path) -> str:
    """The folder that holds the folders of a session's children."""
    return f"{folder}/{AGENT.store.children_folder}"


def folder_of(log: str) -> str | None:
    """The session's folder; None for a log saved under another name, whose neighbours are not its own."""
    folder, name = os.path.split(log)
    return folder if name == AGENT.store.log_name else None


def name_of(log: str) -> str:
    """What the path suggests for the session's id."""
    folder = folder_of(log)
    name = os.path.basename(folder) if folder else Path(log).stem
    return os.fsencode(name).decode(errors="replace")


def by_precedence(found: Iterable[FoundLog]) -> list[FoundLog]:
    """Sorts the store's own logs before captures and copies, which may hold the same sessions."""
    ending = log_in("")
    return sorted(found, key=lambda each: not each.path.endswith(ending))
