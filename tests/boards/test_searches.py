"""The Run board's tables of calls, against replies that a real Tempo gave."""

import pytest

from tests.boards.boards import every_panel
from tests.boards.tempo import reply_to, spans_in

TABLES = {panel["title"]: panel for panel in every_panel("tempo").values() if panel["type"] == "table"}
FAILURES, SAMPLE = TABLES.values()
each_table = pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)


def query_of(table):
    return table["targets"][0]["query"]


def test_every_failure_of_a_live_run_is_found():
    assert len(spans_in(reply_to(query_of(FAILURES)))) == 6
    assert len(spans_in(reply_to(query_of(FAILURES).replace("| by(span:id) ", "")))) == 1


def test_a_table_that_leaves_calls_out_says_so_in_its_title():
    assert len(spans_in(reply_to(query_of(SAMPLE)))) == 5
    assert len(spans_in(reply_to(query_of(SAMPLE).replace("| select", "| by(span:id) | select")))) == 24
    assert SAMPLE["title"].startswith("A sample of")
    assert f"up to {FAILURES['targets'][0]['limit']} runs" in FAILURES["title"]


@each_table
def test_a_search_prefers_the_newest_runs_and_promises_no_newest_call(table):
    assert query_of(table).endswith(" with (most_recent=true)")
    assert "newest" not in (table["title"] + table["description"]).lower()
    assert table["options"]["sortBy"] == [{"displayName": "Start time", "desc": False}]


@each_table
def test_a_search_names_no_resource_attribute_since_the_environment_sets_those(table):
    assert "resource." not in query_of(table)
