"""A session that runs and gets nowhere, as the Fleet board's queries see it."""

import yaml

from tests.boards.boards import View, every_panel
from tests.support.prometheus import run_tool

TARGET = 'job="muse-exporter", instance="a", host="build-1"'
SESSION = 'job="muse-exporter", instance="a", lane="default", session_id="s"'
SERIES = {
    f"muse_exporter_build_info{{{TARGET}}}": 1,
    f'muse_run_info{{{SESSION}, host="build-1"}}': 1,
    f'muse_run_state{{{SESSION}, state="RUNNING"}}': 1,
    f'muse_run_stalled{{{SESSION}, kind="repeating"}}': 1,
    f'muse_run_stall_info{{{SESSION}, kind="repeating", summary="the same tests keep failing"}}': 1,
    f"muse_run_stalled_since_timestamp_seconds{{{SESSION}}}": 100,
    f"muse_run_last_heartbeat_timestamp_seconds{{{SESSION}}}": 595,
    f'muse_run_tests{{{SESSION}, result="passed"}}': 84,
    f"muse_run_tests_outdated{{{SESSION}}}": 1,
}


def expecting(title, label, text, value):
    view = View(None, 0, 600).choosing(session="s")
    query = view.interpolate(every_panel()[title]["targets"][0]["expr"], 1)
    sample = {"labels": f'{{{label}="{text}"}}', "value": value}
    return {"expr": f"max by ({label}) ({query})", "eval_time": "10m", "exp_samples": [sample]}


def assert_queries_give(tmp_path, values, *expected):
    case = {
        "interval": "1m",
        "input_series": [{"series": series, "values": f"{value}x10"} for series, value in values.items()],
        "promql_expr_test": list(expected),
    }
    (tmp_path / "test.yml").write_text(yaml.safe_dump({"tests": [case]}))
    assert "SUCCESS" in run_tool("promtool", "test", "rules", tmp_path / "test.yml")


def test_a_stall_needs_a_person_and_an_old_count_says_so(tmp_path):
    assert_queries_give(
        tmp_path,
        SERIES,
        expecting("muse-fleet: Needs a person", "blocker", "Stalled: the same tests keep failing", 500),
        expecting("muse-run: Tests", "tests", "84 done, outdated", 1),
    )


def test_a_repeated_effect_needs_a_person(tmp_path):
    values = {series: value for series, value in SERIES.items() if "stall" not in series}
    assert_queries_give(
        tmp_path,
        {**values, f"muse_run_repeated_effects{{{SESSION}}}": 1},
        expecting("muse-fleet: Needs a person", "blocker", "An outside effect ran again after being cut off", 5),
    )
