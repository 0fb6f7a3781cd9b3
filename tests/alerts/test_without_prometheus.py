"""The exporter's own channel to a real Alertmanager with the shipped routes."""

from tests.support.exporter import cli, wait_for
from tests.support.sessions import begin


def test_a_wait_reaches_the_reviewer_and_its_acknowledgement_is_not_an_answer(store, serve, router, inbox):
    exporter = serve("--notify", f"alertmanager://{router.address}", "--notify-after", "1s")
    log = begin(store, minutes_ago=0)
    log.ask("Drop the table?")
    (first,) = wait_for(lambda: inbox.posts)
    assert (first.body["receiver"], first.body["commonLabels"]["alertname"]) == ("reviewer", "MuseRunBlocked")

    assert cli("ack", log.session_id, "--logs", store, "--state-dir", exporter.state_dir).returncode == 0
    wait_for(lambda: inbox.posts[-1].body["status"] == "resolved")
    assert inbox.posts[-1].body["commonAnnotations"]["outcome"] == "acknowledged, still waiting"
