"""`muse-exporter run`."""

import logging
import os
import sys
from dataclasses import replace

import click

from muse_exporter.cli.log_lines import log_to_stderr
from muse_exporter.cli.options import running_options
from muse_exporter.durations import parse_duration
from muse_exporter.model.vocabulary import Content
from muse_exporter.settings import Settings

_SET_IN_CI = ("CI", "GITHUB_ACTIONS", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION")


@click.command(
    short_help="Watch one headless run, as in CI, with no server.",
    options_metavar="[OPTIONS] --",
    context_settings={"allow_interspersed_args": False},
)
@click.option(
    "--fail-when-blocked",
    metavar="DURATION",
    type=parse_duration,
    help="End the command once it has waited this long for a person, and exit 3. [never]",
)
@running_options
@click.argument("arguments", metavar="COMMAND...", nargs=-1, required=True, type=click.UNPROCESSED)
def command(*, settings: Settings, fail_when_blocked: float | None, arguments: tuple[str, ...]) -> None:
    """Run a headless Muse unchanged, and deliver its spans, notifications and comment before exiting.

    Input, output and signals pass through. Delivery takes at most 20 s after the command ends, or 5 s after a signal.
    Exits with the command's code, or if that is 0: 1 for FAILED, 3 for BLOCKED, 4 for any other end than COMPLETED.

    \b
    muse-exporter run --fail-when-blocked 5m -- muse exec "Fix the build."
    """
    from muse_exporter.outputs.notify.routes import default_channels, open_routes
    from muse_exporter.outputs.otlp.config import load_otlp_config
    from muse_exporter.service.unattended.own_sidecar import OwnSidecar
    from muse_exporter.service.unattended.supervisor import Supervisor
    from muse_exporter.views.terminal.run_lines import RunLines

    log_to_stderr("muse-exporter: %(message)s")
    logging.getLogger("muse_exporter.service.unattended").setLevel(logging.INFO)
    content = settings.content if any(map(os.environ.get, _SET_IN_CI)) else Content.REDACTED
    lines = RunLines(content, settings.allowed_url_hosts)
    # The folder names ntfy's delayed message, which must not be that of `serve` or of another run.
    routes = open_routes(replace(settings, state_dir=settings.state_dir / f"run-{os.getpid()}"), default_channels())
    sidecar = OwnSidecar(settings, load_otlp_config(settings, os.environ), routes)
    sys.exit(Supervisor(arguments, settings, sidecar, lines, fail_when_blocked).run())
