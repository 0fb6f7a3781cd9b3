"""Sets up the demo's sessions, keeps the live ones moving, and clears everything away afterwards."""

import heapq
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from muse_exporter.demo import stopped, working
from muse_exporter.demo.stage import Stage
from muse_exporter.durations import DAY
from muse_exporter.settings.model import Settings
from muse_exporter.storage.records import set_first_start

Story = Iterator[float]


@contextmanager
def running_demo(settings: Settings) -> Iterator[Settings]:
    """`settings` with a scratch store and state folder in place of the user's, which are never touched."""
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="muse-demo-"))).resolve()
        stage = Stage(folder, time.time(), cleanup)
        stories = write_sessions(stage)
        state_dir = folder / "state"
        # What ended before an exporter's first start is acknowledged and not counted, which would hide the demo.
        set_first_start(state_dir, stage.now - DAY)

        finished = threading.Event()
        player = threading.Thread(target=_play, args=(stories, finished), name="demo")
        player.start()
        cleanup.callback(player.join)
        cleanup.callback(finished.set)

        release_repos = tuple(str(stage.repos / repo) for repo in ("billing", "payments"))
        lanes = (replace(settings.default_lane, name="release", workspaces=release_repos),)
        yield replace(settings, logs=(stage.store,), progress=(), state_dir=state_dir, host="demo", lanes=lanes)


def write_sessions(stage: Stage) -> list[tuple[float, Story]]:
    """Writes every history. Returns the stories that go on, each with the seconds until its next move."""
    for write in (stopped.waiting, stopped.stale, stopped.failed, stopped.completed, stopped.interrupted):
        write(stage)
    return [(next(story), story) for story in (working.testing(stage), working.with_subagents(stage))]


def _play(stories: Sequence[tuple[float, Story]], finished: threading.Event) -> None:
    due = sorted((time.monotonic() + pause, place, story) for place, (pause, story) in enumerate(stories))
    while not finished.wait(due[0][0] - time.monotonic()):
        _, place, story = due[0]
        heapq.heapreplace(due, (time.monotonic() + next(story), place, story))
