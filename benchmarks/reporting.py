"""The report on a busy day, against sending that day's spans."""

import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import corpus
from benchmarks.corpus import MB
from benchmarks.rig import EXPORTER, Result, receiving, seconds_to_run
from muse_exporter.durations import HOUR

_ROUNDS = 3
_PEAK_KILOBYTES = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // (1024 if sys.platform == "darwin" else 1))
"""


def report(folder: Path, sessions: int = 50, size: int = 300 * MB, old: int = 15_000) -> Iterator[Result]:
    day, past = folder / "day", folder / "past"
    corpus.write_old_sessions(past, old)
    reporting: list[str | Path] = [EXPORTER, "report", "--since", "24h", "--logs", day, "--logs", past]
    peaks = []
    for seed in range(sessions):
        corpus.write_session(day, size // sessions, seed, ago=20 * HOUR)
        if seed + 1 in (sessions // 5, sessions):
            peaks.append(int(subprocess.check_output([sys.executable, "-c", _PEAK_KILOBYTES, *reporting])) / 1000)
    with receiving() as receiver:
        sending: list[str | Path] = [EXPORTER, "backfill", "--logs", day, "--otlp-endpoint", receiver.url]
        # Without the old sessions, which backfill would open and the report does not.
        rounds = [(seconds_to_run(reporting), seconds_to_run(sending)) for _ in range(_ROUNDS)]
    reported, sent = map(statistics.median, zip(*rounds, strict=True))
    work = f"report on {sessions} sessions and {size // MB} MB, beside {old:,} old ones"
    yield Result(work, f"{reported:.2f} s", f"backfill's {sent:.2f} s for the day alone", reported <= sent)
    few, many = peaks
    yield Result(
        "its largest process, for a fifth of them and for all",
        f"{few:.0f} MB, {many:.0f} MB",
        "flat",
        many <= 1.1 * few,
    )
