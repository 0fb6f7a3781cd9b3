"""`ack`, as `status` and `serve` then see it."""

import sqlite3
import time
from contextlib import closing
from datetime import datetime

import pytest

from muse_exporter.durations import DAY, MINUTE
from muse_exporter.settings import Lane
from muse_exporter.storage.records import Records
from muse_exporter.storage.schema import MIGRATIONS
from tests.support.exporter import cli, cli_json
from tests.support.sessions import begin, look, service


def ack(store, log, *flags):
    return cli("ack", log.session_id, "--logs", store, "--state-dir", store.parent / "state", *flags)


def status(store):
    (session,) = cli_json("status", "--logs", store, "--state-dir", store.parent / "state")["sessions"]
    return session


def names(alerts):
    return [alert["name"] for alert in alerts]


def test_it_is_kept_with_who_gave_it_for_how_long_and_why(store):
    log = begin(store, 40)
    log.ask("Which database?")
    before = status(store)
    assert (names(before["alerts"]), before["acknowledgement"]) == (["MuseRunBlockedOverdue", "MuseRunBlocked"], None)
    said = ack(store, log, "--by", "ann", "--for", "30m", "--note", "Asking \x1b[2Jaround.").stdout
    assert "for 30m at most: MuseRunBlockedOverdue, MuseRunBlocked" in said
    after = status(store)
    given = after["acknowledgement"]
    assert (after["acknowledged"], after["alerts"], after["silenced_alerts"]) == (True, [], before["alerts"])
    assert (given["by"], given["note"]) == ("ann", "Asking around.")
    assert (datetime.fromisoformat(given["until"]) - datetime.fromisoformat(given["at"])).seconds == 30 * MINUTE
    shown = cli("status", log.session_id, "--logs", store, "--state-dir", store.parent / "state").stdout
    assert "by ann" in shown


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--for", "soon"], "'soon' is not a duration"),
        (["--for", "0s"], "longer than zero"),
        (["--note", "x" * 501], "the note has 501 characters"),
        (["--by", "x" * 81], "the name has 81 characters"),
        (["--call", "c", "--happened", "--for", "1h"], "does not go with --call"),
    ],
)
def test_bad_input_is_named_and_acknowledges_nothing(store, flags, cause):
    log = begin(store)
    log.end_run("failed")
    result = ack(store, log, *flags)
    assert (result.returncode, cause in result.stderr) == (2, True), result.stderr
    assert not look(store, state_dir=store.parent / "state").acknowledged


def test_it_covers_a_silence_that_only_serve_calls_stale(store):
    with service(store, default_lane=Lane(overdue_after=0.01, stale_after=0.02)) as running:
        log = begin(store, 0)
        assert ack(store, log).returncode == 0
        report = running.settle().report(log)
        assert (report.state, report.acknowledged) == ("STALE_UNKNOWN", True)


def test_it_covers_what_serve_raised_by_thresholds_of_its_own(store):
    with service(store, default_lane=Lane(run_deadline=0.5)) as running:
        log = begin(store, 0)
        assert [alert.name for alert in running.settle().report(log).alerts] == ["MuseRunPastDeadline"]
        assert ack(store, log).returncode == 0
        assert running.settle().report(log).alerts == ()


def test_an_incident_keeps_its_name_through_an_acknowledgement_and_a_restart(store):
    with service(store) as running:
        log = begin(store, 0)
        log.spawn_worker().ask("Go on?")
        (raised,) = Records(running.settle().connection).standings()[log.session_id].alerts
    assert ack(store, log).returncode == 0
    log.advance(1)
    log.spawn_worker().ask("Go on?")
    with service(store) as running:
        standing = Records(running.settle().connection).standings()[log.session_id]
        assert (standing.silenced, standing.acknowledged) == ((raised,), False)
        assert [(each.name, each.incident != raised.incident) for each in standing.alerts] == [("MuseRunBlocked", True)]


def test_history_is_not_called_acknowledged_by_anyone(store):
    log = begin(store, 60)
    with service(store):
        assert "from before the exporter started" in ack(store, log).stdout
    session = status(store)
    keys = ("before_first_start", "acknowledged", "acknowledgement", "alerts")
    assert [session[key] for key in keys] == [True, True, None, []]


def test_one_from_a_state_file_of_format_1_holds_until_the_next_activity(store):
    log, state_dir = begin(store, 60), store.parent / "state"
    log.begin_command("make")
    state_dir.mkdir()
    with closing(sqlite3.connect(state_dir / "state.db")) as database, database:
        database.executescript(f"{MIGRATIONS[0]} PRAGMA user_version = 1")
        database.execute("INSERT INTO acknowledgements VALUES (?, ?, 1, 1)", (log.session_id, time.time() - MINUTE))
    assert look(store, state_dir=state_dir).acknowledged
    log.clock.go_live()
    log.resume(crashed=True)
    assert [alert.name for alert in look(store, state_dir=state_dir).alerts] == ["MuseRunInterrupted"]


def test_a_session_stays_listed_for_its_alerts_to_return(store):
    with service(store) as running:
        log = begin(store, 0)
        log.end_run("failed")
        assert ack(store, log, "--for", "2d").returncode == 0
        running.settle().settle(after=1.5 * DAY).settle()
        assert [alert.name for alert in running.settle(after=DAY).report(log).alerts] == ["MuseRunFailed"]
