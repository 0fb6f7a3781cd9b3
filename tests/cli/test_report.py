"""`report`, `/report` and `/api/report`, as a person uses them."""

import shutil

import httpx
import pytest

from muse_exporter.demo.pytest_output import Suite
from muse_exporter.durations import MINUTE
from muse_exporter.service import parallel
from tests.support.accounts import period
from tests.support.exporter import cli, cli_json
from tests.support.sessions import begin
from tests.support.writer import SessionWriter

PRIVATE = ("acme_tax.py", "Round acme's tax", "acme-refunds", "test_002", "Tell acme", "no route to acme")
MARKUP = "<img src=x> **bold** [red]"


@pytest.fixture
def night(store):
    log = begin(store, 300, name="night-owl", branch="main", commit="a" * 40, workspace="/srv/shop")
    log.model_call(MINUTE, input_tokens=50_000, output_tokens=900)
    log.call("write_file", path="acme_tax.py", content="", seconds=1)
    log.command("pytest -v", Suite(5, frozenset({2})).whole(1), exit_code=1, seconds=10 * MINUTE)
    log.command("git commit -am x", "[main bbbbbbb] Round acme's tax\n")
    push = log.announce_command("git push origin acme-refunds")
    asked = push.request_approval()
    log.advance(180 * MINUTE)
    asked.approve()
    push.exit(0, "   aaaaaaa..bbbbbbb  main -> main\n")
    log.todos(["Round"], f"Tell acme {MARKUP}")
    log.end_run("failed", "no route to acme")
    return log


def report(store, *arguments):
    result = cli("report", "--logs", store, *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_terminal_tells_the_night_in_order(store, night):
    said = report(store)
    parts = ["Needs you", "1 failing", MARKUP, "waiting for you 3h00m", "acme_tax.py", "bbbbbbb", "confirmed"]
    parts += ["test_002", "Slowest", "approved `git push`", "repository", "candidate for a standing rule"]
    places = [said.index(part) for part in parts]
    assert places == sorted(places)


def test_totals_agree_with_the_sessions(store, night):
    begin(store, workspace="/srv/shop", model="muse-unheard-of").model_call(input_tokens=10, output_tokens=5)
    shutil.copytree(night.folder, store / "sessions" / "copy" / night.session_id)
    found = cli_json("report", "--logs", store)
    owl, other = found["sessions"]
    totals = found["totals"]
    assert [each["session_id"] for each in found["needs_person"]] == [night.session_id]
    assert (other["cost_usd"], totals["cost_usd"]) == (None, owl["cost_usd"])
    assert totals["unpriced_models"] == ["muse-unheard-of"]
    assert (
        totals["by_repository"]["shop"]["tokens"]["input"] == totals["by_lane"]["default"]["tokens"]["input"] == 50_010
    )
    assert totals["by_model"]["muse-unheard-of"]["tokens"]["input"] == 10


def test_a_checkpoint_follows_the_content_level(store, night):
    plain, full = (report(store, "night-owl", "--markdown", "--content", level) for level in ("metadata", "redacted"))
    for fact in ("Base commit: `aaaaaaaaaaaa`", "Head commit: `bbbbbbb`", "on `aaaaaaaaaaaa` with edits", "Muse: 1."):
        assert fact in plain
    assert f"muse-exporter recover {night.session_id}" in plain
    assert "confirmed, result `bbbbbbb`" in plain
    assert "acme" not in plain + report(store, "--markdown")
    assert [text for text in PRIVATE if text not in full.replace("\\", "")] == ["no route to acme"]
    assert "<img" not in full.replace("\\<", "")


def test_an_empty_range_says_so_and_what_still_needs_a_person(store, night):
    said = report(store, "--since", "10m")
    assert said.startswith("No session was active from")
    assert "night-owl FAILED" in said


def test_an_unreadable_session_is_named_and_the_rest_are_reported(store, night):
    broken = begin(store)
    broken.path.write_bytes(b"not a log\n")
    result = cli("report", "--logs", store)
    assert (result.returncode, "night-owl" in result.stdout, broken.session_id in result.stderr) == (0, True, True)
    assert broken.session_id in report(store, "--markdown")


@pytest.mark.parametrize("arguments", [("--since", "last night"), ("nobody",), ("--json", "--markdown")])
def test_bad_arguments_are_named(store, arguments):
    result = cli("report", "--logs", store, *arguments)
    assert (result.returncode, arguments[-1] in result.stderr) == (2, True)


def test_a_fake_clock_gives_no_times(store):
    log = SessionWriter(store, at=1_780_531_400)
    log.start_run()
    log.command("git push", seconds=0.001)
    log.end_run()
    log.path.touch()
    (session,) = cli_json("report", "--logs", store)["sessions"]
    assert (session["seconds"], session["effects"][0]["at"]) == (None, None)


def test_other_processes_read_the_same(store, night, monkeypatch):
    begin(store, 5).end_run()
    alone = period(store).accounts
    monkeypatch.setattr(parallel, "_TASK_BYTES", 1)
    assert [(each.seconds, each.commits) for each in period(store).accounts] == [(a.seconds, a.commits) for a in alone]


def test_the_server_gives_the_same_report(store, night, serve):
    url = serve().url
    (served,), (printed,) = (
        httpx.get(f"{url}/api/report").json()["sessions"],
        cli_json("report", "--logs", store)["sessions"],
    )
    assert [served[key] for key in ("seconds", "effects", "cost_usd")] == [
        printed[key] for key in ("seconds", "effects", "cost_usd")
    ]
    page = httpx.get(f"{url}/report").text
    assert ("&lt;img src=x&gt;" in page, "<img src=x" in page) == (True, False)
    assert 'href="./report"' in httpx.get(url).text
    assert httpx.get(f"{url}/report.md?session=night-owl").text.startswith("# Checkpoint of night-owl")
    assert [httpx.get(f"{url}/api/report?{query}").status_code for query in ("since=x", "session=x")] == [422, 404]
