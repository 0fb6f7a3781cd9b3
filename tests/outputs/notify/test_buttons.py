"""Buttons through a real ntfy, pressed by making the request that a phone would make."""

import json
import time
from types import SimpleNamespace

import httpx
import pytest

from muse_exporter.errors import RefusedError
from muse_exporter.model.notice import Button
from muse_exporter.outputs.delivery.reply import read_reply
from muse_exporter.outputs.notify import listener
from muse_exporter.outputs.notify.buttons import GOOD_FOR, Buttons, Press
from muse_exporter.outputs.notify.routes import open_routes
from muse_exporter.service.sidecar import running_sidecar
from muse_exporter.settings import Lane, Settings
from muse_exporter.settings.channels import ChannelUrls
from tests.support.asking import outcome_of, session_in, waiting_ask
from tests.support.channels import channel, ntfy_server
from tests.support.exporter import wait_for
from tests.support.sessions import begin


@pytest.fixture
def ntfy(tmp_path):
    with ntfy_server(tmp_path) as server:
        yield server


@pytest.fixture
def notifying(serve, ntfy):
    url = f"{ntfy.url}?silence=off&reply=answers&by=Ann"
    return lambda content: serve("--notify", url, "--notify-after", "1s", "--content", content)


def buttons_on(ntfy, number=1):
    """Those of the nth notice that has any, by label."""
    notices = wait_for(lambda: [each for each in ntfy.events() if each.get("actions")][number - 1 :])
    return {action["label"]: action for action in notices[0]["actions"]}


def press(action, body=None):
    assert action["action"] == "http"
    httpx.post(action["url"], content=body or action["body"], trust_env=False).raise_for_status()


def refusals(ntfy):
    return [each["message"] for each in ntfy.events() if "not recorded" in each.get("title", "")]


def session(exporter, log):
    return exporter.get(f"/api/sessions/{log.session_id}").json()


def test_yes_reaches_a_waiting_ask_and_the_loser_is_told(ntfy, notifying, store, tmp_path):
    exporter, log = notifying("redacted"), session_in(store, tmp_path / "app")
    with waiting_ask(log, tmp_path / "app", "drop these:\n" + "- a table that nothing reads\n" * 40) as asking:
        buttons = buttons_on(ntfy)
        assert list(buttons) == ["Yes", "No"]
        for forged in ("hello", buttons["Yes"]["body"].replace("Yes", "No"), "Yes é 1 2 ✓"):
            press(buttons["No"], forged)
        for label in ("Yes", "No", "No"):
            press(buttons[label])
        assert outcome_of(asking) == (0, "Answer: yes\nBy: Ann\n")
    wait_for(lambda: any(each["event"] == "message_delete" for each in ntfy.events()) and refusals(ntfy))
    (refusal,) = refusals(ntfy)
    assert "Ann said yes" in refusal
    assert [(each["by"], each["way"]) for each in session(exporter, log)["decisions"]] == [("Ann", "notification")]


def test_a_press_during_a_restart_is_not_lost(ntfy, notifying, store, tmp_path):
    exporter, log = notifying("metadata"), session_in(store, tmp_path / "app")
    with waiting_ask(log, tmp_path / "app") as asking:
        buttons = buttons_on(ntfy)
        assert list(buttons) == ["Seen", "No"]
        exporter.stop()
        press(buttons["No"])
        exporter.start()
        assert outcome_of(asking) == (1, "Answer: no\nBy: Ann\n")


@pytest.mark.parametrize("about_to", ["drop these:\n" + "- a table ✗\n" * 400, "post it to https://pay.example/v1"])
def test_there_is_no_yes_to_what_does_not_show_whole(ntfy, notifying, store, tmp_path, about_to):
    notifying("redacted")
    with waiting_ask(session_in(store, tmp_path / "app"), tmp_path / "app", about_to):
        assert list(buttons_on(ntfy)) == ["Seen", "No"]


