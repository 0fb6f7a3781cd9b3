"""Finds a session's workspace from inside one of its commands, which the agent does not tell."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from muse_exporter.agents.watched import AGENT
from muse_exporter.model.progress_record import PROGRESS_FOLDER
from muse_exporter.probes.files import open_regular
from muse_exporter.progress.places import SUFFIXES, project_root

if TYPE_CHECKING:
    from muse_exporter.model.events import WorkspaceDescribed

_LOG_HEAD_BYTES = 64 * 1024


def find_workspace(session_id: str) -> Path:
    """Where the session's record already is, else what its log says, else the top of the project, else here."""
    start = _cwd()
    for folder in (start, *start.parents):
        if any(os.path.lexists(folder / PROGRESS_FOLDER / f"{session_id}{suffix}") for suffix in SUFFIXES):
            return folder
    named = (event.workspace for event in _descriptions(session_id) if event.workspace)
    logged = next((Path(folder) for folder in named if os.path.isabs(folder) and os.path.isdir(folder)), None)
    return logged or project_root(start) or start


def logged_model(session_id: str) -> str | None:
    """The model with which the session began."""
    return next((event.model for event in _descriptions(session_id) if event.model), None)


def _cwd() -> Path:
    try:
        return Path.cwd()
    except OSError:  # the agent deleted it
        return Path(os.environ.get("PWD", "."))


def _descriptions(session_id: str) -> list["WorkspaceDescribed"]:
    with suppress(OSError, RuntimeError):
        for folder in AGENT.store.folders_of(session_id):
            with open_regular(folder, AGENT.store.log_name) as log:
                return _descriptions_in(log.read(_LOG_HEAD_BYTES))
    return []


def _descriptions_in(log_head: bytes) -> list["WorkspaceDescribed"]:
    # Only a session's first beat gets this far, so the others do not wait for the events to load.
    from muse_exporter.model.events import Event, WorkspaceDescribed

    events: list[Event] = []
    reader = AGENT.new_reader(lambda event, _: events.append(event), None)
    for line in log_head.splitlines():
        reader.read(line)
    return [event for event in events if isinstance(event, WorkspaceDescribed)]
