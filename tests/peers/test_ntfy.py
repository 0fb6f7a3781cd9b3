"""A growing log, the real exporter and a real ntfy."""

import time

import pytest

from tests.support.channels import ntfy_server
from tests.support.exporter import cli, wait_for
from tests.support.sessions import begin

pytestmark = pytest.mark.peers


@pytest.fixture
def ntfy(tmp_path):
    with ntfy_server(tmp_path) as server:
        yield server


def latest(ntfy, sequence_id):
    return [event for event in ntfy.events() if event["sequence_id"] == sequence_id][-1]


def messages(ntfy):
    return [event for event in ntfy.events() if event["event"] == "message"]


def test_a_notice_arrives_is_updated_and_is_withdrawn(store, serve, ntfy):
    exporter = serve("--notify", ntfy.url, "--notify-after", "1s")
    log = begin(store, minutes_ago=0)
    question = log.ask("Drop the table?")

    (first,) = wait_for(lambda: messages(ntfy))
    assert "waiting for a person" in first["title"]

    assert cli("ack", log.session_id, "--logs", store, "--state-dir", exporter.state_dir).returncode == 0
    wait_for(lambda: "acknowledged, still waiting" in latest(ntfy, first["sequence_id"])["title"])

    question.answer()
    wait_for(lambda: latest(ntfy, first["sequence_id"])["event"] == "message_delete")
    assert len(messages(ntfy)) == 2


def test_the_phone_hears_unknown_after_a_kill_and_not_before(store, serve, ntfy):
    exporter = serve("--notify", f"{ntfy.url}?silence=10s", "--host", "build-2")
    log = begin(store, minutes_ago=0)
    command = log.begin_command("make")
    wait_for(ntfy.scheduled)
    time.sleep(22)  # the delay, and ntfy's 10 seconds between looks at what is due
    assert messages(ntfy) == []

    exporter.stop()
    (message,) = wait_for(lambda: messages(ntfy), timeout=60)
    assert message["title"] == "build-2: the state of its runs is unknown"

    exporter.start()
    wait_for(lambda: latest(ntfy, message["sequence_id"])["event"] == "message_delete")
    wait_for(ntfy.scheduled)
    command.exit(0)
    log.end_run("completed")
    wait_for(lambda: not ntfy.scheduled())
    assert len(messages(ntfy)) == 1
