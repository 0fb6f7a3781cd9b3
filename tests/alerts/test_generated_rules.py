from dataclasses import replace

import pytest
import yaml

from alert_rules import rules_file
from muse_exporter.model import alerts
from tests.alerts.shipped import alert_rules
from tests.support.prometheus import RULES


def test_the_committed_rules_are_what_the_generator_writes():
    assert RULES.read_text("utf-8") == rules_file.render(), "Run `make rules`."


def test_every_run_alert_of_the_model_has_one_rule():
    rows = [(row.name, row.severity) for row in vars(alerts).values() if isinstance(row, alerts.RunAlert)]
    rules = [(r["alert"], r["labels"]["severity"]) for r in alert_rules() if "session_url" in r["annotations"]]
    assert sorted(rows) == sorted(rules)


@pytest.mark.parametrize(
    "text",
    [
        "no",
        "Next: look at run #2",
        "`ack` it",
        "{{ $value }} isn't 0",
        "A long re-run: see #2. " * 12 + "End",
        "a\n\n  b",
    ],
)
def test_text_that_means_something_in_yaml_arrives_unchanged(text, monkeypatch):
    monkeypatch.setattr(rules_file, "MONITORING_RULES", [replace(rules_file.RUN_RULES[0], advice=text)])
    [group] = yaml.safe_load(rules_file.render())["groups"]
    assert group["rules"][-1]["annotations"]["advice"] == text
