"""What the server renders, before any script runs."""

import html
import json
import re
import time

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from muse_exporter.demo.pytest_output import Suite
from muse_exporter.durations import DAY
from muse_exporter.fold.messages.check_in import parse_check_in
from muse_exporter.model.report import Blocker, SessionReport
from muse_exporter.model.vocabulary import BlockerKind, Problem, State, TestCounts
from muse_exporter.settings.model import Settings
from muse_exporter.web import pages
from muse_exporter.web.rendering import Renderer
from tests.support.writer import SessionWriter


class FixedView:
    def __init__(self, *reports, ready=True, healthy=True, problems=()):
        self.ready, self.healthy = ready, healthy
        self.channel_troubles = dict
        self.reports = lambda: list(reports)
        self.problems = lambda: list(problems)
        self.timeline = self.timeline_for_page = lambda session, **how: None


def report(name, state=State.RUNNING, lane="default", reason="Because.", **fields):
    return SessionReport(session_id=name, state=state, reason=reason, lane=lane, host="here", **fields)


def get(view, path="/", demo=False, **settings):
    app, settings = FastAPI(), Settings(**settings)
    app.include_router(pages.router(view, settings, Renderer(settings, demo=demo, clock=lambda: 10_000)))
    return TestClient(app).get(path)


def text_of(answer):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", answer.text)).split())


def names_in(answer):
    return re.findall(r'href="\./sessions/([^"]+)"', answer.text)


def test_sessions_that_need_a_person_come_first():
    view = FixedView(
        report("done", State.COMPLETED),
        report("seen", State.FAILED, acknowledged=True),
        report("busy"),
        report("silent", State.STALE_UNKNOWN),
    )

    assert names_in(get(view)) == ["silent", "busy", "done", "seen"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [("state=failed", ["c"]), ("lane=night", ["b"]), ("repo=shop", ["c", "a"]), ("repo=shop&lane=night", [])],
)
def test_filters(query, expected):
    view = FixedView(report("a", repo="shop"), report("b", lane="night"), report("c", State.FAILED, repo="shop"))

    answer = get(view, f"/?{query}")

    assert names_in(answer) == expected
    assert ("No session matches" in answer.text) == (not expected)


def test_both_ages_are_shown():
    answer = get(FixedView(report("a", last_heartbeat_at=9_958, last_material_change_at=8_500)))

    assert "Heartbeat 42s ago Last change 25m ago" in text_of(answer)


@pytest.mark.parametrize(
    ("total", "words", "has_bar"), [(127, "84 / 127", True), (None, "84 done", False), (0, "84 / 0", False)]
)
def test_tests_have_a_bar_only_when_the_total_is_known(total, words, has_bar):
    answer = get(FixedView(report("a", tests=TestCounts(80, 4, 0, total))))

    assert f"{words} 4 failed" in text_of(answer)
    assert ("progressbar" in answer.text) == has_bar


def test_a_reason_sets_commands_as_code_and_stays_text():
    answer = get(FixedView(report("a", reason="<i> `<b>` `")))

    assert "&lt;i&gt; <code>&lt;b&gt;</code> `" in answer.text


@pytest.mark.parametrize("preamble", ["", "The backup is a day old. "])
def test_a_check_in_is_shown_in_full_and_once(preamble):
    asked = f"{preamble}\n1. **About to:** drop it (all)\n2. Why: unused\n3. Considered: keeping it\n4. If no: I stop"
    check_in = parse_check_in(f"{asked}\n\n(Yes / No)", "(Yes / No)")
    blocker = Blocker(BlockerKind.QUESTION, 9_880, check_in.message, "question", check_in)

    text = text_of(get(FixedView(report("a", State.BLOCKED, blockers=(blocker,)))))

    assert f"for 2m {preamble}About to drop it (all) Why unused Considered keeping it If no I stop (Yes / No)" in text
    assert text.count("drop it") == 1


def test_many_ended_sessions_are_folded_away():
    view = FixedView(*(report(f"s{number}", State.COMPLETED) for number in range(60)))

    assert (len(names_in(get(view))), len(names_in(get(view, "/?more=1")))) == (50, 60)


