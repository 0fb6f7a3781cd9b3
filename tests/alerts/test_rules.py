import json
import re

import pytest

from tests.alerts.shipped import ALERTS, alert_rules, load, rules
from tests.support.programs import ROOT
from tests.support.prometheus import RULES, run_tool

RULE_TESTS = sorted((ALERTS / "tests").glob("*.yml"))
NAMES = {rule["alert"] for rule in alert_rules()}


def test_promtool_accepts_the_rules():
    assert "SUCCESS" in run_tool("promtool", "check", "rules", "--lint-fatal", RULES)


@pytest.mark.parametrize("path", RULE_TESTS, ids=lambda path: path.stem)
def test_promtool_passes(path):
    assert "SUCCESS" in run_tool("promtool", "test", "rules", path)


def test_every_alert_is_tested_firing_and_quiet():
    cases = [case for path in RULE_TESTS for case in load(path)["tests"]]
    quiet = {
        check["alertname"] for case in cases for check in case.get("alert_rule_test", []) if not check["exp_alerts"]
    }
    firing = [check for case in cases for check in case.get("promql_expr_test", []) if check["exp_samples"]]
    assert NAMES - quiet == {"Watchdog"}
    assert set(re.findall(r"Muse\w+|Watchdog", json.dumps(firing))) == NAMES


def test_every_alert_links_to_its_own_runbook_and_is_in_the_manual():
    assert {path.stem for path in (ALERTS / "runbooks").iterdir()} == NAMES
    manual = (ROOT / "docs" / "alerts.md").read_text()
    for rule in alert_rules():
        assert rule["annotations"]["runbook_url"].endswith(f"/{rule['alert']}.md")
        assert f"runbooks/{rule['alert']}.md" in manual


def test_every_run_alert_is_held_and_can_be_acknowledged():
    for rule in alert_rules():
        if "session_url" in rule["annotations"]:
            assert "unless on (job, instance, session_id) muse_run_acknowledged == 1" in rule["expr"], rule["alert"]
            assert f'muse_run_alert_silenced{{alert="{rule["alert"]}"}}' in rule["expr"]
            assert "unless on (job, instance) muse:exporter:unheard" in rule["expr"], rule["alert"]
            assert f'muse:alert:held{{alertname="{rule["alert"]}"' in rule["expr"]


def test_no_label_can_change_while_an_alert_fires():
    assert not [rule["alert"] for rule in alert_rules() if "{{" in json.dumps(rule["labels"])]


def test_the_rules_read_only_series_that_exist():
    text = RULES.read_text()
    documented = set(re.findall(r"muse_\w+", (ROOT / "docs" / "metrics.md").read_text()))
    assert set(re.findall(r"(?<![.\w])muse_[a-z_]*[a-z]\b", text)) <= documented
    assert set(re.findall(r"muse:[\w:]+", text)) == {rule["record"] for rule in rules() if "record" in rule}


def test_the_stale_runbook_checks_in_order_and_never_speaks_of_failure():
    runbook = (ALERTS / "runbooks" / "MuseRunStaleUnknown.md").read_text().lower()
    steps = ["progress record", "ci status", "branch and pull request", "the last commit", "infer", "exporter recover"]
    assert sorted(steps, key=runbook.index) == steps
    assert "fail" not in runbook
