"""Follows one folder of records, reading a file only when it has changed."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from muse_exporter.model.progress_record import ProgressRecord
from muse_exporter.model.stamp import Stamp
from muse_exporter.model.vocabulary import Problem
from muse_exporter.probes.files import read_regular, stamp
from muse_exporter.progress.places import QUESTIONS_SUFFIX, SESSION_ID, SUFFIXES, Place
from muse_exporter.progress.record_format.codec import (
    MAX_RECORD_BYTES,
    MalformedRecordError,
    parse_record,
    with_last_good_values,
)
from muse_exporter.progress.versions import with_change_times
from muse_exporter.tail.events import FileEvents

MAX_FILES = 10_000

# A second change within one tick of the file system's clock leaves the stamp as it was.
_COARSEST_TICK = 2.0
_FINE_TICK = 0.02


@dataclass(slots=True)
class RecordFile:
    """One file of a folder, as it was last read."""

    path: str
    stamp: Stamp | None = None
    settled: bool = False
    record: ProgressRecord | None = None
    """The last good one."""
    problems: tuple[Problem, ...] = ()


class RecordFolder:
    """Caches the listing of a folder of records, and each record that was asked for.

    It adds itself to `touched` when it has changed stems to be taken.
    """

    def __init__(self, place: Place, events: FileEvents, touched: "set[RecordFolder]") -> None:
        self.place = place
        self.problem: Problem | None = None
        self.unnamed_stems: set[str] = set()
        """Those that are not shaped like a session's id, of which a workspace gathers thousands."""
        self._path, self._events, self._touched = str(place.path), events, touched
        self._stamp: Stamp | None = None
        self._settled = False
        self._inodes: dict[str, int] | None = None
        self._names_by_stem: dict[str, list[str]] = {}
        self._files: dict[str, RecordFile] = {}
        self._changed_stems: set[str] = set()

    @property
    def stems(self) -> Iterable[str]:
        return self._names_by_stem.keys()

    def refresh(self, now: float) -> None:
        """Lists the folder again if it may have changed."""
        self._events.watch(self._path, self._on_event)
        found = stamp(self._path if self.place.folder else f"{self._path}/.")  # a root may be a link
        if found == self._stamp and self._settled:
            return
        self._stamp, self._settled, self.problem = found, _has_settled(found, now), None
        before, self._inodes = self._inodes, self._list() if found else {}
        for name in sorted({name for name, _ in self._inodes.items() ^ (before or {}).items()}):
            self._index(name, is_present=name in self._inodes)
            if before is not None:
                self._on_event(self._path, name)

    def take_changed_stems(self) -> set[str]:
        """The stems of the records and questions that were written, replaced or deleted since the last call."""
        self._touched.discard(self)
        stems, self._changed_stems = self._changed_stems, set()
        return stems

    def close(self) -> None:
        self._events.unwatch(self._path, self._on_event)
        self._touched.discard(self)

    def read(self, stem: str, now: float) -> list[RecordFile]:
        """The files called `stem`, one for each suffix."""
        files = []
        for name in self._names_by_stem.get(stem, ()):
            file = self._files.get(name) or self._files.setdefault(name, RecordFile(f"{self._path}/{name}"))
            found = stamp(file.path)
            if found and not (found == file.stamp and file.settled):
                self._load(file, name, found, now)
            files.append(file)
        return files

    def forget(self, stem: str) -> None:
        for name in self._names_by_stem.get(stem, ()):
            self._files.pop(name, None)

    def _on_event(self, path: str, name: str) -> bool:
        if name and not _is_listed(name):
            return False
        if name:
            self._changed_stems.add(os.path.splitext(name)[0])
        self._touched.add(self)
        return True

    def _index(self, name: str, *, is_present: bool) -> None:
        if name.endswith(QUESTIONS_SUFFIX):
            return
        stem = os.path.splitext(name)[0]
        names = set(self._names_by_stem.pop(stem, ()))
        if is_unnamed := not SESSION_ID.fullmatch(stem):
            self.unnamed_stems.discard(stem)
        if is_present:
            names.add(name)
        else:
            names.discard(name)
            self._files.pop(name, None)
        if names:
            self._names_by_stem[stem] = sorted(names)
        if names and is_unnamed:
            self.unnamed_stems.add(stem)

    def _list(self) -> dict[str, int]:
        """The inode of each name, which tells a record that was replaced."""
        inodes: dict[str, int] = {}
        try:
            with self.place.open() as descriptor, os.scandir(descriptor) as entries:
                for count, entry in enumerate(entries):
                    if count == MAX_FILES:
                        self.problem = Problem(
                            self._path, None, f"holds over {MAX_FILES:,} files; the rest are not read"
                        )
                        break
                    if _is_listed(entry.name):
                        inodes[entry.name] = entry.inode()
        except OSError as error:
            self.problem, self._settled = Problem(self._path, None, f"progress folder: {error.strerror}"), False
        return inodes

    def _load(self, file: RecordFile, name: str, found: Stamp, now: float) -> None:
        file.stamp, file.settled = found, _has_settled(found, now)
        try:
            data = read_regular(self.place.root, os.path.join(self.place.folder, name), MAX_RECORD_BYTES)
            written_at = (stamp(file.path) or found).written_at(now)
            parsed = parse_record(data, is_json=name.lower().endswith(".json"), written_at=written_at)
        except FileNotFoundError:
            file.settled = False
        except OSError as error:
            file.problems = (Problem(file.path, None, f"progress record: {error.strerror}"),)
        except MalformedRecordError as error:
            file.problems = (Problem(file.path, error.line, f"progress record: {error}"),)
        else:
            file.record = with_change_times(with_last_good_values(parsed, file.record), file.record)
            complaints = parsed.complaints.values()
            file.problems = tuple(Problem(file.path, None, f"progress record: {text}") for text in complaints)


def _has_settled(found: Stamp | None, now: float) -> bool:
    """Whether the last change is old enough that any further one would alter the stamp."""
    if found is None:
        return True
    tick = _COARSEST_TICK if found.changed_at.is_integer() else _FINE_TICK
    return abs(now - found.changed_at) > tick


def _is_listed(name: str) -> bool:
    lowered = name.lower()
    is_ours = lowered.endswith(SUFFIXES) or name.endswith(QUESTIONS_SUFFIX)
    return is_ours and not lowered.startswith((".", "readme."))
