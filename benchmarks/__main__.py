"""Runs the named measurements, or all, and prints a Markdown table."""

import os
import platform
import sys
import tempfile
from pathlib import Path

from benchmarks import github, history, liveness, long_sessions, pages, reporting, throughput

MEASUREMENTS = {
    measure.__name__: measure
    for measure in (
        throughput.backfill,
        throughput.growth,
        reporting.report,
        liveness.freshness,
        liveness.notification,
        github.requests,
        history.idle,
        history.finished,
        liveness.busy,
        long_sessions.children,
        pages.page,
        liveness.beat,
        liveness.ask,
        throughput.large_backfill,
        history.large_idle,
        history.large_finished,
        long_sessions.large_children,
        pages.large_page,
    )
}


def main(names: list[str]) -> None:
    if unknown := set(names) - set(MEASUREMENTS):
        sys.exit(f"no measurement {', '.join(unknown)}; there are: {', '.join(MEASUREMENTS)}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    os.environ["MUSE_EXPORTER_NOTIFY"] = "none"  # made-up sessions must reach nobody
    print(f"{os.cpu_count()} cores, {platform.machine()}, {platform.system()}, Python {platform.python_version()}\n")
    print("| measure | result | target | holds |\n|---|---|---|---|")
    for name in names or MEASUREMENTS:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["XDG_STATE_HOME"] = os.environ["XDG_CONFIG_HOME"] = folder
            for measure, value, target, holds in MEASUREMENTS[name](Path(folder)):
                print(f"| {measure} | {value} | {target} | {'' if holds is None else 'yes' if holds else 'NO'} |")
                sys.stdout.flush()


if __name__ == "__main__":
    main(sys.argv[1:])
