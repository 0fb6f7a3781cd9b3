"""`muse-exporter trace`."""

import time

import click

from muse_exporter.cli.options import reading_options
from muse_exporter.errors import UsageError
from muse_exporter.settings import Settings


@click.command()
@click.argument("session")
@click.option("--run", "run_id", metavar="ID", help="A run or trace id, or a unique start or end of one. [the latest]")
@reading_options
def command(settings: Settings, session: str, run_id: str | None) -> None:
    """Show a run's calls as a waterfall, open ones included."""
    from muse_exporter.model.steps import trace_id_of
    from muse_exporter.sessions.reading import load_timeline
    from muse_exporter.sessions.store import match_id
    from muse_exporter.views import safe
    from muse_exporter.views.terminal import output, waterfall

    timeline = load_timeline(settings, session)
    runs = {name: run for run in timeline.runs for name in (run.run_id, trace_id_of(run.run_id))}
    if run_id is None and not runs:
        click.echo(f"{safe.identifier(timeline.report.session_id)} has had no run with tool calls to show.")
    else:
        by_digits = {name.replace("-", ""): run for name, run in runs.items()}
        wanted = match_id((run_id or timeline.report.trace_id or "").replace("-", ""), by_digits, "runs")
        if wanted is None:
            raise UsageError(f"--run: this session has no run {run_id!r}; its latest is {timeline.report.run_id}")
        output.show(*waterfall.waterfall(timeline, by_digits[wanted], output.width(), time.time()))
    output.show_problems(timeline.problems)
