"""`muse-exporter ack`."""

import os
import time

import click

from muse_exporter.cli.options import reading_options
from muse_exporter.durations import format_age, parse_duration
from muse_exporter.errors import UsageError
from muse_exporter.settings import Settings
from muse_exporter.views import safe


@click.command()
@click.argument("session")
@click.option("--by", metavar="NAME", help="Who has seen it. [your user name]")
@click.option("--for", "lasts", metavar="DURATION", type=parse_duration, help="Let the alerts return after this long.")
@click.option("--note", metavar="TEXT", help="A word for whoever looks next.")
@click.option("--call", metavar="ID", help="Answer for one call instead, as `recover` asks you to.")
@click.option("--happened", is_flag=True, help="You checked, and the call's effect took place.")
@click.option("--did-not-happen", is_flag=True, help="You checked, and it did not.")
@reading_options
def command(
    *,
    settings: Settings,
    session: str,
    by: str | None,
    lasts: float | None,
    note: str | None,
    call: str | None,
    happened: bool,
    did_not_happen: bool,
) -> None:
    """Say that you have seen what needs you in a session, to stop its alerts.

    The state stands. It covers this blocker, silence or failure until that ends, and no new trouble.
    """
    if call is None and not (happened or did_not_happen):
        _acknowledge(settings, session, by or os.environ.get("USER"), lasts, note)
    elif call is None or happened == did_not_happen:
        raise UsageError("--call ID goes with exactly one of --happened and --did-not-happen")
    elif lasts is not None:
        raise UsageError("--for does not go with --call")
    else:
        _answer(settings, session, call, happened, by or os.environ.get("USER"), note)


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


def _answer(settings: Settings, session: str, wanted: str, happened: bool, by: str | None, note: str | None) -> None:
    from muse_exporter.model.decision import Choice, Decision, Way
    from muse_exporter.sessions.acknowledging import check_name_and_note
    from muse_exporter.sessions.reading import load_timeline
    from muse_exporter.sessions.store import match_id
    from muse_exporter.storage.records import open_records

    check_name_and_note(by, note)
    timeline = load_timeline(settings, session)
    calls = {call.call_id: call for call in timeline.calls}
    if (call_id := match_id(wanted, calls, "calls")) is None:
        raise UsageError(f"--call: this session has no call {wanted!r}")
    if calls[call_id].began_at is None:
        raise UsageError(f"--call: {wanted} never ran, so there is nothing to answer for")
    with open_records(settings.state_dir) as records:
        records.save_call_answer(timeline.report.session_id, call_id, happened, time.time())
        choice = Choice.HAPPENED if happened else Choice.DID_NOT_HAPPEN
        decision = Decision(time.time(), choice, Way.COMMAND, by, note, safe.name(calls[call_id].label))
        records.save_decision(timeline.report.session_id, decision)
    verdict = "happened" if happened else "did not happen"
    click.echo(f"Recorded that `{safe.name(calls[call_id].label)}` ({safe.identifier(call_id)}) {verdict}.")
