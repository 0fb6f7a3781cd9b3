"""The running service: how fresh it is, and what it costs when busy."""

import multiprocessing
import os
import random
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import corpus
from benchmarks.corpus import MB
from benchmarks.rig import EXPORTER, Result, Served, p95, receiving, seconds_to_run, seconds_until, serving
from muse_exporter.demo.writer import SessionWriter
from muse_exporter.storage.records import set_first_start

_LAG = "muse_exporter_lag_bytes"
_BUSY_SECONDS = 30


def _live_session(store: Path) -> SessionWriter:
    log = SessionWriter(store)
    log.start_run()
    return log


def _seconds_to_metrics(served: Served, log: SessionWriter) -> float:
    time.sleep(random.uniform(0, 0.3))  # or the samples would fall in step with the tracker's rounds
    log.end_run()
    run_id = log.start_run()
    return seconds_until(lambda: run_id in served.get("/metrics"))


def freshness(folder: Path) -> Iterator[Result]:
    store, state = folder / "muse", folder / "state"
    large = [corpus.write_session(folder / "elsewhere", 100 * MB, seed) for seed in range(5)]
    log = _live_session(store)
    set_first_start(state, 0)  # so that the large logs are counted and sent, and not only folded
    with receiving() as receiver, serving(store, state, "--otlp-endpoint", receiver.url) as served:
        quiet = [_seconds_to_metrics(served, log) for _ in range(60)]
        busy = []
        for each in large:
            each.folder.rename(log.folder.with_name(each.session_id))
            seconds_until(lambda: served.total(_LAG))
            while served.total(_LAG):
                busy.append(_seconds_to_metrics(served, log))
    with serving(folder / "crowded", folder / "crowded-state") as served:
        logs = [_live_session(folder / "crowded") for _ in range(10)]
        among_ten = [_seconds_to_metrics(served, random.choice(logs)) for _ in range(60)]
    for measure, samples, target in (
        ("a record appended, to /metrics", quiet, 50),
        ("with ten sessions at work", among_ten, 50),
        ("while 100 MB are caught up", busy, 250),
    ):
        value = p95(samples) * 1000
        yield Result(measure, f"p95 {value:.0f} ms of {len(samples)}", f"{target} ms", value < target)


def notification(folder: Path) -> Iterator[Result]:
    store, delays = folder / "muse", []
    _live_session(store)
    with receiving() as hook, serving(store, folder / "state", "--notify", hook.url, "--notify-after", "1s"):
        for told in range(20):
            log = _live_session(store)
            time.sleep(random.uniform(0, 1))  # or the samples would fall in step with the tracker's rounds
            log.ask("Which database?")
            delays.append(seconds_until(lambda: hook.notices > told) - 1)  # noqa: B023 (called at once)
    worst = max(delays)
    yield Result("an incident being due, to its notification", f"worst {worst:.2f} s of 20", "2 s", worst < 2)


def _write_steadily(logs: list[SessionWriter], records_per_second: int) -> None:
    chance, started, written = random.Random(0), time.monotonic(), 0
    while time.monotonic() - started < _BUSY_SECONDS:
        log = chance.choice(logs)
        before = log.sequence
        with log.buffered():
            corpus.write_step(log, chance)
        written += log.sequence - before
        time.sleep(max(0, started + written / records_per_second - time.monotonic()))


def busy(folder: Path) -> Iterator[Result]:
    store = folder / "muse"
    logs = [_live_session(store) for _ in range(200)]
    writer = multiprocessing.get_context("spawn").Process(target=_write_steadily, args=(logs, 2000))
    probe = _live_session(store)
    with receiving() as receiver, serving(store, folder / "state", "--otlp-endpoint", receiver.url) as served:
        writer.start()
        scrapes, delays = [], []
        while writer.is_alive():
            scrapes.append(seconds_until(lambda: served.get("/metrics")))
            delays.append(_seconds_to_metrics(served, probe))
            time.sleep(0.3)
        rate = served.total("muse_exporter_records_total") / _BUSY_SECONDS
    early, late = (statistics.median(half) for half in (delays[: len(delays) // 2], delays[len(delays) // 2 :]))
    measure = f"a scrape of 200 sessions at {rate:,.0f} records a second"
    yield Result(measure, f"p95 {p95(scrapes) * 1000:.0f} ms", "150 ms", p95(scrapes) < 0.15)
    lag = f"{early * 1000:.0f} ms, then {late * 1000:.0f} ms"
    yield Result("lag in the first and second 15 s", lag, "not growing", late < early + 0.1)


def beat(folder: Path) -> Iterator[Result]:
    command = [EXPORTER, "beat", "--session", "bench", "--phase", "TESTING", "--tests", "84/127"]
    seconds = statistics.median(seconds_to_run(command, cwd=folder) for _ in range(21))
    yield Result("beat", f"{seconds * 1000:.0f} ms", "150 ms", seconds < 0.15)


def _ask_once(log: SessionWriter, folder: Path, environment: dict[str, str]) -> tuple[float, float]:
    """The seconds until the question is open, and from the answer until `ask` has exited."""
    texts = ["--about-to", "drop the table", "--why", "unused", "--considered", "an archive", "--if-no", "it stays"]
    command, started = [EXPORTER, "ask", "--session", log.session_id, *texts], time.perf_counter()
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=quiet, stderr=quiet) as asking:
        seconds_until(lambda: any(folder.glob(".muse-progress/*.ask/*.json")), pause=0.002)
        opened_after = time.perf_counter() - started
        subprocess.run([EXPORTER, "answer", log.session_id, "yes"], env=environment, stdout=quiet, check=True)
        asking.wait()
        ended_at = time.time()
    return opened_after, ended_at - max(each.stat().st_mtime for each in folder.glob("muse-exporter/answers/*"))


def ask(folder: Path) -> Iterator[Result]:
    log = SessionWriter(folder / "muse", workspace=folder)
    log.start_run()
    environment = os.environ | dict.fromkeys(("XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"), str(folder))
    starts, returns = zip(*(_ask_once(log, folder, environment) for _ in range(11)), strict=True)
    start, slowest = statistics.median(starts), max(returns)
    yield Result("ask, until its question is open", f"{start * 1000:.0f} ms", "200 ms", start < 0.2)
    yield Result("from the answer until ask exits", f"{slowest * 1000:.0f} ms", "1 s", slowest < 1)
