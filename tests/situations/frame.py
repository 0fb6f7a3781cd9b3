"""The frame of the table of situations. Each `kinds_*.py` beside it adds kinds with `@situation`.

A kind writes a session forward in time, varied by `scene.random`, and is judged at the moment where it stops. Its label
names the alerts that a person must get, and none if nobody is needed. The labels are model-labelled.
"""

import fcntl
import json
import os
import random
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple

from muse_exporter.assess.fleet import assess_all
from muse_exporter.demo.writer import Clock
from muse_exporter.durations import DAY, MINUTE, format_instant
from muse_exporter.sessions.acknowledging import AckRequest, acknowledge
from muse_exporter.sessions.live_tracker import LiveTracker
from muse_exporter.settings import Settings
from muse_exporter.storage.ledger import read_ledger
from muse_exporter.storage.records import set_first_start
from tests.support.writer import SessionWriter

_NO_SUCH_PID = 2**22 + 1
_MODULES = ("billing", "ledger", "orders", "refunds", "search", "sessions", "shipping", "tax", "users", "webhooks")


class Situation(NamedTuple):
    name: str
    write: Callable
    alerts: frozenset[str]


TABLE: list[Situation] = []


def situation(*alerts):
    """Adds a kind. `alerts` are the warning and critical alerts that it must raise, and no others."""

    def add(write):
        TABLE.append(Situation(write.__name__, write, frozenset(alerts)))
        return write

    return add


class Scene(ExitStack):
    """A store, a state folder and a clock. `log` is a session whose run has just started, and whose process is alive.

    The session or job that is judged is `judged`, which is that of `log` unless a kind sets it.
    """

    def __init__(self, folder, seed):
        super().__init__()
        self.random = random.Random(seed)
        self.clock = Clock(int(time.time()) - 10 * DAY)
        self.workspace = folder / "app"
        self.settings = Settings(logs=(folder / "muse",), state_dir=folder / "state", progress=(folder / "jobs",))
        for each in (self.workspace, *self.settings.progress):
            each.mkdir(parents=True)
        self._locks = {}
        self.ci = None
        """What GitHub says of the commit that was pushed."""
        self.log = self.new_session()
        self.judged = self.log.session_id

    def new_session(self):
        """Another live session in the same workspace, with its run started."""
        log = SessionWriter(
            self.settings.logs[0],
            clock=self.clock,
            seed=self.random.random(),
            workspace=self.workspace,
            pid=os.getpid(),
        )
        self.revive(log)
        log.start_run()
        return log

    def wait(self, least, most=None):
        """Lets between `least` and `most` minutes pass."""
        self.clock.advance(self.random.uniform(least, most or least) * MINUTE)

    def pick(self, *choices):
        return self.random.choice(choices)

    def work(self, minutes=0, log=None):
        """Ordinary work for at least that long: each step reads and edits a file that is new to it."""
        log, until = log or self.log, self.clock.now + minutes * MINUTE
        while True:
            path = f"src/{self.pick(*_MODULES)}/{self.pick(*_MODULES)}_{self.random.randrange(10**6)}.py"
            with log.buffered():
                log.model_call(seconds=self.random.uniform(2, 20))
                log.call("read_file", path=path, result=f"# {path}")
                log.call("edit_file", path=path, find="limit = 1", replace="limit = 2")
            if self.clock.now >= until:
                return
            self.wait(4, 8)

    def kill(self, log=None):
        """The process ends, and writes nothing."""
        log = log or self.log
        self._locks.pop(log.session_id).close()
        log.lock_path.write_text(f"pid={_NO_SUCH_PID}\nhost={socket.gethostname()}\n")

    def revive(self, log=None):
        """A process takes the session's lock."""
        log = log or self.log
        log.lock_path.write_text(f"pid={os.getpid()}\nhost={socket.gethostname()}\n")
        self._locks[log.session_id] = lock = self.enter_context(log.lock_path.open())
        fcntl.flock(lock, fcntl.LOCK_EX)

    def hide_process(self):
        """The process cannot be seen, as with a log from another host."""
        self._locks.pop(self.log.session_id).close()
        self.log.lock_path.unlink()

    def declare(self, **fields):
        """Writes the session's progress record."""
        self._record(self.workspace / ".muse-progress" / f"{self.log.session_id}.json", fields)

    def job(self, **fields):
        """Writes the progress record of a job that has no log, and makes that job the one judged."""
        self.judged = f"nightly-{self.log.session_id}"
        self._record(self.settings.progress[0] / f"{self.judged}.json", fields)

    def first_start(self):
        """The exporter starts for the first time."""
        set_first_start(self.settings.state_dir, self.clock.now)

    def acknowledge(self, **request):
        self.clock.advance(1)
        acknowledge(self.settings.state_dir, *self.look(), AckRequest(**request), self.clock.now)
        self.clock.advance(1)

    def look(self):
        """The judged subject and its report, as an exporter that starts now finds them."""
        tracker = LiveTracker(
            self.settings, read_ledger(self.settings.state_dir), lambda *_: None, lambda: self.clock.now
        )
        tracker.collector.ask_ci = lambda *_: self.ci
        while not tracker.poll().is_caught_up:
            pass
        assert tracker.problems() == []
        subjects = {each.log.session_id: each for each in tracker.observations()} | tracker.jobs
        reports = {report.session_id: report for report in assess_all(subjects.values(), self.clock.now)}
        tracker.close()
        return subjects[self.judged], reports[self.judged]

    def _record(self, path, fields):
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"lastHeartbeatAt": format_instant(self.clock.now), **fields}))
        os.utime(path, (self.clock.now, self.clock.now))
