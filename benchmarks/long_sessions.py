"""A long session with thousands of children."""

import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks import corpus
from benchmarks.corpus import MB
from benchmarks.rig import Result, Served, serving
from muse_exporter.demo.writer import SessionWriter
from muse_exporter.durations import DAY


class _Cost(NamedTuple):
    start: float
    """In CPU seconds."""
    work: float
    """The percent of a core while the session makes five calls a second."""
    megabytes: float


def write_family(store: Path, children: int) -> SessionWriter:
    """An open session of about 14 KB for each child. One child in ten is a worker, and the rest are reminders."""
    log, chance = SessionWriter(store, at=time.time() - 6 * DAY, seed=children), random.Random(0)
    for _ in range(children // 10):
        with log.buffered():
            log.start_run()
            worker = log.spawn_worker()
            corpus.write_step(worker, chance)
            worker.report()
            for _ in range(9):
                reminder = log.spawn_reminder()
                with reminder.buffered():
                    reminder.model_call()
                    reminder.end_run()
            corpus.write_step(log, chance)
            log.end_run()
    log.clock.go_live()
    log.start_run()
    return log


def _cpu_seconds(served: Served) -> float:
    return sum(served.process.cpu_times()[:4])


def _start_and_work(log: SessionWriter, store: Path) -> _Cost:
    with serving(store, store.with_suffix(".state")) as served:
        at_start, started = _cpu_seconds(served), time.monotonic()
        for _ in range(25):
            log.command("ls", seconds=0)
            time.sleep(0.2)
        work = 100 * (_cpu_seconds(served) - at_start) / (time.monotonic() - started)
        return _Cost(at_start, work, served.megabytes)


def children(folder: Path) -> Iterator[Result]:
    yield from beside_one_log(folder, 7000)


def large_children(folder: Path) -> Iterator[Result]:
    yield from beside_one_log(folder, 70_000)


def beside_one_log(folder: Path, count: int) -> Iterator[Result]:
    store, plain_store = folder / "family", folder / "plain"
    family = write_family(store, count)
    size = sum(path.stat().st_size for path in store.rglob("*.jsonl"))
    plain = corpus.write_session(plain_store, size, seed=count)
    plain.clock.go_live()
    plain.start_run()
    many, one = _start_and_work(family, store), _start_and_work(plain, plain_store)
    measure = f"start on a {size / MB:.0f} MB session with {count:,} children, and on one log as large"
    yield Result(measure, f"{many.start:.2f} and {one.start:.2f} CPU seconds", "2 times", many.start <= 2 * one.start)
    yield Result("then, at five calls a second", f"{many.work:.1f}% and {one.work:.1f}% of a core")
    yield Result("memory then", f"{many.megabytes:.0f} MB and {one.megabytes:.0f} MB")
