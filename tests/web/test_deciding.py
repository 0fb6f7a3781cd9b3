"""The POST routes and the forms, on the running service in this process."""

import html
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient

from muse_exporter.service.sidecar import running_sidecar
from muse_exporter.settings import Settings
from muse_exporter.storage.records import set_first_start
from muse_exporter.web.app import create_app
from tests.support.asking import outcome_of, session_in, waiting_ask
from tests.support.exporter import cli, wait_for
from tests.support.sessions import begin

JSON = {"content-type": "application/json"}
PLAIN_HTTP_BROWSER = {"origin": "null"}


class Site:
    def __init__(self, sidecar, settings):
        self.sidecar, self.settings = sidecar, settings
        self.client = self.client_with(token=None)

    def client_with(self, token):
        return TestClient(create_app(self.sidecar, self.settings, token), base_url="http://127.0.0.1:19477")

    def session(self, log):
        return self.client.get(f"/api/sessions/{log.session_id}").json()

    def until(self, log, key):
        return wait_for(lambda: self.sidecar.reports() and self.session(log).get(key))

    def post(self, log, route, **body):
        return self.client.post(f"/api/sessions/{log.session_id}/{route}", json=body)

    def form(self, log, name, page="sessions"):
        """The hidden fields of the form whose id starts with `name`."""
        text = self.client.get(f"/{page}/{log.session_id}").text
        found = re.search(f'<form id="{name}.*?</form>', text, re.DOTALL)
        return found and dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', found[0]))

    def submit(self, log, fields, headers=PLAIN_HTTP_BROWSER):
        return self.client.post(f"/sessions/{log.session_id}", data=fields, headers=headers)


@pytest.fixture
def site(store, tmp_path):
    settings = Settings(logs=(store,), state_dir=tmp_path / "state", external_url="https://muse.example/exporter")
    set_first_start(settings.state_dir, 1)
    with running_sidecar(settings, None) as sidecar:
        wait_for(lambda: sidecar.ready)
        yield Site(sidecar, settings)


@pytest.fixture
def blocked(site, store):
    log = begin(store)
    log.question = log.ask("Which database?")
    site.until(log, "alerts")
    return log


def test_an_acknowledgement_and_its_undoing_show_in_the_next_get(site, blocked):
    assert site.post(blocked, "ack", by="ann", note="Asking around.", **{"for": "30m"}).json()["acknowledged"]
    assert site.session(blocked)["acknowledgement"]["note"] == "Asking around."
    assert site.post(blocked, "ack", undo=True, by="bo").status_code == 200
    after = site.session(blocked)
    assert (after["acknowledgement"], len(after["alerts"])) == (None, 1)
    made = [(each["choice"], each["by"], each["way"]) for each in after["decisions"]]
    assert made == [("acknowledged", "ann", "api"), ("unacknowledged", "bo", "api")]
    assert site.post(blocked, "ack", undo=True).status_code == 409


def test_the_command_undoes_too(site, store, blocked):
    site.post(blocked, "ack")
    undo = "ack", blocked.session_id, "--undo", "--logs", store, "--state-dir", site.settings.state_dir
    assert "alerts return" in cli(*undo).stdout
    assert site.until(blocked, "alerts")
    assert "no acknowledgement to undo" in cli(*undo).stderr


def test_bad_bodies_are_refused_with_their_cause(site, blocked):
    for route, body, status, cause in [
        ("ack", b"{", 422, "truncated"),
        ("ack", b"[]", 422, "Expected `object`"),
        ("ack", b'{"by": "\xff"}', 422, "cannot be used"),
        ("ack", b'{"by": "\\ud800"}', 422, "cannot be used"),
        ("ack", b'{"by": 7}', 422, "$.by"),
        ("ack", b'{"by": "a\\nb"}', 422, "one line"),
        ("ack", b'{"by": "%s"}' % (b"a" * 81), 422, "may have 80"),
        ("ack", b'{"note": "%s"}' % (b"a" * 501), 422, "may have 500"),
        ("ack", b'{"note": "%s"}' % (b"a" * 20_000), 413, "bytes"),
        ("ack", b'{"duration": "5m"}', 422, "duration"),
        ("ack", b'{"for": "soon"}', 422, "such as"),
        ("ack", b'{"for": "0s"}', 422, "longer than zero"),
        ("ack", b'{"for": "400d"}', 422, "a year"),
        ("answer", b'{"answer": "maybe"}', 422, "maybe"),
        ("answer", b'{"answer": "yes"}', 409, "where the agent runs"),
        ("calls/nothing", b'{"happened": "no"}', 422, "Expected `bool`"),
        ("calls/nothing", b'{"happened": false, "result_id": "1"}', 422, "no result id"),
        ("calls/nothing", b'{"happened": true}', 404, "no call"),
    ]:
        answer = site.client.post(f"/api/sessions/{blocked.session_id}/{route}", content=body, headers=JSON)
        assert (answer.status_code, cause in answer.text) == (status, True), answer.text
    assert site.client.post("/api/sessions/nobody/ack", json={}).status_code == 404
    assert site.client.post(f"/api/sessions/{blocked.session_id}/ack", data={"by": "ann"}).status_code == 415
    assert site.session(blocked)["decisions"] == []


