"""`muse-exporter test`"""

import sys
from pathlib import Path

import click

from muse_exporter.cli.messages import warn
from muse_exporter.cli.record_options import open_record, record_options


@click.command(
    "test",
    short_help="Run a test command and keep its count live.",
    options_metavar="[OPTIONS] --",
    context_settings={"allow_interspersed_args": False},
)
@record_options
@click.argument("arguments", metavar="COMMAND...", nargs=-1, required=True, type=click.UNPROCESSED)
def command(session: str | None, progress: Path | None, arguments: tuple[str, ...]) -> None:
    """Run a test command unchanged, and keep the count in this session's progress record live.

    Its input, output, signals and exit code pass through.

    \b
    muse-exporter test -- pytest -x
    """
    from muse_exporter.progress.test_wrapper.reporter import ProgressReporter
    from muse_exporter.progress.test_wrapper.run import run_tests
    from muse_exporter.test_counts import runner_named_in

    reporter = ProgressReporter(open_record(session, progress).update, warn, runner_named_in(arguments))
    sys.exit(run_tests(arguments, reporter))
