"""Finds the progress record of each session, and notices whose has changed."""

from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass
from pathlib import Path

from muse_exporter.model.progress_record import ProgressRecord
from muse_exporter.model.question import Question
from muse_exporter.model.vocabulary import Problem
from muse_exporter.probes.files import is_plain_name
from muse_exporter.progress.folder import RecordFolder
from muse_exporter.progress.places import SESSION_ID, SUFFIXES, Place, session_places, with_fallbacks, workspace_place
from muse_exporter.progress.questions import open_questions
from muse_exporter.progress.versions import newest
from muse_exporter.tail.events import FileEvents


@dataclass(slots=True)
class _Session:
    workspace: Path | None
    folders: list[RecordFolder]
    unnamed_folders: list[RecordFolder]
    places: list[Place]


class ProgressReader:
    """Reads records from workspaces and their fallbacks, and remembers what is wrong with them."""

    def __init__(self, events: FileEvents | None = None) -> None:
        self._events = events or FileEvents()
        self._folders: dict[Place, RecordFolder] = {}
        self._users: Counter[RecordFolder] = Counter()
        self._touched: set[RecordFolder] = set()
        self._takers: dict[RecordFolder, str] = {}
        """The session that last took each folder's unnamed records."""
        self._sessions: dict[str, _Session] = {}
        self._problems: dict[str, list[Problem]] = {}

    @property
    def problems(self) -> list[Problem]:
        """What is wrong at present with the records that were last asked for."""
        return list(dict.fromkeys(problem for problems in self._problems.values() for problem in problems))

    def has_unnamed_record(self, session_id: str) -> bool:
        """Whether the session's workspace holds records that name no session."""
        session = self._sessions.get(session_id)
        return session is not None and any(folder.unnamed_stems for folder in session.unnamed_folders)

    def changed(self, now: float) -> set[str]:
        """The ids of the sessions and workers whose record or questions are known to have changed."""
        concerned = set()
        for folder in list(self._touched):
            folder.refresh(now)
            for stem in folder.take_changed_stems():
                if stem in self._sessions:
                    concerned.add(stem)
                elif not SESSION_ID.fullmatch(stem) and folder in self._takers:
                    concerned.add(self._takers[folder])
        return concerned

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
            self.forget(session_id)
            places = session_places(workspace)
            unnamed_places = with_fallbacks(workspace_place(workspace)) if workspace else []
            folders, unnamed_folders = list(map(self._use, places)), list(map(self._use, unnamed_places))
            session = self._sessions[session_id] = _Session(workspace, folders, unnamed_folders, places)
        files = []
        for folder in session.folders:
            folder.refresh(now)
            files += folder.read(session_id, now)
        for folder in session.unnamed_folders if takes_unnamed else ():
            self._takers[folder] = session_id
            if folder not in session.folders:
                folder.refresh(now)
            for stem in sorted(folder.unnamed_stems):
                if stem == session_id or stem not in other_sessions:
                    files += folder.read(stem, now)
        self._problems.pop(session_id, None)
        self._note_problems(session_id, [folder.problem for folder in session.folders if folder.problem])
        self._note_problems(session_id, [problem for file in files for problem in file.problems])
        return newest([file.record for file in files if file.record])

    def questions(self, session_id: str, now: float) -> list[Question]:
        """What a session whose record was just asked for is asking."""
        session = self._sessions[session_id]
        found = list(open_questions(session_id, session.places, now)) if is_plain_name(session_id) else []
        self._note_problems(session_id, [each for each in found if isinstance(each, Problem)])
        return [each for each in found if isinstance(each, Question)]

    def forget(self, session_id: str) -> None:
        self._problems.pop(session_id, None)
        session = self._sessions.pop(session_id, None)
        for folder in (*session.folders, *session.unnamed_folders) if session else ():
            folder.forget(session_id)
            self._users[folder] -= 1
            if not self._users[folder]:
                folder.close()
                self._takers.pop(folder, None)
                del self._users[folder], self._folders[folder.place]

    def _note_problems(self, session_id: str, problems: list[Problem]) -> None:
        if problems:
            self._problems.setdefault(session_id, []).extend(problems)

    def _use(self, place: Place) -> RecordFolder:
        if place not in self._folders:
            self._folders[place] = RecordFolder(place, self._events, self._touched)
        self._users[self._folders[place]] += 1
        return self._folders[place]


def record_paths(names: Iterable[str], workspace: Path | None) -> list[str]:
    """Every path at which a record of one of these sessions may appear."""
    places = session_places(workspace)
    return [f"{place.path}/{name}{suffix}" for name in names for place in places for suffix in SUFFIXES]
