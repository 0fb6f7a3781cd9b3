"""What a person must judge is whole in the terminal and in the JSON."""

import pytest

from muse_exporter.views import safe
from tests.support.exporter import cli, cli_json
from tests.support.sessions import CHECK_IN, begin

SCRIPT = f"# tidy up\nrm -rf build\ngit commit -m '{'Move the totals. ' * 200}'\ngit push origin release-24"


def test_text_up_to_the_limit_is_unchanged():
    text = ("a line\n\n\tindented\n" * 1000)[: safe.WHOLE_TEXT - 1] + "."

    assert safe.whole(text) == text


def test_longer_text_keeps_both_ends_and_says_how_much_went():
    shown = safe.whole(f"first {'word ' * 10_000}last")
    head, notice, tail = shown.split("\n")

    assert len(shown) <= safe.WHOLE_TEXT
    assert (head[:5], tail[-4:]) == ("first", "last")
    assert f"{50_010 - len(head) - len(tail):,} characters cut from the middle" in notice


@pytest.mark.parametrize("show", [safe.whole, safe.line])
@pytest.mark.parametrize("secret", ["password=hunter2xx", "password:\n  hunter2xx", "login --password\nhunter2xx"])
def test_a_secret_goes_and_the_next_command_stays(show, secret):
    shown = show(f"{secret}\nrm -rf build")

    assert "hunter2" not in shown
    assert shown.endswith("rm -rf build")


def test_one_line_shows_its_breaks():
    assert safe.line("# tidy up\r\n\n  rm -rf build\n") == "# tidy up ↵ rm -rf build"


def test_a_subagents_command_to_approve_is_whole_and_names_it(store):
    log = begin(store)
    worker = log.spawn_worker("reviewer")
    worker.announce_command(SCRIPT).request_approval()
    name = f"subagent reviewer ({worker.subagent_id[-8:]})"

    (blocker,) = cli_json("status", "--logs", store)["sessions"][0]["blockers"]
    record, table = cli("status", log.session_id, "--logs", store).stdout, cli("status", "--logs", store).stdout

    assert blocker["summary"] == SCRIPT
    assert blocker["subagent"] == {"id": worker.subagent_id, "role": "reviewer"}
    assert name in record
    assert {"rm -rf build", "git push origin release-24"} <= {line.strip() for line in record.splitlines()}
    assert name in table
    assert "# tidy up ↵ rm -rf build" in table
    assert "shows all of it" in table


@pytest.mark.parametrize("how", ["say", "ask"])
def test_the_terminal_prints_each_part_of_a_check_in_once(store, how):
    log = begin(store)
    getattr(log, how)(f"The backup failed.\n\n{CHECK_IN}")
    if how == "say":
        log.end_run()

    record = cli("status", log.session_id, "--logs", store).stdout
    (blocker,) = cli_json("status", "--logs", store)["sessions"][0]["blockers"]

    assert [record.count(words) for words in ("The backup failed.", "drop the table.", "About to")] == [1, 1, 1]
    assert blocker["check_in"]["before"] == "The backup failed."
    assert blocker["check_in"]["if_no"] == "I only remove the code."
