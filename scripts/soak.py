"""Kills `serve` with SIGKILL many times, and checks that no span or incident is lost and that counters are exact."""

import os
import random
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.outputs.notify.crashes import tell_through_kills
from tests.outputs.otlp.crashes import survive_kills

# Every start reads the store again, so one store for all the kills would make a long soak quadratic.
KILLS_FOR_A_STORE = 40


@click.command(help=__doc__)
@click.option("--kills", default=200, show_default=True, help="Among spans. A quarter as many fall among incidents.")
@click.option("--seed", type=int, default=lambda: random.randrange(10**6))
def main(kills: int, seed: int) -> None:
    os.environ.update(MUSE_EXPORTER_NOTIFY="none", MUSE_EXPORTER_ESCALATE="none", MUSE_EXPORTER_CONFIG=os.devnull)
    folder = Path(tempfile.mkdtemp(prefix="muse-soak-"))
    click.echo(f"Seed {seed}. If a check fails, the logs and the state stay in {folder}.")
    rounds = [
        (folder / str(done), min(KILLS_FOR_A_STORE, kills - done), seed + done)
        for done in range(0, kills, KILLS_FOR_A_STORE)
    ]
    spans, incidents = Counter(), Counter()
    with ProcessPoolExecutor(2 * (os.cpu_count() or 1)) as pool:  # a round spends half of its time asleep
        for among_spans, among_incidents in pool.map(soak_one_store, *zip(*rounds, strict=True)):
            spans.update(among_spans)
            incidents.update(among_incidents)
    click.echo("{kills} kills: all {spans} spans arrived, with {repeats} identical repeats.".format(**spans))
    click.echo("The counters are exact.")
    click.echo("{kills} kills: all {incidents} incidents were told, with {repeats} repeats.".format(**incidents))
    shutil.rmtree(folder)


def soak_one_store(folder: Path, kills: int, seed: int) -> tuple[dict[str, int], dict[str, int]]:
    """Returns the figures of the kills among spans, and of those among incidents."""
    return survive_kills(folder, kills, seed), tell_through_kills(folder / "incidents", max(1, kills // 4), seed)


if __name__ == "__main__":
    main()
