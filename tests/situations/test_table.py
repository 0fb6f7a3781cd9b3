"""No situation that needs a person goes without an alert, no other raises one, and the shipped rules say the same.

SITUATION_VARIANTS=50 tries more variants of each kind.
"""

import os
from importlib import import_module
from pathlib import Path

import pytest

from muse_exporter.model.alerts import Severity, one_of_each
from muse_exporter.outputs.prometheus.exposition import TextWriter
from muse_exporter.outputs.prometheus.sessions import SessionGauges
from muse_exporter.settings import Settings
from tests.situations.frame import TABLE, Scene
from tests.situations.promtool import Scrape, assert_rules_raise

for path in sorted(Path(__file__).parent.glob("kinds_*.py")):
    import_module(f"tests.situations.{path.stem}")

VARIANTS = int(os.environ.get("SITUATION_VARIANTS", "2"))


@pytest.fixture(scope="module")
def variants_of(tmp_path_factory):
    """Gives the report and the time for each variant of a kind, which is written only once."""
    folder, judged = tmp_path_factory.mktemp("situations"), {}

    def judge(kind, seed):
        with Scene(folder / seed, seed) as scene:
            kind.write(scene)
            scene.clock.advance(1)
            return scene.look()[1], scene.clock.now

    def variants(kind):
        if kind not in judged:
            judged[kind] = [judge(kind, f"{kind.name}-{number}") for number in range(VARIANTS)]
        return judged[kind]

    return variants


def test_the_table_has_many_kinds_of_both_sorts():
    assert len({kind.name for kind in TABLE}) == len(TABLE)
    assert min(sum(bool(kind.alerts) is needed for kind in TABLE) for needed in (True, False)) >= 25


@pytest.mark.parametrize("kind", TABLE, ids=lambda kind: kind.name)
def test_a_person_is_told_exactly_when_needed(kind, variants_of):
    for report, now in variants_of(kind):
        due = (alert for alert in report.alerts if now - alert.since >= alert.kind.delay)
        assert {alert.name for alert in due if alert.severity is not Severity.INFO} == kind.alerts, report.reason


def test_the_shipped_rules_agree(variants_of, tmp_path):
    scrapes, expected = [], []
    for kind in TABLE:
        for number, (report, now) in enumerate(variants_of(kind)):
            instance = f"{kind.name}-{number}"
            exposition = TextWriter().write(SessionGauges(Settings()).collect([report], now))
            scrapes.append(Scrape(instance, exposition.decode(), now))
            expected += ((instance, report.session_id, each.name, each.severity) for each in one_of_each(report.alerts))
    assert_rules_raise(tmp_path, scrapes, expected)
