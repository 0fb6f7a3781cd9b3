"""The records in the `--progress` folders, each of which is a job of its own."""

from collections import deque
from collections.abc import Iterable
from pathlib import Path

from muse_exporter.controls import without_controls
from muse_exporter.model.progress_record import ProgressRecord
from muse_exporter.model.vocabulary import Problem
from muse_exporter.progress.folder import RecordFolder
from muse_exporter.progress.places import Place, with_fallbacks
from muse_exporter.progress.versions import newest
from muse_exporter.tail.events import FileEvents

SWEPT_BESIDE_EVENTS = 50
SWEPT_WITHOUT_EVENTS = 400

_Source = tuple[RecordFolder, str]
"""A folder, and the stem of some files in it."""


class JobRecords:
    """Reads a record again only when an event, its folder's listing or the sweep says that it may have changed."""

    def __init__(self, folders: Iterable[Path], events: FileEvents) -> None:
        self._events = events
        self._touched: set[RecordFolder] = set()
        places = (each for folder in folders for each in with_fallbacks(Place(folder)))
        self._folders = [RecordFolder(place, events, self._touched) for place in places]
        self._records: dict[_Source, dict[str, ProgressRecord]] = {}
        self._sources: dict[str, set[_Source]] = {}
        self._problems: dict[_Source, list[Problem]] = {}
        self._turns: deque[_Source] = deque()
        self._has_read_all = False

    @property
    def problems(self) -> list[Problem]:
        of_folders = [folder.problem for folder in self._folders if folder.problem]
        return of_folders + [problem for problems in self._problems.values() for problem in problems]

    def record(self, name: str) -> ProgressRecord | None:
        """A job's record, by its `runId` or else its file's stem. Of two with one name, the newer."""
        return newest([self._records[source][name] for source in self._sources.get(name, ())])

    def changed(self, now: float, *, sweeps: bool = True) -> set[str]:
        """The names of the jobs whose records came, changed or went. A sweep is one second's share."""
        for folder in self._folders if sweeps else list(self._touched):
            folder.refresh(now)
        due = [(folder, stem) for folder in self._folders for stem in folder.take_changed_stems()]
        due += self._next_turns() if sweeps else ()
        return {name for source in due for name in self._read(source, now)}

    def _next_turns(self) -> list[_Source]:
        if not self._turns:
            self._turns.extend((folder, stem) for folder in self._folders for stem in folder.stems)
        share = SWEPT_BESIDE_EVENTS if self._events.are_reliable else SWEPT_WITHOUT_EVENTS
        count = min(share, len(self._turns)) if self._has_read_all else len(self._turns)
        self._has_read_all = True
        return [self._turns.popleft() for _ in range(count)]

    def _read(self, source: _Source, now: float) -> set[str]:
        """Returns the names of the jobs that this has changed."""
        folder, stem = source
        files, before = folder.read(stem, now), self._records.pop(source, {})
        self._problems.pop(source, None)
        if problems := [problem for file in files for problem in file.problems]:
            self._problems[source] = problems
        after: dict[str, ProgressRecord] = {}
        for record in (file.record for file in files if file.record):
            name = without_controls(record.run_id or stem)
            after[name] = newest([after.get(name, record), record]) or record
        if after:
            self._records[source] = after
        if after == before:
            return set()
        for name in after:
            self._sources.setdefault(name, set()).add(source)
        for name in before.keys() - after.keys():
            self._sources[name].remove(source)
            if not self._sources[name]:
                del self._sources[name]
        return {*before, *after}
