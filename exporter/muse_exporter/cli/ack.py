"""`muse-exporter ack`."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import click

from muse_exporter.cli.options import reading_options
from muse_exporter.errors import ExporterError, UsageError
from muse_exporter.settings import Settings
from muse_exporter.views import safe

if TYPE_CHECKING:
    from muse_exporter.storage.records import Records


@click.command()
@click.argument("session")
@click.option("--call", metavar="ID", help="Answer for one call instead, as `recover` asks you to.")
@click.option("--happened", is_flag=True, help="You checked, and the call's effect took place.")
@click.option("--did-not-happen", is_flag=True, help="You checked, and it did not.")
@reading_options
def command(settings: Settings, session: str, call: str | None, happened: bool, did_not_happen: bool) -> None:
    """Say that you have seen a session's state, to stop its alerts.

    The state stands, and the session's next activity ends the acknowledgement.
    """
    if call is None and not (happened or did_not_happen):
        _acknowledge(settings, session)
    elif call is None or happened == did_not_happen:
        raise UsageError("--call ID goes with exactly one of --happened and --did-not-happen")
    else:
        _answer(settings, session, call, happened)


def _acknowledge(settings: Settings, session: str) -> None:
    from muse_exporter.assess.declared import Job
    from muse_exporter.model.report import Acknowledgement
    from muse_exporter.sessions.reading import read_session

    subject, timeline, _ = read_session(settings, session)
    report, moves = timeline.report, 0 if isinstance(subject, Job) else subject.log.moves
    is_history = report.acknowledged and subject.acknowledgement is not None and not subject.acknowledgement.by_person
    if not is_history:  # which must stay marked as such, or `serve` would send its spans
        with _records(settings) as records:
            records.save_acknowledgement(report.session_id, Acknowledgement(time.time(), moves))
    shown_id = safe.identifier(report.session_id)
    click.echo(f"Acknowledged {shown_id} as {report.state}. Its alerts stop until it is active again.")


def _answer(settings: Settings, session: str, wanted: str, happened: bool) -> None:
    from muse_exporter.sessions.reading import load_timeline
    from muse_exporter.sessions.store import match_id

    timeline = load_timeline(settings, session)
    calls = {call.call_id: call for call in timeline.calls}
    if (call_id := match_id(wanted, calls, "calls")) is None:
        raise UsageError(f"--call: this session has no call {wanted!r}")
    if calls[call_id].began_at is None:
        raise UsageError(f"--call: {wanted} never ran, so there is nothing to answer for")
    with _records(settings) as records:
        records.save_call_answer(timeline.report.session_id, call_id, happened, time.time())
    verdict = "happened" if happened else "did not happen"
    click.echo(f"Recorded that `{safe.name(calls[call_id].label)}` ({safe.identifier(call_id)}) {verdict}.")


@contextmanager
def _records(settings: Settings) -> Iterator["Records"]:
    from muse_exporter.storage.database import connect
    from muse_exporter.storage.records import Records

    try:
        with closing(connect(settings.state_dir)) as connection:
            yield Records(connection)
    except sqlite3.Error as error:
        raise ExporterError(f"cannot write the state file in {settings.state_dir}: {error}") from error
