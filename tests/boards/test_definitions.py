"""What can be told from the files alone."""

import itertools
import json
import re
import subprocess
import sys

import pytest
import yaml

from muse_exporter.model.vocabulary import Heartbeat, Phase, State
from tests.boards.boards import BOARDS, VARIABLE, every_panel, panels
from tests.support.programs import ROOT

PROVISIONING = ROOT / "dashboards" / "provisioning"
ON_LOAD = 1
each_board = pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)


def generate(*arguments):
    command = [sys.executable, "-m", "dashboards", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def variables(board):
    return {variable["name"]: variable for variable in board["templating"]["list"]}


def data_sources():
    return yaml.safe_load((PROVISIONING / "datasources" / "muse.yml").read_text())["datasources"]


def test_the_committed_json_is_what_the_generator_writes():
    result = generate("--check")
    assert result.returncode == 0, result.stderr


def test_the_check_names_a_board_that_was_edited_and_leaves_it_alone(tmp_path):
    assert generate("--folder", tmp_path).returncode == 0
    (tmp_path / "muse-run.json").write_text("{}")

    result = generate("--folder", tmp_path, "--check")

    assert result.returncode == 1
    assert "out of date: muse-run.json." in result.stderr
    assert (tmp_path / "muse-run.json").read_text() == "{}"


@each_board
def test_fixed_columns_leave_room_for_text_on_a_laptop(board):
    for table in (panel for panel in board["panels"] if panel["type"] == "table"):
        properties = [each for column in table["fieldConfig"]["overrides"] for each in column["properties"]]
        fixed = sum(each["value"] for each in properties if each["id"] == "custom.width")
        assert fixed + 160 <= 1580 * table["gridPos"]["w"] / 24, table["title"]


def test_uids_never_change():
    uids = ["muse-approvals", "muse-exporter-health", "muse-fleet", "muse-run", "muse-tools"]
    assert {name: board["uid"] for name, board in BOARDS.items()} == {uid: uid for uid in uids}


def test_every_panel_has_a_unit_and_a_description():
    for name, panel in every_panel().items():
        assert panel["description"].endswith("."), name
        assert panel["fieldConfig"]["defaults"]["unit"], name


def test_no_panel_draws_a_gap_as_a_number():
    # Grafana fills gaps with `Number(noValue)`, and that of an empty string is 0.
    for name, panel in every_panel().items():
        assert not re.fullmatch(r"[\d\s.]*", panel["fieldConfig"]["defaults"]["noValue"]), name


@each_board
def test_panels_fill_the_grid_without_overlap(board):
    places = [panel["gridPos"] for panel in board["panels"]]
    cells = [
        cell
        for place in places
        for cell in itertools.product(
            range(place["y"], place["y"] + place["h"]), range(place["x"], place["x"] + place["w"])
        )
    ]
    assert sorted(cells) == list(itertools.product(range(max(cells)[0] + 1), range(24)))


@each_board
def test_panels_have_their_own_id_and_title(board):
    assert len({panel["id"] for panel in board["panels"]}) == len(board["panels"])
    assert len({panel["title"] for panel in panels(board)}) == len(panels(board))


@each_board
def test_every_variable_that_is_used_is_defined(board):
    used = {braced or bare for braced, bare in VARIABLE.findall(json.dumps(board))}
    assert {name for name in used if not name.startswith("__")} == set(variables(board))


@each_board
def test_data_sources_are_variables_that_start_at_the_provisioned_ones(board):
    provisioned = {source["type"]: source["uid"] for source in data_sources()}
    for panel in panels(board):
        variable = variables(board)[VARIABLE.fullmatch(panel["datasource"]["uid"])[1]]
        assert variable["query"] == panel["datasource"]["type"]
        assert variable["current"]["value"] == provisioned[variable["query"]]


@pytest.mark.parametrize("config", ["stack/prometheus.yml", "stack/hub/prometheus.yml"])
def test_grafana_is_told_the_scrape_interval(config):
    [source] = [source for source in data_sources() if source["type"] == "prometheus"]
    scraping = yaml.safe_load((ROOT / config).read_text())
    assert source["jsonData"]["timeInterval"] == scraping["global"]["scrape_interval"]


def test_links_from_boards_and_alerts_lead_to_a_board_its_variables_and_its_panels():
    text = json.dumps(BOARDS) + (ROOT / "alerts" / "rules.yml").read_text()
    links = re.findall(r'/d/([\w-]+)([^"\n]*)', text)
    assert {uid for uid, _ in links} == set(BOARDS)
    for uid, query in links:
        assert set(re.findall(r"var-(\w+)=", query)) <= set(variables(BOARDS[uid]))
        for panel_id in re.findall(r"viewPanel=(\d+)", query):
            assert [panel["type"] for panel in panels(BOARDS[uid]) if panel["id"] == int(panel_id)] == ["traces"]


@each_board
def test_no_variable_that_a_link_can_set_is_chosen_again_at_a_refresh(board):
    for name, variable in variables(board).items():
        if variable["type"] == "query" and not variable["skipUrlSync"]:
            assert variable["refresh"] == ON_LOAD, name
            assert "__range" not in variable["query"], name


def test_no_duration_is_written_in_decimal_minutes():
    for name, panel in every_panel().items():
        overridden = [one for override in panel["fieldConfig"]["overrides"] for one in override["properties"]]
        units = {panel["fieldConfig"]["defaults"]["unit"], *(one["value"] for one in overridden if one["id"] == "unit")}
        assert panel["type"] == "traces" or not units & {"ns", "ms", "s", "m", "h"}, name


def test_queries_need_no_recording_rule_and_name_only_documented_metrics():
    documented = (ROOT / "docs" / "metrics.md").read_text()
    for name, panel in every_panel("prometheus").items():
        for metric in re.findall(r"\bmuse[_:][\w:]+", json.dumps([target["expr"] for target in panel["targets"]])):
            assert f"`{re.sub('_(bucket|sum)$', '', metric)}" in documented, name


def test_every_state_heartbeat_and_phase_has_its_own_colour():
    overrides = every_panel()["muse-run: State, heartbeat and phase"]["fieldConfig"]["overrides"]
    for words, override in zip((State, Heartbeat, Phase), overrides, strict=True):
        shown = override["properties"][0]["value"][0]["options"].values()
        assert {one["text"] for one in shown} == set(words)
        assert len({one["color"] for one in shown}) == len(words)


def test_the_lock_file_names_no_registry():
    lock = json.loads((ROOT / "tests" / "boards" / "preview" / "package-lock.json").read_text())
    assert [name for name, package in lock["packages"].items() if "resolved" in package] == []
