"""What `muse-exporter routes` prints, merged into another team's configuration."""

import re

import pytest
import yaml

from muse_exporter.errors import ExporterError
from muse_exporter.outputs import alertmanager_routes
from tests.alerts.shipped import ALERTMANAGER, ALERTS, alert_rules, example_page, load
from tests.support.exporter import cli, wait_for
from tests.support.prometheus import alertmanager, run_tool

THEIRS = """
templates: []
receivers: [{name: default}, {name: on-call}, {name: snitch}]
route:
  receiver: default
  group_by: [team]
  routes:
    - {matchers: [alertname="Watchdog"], receiver: snitch}
    - {matchers: [severity="critical"], receiver: on-call}
"""


def printed(folder, lanes, *flags):
    (folder / "config.toml").write_text("".join(f'[lanes.{name}]\nworkspaces = ["/{name}"]\n' for name in lanes))
    result = cli("routes", "--config", folder / "config.toml", *flags)
    assert result.returncode == 0, result.stderr
    return result.stdout


def merged(text):
    config, ours = yaml.safe_load(THEIRS), yaml.safe_load(text)
    config["route"]["routes"][:0] = ours["route"]["routes"]
    config["receivers"] += ours["receivers"]
    return config | {"inhibit_rules": ours["inhibit_rules"], "templates": [str(ALERTS / "templates" / "muse.tmpl")]}


def test_ours_go_to_our_receivers_and_theirs_where_they_went(tmp_path):
    path = tmp_path / "alertmanager.yml"
    path.write_text(yaml.safe_dump(merged(printed(tmp_path, ["release", "laptops"], "--own", "laptops"))))
    assert "SUCCESS" in run_tool("amtool", "check-config", path)
    (watchdog,) = (rule["labels"] for rule in alert_rules() if rule["alert"] == "Watchdog")
    run = "session_id=s severity=critical alertname="
    expected = {
        "alertname=DiskFull severity=critical lane=laptops session_id=s": "on-call",
        "alertname=MuseumSiteDown severity=critical": "on-call",
        "alertname=DiskFilling severity=info": "default",
        "alertname=Watchdog severity=none": "snitch",
        f"alertname=Watchdog source={watchdog['source']}": "muse-dead-mans-switch",
        "alertname=MuseExporterDown severity=critical": "muse-on-call",
        f"{run}MuseRunFailed lane=release": "muse-on-call",
        f"{run}MuseRunFailed lane=laptops": "muse-laptops-reviewer",
        f"{run}MuseRunBlockedOverdue lane=release": "muse-release-second-reviewer,muse-release-reviewer",
        f"{run}MuseRunBlockedOverdue lane=laptops": "muse-laptops-second-reviewer,muse-laptops-reviewer",
    }
    test = ("amtool", "config", "routes", "test", f"--config.file={path}")
    assert {labels: run_tool(*test, *labels.split()).strip() for labels in expected} == expected


def test_it_routes_and_inhibits_as_the_stack_does(tmp_path):
    ours = yaml.safe_load(printed(tmp_path, ["release"]).replace("receiver: muse-", "receiver: "))
    shipped = load(ALERTMANAGER)
    assert ours["route"]["routes"][0]["routes"] == shipped["route"]["routes"][1]["routes"]
    assert ours["inhibit_rules"][:-1] == shipped["inhibit_rules"][:-1]  # the last names our Watchdog alone


@pytest.fixture
def edited_file(tmp_path, monkeypatch):
    """Takes the place of the shipped file, as in a clone whose owner has edited it."""
    monkeypatch.setattr(alertmanager_routes, "bundle_root", lambda: tmp_path)
    (tmp_path / "alerts").mkdir()
    return tmp_path / "alerts" / "alertmanager.yml"


def test_channels_and_lanes_that_were_added_to_the_stack_are_not_printed(edited_file):
    text = ALERTMANAGER.read_text().replace("release", "payments")
    edited_file.write_text(text.replace("name: notices", "{name: notices, webhook_configs: [{url: 'http://secret'}]}"))
    ours = yaml.safe_dump(alertmanager_routes.drop_in(["nightly"], []))
    assert "muse-nightly-second-reviewer" in ours
    assert not re.search("payments|secret", ours)


@pytest.mark.parametrize("text", [None, "", "route: [", "route: {receiver: mine}"])
def test_a_file_without_our_routes_is_named(edited_file, text):
    if text is not None:
        edited_file.write_text(text)
    with pytest.raises(ExporterError, match=r"alertmanager\.yml is missing, or its routes are not the shipped ones"):
        alertmanager_routes.drop_in([], [])


def test_the_printed_slack_block_gives_a_phone_something_to_read(tmp_path, inbox):
    text = printed(tmp_path, [])
    (tmp_path / "slack_url").write_text(inbox.url)
    example = "\n".join(re.findall(r"^#(   .*)", text, re.MULTILINE))
    slack = yaml.safe_load(example.replace("/run/secrets", str(tmp_path)))
    config = merged(text)
    config["route"]["routes"][0]["group_wait"] = "0s"
    next(each for each in config["receivers"] if each["name"] == "muse-on-call").update(slack)
    with alertmanager(tmp_path / "alertmanager", config) as server:
        server.client.post("/api/v2/alerts", json=[example_page("MuseRunFailed")]).raise_for_status()
        (post,) = wait_for(lambda: inbox.posts)
    assert post.body["attachments"][0]["fallback"].endswith("The run failed. Its tools may already have acted.")


@pytest.mark.parametrize("lane", ["relase", ""])
def test_a_lane_that_is_not_in_the_config_is_refused(lane):
    result = cli("routes", "--own", lane)
    assert (result.returncode, result.stdout) == (2, "")
    assert "--own" in result.stderr
