"""A hub is upgraded before its hosts, so the rules must fire on what a released exporter says."""

from prometheus_client.parser import text_string_to_metric_families

from tests.golden.harness import DATA, NOW
from tests.situations.promtool import Scrape, assert_rules_raise

BLOCKED, OVERDUE = ("MuseRunBlocked", "warning"), ("MuseRunBlockedOverdue", "critical")
SHARED, UNCONFIRMED = ("MuseWorkspaceShared", "warning"), ("MuseRunUnconfirmedEffect", "warning")
ALERTS_BY_SESSION = {
    "completed": [],
    "failed": [("MuseRunFailed", "critical")],
    "approval": [BLOCKED, SHARED],
    "question": [BLOCKED, OVERDUE],
    "check-in": [BLOCKED, OVERDUE],
    "crashed": [("MuseRunInterrupted", "warning"), UNCONFIRMED, ("MuseRunRepeatedEffect", "critical")],
    "testing": [SHARED],
    "silent": [("MuseRunStaleUnknown", "warning"), ("MuseRunStaleUnknown", "critical"), UNCONFIRMED],
}


def test_the_rules_fire_on_the_metrics_of_version_0_1_0(tmp_path):
    exposition = (DATA / "metrics-0.1.0.prom").read_text()
    samples = (sample for family in text_string_to_metric_families(exposition) for sample in family.samples)
    ids = {each.labels["session_name"]: each.labels["session_id"] for each in samples if each.name == "muse_run_info"}
    expected = [("old", ids[name], *alert) for name, alerts in ALERTS_BY_SESSION.items() for alert in alerts]
    assert_rules_raise(tmp_path, [Scrape("old", exposition, NOW)], expected)
