"""The page of a run with thousands of calls: its first view, and its updates."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import corpus
from benchmarks.rig import Result, Served, seconds_until, serving
from muse_exporter.demo.writer import SessionWriter
from muse_exporter.durations import DAY

_UPDATES = 10


def _command(number: int) -> str:
    return f"grep -rn handler_{number} src"


def write_run(store: Path, calls: int, until: float) -> SessionWriter:
    """An open run with that many tool calls, and as many model calls."""
    log = SessionWriter(store, at=until - 0.3 * calls)
    log.start_run()
    for thousand in range(0, calls, 1000):
        with log.buffered():
            for number in range(thousand, min(calls, thousand + 1000)):
                log.model_call(seconds=0.2)
                log.command(_command(number), seconds=0.1)
    return log


def _view(served: Served, log: SessionWriter, newest: str) -> float:
    """The seconds until the page is whole, with a row for the newest call."""
    path, row = f"/sessions/{log.session_id}", f'class="text">{newest}<'
    return seconds_until(lambda: row in served.get(path, accept="text/html"))


def _update(served: Served, log: SessionWriter, number: int) -> float:
    log.command(f"ls part_{number}")
    time.sleep(0.1)
    return _view(served, log, f"ls part_{number}")


def _updates(measure: str, seconds: list[float]) -> Result:
    median = statistics.median(seconds)
    return Result(measure, f"{median * 1000:.0f} ms", "50 ms", median < 0.05)


def _pages(folder: Path, calls: int, open_runs: int) -> Iterator[Result]:
    store, newest = folder / f"muse-{calls}", _command(calls - 1)
    old = write_run(store, calls, time.time() - 30 * DAY)
    old.end_run()
    corpus.write_old_sessions(store, min(calls, 10_000))
    logs = [write_run(store, calls, time.time() - 1) for _ in range(open_runs)]
    with serving(store, folder / f"state-{calls}") as served:
        before = served.megabytes
        first = statistics.median(_view(served, log, newest) for log in logs)
        yield Result(f"the page of a run with {calls:,} tool calls: first view", f"{first:.2f} s", "1.5 s", first < 1.5)
        updates = [_update(served, log, number) for number in range(_UPDATES) for log in logs]
        yield _updates(f"an update, with {open_runs} such open", updates)
        yield Result("memory for those", f"{served.megabytes - before:.0f} MB")
        whole = _view(served, old, newest)
        yield Result("the first view of an old one", f"{whole:.2f} s", "1.5 s", whole < 1.5)
        yield _updates("an update of it", [_view(served, old, newest) for _ in range(_UPDATES)])


def page(folder: Path) -> Iterator[Result]:
    for calls in (1000, 10_000):
        yield from _pages(folder, calls, open_runs=5)


def large_page(folder: Path) -> Iterator[Result]:
    return _pages(folder, 100_000, open_runs=1)
