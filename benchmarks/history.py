"""What the running service pays for sessions and jobs that are over, at the usual size and at ten times it."""

import json
import os
import statistics
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import muse_exporter.cli  # noqa: F401 (collects garbage as `serve` does)
from benchmarks import corpus
from benchmarks.rig import EXPORTER, Result, receiving, seconds_to_run, serving
from muse_exporter.demo.writer import SessionWriter
from muse_exporter.durations import DAY, HOUR, format_instant
from muse_exporter.service.publisher import Publisher
from muse_exporter.settings import Settings
from muse_exporter.storage.database import connect
from muse_exporter.storage.records import set_first_start
from muse_exporter.storage.writable_ledger import WritableLedger
from muse_exporter.tail.catalog import Catalog
from muse_exporter.tail.dormant import DormantLogs
from muse_exporter.tail.events import FileEvents

SETTLES_FOR = 35
AVERAGED_OVER = 30
_RECORDS_IN_A_FOLDER = 3000


def idle(folder: Path) -> Iterator[Result]:
    yield from beside_old(folder, 15_000, has_targets=True)


def large_idle(folder: Path) -> Iterator[Result]:
    yield from beside_old(folder, 150_000, has_targets=False)


def finished(folder: Path) -> Iterator[Result]:
    yield from beside_finished(folder, 3000)


def large_finished(folder: Path) -> Iterator[Result]:
    yield from beside_finished(folder, 30_000)


def beside_old(folder: Path, count: int, *, has_targets: bool) -> Iterator[Result]:
    def result(measure: str, value: float, form: str, target: float) -> Result:
        if not has_targets:
            return Result(measure, form.format(value))
        return Result(measure, form.format(value), form.format(target), value < target)

    store = folder / "muse"
    corpus.write_old_sessions(store, count)
    live = SessionWriter(store)
    live.start_run()
    live.model_call()  # so that prices are loaded
    live.begin_command("pytest")
    with (
        receiving() as peer,
        serving(store, folder / "state", "--otlp-endpoint", peer.url, "--notify", peer.url) as served,
    ):
        yield result(f"ready beside {count:,} old sessions", served.ready_after, "{:.2f} s", 5)
        time.sleep(SETTLES_FOR)
        yield result("idle CPU", served.cpu_percent(AVERAGED_OVER), "{:.2f}% of a core", 0.3)
        yield result("memory", served.megabytes, "{:.0f} MB", 90)
    seconds = statistics.median(seconds_to_run([EXPORTER, "status", "--logs", store]) for _ in range(5))
    yield result("status", seconds, "{:.2f} s", 1.5)
    sweep = _percent_of_sweep_without_events(store)
    yield Result("the sweep where there are no file events", f"{sweep:.1f}% of a core")


def _percent_of_sweep_without_events(store: Path, seconds: int = 10) -> float:
    dormant = DormantLogs(FileEvents())
    for found in Catalog([store]).discover(time.time()):
        dormant.add(found.path, found.stamp)
    started = time.thread_time()
    for _ in range(seconds):
        list(dormant.changed(sweeps=True))
    return 100 * (time.thread_time() - started) / seconds


def beside_finished(folder: Path, count: int) -> Iterator[Result]:
    store, state = folder / "muse", folder / "state"
    _write_finished_sessions(store, folder / "workspaces", count)
    jobs = _write_old_jobs(folder / "jobs", count)
    set_first_start(state, time.time() - DAY)
    with serving(store, state, *(f"--progress={each}" for each in jobs)) as served:
        yield Result(f"ready beside {count:,} finished sessions", f"{served.ready_after:.1f} s")
        time.sleep(SETTLES_FOR)
        cpu = served.cpu_percent(AVERAGED_OVER)
        measure = f"idle beside {count:,} finished sessions and {count:,} old job records"
        yield Result(measure, f"{cpu:.2f}% of a core, {served.megabytes:.0f} MB", "1%", cpu < 1)
    longest = max(seconds_of_retiring_passes(Settings(logs=(store,), progress=tuple(jobs), state_dir=state)))
    yield Result("retiring them all at once: the longest pass", f"{longest * 1000:.0f} ms", "100 ms", longest < 0.1)


def seconds_of_retiring_passes(settings: Settings) -> Iterator[float]:
    """Runs the tracker in this process, and moves its clock past `--retain`."""
    ahead = 0.0
    with closing(connect(settings.state_dir)) as connection:
        ledger = WritableLedger(connection, [], time.time())
        with closing(Publisher(settings, ledger, lambda: time.time() + ahead)) as publisher:
            while not publisher.poll():
                pass
            ahead = settings.retain
            while publisher.tracker.listing.subjects:
                started = time.thread_time()
                publisher.poll()
                yield time.thread_time() - started


def _write_finished_sessions(store: Path, workspaces: Path, count: int) -> None:
    """Short runs of the last twelve hours, each with an edit, in a hundred workspaces."""
    for number in range(count):
        (workspace := workspaces / str(number % 100)).mkdir(parents=True, exist_ok=True)
        at = time.time() - HOUR - 11 * HOUR * number / count
        log = SessionWriter(store, at=at, seed=f"finished {number}", workspace=workspace, header=False)
        with log.buffered():
            log.open()
            log.start_run()
            log.model_call()
            log.call("edit_file", path="src/app.py", find="old", replace="new")
            log.command("ls")
            log.end_run()
            log.end()
        log.write_lock_file()


def _write_old_jobs(parent: Path, count: int) -> list[Path]:
    at = time.time() - 30 * DAY
    for number in range(count):
        path = parent / str(number // _RECORDS_IN_A_FOLDER) / f"job-{number}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"state": "COMPLETED", "lastHeartbeatAt": format_instant(at)}))
        os.utime(path, (at, at))
    return sorted(parent.iterdir())
