"""Puts the exporter's own exposition through the shipped rules, on promtool."""

import json
from typing import NamedTuple

import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.alerts.shipped import rules
from tests.support.prometheus import RULES, run_tool

_MINUTES = 2  # as long as the longest delay, so that an alert which follows another has it to follow
_CONDITIONS = "\n".join(rule["expr"] for rule in rules())


class Scrape(NamedTuple):
    """What one exporter answered, and when."""

    instance: str
    exposition: str
    at: float


def assert_rules_raise(folder, scrapes, expected):
    """`expected` has (instance, session id, alert, severity) for each run alert that is pending or firing."""
    labels = "instance", "session_id", "alertname", "severity"
    check = {
        "eval_time": f"{_MINUTES}m",
        "expr": f'group by ({", ".join(labels)}) (ALERTS{{session_id!=""}})',
        "exp_samples": [
            {"labels": _selector("", dict(zip(labels, each, strict=True))), "value": 1} for each in expected
        ],
    }
    series = [each for scrape in scrapes for each in _series(scrape)]
    test = {"interval": "1m", "input_series": series, "promql_expr_test": [check]}
    path = folder / "situations.yml"
    document = {"rule_files": [str(RULES)], "evaluation_interval": "1m", "tests": [test]}
    path.write_text(yaml.dump(document, Dumper=yaml.CSafeDumper))
    assert "SUCCESS" in run_tool("promtool", "test", "rules", path)


def _series(scrape):
    """promtool's clock starts at 0, so each time is moved to be as old at every evaluation as it was at the scrape."""
    target = {"job": "muse-exporter", "instance": scrape.instance}
    yield {"series": _selector("up", target), "values": f"1+0x{_MINUTES}"}
    for family in filter(_may_be_read, text_string_to_metric_families(scrape.exposition)):
        for name, labels, value, *_ in family.samples:
            start, step = (value - scrape.at, 60) if name.endswith("_timestamp_seconds") else (value, 0)
            values = " ".join(f"{start + step * minute:.3f}" for minute in range(_MINUTES + 1))
            yield {"series": _selector(name, labels | target), "values": values}


def _may_be_read(family):
    """Leaves out what no rule's condition names, since promtool takes a millisecond to load a series."""
    return family.name.removeprefix("muse_run_").removesuffix("_timestamp_seconds") in _CONDITIONS


def _selector(name, labels):
    pairs = (f"{key}={json.dumps(str(value), ensure_ascii=False)}" for key, value in labels.items() if value)
    return f"{name}{{{', '.join(pairs)}}}"