def test_seen_works_once_and_only_for_its_incident(ntfy, notifying, store):
    exporter, log = notifying("redacted"), begin(store)
    approval = log.announce_command("git push").request_approval()
    (seen,) = buttons_on(ntfy).values()
    press(seen)
    assert wait_for(lambda: session(exporter, log)["acknowledgement"])["by"] == "Ann"
    wait_for(lambda: "acknowledged" in ntfy.events()[-1]["title"])
    exporter.client.post(f"/api/sessions/{log.session_id}/ack", json={"undo": True}).raise_for_status()
    (unused,) = buttons_on(ntfy, 2).values()
    press(seen)
    assert "has been used" in wait_for(lambda: refusals(ntfy))[0]

    approval.deny()
    log.ask("Which database?")
    buttons_on(ntfy, 3)
    press(unused)
    assert "has ended" in wait_for(lambda: refusals(ntfy)[1:])[0]
    assert not session(exporter, log)["acknowledged"]


def test_it_listens_only_while_a_notice_has_buttons(ntfy, store, tmp_path, monkeypatch):
    monkeypatch.setattr(listener, "LINGERS", 0)
    lane = Lane(notify=ChannelUrls.parse([f"{ntfy.url}?silence=off&reply=answers"]))
    settings = Settings(logs=(store,), state_dir=tmp_path / "state", default_lane=lane, notify_after=1)
    (route,) = open_routes(settings)
    story, listen = [], route.channel.replies.listen

    def recorded_listen(*arguments):
        story.append("subscribed")
        reply = listen(*arguments)
        story.append("ended")
        return reply

    monkeypatch.setattr(route.channel.replies, "listen", recorded_listen)
    with running_sidecar(settings, None, [route]) as sidecar:
        log = begin(store)
        wait_for(sidecar.reports)
        assert story == []
        question = log.ask("Which database?")
        wait_for(lambda: story == ["subscribed"])
        question.answer()
        wait_for(lambda: story == ["subscribed", "ended"])
        sidecar.refresh()
        sidecar.refresh()
        assert story == ["subscribed", "ended"]


def test_a_reply_topic_that_may_not_be_read_is_told_where_the_buttons_are(ntfy, store, tmp_path, monkeypatch):
    lane = Lane(notify=ChannelUrls.parse([f"{ntfy.url}?silence=off&reply=answers"]))
    settings = Settings(logs=(store,), state_dir=tmp_path / "state", default_lane=lane, notify_after=1)
    (route,) = open_routes(settings)
    monkeypatch.setattr(route.channel.replies, "listen", lambda *_: read_reply(403, {}, b""))
    with running_sidecar(settings, None, [route]):
        begin(store).ask("Which database?")
        (told,) = wait_for(lambda: [each for each in ntfy.events() if "no effect" in each.get("title", "")])
    assert "HTTP 403" in told["message"]


def test_an_expired_code_does_nothing():
    old = Press("Yes", "question", int(time.time() - GOOD_FOR - 1), "session")
    with pytest.raises(RefusedError, match="expired"):
        Buttons(None, "channel", "Ann").act(old, time.time())


def test_a_button_holds_neither_credentials_nor_the_topic():
    replies = channel("ntfys://tk_sesame@ntfy.example/phone/agents?reply=answers&by=Ann").replies
    action = replies.action(Button("Yes", "code"))
    assert action["url"] == "https://ntfy.example/phone/answers"
    assert "sesame" not in json.dumps(action)
    assert channel("ntfys://ntfy.example/agents").replies is None


@pytest.mark.parametrize("query", ["reply=agents", "reply=", "reply=a/b", "by=Ann", f"reply=r&by={'a' * 81}"])
def test_bad_options_are_refused(query):
    with pytest.raises(ValueError, match=r"\?(reply|by)="):
        channel(f"ntfy://127.0.0.1/agents?{query}")


def test_a_message_that_the_server_sends_twice_is_one_press(tmp_path, monkeypatch):
    def listen(position, hear):
        for message_id in ("first", "first", "second"):
            hear(message_id, "a code")
        return read_reply(200, {}, b"")

    acted, settings = [], Settings(state_dir=tmp_path)
    buttons = SimpleNamespace(read=lambda code: Press("Yes", "q", 0, "s"), act=lambda press, now: acted.append(press))
    phone = SimpleNamespace(replies=SimpleNamespace(listen=listen))
    route = SimpleNamespace(channel=phone, key="phone", content=settings.content)
    monkeypatch.setattr(listener.ReplyListener, "is_wanted", True)
    listener.ReplyListener(route, buttons, None, settings, time.time).step()
    assert len(acted) == 2
