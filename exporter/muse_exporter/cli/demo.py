"""`muse-exporter demo`"""

import signal
import sys
from dataclasses import replace

import click

from muse_exporter.cli.options import serving_options
from muse_exporter.settings.channels import ChannelUrls
from muse_exporter.settings.model import Settings


@click.command(short_help="Try it without Muse, on eight made-up sessions.")
@serving_options
def command(settings: Settings) -> None:
    """Serve eight made-up sessions: testing, waiting, asking, stale, with subagents, failed, completed, interrupted.

    They are written in Muse's format to a scratch folder, read like real ones, and removed at exit. The flags
    are those of `serve`, but --logs, --progress, --state-dir and --host have no effect. It notifies only
    the channels that are given as flags.
    """
    from muse_exporter.cli.serve import run_service
    from muse_exporter.demo.playback import running_demo

    for ending in (signal.SIGTERM, signal.SIGHUP):  # by default they would leave the scratch folder behind
        signal.signal(ending, lambda *_: sys.exit(0))
    flags = click.get_current_context().params
    lane = replace(
        settings.default_lane, notify=ChannelUrls.parse(flags["notify"]), escalate=ChannelUrls.parse(flags["escalate"])
    )
    with running_demo(replace(settings, default_lane=lane)) as scratch:
        run_service(scratch, demo=True)
