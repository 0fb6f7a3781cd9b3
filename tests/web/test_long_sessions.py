"""A session too long to read within one request: its page shows what is known, and then completes itself."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from fastapi.testclient import TestClient

from muse_exporter.service import timelines
from muse_exporter.service.sidecar import running_sidecar
from muse_exporter.sessions import packed_steps
from muse_exporter.sessions.timeline import TimelineLogs
from muse_exporter.settings import Settings
from muse_exporter.web.app import create_app
from tests.support.exporter import wait_for
from tests.support.sessions import begin

MONTH = 30 * 24 * 60


@pytest.fixture(autouse=True)
def small_scale(monkeypatch):
    """A request reads about four calls, and the tracker keeps no more than ten steps."""
    poll = TimelineLogs.poll
    monkeypatch.setattr(timelines, "_PREVIEW_AFTER", 0)
    monkeypatch.setattr(TimelineLogs, "poll", lambda self, now, limit=None: poll(self, now, 20_000))
    monkeypatch.setattr(packed_steps, "_MOST_STEPS", 10)


@pytest.fixture
def tracker_keeps_all(monkeypatch):
    monkeypatch.setattr(packed_steps, "_MOST_STEPS", 1000)


@contextmanager
def client_of(store):
    settings = Settings(logs=(store,), state_dir=store.parent / "state")
    with running_sidecar(settings, None) as sidecar:
        wait_for(lambda: sidecar.ready)
        yield TestClient(create_app(sidecar, settings, None), base_url="http://127.0.0.1")


def work(log, word="part", calls=40):
    for number in range(calls):
        log.command(f"ls {word}-{number}", seconds=1)
    return log


def parts(first, last, word="part"):
    return [f"ls {word}-{number}" for number in range(first, last)]


def view(client, log, query=""):
    return client.get(f"/sessions/{log.session_id}{query}", headers={"Accept": "text/html"}).raise_for_status().text


def calls_in(page):
    return re.findall('class="text">(ls [^<]*)<', page)


def calls_counted(client, log):
    return client.get(f"/api/sessions/{log.session_id}").json()["tool_calls"]["ok"]


def is_whole(page):
    return 'id="reading"' not in page


def until_whole(client, log):
    return next(filter(is_whole, (view(client, log) for _ in range(200))))


@pytest.mark.parametrize("restarts", [0, 1])
def test_a_listed_session_is_whole_at_once_and_its_log_is_not_read_again(
    store, tracker_keeps_all, monkeypatch, restarts
):
    log = work(begin(store, 2))
    for _ in range(restarts):
        with client_of(store):
            pass
    monkeypatch.setattr(TimelineLogs, "poll", lambda *arguments: 1 / 0)
    with client_of(store) as client:
        assert calls_in(view(client, log)) == parts(0, 40)
        work(log, "more")
        wait_for(lambda: calls_counted(client, log) == 80)

        assert calls_in(view(client, log)) == [*parts(0, 40), *parts(0, 40, "more")]


def test_a_session_that_outgrows_the_tracker_in_view_loses_no_call(store):
    log = work(begin(store, 2), calls=2)
    with client_of(store) as client:
        assert calls_in(view(client, log)) == parts(0, 2)
        work(log, "more")
        wait_for(lambda: calls_counted(client, log) == 42)

        assert calls_in(until_whole(client, log)) == [*parts(0, 2), *parts(0, 40, "more")]


def test_a_preview_has_the_state_and_the_open_work_but_no_totals(store):
    log = work(begin(store, 2))
    log.announce_command("git push origin main").request_approval()
    with client_of(store) as client:
        first, last = view(client, log), until_whole(client, log)

    assert all(text in first for text in ("BLOCKED", "git push origin main", "Reading the session"))
    assert (calls_in(first), 'id="runs"' in first, 'id="waterfall"' in first) == ([], False, False)
    assert (calls_in(last), "41 calls" in last) == (parts(0, 40), True)


def test_a_log_that_is_cut_back_loses_its_later_calls(store, tracker_keeps_all):
    log = work(begin(store, 2))
    size = log.path.stat().st_size
    work(log, "undone", calls=10)
    with client_of(store) as client:
        assert calls_in(view(client, log)) == [*parts(0, 40), *parts(0, 10, "undone")]
        with log.path.open("r+b") as file:
            file.truncate(size)
        wait_for(lambda: calls_counted(client, log) == 40)

        assert calls_in(view(client, log)) == parts(0, 40)


def test_a_whole_page_whose_log_is_replaced_is_read_afresh(store):
    log = work(begin(store, 2))
    with client_of(store) as client:
        until_whole(client, log)
        other = log.path.with_name("other")
        other.write_text(log.path.read_text().replace("ls part-", "ls other-"))
        other.replace(log.path)

        assert not is_whole(view(client, log))
        assert calls_in(until_whole(client, log)) == parts(0, 40, "other")


def test_an_old_session_is_not_judged_from_the_middle_of_its_log(store):
    log = work(begin(store, MONTH))
    log.end_run()
    with client_of(store) as client:
        first, last = view(client, log), until_whole(client, log)

    assert ("Reading the session" in first, 'class="badge' in first, calls_in(first)) == (True, False, [])
    assert ("COMPLETED" in last, calls_in(last)) == (True, parts(0, 40))


def test_two_viewers_of_one_session_each_get_every_call_once(store):
    log = work(begin(store, 2))
    with client_of(store) as client, ThreadPoolExecutor() as viewers:
        pages = viewers.map(lambda _: wait_for(lambda: is_whole(page := view(client, log)) and page), range(2))

        assert list(map(calls_in, pages)) == [parts(0, 40)] * 2


def test_two_sessions_over_the_limit_of_steps_do_not_keep_each_other_from_being_read(store, monkeypatch):
    monkeypatch.setattr(timelines, "_KEPT_STEPS", 10)
    logs = [work(begin(store, 2)) for _ in range(2)]
    with client_of(store) as client:
        pages = [view(client, log) for log in logs * 20]

    assert list(map(calls_in, pages[-2:])) == [parts(0, 40)] * 2


def test_without_a_script_the_page_goes_on_to_an_address_that_waits(store):
    log = work(begin(store, 2))
    with client_of(store) as client:
        [query] = re.findall('<noscript><meta http-equiv="refresh" content="1; url=([^"]+)">', view(client, log))
        page = view(client, log, query)

    assert (calls_in(page), "http-equiv" in page) == (parts(0, 40), False)


def test_a_program_that_asks_once_gets_the_whole_page(store):
    log = work(begin(store, 2))
    with client_of(store) as client:
        page = client.get(f"/sessions/{log.session_id}").text

    assert (is_whole(page), calls_in(page)) == (True, parts(0, 40))


def test_the_json_routes_give_whole_answers_at_once(store):
    log = work(begin(store, MONTH))
    log.begin_command("git push origin main")
    with client_of(store) as client:
        view(client, log)

        assert "git push origin main" in client.get(f"/api/sessions/{log.session_id}/recovery").text
        assert calls_counted(client, log) == 40


def test_acknowledging_does_not_wait_for_the_log_to_be_read(store):
    log = work(begin(store, 2))
    log.announce_command("git push origin main").request_approval()
    with client_of(store) as client:
        answer = client.post(f"/api/sessions/{log.session_id}/ack", json={"by": "Noor"})
        page = view(client, log)

    assert (answer.status_code, "Acknowledged by Noor" in page, is_whole(page)) == (200, True, False)
