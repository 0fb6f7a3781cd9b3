"""The scratch folder in which the demo's sessions take place."""

import fcntl
import os
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from muse_exporter.demo.actor import Actor
from muse_exporter.demo.workspace import Workspace
from muse_exporter.demo.writer import SessionWriter
from muse_exporter.durations import DAY


class Stage:
    def __init__(self, folder: Path, now: float, cleanup: ExitStack) -> None:
        self.store = folder / "muse"
        self.repos = folder / "repos"
        self.now = now
        self._cleanup = cleanup

    def open_session(
        self, name: str, repo: str, branch: str, files: Mapping[str, str], *, ago: float, alive: bool = True
    ) -> tuple[SessionWriter, Actor]:
        workspace = Workspace(self.repos / repo, branch, files, self.now - DAY)
        log = SessionWriter(
            self.store,
            at=self.now - ago,
            name=name,
            workspace=workspace.root,
            branch=branch,
            commit=workspace.head,
            pid=os.getpid(),
        )
        lock = log.write_lock_file()
        os.utime(lock, (log.clock.now, log.clock.now))
        if alive:  # this process stands in for Muse, in a store of its own
            fcntl.flock(self._cleanup.enter_context(lock.open()), fcntl.LOCK_EX)
        return log, Actor(log, workspace)

    def seconds_until(self, log: SessionWriter, *, ago: float) -> float:
        """How long a step must take for the story to reach that moment."""
        return self.now - ago - log.clock.now
