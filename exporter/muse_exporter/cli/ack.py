"""`muse-exporter ack`."""

import os
import time
from typing import TYPE_CHECKING

import click

from muse_exporter.cli.options import reading_options
from muse_exporter.durations import format_age, parse_duration
from muse_exporter.errors import UsageError
from muse_exporter.settings import Settings
from muse_exporter.views import safe

if TYPE_CHECKING:
    from muse_exporter.sessions.findings import Finding


@click.command(short_help="Say that you have seen a session's alerts.")
@click.argument("session")
@click.option("--by", metavar="NAME", help="Who has seen it. [your user name]")
@click.option("--for", "lasts", metavar="DURATION", type=parse_duration, help="Let the alerts return after this long.")
@click.option("--note", metavar="TEXT", help="A word for whoever looks next.")
@click.option("--undo", is_flag=True, help="Take the acknowledgement back, and let the alerts return.")
@click.option("--call", metavar="ID", help="Answer for one call instead, as `recover` asks you to.")
@click.option("--happened", is_flag=True, help="You checked, and the call's effect took place.")
@click.option("--did-not-happen", is_flag=True, help="You checked, and it did not.")
@click.option("--result-id", metavar="ID", help="With --happened: what the other side calls the result.")
@reading_options
def command(
    *,
    settings: Settings,
    session: str,
    by: str | None,
    lasts: float | None,
    note: str | None,
    undo: bool,
    call: str | None,
    happened: bool,
    did_not_happen: bool,
    result_id: str | None,
) -> None:
    """Say that you have seen what needs you in a session, to stop its alerts.

    The state stands. It covers this blocker, silence or failure until that ends, and no new trouble.
    """
    from muse_exporter.sessions.findings import Finding

    by, is_about_call = by or os.environ.get("USER"), call is not None or happened or did_not_happen or result_id
    if undo and (is_about_call or lasts is not None):
        raise UsageError("--undo goes with neither --for nor --call")
    if undo:
        _undo(settings, session, by, note)
    elif not is_about_call:
        _acknowledge(settings, session, by, lasts, note)
    elif call is None or happened == did_not_happen:
        raise UsageError("--call ID goes with exactly one of --happened and --did-not-happen")
    elif lasts is not None:
        raise UsageError("--for does not go with --call")
    else:
        _record(settings, session, Finding(call, happened, result_id, by, note))


def _acknowledge(settings: Settings, session: str, by: str | None, lasts: float | None, note: str | None) -> None:
    from muse_exporter.sessions.acknowledging import AckRequest, acknowledge
    from muse_exporter.sessions.reading import read_session

    request = AckRequest(by, lasts, note)
    subject, timeline, _ = read_session(settings, session)
    report, shown_id = timeline.report, safe.identifier(timeline.report.session_id)
    if acknowledge(settings.state_dir, subject, report, request, time.time()) is None:
        click.echo(f"{shown_id} is from before the exporter started, and raises no alert.")
        return
    click.echo(f"Acknowledged {shown_id} as {report.state}.")
    if names := ", ".join(dict.fromkeys(alert.name for alert in (*report.alerts, *report.silenced))):
        end = f"for {format_age(lasts)} at most" if lasts else "while this lasts"
        click.echo(f"Stopped {end}: {names}. New trouble will alert.")
    else:
        click.echo("No alert is raised now. New trouble will alert.")


def _undo(settings: Settings, session: str, by: str | None, note: str | None) -> None:
    from muse_exporter.sessions.acknowledging import UndoRequest, undo
    from muse_exporter.sessions.reading import read_session

    request = UndoRequest(by, note)
    report = read_session(settings, session).timeline.report
    undo(settings.state_dir, report, request, time.time())
    click.echo(f"Took back the acknowledgement of {safe.identifier(report.session_id)}. Its alerts return.")


def _record(settings: Settings, session: str, finding: "Finding") -> None:
    from muse_exporter.sessions.findings import record_finding
    from muse_exporter.sessions.reading import load_timeline

    call = record_finding(settings.state_dir, load_timeline(settings, session), finding, time.time())
    verdict = "happened" if finding.happened else "did not happen"
    click.echo(f"Recorded that `{safe.name(call.label)}` ({safe.identifier(call.call_id)}) {verdict}.")