def test_with_no_sessions_it_says_where_it_looked(tmp_path):
    text = text_of(get(FixedView(), logs=(tmp_path / "nowhere",)))

    assert f"{tmp_path}/nowhere , which does not exist" in text
    assert "muse-exporter doctor" in text


def test_before_the_first_pass_nothing_is_called_missing():
    view = FixedView(ready=False, healthy=False)

    assert "No sessions" not in get(view).text
    assert get(view, "/sessions/a").status_code == 503


def test_a_stuck_reader_and_unreadable_lines_are_named():
    text = text_of(get(FixedView(report("a"), healthy=False, problems=[Problem("a.jsonl", 17, "not JSON")])))

    assert "stopped reading the logs" in text
    assert "a.jsonl:17: not JSON" in text


def test_only_the_demo_is_labelled():
    assert "made up" in get(FixedView(report("a")), demo=True).text
    assert "made up" not in get(FixedView(report("a"))).text


def test_a_token_in_the_address_is_not_copied_into_links():
    assert "sesame" not in get(FixedView(report("a")), "/?token=sesame").text


@pytest.mark.parametrize("path", ["/sessions/<b>", "/sessions/a/b", "/recovery/x", "/static/x.js", "/static/%2e%2e"])
def test_unknown_things_are_404(path):
    answer = get(FixedView(), path)

    assert answer.status_code == 404
    assert "<b>" not in answer.text


def test_an_old_session_has_its_runs_waterfall_and_trace_link(serve, store):
    log = SessionWriter(store, at=time.time() - 40 * DAY)
    first_run = log.start_run("A private prompt.")
    log.command("deploy --password=hunter2hunter2", "private output", exit_code=7, seconds=5)
    worker = log.spawn_worker("reviewer")
    worker.command("pytest", Suite(3, frozenset({2})).whole(1), exit_code=1, seconds=1)
    worker.report()
    log.end_run()
    log.start_run()
    log.command("echo second")
    log.end_run()
    exporter = serve("--trace-url", "https://traces.example/{session_id}/{trace_id}")
    address = f"/sessions/{log.session_id}"

    latest, first = exporter.get(address), exporter.get(address, params={"run": first_run})

    assert "COMPLETED" in text_of(latest)
    assert "echo second" in text_of(latest)
    assert "exit 7" not in text_of(latest)
    for words in ("exit 7", "subagent reviewer", "3 / 3, 1 failed", "TESTING"):
        assert words in text_of(first)
    assert f'href="https://traces.example/{log.session_id}/{first_run.replace("-", "")}"' in first.text
    assert not re.search("hunter2|private", first.text)
    assert exporter.get(address, params={"run": "other"}).status_code == 404
    assert exporter.get("/sessions/unknown").status_code == 404


def test_an_open_test_call_shows_the_count_from_its_spool_file(serve, store):
    log = SessionWriter(store)
    log.start_run()
    log.begin_command("pytest -v").spool(Suite(127).up_to(84))

    assert "pytest -v 84 / 127 open" in text_of(serve().get(f"/sessions/{log.session_id}"))


def test_ten_thousand_calls_make_a_small_page_that_reaches_them_all(serve, store):
    log = SessionWriter(store, at=time.time() - 10_100)
    with log.buffered():
        log.start_run()
        for number in range(10_000):
            log.call("read_file", path=f"file-{number}.py", seconds=1)
    exporter = serve()

    last, first = (exporter.get(f"/sessions/{log.session_id}{query}") for query in ("", "?from=0"))

    assert "file-9999.py" in last.text
    assert "file-0.py" in first.text
    assert len(last.content) < 250_000


def test_a_job_with_only_a_progress_record_has_a_page_whatever_its_name(serve, tmp_path):
    (tmp_path / "jobs").mkdir()
    record = {"runId": "nightly/upgrade #2", "state": "RUNNING", "tests": "84 / 127", "nextCheckpoint": "open the PR"}
    (tmp_path / "jobs" / "job.json").write_text(json.dumps(record))
    exporter = serve("--progress", tmp_path / "jobs")

    [link] = names_in(exporter.get("/"))
    text = text_of(exporter.get(f"/sessions/{link}"))

    assert "84 / 127" in text
    assert "open the PR" in text
