import subprocess

import pytest

from muse_exporter.model import alerts
from muse_exporter.outputs.delivery.reply import Verdict
from muse_exporter.outputs.notify.channel import Outlook
from tests.support.channels import AWKWARD_TEXT, channel, notice, ntfy_server
from tests.support.programs import program


@pytest.fixture
def ntfy(tmp_path):
    with ntfy_server(tmp_path) as server:
        yield server


def test_a_notice_is_updated_in_place_and_withdrawn(ntfy):
    phone = channel(ntfy.url)
    phone.send(notice(url="https://build-2.example/sessions/s-1"))
    phone.send(notice(kind=alerts.BLOCKED_OVERDUE))
    phone.send(notice("acknowledged"))
    phone.send(notice("resolved"))

    events = ntfy.events()
    assert {event["sequence_id"] for event in events} == {"0a1b-2c3d"}
    assert [event.get("priority", event["event"]) for event in events] == [4, 5, 2, "message_delete"]
    assert events[0]["click"] == "https://build-2.example/sessions/s-1"
    assert events[0]["message"] == AWKWARD_TEXT
    assert "content_type" not in events[0]  # which would be Markdown's
    assert "click" not in events[1]


@pytest.mark.parametrize("text", ["é" * 1800, '"\n' * 1799 + '"', "<&>" * 1200], ids=["accents", "quotes", "tags"])
def test_the_longest_text_fits(ntfy, text):
    assert channel(ntfy.url).send(notice(title="é" * 200, text=text)).verdict is Verdict.ACCEPTED
    assert ntfy.events()[0]["message"] == text


def test_a_password_or_a_token_opens_a_closed_server(tmp_path):
    with ntfy_server(tmp_path, **{"auth-file": str(tmp_path / "users.db"), "auth-default-access": "deny-all"}) as ntfy:

        def manage(command, *arguments):
            line = [program("ntfy"), command, "--config", tmp_path / "server.yml", "add", *arguments]
            return subprocess.check_output(line, env={"NTFY_PASSWORD": "p@ss/w"}, text=True, stderr=subprocess.STDOUT)

        manage("user", "--role=admin", "ann")
        token = manage("token", "ann").split()[1]
        for credentials in ("ann:p%40ss%2Fw", token):
            assert channel(f"ntfy://{credentials}@{ntfy.address}/agents").send(notice()).verdict is Verdict.ACCEPTED
        assert channel(ntfy.url).send(notice()).verdict is Verdict.MISCONFIGURED
        assert channel(f"ntfy://ann:wrong@{ntfy.address}/agents").check().verdict is Verdict.MISCONFIGURED


def test_one_delayed_message_waits_while_work_is_open_and_the_next_process_withdraws_it(ntfy):
    phone = channel(ntfy.url)
    for now in (0, 0, 900, 1800):
        phone.do_duty(Outlook(now, 1, list))
    (waiting,) = ntfy.scheduled()
    assert waiting["title"] == "build-2: the state of its runs is unknown"
    assert "fail" not in waiting["message"]

    channel(ntfy.url).do_duty(Outlook(2000, 0, list))
    assert ntfy.scheduled() == []
    assert {event["event"] for event in ntfy.events()} == {"message_delete"}


def test_the_switch_can_be_turned_off():
    assert channel("ntfy://127.0.0.1/agents?silence=off").duty_due_at(Outlook(0, 1, list)) is None


@pytest.mark.parametrize(
    "rest",
    ["s3cret", "h/", "h:port/s3cret", "h/s3cret!", "h/t?token=s3cret", "h/s3cret?silence=1s", "h/t?silence=s3cret"],
)
def test_a_malformed_url_is_refused_and_not_quoted(rest):
    with pytest.raises(ValueError, match=r"TOPIC|port|silence") as refusal:
        channel(f"ntfys://{rest}")
    assert "s3cret" not in str(refusal.value)
