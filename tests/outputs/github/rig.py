"""Sessions in real git repositories, followed by the tracker of `serve` with a clock that the test moves."""

import os
import time
from contextlib import ExitStack, closing
from dataclasses import replace
from unittest import mock

from muse_exporter.assess.fleet import assess_all
from muse_exporter.demo.writer import Clock
from muse_exporter.service.publisher import Publisher
from muse_exporter.settings import Settings
from muse_exporter.storage.database import connect
from muse_exporter.storage.writable_ledger import WritableLedger
from tests.support.github import REPOSITORY, GitHub
from tests.support.repositories import git
from tests.support.writer import SessionWriter


class Agent:
    """A session on a branch of its own clone. `origin` names GitHub, but pushes go to a folder."""

    def __init__(self, folder, clock, branch="feat", origin=f"git@github.com:{REPOSITORY}.git"):
        self.clock, self.branch, self.root = clock, branch, folder / branch
        self.root.mkdir(parents=True)
        git(folder, "init", "--bare", f"{branch}.git")
        self.git("init", "-b", branch)
        self.git("remote", "add", "origin", origin)
        self.git("config", "remote.origin.pushurl", str(folder / f"{branch}.git"))
        self.git("commit", "--allow-empty", "-m", f"Start {branch}")
        self.log = SessionWriter(folder / "muse", clock=clock, workspace=self.root, branch=branch, commit=self.head)
        self.log.start_run()

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")

    def git(self, *arguments):
        return git(self.root, *arguments, GIT_COMMITTER_DATE=f"{int(self.clock.now)} +0000")

    def commit(self):
        self.clock.advance(0.01)  # the log orders its commits by time
        self.git("add", ".")
        self.log.command("git commit -am Work", self.git("commit", "--allow-empty", "-m", "Work"))
        return self.head

    def push(self):
        """Commits and pushes, and returns the commit."""
        sha = self.commit()
        self.git("push", "origin", "HEAD")
        self.log.command("git push origin HEAD")
        return sha


class Rig(ExitStack):
    """The exporter without its threads, and the stand-in for GitHub."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.clock = folder, Clock(int(time.time()) - 3 * 3600)
        (folder / "muse" / "sessions").mkdir(parents=True)
        self.github = self.enter_context(GitHub(self.now))
        self.environ = dict(self.github.environ)
        self.settings = Settings(
            logs=(folder / "muse",), state_dir=folder / "state", github_repo=("acme/*",), github_comment=True
        )
        self._running = self.enter_context(ExitStack())
        self._publisher = None

    def now(self):
        return self.clock.now

    def agent(self, *arguments, **options):
        return Agent(self.folder, self.clock, *arguments, **options)

    def start(self, **changes):
        """Starts the exporter, or starts it again."""
        self._running.close()
        self.settings = replace(self.settings, **changes)
        self._running.enter_context(mock.patch.dict(os.environ, self.environ))
        connection = self._running.enter_context(closing(connect(self.settings.state_dir)))
        publisher = Publisher(self.settings, WritableLedger(connection, [], self.now()), self.now)
        self._publisher = self._running.enter_context(closing(publisher))
        self.watcher = publisher.github
        return self.wait(0)

    def wait(self, seconds):
        """Lets that time pass, and then the tracker and the watcher catch up with each other."""
        self.clock.advance(seconds + 1)
        self._poll()
        self.watcher.step()
        self.clock.advance(1)
        self._poll()
        return self

    def report(self, agent):
        self.clock.advance(5)  # a quiet session is reviewed this often
        self._poll()
        reports = assess_all(self._publisher.published.subjects, self.now())
        return next(report for report in reports if report.session_id == agent.log.session_id)

    def _poll(self):
        while not self._publisher.poll():
            pass
