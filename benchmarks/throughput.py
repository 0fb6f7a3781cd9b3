"""Reading speed: against other tools, and as a log grows."""

import shutil
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import corpus
from benchmarks.corpus import MB
from benchmarks.rig import EXPORTER, Result, receiving, seconds_to_run, serving

_ROUNDS = 5
_TARGETS = {"jq": 3, "mtail": 2}
_BARE_DECODING = """
import sys, msgspec
class Envelope(msgspec.Struct):
    payload_type: str = ""
decode = msgspec.json.Decoder(Envelope).decode
for path in sys.argv[1:]:
    for line in open(path, "rb"):
        decode(line)
"""


def backfill(folder: Path) -> Iterator[Result]:
    yield from _backfill(folder, 300 * MB, _ROUNDS, ("jq", "mtail", "bare msgspec"))


def large_backfill(folder: Path) -> Iterator[Result]:
    yield from _backfill(folder, 3000 * MB, 1, ("jq",))


def _backfill(folder: Path, size: int, count: int, rivals: tuple[str, ...]) -> Iterator[Result]:
    """The median of `count` rounds."""
    logs = corpus.write_store(folder / "muse", size)
    megabytes = sum(path.stat().st_size for path in logs) / MB
    records = sum(path.read_bytes().count(b"\n") for path in logs)
    program = folder / "lines.mtail"
    program.write_text("counter lines_total\n/$/ {\n  lines_total++\n}\n")
    mtail = ["mtail", "--one_shot", "--logtostderr", "--address=127.0.0.1", "--port=0", f"--progs={program}"]
    with receiving() as receiver:
        commands: dict[str, list[str | Path]] = {
            "backfill": [EXPORTER, "backfill", "--logs", folder / "muse", "--otlp-endpoint", receiver.url],
            "jq": ["jq", "-r", ".payload_type", *logs],
            "mtail": [*mtail, "--logs=" + ",".join(map(str, logs))],
            "bare msgspec": [sys.executable, "-c", _BARE_DECODING, *logs],
        }
        installed = {name: commands[name] for name in ("backfill", *rivals) if shutil.which(commands[name][0])}
        rounds = [{name: seconds_to_run(command) for name, command in installed.items()} for _ in range(count)]
    seconds = {name: statistics.median(times[name] for times in rounds) for name in installed}
    work = f"{megabytes:.0f} MB, {records:,} records, {len(logs)} sessions, {receiver.spans // count:,} spans"
    yield Result(f"backfill of {work}", f"{seconds['backfill']:.2f} s, {megabytes / seconds['backfill']:.0f} MB/s")
    for name in rivals:
        if name not in seconds:
            yield Result(f"its speed against {name}", "not installed")
            continue
        ratio, target = seconds[name] / seconds["backfill"], _TARGETS.get(name)
        value = f"{ratio:.2f} times ({seconds[name]:.2f} s)"
        yield Result(
            f"its speed against {name}", value, *((f"{target} times", ratio >= target) if target else ("", None))
        )


def growth(folder: Path) -> Iterator[Result]:
    seconds, megabytes = {}, {}
    for size in (33, 330):
        store = folder / f"muse-{size}"
        corpus.write_session(store, size * MB, seed=size)
        with serving(store, folder / f"state-{size}", "--retain", "30d") as served:
            seconds[size], megabytes[size] = served.ready_after, served.megabytes
    times, memory = f"{seconds[33]:.2f} s, {seconds[330]:.2f} s", f"{megabytes[33]:.0f} MB, {megabytes[330]:.0f} MB"
    yield Result("ready beside one log of 33 MB, of 330 MB", times, "linear", seconds[330] <= 10 * seconds[33])
    yield Result("memory then", memory, "flat", megabytes[330] <= 1.1 * megabytes[33])
