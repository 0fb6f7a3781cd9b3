"""`muse-exporter status`."""

import locale
import logging
import time
from collections import Counter

import click

from muse_exporter.cli.github import ask_ci
from muse_exporter.cli.importing import importing
from muse_exporter.cli.options import reading_options
from muse_exporter.settings import Settings


@click.command()
@click.argument("session", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, as /api/sessions does.")
@click.option("--line", "as_line", is_flag=True, help="Print one short line, for a tmux or shell prompt.")
@click.option("--all", "everything", is_flag=True, help="Include sessions older than --retain.")
@reading_options
def command(settings: Settings, session: str | None, as_json: bool, as_line: bool, everything: bool) -> None:
    """Show what each session is doing. Needs no server.

    With SESSION (an id, a unique start or end of one, or Muse's name for it), show its full progress record.
    """
    if as_json and as_line:
        raise click.UsageError("give either --json or --line")

    with importing():
        from muse_exporter.sessions.reading import Overview, read_overview, read_session

    if as_line:
        logging.disable()  # a prompt has no room for warnings
    if session is None:
        overview = read_overview(settings, everything=everything, ask_ci=ask_ci(settings))
    else:
        _, timeline, problems = read_session(settings, session, ask_ci=ask_ci(settings))
        overview = Overview([timeline.report], problems, Counter(), older_sessions=0)
    if as_json:
        import msgspec

        from muse_exporter.views.session_json import sessions_json

        click.echo(msgspec.json.format(msgspec.json.encode(sessions_json(overview.reports, overview.problems))))
        return
    if as_line:
        from muse_exporter.views.terminal.status_line import status_line

        click.echo(status_line(overview.reports, locale.getencoding()))
        return

    from muse_exporter.views.terminal import output, record, table

    if session is not None:
        output.show(record.progress_record(overview.reports[0], time.time()))
    else:
        output.show(*table.overview(overview, settings, output.width(), time.time()))
    output.show_problems(overview.problems)