def test_another_site_is_refused_and_so_is_a_missing_token(site, blocked):
    path, fields = f"/api/sessions/{blocked.session_id}/ack", site.form(blocked, "acknowledge")
    for headers in [
        {"origin": "http://site.example"},
        {"origin": "http://127.0.0.1:8000"},
        {"origin": "null", "sec-fetch-site": "cross-site"},
        {"origin": "null", "sec-fetch-site": "same-site"},
    ]:
        assert site.client.post(path, json={}, headers=headers).status_code == 403
        assert site.submit(blocked, fields, headers).status_code == 403
    assert site.client.post(path, json={}, headers=PLAIN_HTTP_BROWSER).status_code == 403
    assert [site.submit(blocked, fields | {"key": key}).status_code for key in ("", "é" * 32)] == [403, 403]
    guarded = site.client_with(token="sesame")
    assert guarded.post(path, json={}).status_code == 401
    assert guarded.post(f"/sessions/{blocked.session_id}", data=fields).status_code == 401
    assert site.session(blocked)["decisions"] == []

    for origin in ("http://127.0.0.1:19477", "https://muse.example"):
        assert guarded.post(path, json={}, headers={"origin": origin, "authorization": "Bearer sesame"}).is_success


def test_a_stale_form_acknowledges_no_newer_trouble_and_undoes_nobody_elses(site, blocked):
    stale = site.form(blocked, "acknowledge")
    blocked.question.answer()
    blocked.ask("Which schema?")
    wait_for(lambda: "schema" in str(site.session(blocked)["blockers"]))
    refused = site.submit(blocked, stale | {"note": "<b>Mine</b>"})
    assert (refused.status_code, "has ended" in refused.text, "&lt;b&gt;Mine" in refused.text) == (409, True, True)

    fresh = site.form(blocked, "acknowledge")
    page = site.submit(blocked, fresh | {"by": "<i>Zoë</i>", "for": "30m"}).text
    assert "Acknowledged by &lt;i&gt;Zoë&lt;/i&gt;" in page
    assert "<i>Zoë</i> acknowledged that" in html.unescape(site.submit(blocked, fresh | {"by": "bo"}).text)
    undo = site.form(blocked, "undo") | {"undo": "true"}
    site.post(blocked, "ack", by="cy")
    assert site.submit(blocked, undo).status_code == 409
    assert site.session(blocked)["acknowledgement"]["by"] == "cy"


def test_a_form_covers_only_what_it_showed(site, store):
    log = begin(store)
    worker = log.spawn_worker()
    log.ask("Which database?")
    site.until(log, "alerts")
    fields = site.form(log, "acknowledge")
    log.advance(5)
    worker.announce_command("git push").request_approval()
    wait_for(lambda: len(site.session(log)["blockers"]) == 2)
    assert site.submit(log, fields).is_success
    after = site.session(log)
    assert (after["acknowledged"], len(after["alerts"]), len(after["silenced_alerts"])) == (False, 1, 1)


def test_the_agents_own_question_has_no_yes_and_says_where_to_go(site, blocked):
    assert site.form(blocked, "answer") is None
    assert f"where the agent runs: on {site.settings.host}" in site.client.get(f"/sessions/{blocked.session_id}").text


def test_an_answer_never_lands_on_the_next_question_and_of_two_one_wins(site, store, tmp_path):
    log = session_in(store, tmp_path / "app", minutes_ago=25)
    with waiting_ask(log, tmp_path / "app"):
        site.until(log, "blockers")
        stale = site.form(log, "answer")
    with waiting_ask(log, tmp_path / "app", "drop every table") as asking, ThreadPoolExecutor() as pool:
        wait_for(lambda: "every table" in str(site.session(log)["blockers"]))
        assert "withdrawn or replaced" in site.submit(log, stale | {"answer": "yes"}).text
        assert site.submit(log, stale | {"answer": "yes", "shown": ""}).status_code == 409
        question_id = site.session(log)["blockers"][0]["question_id"]
        both = pool.map(lambda by: site.post(log, "answer", answer="no", by=by, question_id=question_id), "AB")
        won, lost = sorted(both, key=lambda answer: answer.status_code)
        winner = won.json()["decisions"][0]["by"]
        assert (won.json()["state"], won.json()["blockers"], won.json()["alerts"]) == ("RUNNING", [], [])
        assert (lost.status_code, f"{winner} said no" in lost.text) == (409, True)
        assert outcome_of(asking) == (1, f"Answer: no\nBy: {winner}\n")


def test_an_effect_is_settled_with_its_result_id(site, store):
    log = begin(store)
    call = log.begin_command("kubectl apply -f deploy.yml")
    log.shut_down()
    site.until(log, "unconfirmed_effects")
    fields = site.form(log, "finding", page="recovery")
    assert site.submit(log, fields | {"happened": "true", "result_id": "deploy-4711"}).is_success
    assert site.session(log)["unconfirmed_effects"] == []
    advice = site.client.get(f"/api/sessions/{log.session_id}/recovery").json()
    assert (advice["calls"][0]["result_id"], "deploy-4711" in advice["resume_prompt"]) == ("deploy-4711", True)
    assert "recorded that it happened" in site.submit(log, fields | {"happened": "false"}).text
    assert site.post(log, f"calls/{call.call_id}", happened=False).json()["decisions"][-1]["choice"] == "did_not_happen"

    flags = "--happened", "--result-id", "deploy-4712", "--logs", store, "--state-dir", site.settings.state_dir
    assert cli("ack", log.session_id, "--call", call.call_id, *flags).returncode == 0
    wait_for(lambda: site.session(log)["decisions"][-1]["result_id"] == "deploy-4712")
