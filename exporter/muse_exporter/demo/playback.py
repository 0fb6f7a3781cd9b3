"""Sets up the demo's sessions, keeps the live ones moving, and clears everything away afterwards."""

import heapq
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from muse_exporter.demo.asking_session import asks_the_visitor
from muse_exporter.demo.live_sessions import testing, with_subagents
from muse_exporter.demo.night_session import completed
from muse_exporter.demo.scratch_store import ScratchStore
from muse_exporter.demo.stopped_sessions import failed, interrupted, stale, waiting
from muse_exporter.durations import DAY
from muse_exporter.settings.model import Settings
from muse_exporter.storage.records import set_first_start

LiveSession = Iterator[float]
"""Writes its next records at each step, and yields the seconds until the one after."""


@contextmanager
def running_demo(settings: Settings) -> Iterator[Settings]:
    """Runs the demo, and yields `settings` with a scratch store and state folder in place of the user's."""
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="muse-demo-"))).resolve()
        scratch = ScratchStore(folder, time.time(), cleanup)
        sessions = write_sessions(scratch)
        state_dir = scratch.state_dir
        # What ended before an exporter's first start is acknowledged and not counted, which would hide the demo.
        set_first_start(state_dir, scratch.now - DAY)

        finished = threading.Event()
        player = threading.Thread(target=_play, args=(sessions, finished), name="demo")
        player.start()
        cleanup.callback(player.join)
        cleanup.callback(finished.set)

        release_repos = tuple(str(scratch.repos / repo) for repo in ("billing", "payments"))
        lanes = (replace(settings.default_lane, name="release", workspaces=release_repos),)
        yield replace(settings, logs=(scratch.store,), progress=(), state_dir=state_dir, host="demo", lanes=lanes)


def write_sessions(scratch: ScratchStore) -> list[tuple[float, LiveSession]]:
    """Writes every session's past. Returns the live sessions, each with the seconds until its next step."""
    for write in (waiting, stale, failed, completed, interrupted):
        write(scratch)
    asker = scratch.cleanup.enter_context(closing(asks_the_visitor(scratch)))
    live = testing(scratch), with_subagents(scratch), asker
    return [(next(session), session) for session in live]


def _play(sessions: Sequence[tuple[float, LiveSession]], finished: threading.Event) -> None:
    due = sorted((time.monotonic() + pause, place, session) for place, (pause, session) in enumerate(sessions))
    while not finished.wait(due[0][0] - time.monotonic()):
        _, place, session = due[0]
        heapq.heapreplace(due, (time.monotonic() + next(session), place, session))
