"""Finds the progress record of each session, and the records that are jobs of their own."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from muse_exporter.controls import without_controls
from muse_exporter.model.progress_record import ProgressRecord
from muse_exporter.model.question import Question
from muse_exporter.model.vocabulary import Problem
from muse_exporter.probes.files import is_plain_name
from muse_exporter.progress.folder import RecordFile, RecordFolder
from muse_exporter.progress.places import (
    SUFFIXES,
    Place,
    older_temp_places,
    session_places,
    temp_places,
    workspace_place,
)
from muse_exporter.progress.questions import open_questions
from muse_exporter.progress.versions import newest


@dataclass(slots=True)
class _Session:
    workspace: Path | None
    folders: list[RecordFolder]
    unnamed_folders: list[RecordFolder]
    places: list[Place]
    files: list[RecordFile] = field(default_factory=list)
    question_problems: list[Problem] = field(default_factory=list)


class ProgressReader:
    """Reads records from workspaces, job folders and their fallbacks, and remembers what is wrong with them."""

    def __init__(self) -> None:
        self._folders: dict[Place, RecordFolder] = {}
        self._sessions: dict[str, _Session] = {}
        self._job_folders: list[RecordFolder] = []
        self._job_files: list[RecordFile] = []

    @property
    def problems(self) -> list[Problem]:
        """What is wrong at present with the records that were last asked for."""
        sessions = self._sessions.values()
        folders = [*self._job_folders, *(folder for session in sessions for folder in session.folders)]
        files = [*self._job_files, *(file for session in sessions for file in session.files)]
        problems = [folder.problem for folder in folders if folder.problem]
        problems += (problem for session in sessions for problem in session.question_problems)
        return list(dict.fromkeys(problems + [problem for file in files for problem in file.problems]))

    def for_session(
        self,
        session_id: str,
        workspace: Path | None,
        *,
        takes_unnamed: bool,
        other_sessions: Container[str],
        now: float,
    ) -> ProgressRecord | None:
        """The newest record. One session in a workspace `takes_unnamed`: those not named for any session."""
        session = self._sessions.get(session_id)
        if session is None or session.workspace != workspace:
            places = session_places(workspace)
            folders = [self._folder(place) for place in places]
            unnamed_folders = self._with_fallbacks(workspace_place(workspace)) if workspace else []
            session = self._sessions[session_id] = _Session(workspace, folders, unnamed_folders, places)
        session.files = []
        for folder in session.folders:
            folder.refresh(now)
            session.files += folder.read(session_id, now)
        for folder in session.unnamed_folders if takes_unnamed else ():
            if folder not in session.folders:
                folder.refresh(now)
            for stem in folder.unnamed_stems:
                if stem == session_id or stem not in other_sessions:
                    session.files += folder.read(stem, now)
        return newest([file.record for file in session.files if file.record])

    def questions(self, session_id: str, now: float) -> list[Question]:
        """What a session whose record was just asked for is asking."""
        session = self._sessions[session_id]
        found = list(open_questions(session_id, session.places, now)) if is_plain_name(session_id) else []
        session.question_problems = [each for each in found if isinstance(each, Problem)]
        return [each for each in found if isinstance(each, Question)]

    def jobs(self, folders: Iterable[Path], now: float) -> dict[str, ProgressRecord]:
        """Every record in `folders`, by its `runId` or else its file's stem. Of two with one name, the newer."""
        jobs: dict[str, ProgressRecord] = {}
        self._job_folders = [each for folder in folders for each in self._with_fallbacks(Place(folder))]
        self._job_files = []
        for folder in self._job_folders:
            folder.refresh(now)
            for stem in folder.stems:
                for file in folder.read(stem, now):
                    self._job_files.append(file)
                    if record := file.record:
                        name = without_controls(record.run_id or stem)
                        if name not in jobs or newest([jobs[name], record]) is record:
                            jobs[name] = record
        return jobs

    def forget(self, session_id: str) -> None:
        if session := self._sessions.pop(session_id, None):
            for folder in session.folders:
                folder.forget(session_id)
            in_use = set(self._job_folders)
            for other in self._sessions.values():
                in_use.update(other.folders, other.unnamed_folders)
            self._folders = {place: folder for place, folder in self._folders.items() if folder in in_use}

    def _with_fallbacks(self, place: Place) -> list[RecordFolder]:
        return [self._folder(each) for each in (place, *temp_places(place), *older_temp_places(place))]

    def _folder(self, place: Place) -> RecordFolder:
        if place not in self._folders:
            self._folders[place] = RecordFolder(place)
        return self._folders[place]


def record_paths(names: Iterable[str], workspace: Path | None) -> list[str]:
    """Every path at which a record of one of these sessions may appear."""
    places = session_places(workspace)
    return [f"{place.path}/{name}{suffix}" for name in names for place in places for suffix in SUFFIXES]
