"""Updates one progress record. A failure is a warning: reporting on work must never stop it."""

import errno
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from muse_exporter.model.progress_record import ProgressRecord
from muse_exporter.probes.files import read_regular, stamp
from muse_exporter.progress.beat import Beat
from muse_exporter.progress.folder_writes import hide_from_git, lock, replacing
from muse_exporter.progress.places import SESSION_ID, SUFFIXES, Place, older_temp_places, temp_places, workspace_place
from muse_exporter.progress.record_format.codec import (
    MAX_RECORD_BYTES,
    MalformedRecordError,
    NewerFormatError,
    Parsed,
    dump_record,
    parse_record,
)
from muse_exporter.progress.redaction import redacted_record
from muse_exporter.progress.versions import newest, with_change_times
from muse_exporter.progress.workspace import find_workspace

UNNAMED = "progress"


class RecordWriter:
    """Writes the record of `session_id` in its workspace, or of a job by that name in `job_folder`."""

    def __init__(self, session_id: str | None, job_folder: Path | None, warn: Callable[[str], None]) -> None:
        self._stem = session_id or UNNAMED
        self._name = f"{self._stem}.json"
        self._is_job = job_folder is not None
        self._warn = warn
        self._warned: set[str] = set()
        self._place = Place(job_folder) if job_folder else workspace_place(find_workspace(self._stem))
        is_unique = not job_folder and SESSION_ID.fullmatch(self._stem)
        self._fallbacks = temp_places(None if is_unique else self._place)
        self._older_fallbacks = [] if is_unique else older_temp_places(self._place)

    def update(self, beat: Beat) -> None:
        """Applies the beat to the record, or else to its fallbacks."""
        try:
            self._update(self._place, beat)
        except OSError as error:
            written = [place for place in self._fallbacks if self._try_update(place, beat)]
            outcome = f"wrote {written[0].path / self._name} instead" if written else "progress was not recorded"
            self._warn_once(f"cannot write {self._place.path / self._name}: {error.strerror}; {outcome}")

    def _try_update(self, place: Place, beat: Beat) -> bool:
        with suppress(OSError):
            self._update(place, beat)
            return True
        return False

    def _update(self, place: Place, beat: Beat) -> None:
        with suppress(FileExistsError):
            place.path.mkdir(0o700 if place.private else 0o777, parents=self._is_job and not place.private)
        with place.open() as folder:
            lock(folder)
            if not self._is_job:
                hide_from_git(folder)
            present, _, extra = self._current_record(place, folder)
            data = dump_record(redacted_record(beat.apply(redacted_record(present))), extra)
            if len(data) > MAX_RECORD_BYTES:
                raise OSError(errno.EFBIG, f"it would be larger than the limit of {MAX_RECORD_BYTES:,} bytes")
            with replacing(folder, self._name) as file:
                file.write(data)

    def _current_record(self, target: Place, folder: int) -> Parsed:
        """The newest of this session's records in any place or form, since the one written now will hide it."""
        found = []
        for place in (self._place, *self._fallbacks, *self._older_fallbacks):
            for name in (self._stem + suffix for suffix in SUFFIXES):
                try:
                    found.append(_read(place, name))
                except (OSError, MalformedRecordError) as error:
                    if (place, name) == (target, self._name) and not isinstance(error, FileNotFoundError):
                        self._set_aside_bad_file(place, folder, error)
        now = time.time()
        blank = Parsed(ProgressRecord(0.0, started_at=now if self._is_job else None), {}, {})
        latest = newest([parsed.record for parsed in found])
        return next((parsed for parsed in found if parsed.record is latest), blank)

    def _set_aside_bad_file(self, place: Place, folder: int, error: Exception) -> None:
        if isinstance(error, NewerFormatError):
            raise OSError(errno.EEXIST, f"it {error}") from error
        kept = f"{self._name}.bad"
        os.replace(self._name, kept, src_dir_fd=folder, dst_dir_fd=folder)
        cause = error.strerror if isinstance(error, OSError) else error
        self._warn_once(f"{place.path / self._name}: {cause}; kept it as {kept} and began a new record")

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._warn(message)


def _read(place: Place, name: str) -> Parsed:
    with place.open():
        data = read_regular(place.root, os.path.join(place.folder, name), MAX_RECORD_BYTES)
    now = time.time()
    found = stamp(place.path / name)
    parsed = parse_record(data, is_json=name.endswith(".json"), written_at=found.written_at(now) if found else now)
    return parsed._replace(record=with_change_times(parsed.record, None))
