"""Kills `serve` with SIGKILL many times, and checks that no span is lost or altered and that counters are exact."""

import random
import shutil
import sys
import tempfile
from pathlib import Path

import click

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.outputs.otlp.crashes import survive_kills


@click.command(help=__doc__)
@click.option("--kills", default=200, show_default=True)
@click.option("--seed", type=int, default=lambda: random.randrange(10**6))
def main(kills: int, seed: int) -> None:
    folder = Path(tempfile.mkdtemp(prefix="muse-soak-"))
    click.echo(f"Seed {seed}. If a check fails, the logs and the state stay in {folder}.")
    figures = survive_kills(folder, kills, seed)
    shutil.rmtree(folder)
    click.echo("{kills} kills: all {spans} spans arrived, with {repeats} identical repeats.".format(**figures))
    click.echo("The counters are exact.")


if __name__ == "__main__":
    main()
