"""Kills `serve` with SIGKILL many times, and checks that no span or incident is lost and that counters are exact."""

import os
import random
import shutil
import sys
import tempfile
from pathlib import Path

import click

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.outputs.notify.crashes import tell_through_kills
from tests.outputs.otlp.crashes import survive_kills


@click.command(help=__doc__)
@click.option("--kills", default=200, show_default=True)
@click.option("--seed", type=int, default=lambda: random.randrange(10**6))
def main(kills: int, seed: int) -> None:
    os.environ.update(MUSE_EXPORTER_NOTIFY="none", MUSE_EXPORTER_ESCALATE="none", MUSE_EXPORTER_CONFIG=os.devnull)
    folder = Path(tempfile.mkdtemp(prefix="muse-soak-"))
    click.echo(f"Seed {seed}. If a check fails, the logs and the state stay in {folder}.")
    figures = survive_kills(folder, kills, seed)
    click.echo("{kills} kills: all {spans} spans arrived, with {repeats} identical repeats.".format(**figures))
    click.echo("The counters are exact.")
    told = tell_through_kills(folder / "incidents", max(1, kills // 4), seed)
    click.echo("{kills} kills: all {incidents} incidents were told, with {repeats} repeats.".format(**told))
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
