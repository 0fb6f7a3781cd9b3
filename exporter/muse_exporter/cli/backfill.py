"""`muse-exporter backfill`."""

import math
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from muse_exporter.cli.importing import importing
from muse_exporter.cli.options import sending_options
from muse_exporter.errors import ExporterError, UsageError
from muse_exporter.settings import Settings
from muse_exporter.settings.loading import require_paths
from muse_exporter.settings.since import parse_since
from muse_exporter.views import local
from muse_exporter.words import counted


@click.command()
@click.option("--since", metavar="WHEN", help="Only what ended within a duration (7d) or after a date. [everything]")
@sending_options
def command(settings: Settings, since: str | None) -> None:
    """Send the spans of past logs, and exit.

    Nothing is sent for work that is still open. Exits 1 if any span was not accepted.
    """
    with importing():
        from muse_exporter.outputs.otlp.config import load_otlp_config
        from muse_exporter.outputs.otlp.one_off import deliver_all
        from muse_exporter.service.backfill import Backfill

    require_paths(settings)
    if (otlp := load_otlp_config(settings, os.environ)) is None:
        raise UsageError("--otlp-endpoint: backfill needs a backend to send to")
    backfill = Backfill(settings, -math.inf if since is None else parse_since(since))
    slices = backfill.start()
    with _progress_bar(backfill.total_bytes) as advance:
        tally = deliver_all(otlp, backfill.spans(slices, advance))
    for problem in backfill.problems:
        click.echo(local.problem(problem), err=True)
    spans, sessions = counted(tally.sent, "span"), counted(backfill.sessions, "session")
    click.echo(f"Sent {spans} from {sessions} to {otlp.display_url}.")
    if tally.not_accepted:
        missing = counted(tally.not_accepted, "span")
        raise ExporterError(f"the backend has not accepted {'at least ' * tally.gave_up}{missing}: {tally.last_error}")
    if backfill.cut_short:
        raise ExporterError(f"{counted(backfill.cut_short, 'session')} could not be read to the end")


@contextmanager
def _progress_bar(total_bytes: int) -> Iterator[Callable[[int], None]]:
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    columns = (*Progress.get_default_columns(), DownloadColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("Sending spans", total=total_bytes)
        yield lambda size: progress.advance(task, size)
