"""Follows one folder of records, reading a file only when it has changed."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from muse_exporter.model.progress_record import ProgressRecord
from muse_exporter.model.stamp import Stamp
from muse_exporter.model.vocabulary import Problem
from muse_exporter.probes.files import read_regular, stamp
from muse_exporter.progress.places import SESSION_ID, SUFFIXES, Place
from muse_exporter.progress.record_format.codec import (
    MAX_RECORD_BYTES,
    MalformedRecordError,
    parse_record,
    with_last_good_values,
)
from muse_exporter.progress.versions import with_change_times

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
    """Caches the listing of a folder of records, and each record that was asked for."""

    def __init__(self, place: Place) -> None:
        self.problem: Problem | None = None
        self.unnamed_stems: list[str] = []
        """Those that are not shaped like a session's id, of which a workspace gathers thousands."""
        self._place = place
        self._path = str(place.path)
        self._stamp: Stamp | None = None
        self._settled = False
        self._names_by_stem: dict[str, list[str]] = {}
        self._files: dict[str, RecordFile] = {}

    @property
    def stems(self) -> Iterable[str]:
        return self._names_by_stem.keys()

    def refresh(self, now: float) -> None:
        """Lists the folder again if it may have changed."""
        found = stamp(self._path if self._place.folder else f"{self._path}/.")  # a root may be a link
        if found == self._stamp and self._settled:
            return
        self._stamp, self._settled, self.problem = found, _has_settled(found, now), None
        names = self._list() if found else []
        self._names_by_stem = {}
        for name in names:
            self._names_by_stem.setdefault(os.path.splitext(name)[0], []).append(name)
        self.unnamed_stems = [stem for stem in self._names_by_stem if not SESSION_ID.fullmatch(stem)]
        self._files = {name: self._files[name] for name in names if name in self._files}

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

    def _list(self) -> list[str]:
        names: list[str] = []
        try:
            with self._place.open() as descriptor, os.scandir(descriptor) as entries:
                for count, entry in enumerate(entries):
                    if count == MAX_FILES:
                        self.problem = Problem(
                            self._path, None, f"holds over {MAX_FILES:,} files; the rest are not read"
                        )
                        break
                    if _is_record_name(entry.name):
                        names.append(entry.name)
        except OSError as error:
            self.problem, self._settled = Problem(self._path, None, f"progress folder: {error.strerror}"), False
        return sorted(names)

    def _load(self, file: RecordFile, name: str, found: Stamp, now: float) -> None:
        file.stamp, file.settled = found, _has_settled(found, now)
        try:
            data = read_regular(self._place.root, os.path.join(self._place.folder, name), MAX_RECORD_BYTES)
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


def _is_record_name(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) and not name.lower().startswith((".", "readme."))
