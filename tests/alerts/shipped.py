"""The shipped alerting files, and copies of them that run in seconds and deliver to a local inbox."""

import re

import yaml

from muse_exporter.durations import parse_duration
from tests.support.programs import ROOT
from tests.support.prometheus import RULES

ALERTS = ROOT / "alerts"
ALERTMANAGER = ALERTS / "alertmanager.yml"
TEMPLATES = str(ALERTS / "templates" / "*.tmpl")


def load(path):
    return yaml.safe_load(path.read_text())


def rules():
    return [rule for group in load(RULES)["groups"] for rule in group["rules"]]


def alert_rules():
    return [rule for rule in rules() if "alert" in rule]


def example_page(alertname):
    """The first such alert that alerts/tests/pages.yml proves Prometheus to send."""
    checks = (check for test in load(ALERTS / "tests" / "pages.yml")["tests"] for check in test["alert_rule_test"])
    expected = next(check for check in checks if check["alertname"] == alertname)["exp_alerts"][0]
    return {"labels": {"alertname": alertname, **expected["exp_labels"]}, "annotations": expected["exp_annotations"]}


def brisk_rules(folder):
    """Every wait is a twelfth of the shipped one, but no less than three seconds."""

    def shorten(found):
        return f"{found[1]}{max(3, round(parse_duration(found[2]) / 12))}s"

    path = folder / "rules.yml"
    path.write_text(re.sub(r"^( +(?:keep_firing_)?for: )(\w+)$", shorten, RULES.read_text(), flags=re.MULTILINE))
    return path


def brisk(config):
    """An Alertmanager configuration that runs from any folder, and waits for seconds."""
    return {
        **config,
        "templates": [TEMPLATES],
        "route": {**config["route"], "group_wait": "2s", "group_interval": "2s"},
    }


def routes_to(inbox):
    """The shipped routes and inhibitions, with each receiver a webhook."""
    config = load(ALERTMANAGER)
    names = [receiver["name"] for receiver in config["receivers"]]
    config["receivers"] = [{"name": name, "webhook_configs": [{"url": f"{inbox.url}/{name}"}]} for name in names]
    return brisk(config)
