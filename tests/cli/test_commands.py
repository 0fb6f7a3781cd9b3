import os
import time

import pytest

from tests.support.exporter import cli, cli_json
from tests.support.receiver import Receiver
from tests.support.sessions import CHECK_IN, begin, encoded_spans
from tests.support.writer import SessionWriter

AT_84 = "collected 127 items\n\ntests/test_a.py " + "." * 80 + "FFFF"


def test_the_table_puts_what_needs_a_person_first_and_hides_the_old(store):
    begin(store, 1, name="testing-one").begin_command("pytest").background(AT_84)
    begin(store, 5, name="waiting-one").ask("Which database?")
    begin(store, 3 * 24 * 60, name="old-one").end_run()
    table = cli("status", "--logs", store).stdout
    assert table.index("waiting-one") < table.index("Which database?") < table.index("84 / 127, 4 failed")
    assert "1 session older than 1d00h not shown" in table
    assert "old-one" in cli("status", "--all", "--logs", store).stdout


def test_one_session_shows_its_whole_record_by_name_prefix_or_suffix(store):
    log = begin(store, 5, name="clover-daphnis")
    log.todos(completed=["schema"], pending=["review"])
    log.command("pytest", AT_84, exit_code=137)
    log.say(CHECK_IN)
    log.announce_command("git push").request_approval()
    begin(store)
    record = cli("status", "clover-daphnis", "--logs", store).stdout
    assert all(text in record for text in ("BLOCKED", "If no: I only", "- schema", "84 / 127: 80 passed, 4 failed"))
    for part in (log.session_id[:9], log.session_id[-9:]):
        assert cli_json("status", part, "--logs", store)["sessions"][0]["session_id"] == log.session_id


def test_trace_shows_the_latest_or_the_chosen_run(store):
    log = begin(store, 5)
    first_run = log.run_id
    log.command("make first", exit_code=2, seconds=65)
    log.end_run()
    log.start_run()
    log.spawn_worker("reviewer").begin_command("pytest").background(AT_84)
    latest = cli("trace", log.session_id, "--logs", store).stdout
    assert all(text in latest for text in ("Run 2 of 2", "\n      bash pytest", "open, 84 / 127"))
    assert "1m05s  error, exit 2" in cli("trace", log.session_id, "--run", first_run[:13], "--logs", store).stdout


@pytest.mark.parametrize("command", [("status",), ("status", "one"), ("trace", "one")])
def test_log_text_stays_text_in_the_terminal(store, command):
    hostile = "[bold red]x[/] :smile: \x1b]0;title\x07\x1b[2J"
    begin(store, branch=hostile, session_id="one").announce_command(f"echo '{hostile}'").request_approval()
    shown = cli(*command, "--logs", store).stdout
    assert "[bold red]x[/] :smile:" in shown
    assert not {"\x1b", "\x07"} & set(shown)


def test_without_a_store_status_says_where_it_looked():
    result = cli("status")
    assert (result.returncode, "does not exist yet" in " ".join(result.stdout.split())) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("status", "--logs", "/no/such/folder"), "/no/such/folder does not exist"),
        (("status", "--retain", "long"), "--retain"),
        (("status", "--colour"), "--colour"),
        (("status", "twin"), "matches 2 sessions"),
        (("trace", "nobody"), "no session matches"),
        (("trace", "twin-a", "--run", "zz"), "no run 'zz'"),
        (("ack", "twin-a", "--happened"), "--call"),
        (("ack", "twin-a", "--call", "zz", "--happened"), "no call 'zz'"),
        (("backfill",), "--otlp-endpoint"),
        (("backfill", "--otlp-endpoint", "http://127.0.0.1:1", "--since", "yesterday"), "--since"),
    ],
)
def test_bad_usage_is_one_line_and_exit_2(store, arguments, cause):
    for name in ("twin-a", "twin-b"):
        begin(store, session_id=name)
    result = cli(*arguments, "--logs", store)
    assert (result.returncode, result.stderr.count("\n"), cause in result.stderr) == (2, 1, True)


def test_answering_for_a_call_confirms_its_effect(store):
    log = begin(store)
    push = log.begin_command("git push")
    assert cli_json("status", "--logs", store)["sessions"][0]["unconfirmed_effects"] == ["git push"]
    assert cli("ack", log.session_id, "--call", push.call_id, "--happened", "--logs", store).returncode == 0
    assert cli_json("status", "--logs", store)["sessions"][0]["unconfirmed_effects"] == []


def test_backfill_sends_the_same_spans_from_several_processes_and_honours_since(store):
    for days in (1, 2, 30):
        log = SessionWriter(store, at=time.time() - days * 86400)
        log.start_run()
        log.call("read_file", result="x" * (3 << 20), path="large")
        log.end_run()
    with Receiver() as receiver:
        result = cli("backfill", "--logs", store, "--otlp-endpoint", receiver.url)
        assert (result.returncode, result.stdout.startswith("Sent 6 spans from 3 sessions")) == (0, True)
        expected = [type(receiver.spans[0]).FromString(span) for span in encoded_spans(store)]
        assert receiver.spans == expected
        assert cli("backfill", "--logs", store, "--otlp-endpoint", receiver.url, "--since", "7d").returncode == 0
        assert len(receiver.spans) == 10


@pytest.mark.parametrize("command", ["status", "trace"])
def test_a_terminal_without_unicode_gets_what_it_can_show(store, command):
    log = begin(store)
    log.begin_command("echo 世界")
    result = cli(command, log.session_id, "--logs", store, env={**os.environ, "PYTHONIOENCODING": "latin-1"})
    assert (result.returncode, "echo ??" in result.stdout) == (0, True)
