"""The temporary folder that holds the demo's logs and repositories."""

import fcntl
import os
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from muse_exporter.demo.scripted_agent import ScriptedAgent
from muse_exporter.demo.workspace import Workspace
from muse_exporter.demo.writer import SessionWriter
from muse_exporter.durations import DAY


class ScratchStore:
    """Creates sessions whose times count back from `now`. `cleanup` releases what they hold."""

    def __init__(self, folder: Path, now: float, cleanup: ExitStack) -> None:
        self.store = folder / "muse"
        self.repos = folder / "repos"
        self.state_dir = folder / "state"
        self.now = now
        self.cleanup = cleanup

    def open_session(
        self, name: str, repo: str, branch: str, files: Mapping[str, str], *, ago: float, alive: bool = True
    ) -> tuple[SessionWriter, ScriptedAgent]:
        """Starts a session `ago` seconds back, in a new repository that holds `files`."""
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
            fcntl.flock(self.cleanup.enter_context(lock.open()), fcntl.LOCK_EX)
        return log, ScriptedAgent(log, workspace)

    def seconds_until(self, log: SessionWriter, *, ago: float) -> float:
        """How long a step must take for the log's clock to reach `ago` seconds before now."""
        return self.now - ago - log.clock.now
