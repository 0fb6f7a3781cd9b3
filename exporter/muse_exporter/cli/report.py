"""`muse-exporter report`."""

import click

from muse_exporter.cli.github import ask_ci
from muse_exporter.cli.importing import importing
from muse_exporter.cli.options import reading_options
from muse_exporter.errors import UsageError
from muse_exporter.settings import Settings
from muse_exporter.settings.loading import require_paths


@click.command(short_help="Say what happened, where the time went and what it cost.")
@click.argument("session", required=False)
@click.option("--since", metavar="WHEN", help="A duration back from now, or a date and time. [12h, or all of SESSION]")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, as /api/report does.")
@click.option("--markdown", "as_markdown", is_flag=True, help="Print Markdown, with only what --content lets leave.")
@reading_options
def command(settings: Settings, session: str | None, since: str | None, as_json: bool, as_markdown: bool) -> None:
    """Say what still needs you, what each session did, where its time went and what it cost. Needs no server.

    With SESSION, list all that this one did. Its Markdown is a checkpoint to resume from.
    """
    with importing():
        from muse_exporter.service.reporting import read_period, start_of

    if as_json and as_markdown:
        raise UsageError("give --json or --markdown, not both")
    require_paths(settings)
    period = read_period(settings, start_of(since, session), session, ask_ci(settings))
    if as_json:
        from muse_exporter.views.period.json import period_json
        from muse_exporter.views.quoting import to_json

        click.echo(to_json(period_json(period)), nl=False)
    elif as_markdown:
        from muse_exporter.views.outbound import Outbound
        from muse_exporter.views.period.markdown import period_markdown

        outbound = Outbound(settings.content, settings.allowed_url_hosts)
        click.echo(period_markdown(period, outbound, as_checkpoint=session is not None).encode(), nl=False)
    else:
        from muse_exporter.views.terminal import output
        from muse_exporter.views.terminal.period import period_report

        output.show(*period_report(period, in_full=session is not None))
        output.show_problems(period.problems)
