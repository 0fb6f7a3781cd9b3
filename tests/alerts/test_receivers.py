"""The documented step, done to the shipped file: uncomment a block under `default`, and put its secret in a file."""

import base64
import re

import yaml

from tests.alerts.inbox import Mailbox, serving
from tests.alerts.shipped import ALERTMANAGER, brisk, example_page
from tests.support.exporter import wait_for
from tests.support.prometheus import alertmanager, run_tool

TITLE = "0199a3f2 on b:19477: The run failed. Its tools may already have acted."


def uncommented():
    return re.sub(r"^    # (?=\w+_configs:| )", "    ", ALERTMANAGER.read_text(), flags=re.MULTILINE)


def test_filling_default_fills_the_receivers_that_follow_it(tmp_path):
    path = tmp_path / "alertmanager.yml"
    path.write_text(uncommented())
    assert "SUCCESS" in run_tool("amtool", "check-config", path)
    filled = {
        receiver["name"] for receiver in yaml.safe_load(uncommented())["receivers"] if "slack_configs" in receiver
    }
    assert filled == {"default", "on-call", "reviewer", "release-reviewer"}


def test_a_page_arrives_by_every_channel(inbox, tmp_path):
    secrets = {
        "slack_url": f"{inbox.url}/slack",
        "pagerduty_key": "a-routing-key",
        "smtp_password": "a-password",
        "webhook_token": "a-token",
    }
    for name, secret in secrets.items():
        (tmp_path / name).write_text(secret)

    with serving(Mailbox()) as mailbox:
        text = uncommented().replace("/run/secrets", str(tmp_path)).replace("smtp.example.com:587", mailbox.address)
        text = re.sub(r"https://\w+\.example\.com", inbox.url, text)
        config = brisk(yaml.safe_load(text))
        config["global"] = {"pagerduty_url": f"{inbox.url}/pagerduty", "smtp_require_tls": False}
        with alertmanager(tmp_path / "alertmanager", config) as server:
            alerts = [example_page("MuseRunFailed"), {"labels": {"alertname": "Watchdog"}}]
            server.client.post("/api/v2/alerts", json=alerts).raise_for_status()
            wait_for(lambda: len(inbox.posts) == 4 and mailbox.messages)

    posts = {post.path: post for post in inbox.posts}
    slack = posts["/slack"].body["attachments"][0]
    assert (slack["title"], slack["title_link"]) == (TITLE, "http://b:19477/sessions/0199a3f2")
    assert "Session: 0199a3f2" in slack["text"]

    incident = posts["/pagerduty"].body
    assert incident["routing_key"] == "a-routing-key"
    assert (incident["payload"]["summary"], incident["payload"]["severity"]) == (TITLE, "critical")
    assert "Session: 0199a3f2" in incident["payload"]["custom_details"]["firing"]

    assert posts["/muse"].authorization == "Bearer a-token"
    assert "Session: 0199a3f2" in posts["/muse"].body["alerts"][0]["annotations"]["description"]
    assert posts["/ping"].body["commonLabels"] == {"alertname": "Watchdog"}

    (message,) = mailbox.messages
    assert message["Subject"] == TITLE
    assert base64.b64decode(mailbox.logins[0]).endswith(b"\0a-password")
    for form in ("plain", "html"):
        assert "Session: 0199a3f2" in message.get_body([form]).get_content()
