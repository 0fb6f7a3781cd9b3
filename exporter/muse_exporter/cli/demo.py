"""`muse-exporter demo`"""

import signal
import sys

import click

from muse_exporter.cli.options import serving_options
from muse_exporter.settings.model import Settings


@click.command(short_help="Try it without Muse, on seven made-up sessions.")
@serving_options
def command(settings: Settings) -> None:
    """Serve seven made-up sessions: testing, waiting, stale, with subagents, failed, completed and interrupted.

    They are written in Muse's format to a scratch folder, read like real ones, and removed at exit. The flags
    are those of `serve`, but --logs, --progress, --state-dir and --host have no effect.
    """
    from muse_exporter.cli.serve import run_service
    from muse_exporter.demo.playback import running_demo

    for ending in (signal.SIGTERM, signal.SIGHUP):  # by default they would leave the scratch folder behind
        signal.signal(ending, lambda *_: sys.exit(0))
    with running_demo(settings) as scratch:
        run_service(scratch, demo=True)
