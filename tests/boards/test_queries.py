"""Every query, on a real Prometheus that scrapes real exporters."""

import math
import re
import time
from dataclasses import replace

import pytest

from tests.boards.boards import BOARDS, View, every_panel, panels
from tests.boards.fleet import HOSTS, STATES, UNNAMED, UNNAMED_ID
from tests.support.exporter import wait_for
from tests.support.prometheus import prometheus, scrape_config
from tests.support.receiver import attributes

pytestmark = pytest.mark.xdist_group("boards")

PANELS = every_panel()


def figure(view, name):
    """The number that a stat shows, or None."""
    reply = view.replies(PANELS[name])["A"]
    assert len(reply) <= 1
    return float(reply[0]["value"][1]) if reply else None


def labels(view, name, label):
    """The values of a label in the replies to a panel."""
    replies = view.replies(PANELS[name]).values()
    return sorted(series["metric"][label] for reply in replies for series in reply if label in series["metric"])


def variable(uid, name):
    return next(one for one in BOARDS[uid]["templating"]["list"] if one["name"] == name)


def has_numbers(reply):
    points = [point for series in reply for point in series.get("values") or [series["value"]]]
    return bool(points) and all(math.isfinite(float(value)) for _, value in points)


@pytest.mark.parametrize("uid", BOARDS)
def test_every_query_returns_data(fleet, uid):
    views = [fleet.view]
    if uid == "muse-run":
        views = [fleet.view.choosing(session=fleet.ids[name]) for name in ("clover-daphnis", "cedar-janus")]
    empty = [
        f"{panel['title']} {target['refId']}"
        for panel in panels(BOARDS[uid], "prometheus")
        for target in panel["targets"]
        if not any(has_numbers(view.run(panel, target)) for view in views)
    ]
    assert empty == []


def test_a_host_that_is_not_chosen_is_left_out_of_every_query(fleet):
    view = fleet.view.choosing(host="nowhere")
    returning = set()
    for name, panel in every_panel("prometheus").items():
        chosen = view.choosing(session=fleet.ids["clover-daphnis"]) if name.startswith("muse-run") else view
        if any(chosen.replies(panel).values()):
            returning.add(panel["title"])
    # A target that never answered has no host to be chosen by.
    assert returning == {"Hosts reporting", "Hosts silent", "What each exporter can see", "Reporting", "Exporters"}


def test_nothing_claims_that_all_is_well_while_no_exporter_reports(fleet):
    before = replace(fleet.view, start=fleet.view.start - 600, end=fleet.view.start - 300)
    stats = [name for name, panel in PANELS.items() if panel["type"] == "stat"]
    assert [name for name in stats if figure(before, name) is not None] == ["muse-exporter-health: Hosts reporting"]


def test_the_fleet_is_counted_across_hosts(fleet):
    counts = {
        panel["title"]: figure(fleet.view, f"muse-fleet: {panel['title']}")
        for panel in panels(BOARDS["muse-fleet"])[:8]
    }
    assert counts == {
        "Need a person": 6,
        "Stale, unknown": 1,
        "Failed": 1,
        "Interrupted": 1,
        "Running": 4,
        "Heartbeat overdue": 1,
        "Hosts silent": 2,
        "Hosts partly blind": 1,
    }


@pytest.mark.parametrize(
    ("choice", "names"),
    [
        ({}, sorted(STATES)),
        ({"host": "laptop"}, [UNNAMED, "ashen-puck", "faded-nix", "olive-leda"]),
        ({"lane": "(payments|nightly)"}, ["amber-rhea", "quiet-mimas"]),
        ({"session": UNNAMED_ID}, [UNNAMED]),
        ({"host": "laptop", "lane": "payments"}, []),
    ],
)
def test_variables_choose_the_sessions(fleet, choice, names):
    assert labels(fleet.view.choosing(**choice), "muse-fleet: Sessions", "name") == names


def test_variables_offer_what_was_reported(fleet):
    assert sorted(fleet.view.options(variable("muse-fleet", "host"))) == sorted(HOSTS)
    assert list(fleet.view.choosing(host="laptop").options(variable("muse-fleet", "lane"))) == ["default"]
    names = {session: name for name, session in fleet.ids.items()} | {UNNAMED_ID: UNNAMED_ID}
    assert fleet.view.options(variable("muse-run", "session")) == names


def test_pickers_offer_what_was_reported_before_the_time_range(fleet):
    later = replace(fleet.view, start=fleet.view.end + 86400, end=fleet.view.end + 90000)
    for name in ("host", "lane", "session"):
        assert later.options(variable("muse-run", name)) == fleet.view.options(variable("muse-run", name))


@pytest.mark.parametrize("name", ["clover-daphnis", "one that Prometheus never saw"])
def test_a_linked_trace_is_shown_though_it_is_not_the_latest(fleet, name):
    view = fleet.view.choosing(session=fleet.ids.get(name, name), trace="4bf9")
    assert list(view.options(variable("muse-run", "shown_trace"))) == ["4bf9"]


def test_the_trace_of_a_session_is_found_after_its_exporter_has_died(fleet):
    session = fleet.ids["lost-styx"]
    [info] = fleet.view.prometheus.query(f'last_over_time(muse_run_info{{session_id="{session}", trace_id!=""}}[1h])')
    assert list(fleet.view.choosing(session=session).options(variable("muse-run", "shown_trace"))) == [
        info["metric"]["trace_id"]
    ]


def test_a_total_is_shown_only_when_the_runner_stated_it(fleet):
    assert labels(fleet.view, "muse-fleet: Sessions", "tests") == ["84 / 127", "84 done"]


def test_the_first_request_for_a_program_is_counted(fleet):
    in_all = fleet.view.replies(PANELS["muse-approvals: Asked about most"])["D"]
    counts = {series["metric"]["program"]: int(series["value"][1]) for series in in_all}
    assert counts == {"git push": 2, "npm install": 3, "terraform destroy": 1}


def test_bars_add_up_to_what_happened(fleet):
    decisions = fleet.view.replies(PANELS["muse-approvals: Decisions"])["A"]
    totals = {
        series["metric"]["decided_by"]: sum(float(value) for _, value in series["values"]) for series in decisions
    }
    assert totals == {"person": 3, "judge": 3, "other": 0}


def test_searches_name_attributes_and_values_that_the_exporter_sends(fleet):
    session = fleet.ids["rusty-io"]

    def failed_call():
        calls = map(attributes, fleet.receiver.named("execute_tool"))
        return next(
            (one for one in calls if one["gen_ai.conversation.id"] == session and one["muse.outcome"] == "error"), None
        )

    sent = wait_for(failed_call)
    searches = " ".join(panel["targets"][0]["query"] for panel in every_panel("tempo").values())
    mentions = re.findall(r'\bspan\.([\w.]+)(?: = "([^"]+)")?', searches.replace("$session", session))
    assert {name for name, _ in mentions} == {"gen_ai.operation.name", "gen_ai.conversation.id", "muse.outcome"}
    for name, value in mentions:
        assert value in ("", sent[name])


def test_a_session_that_two_exporters_report_has_a_row_for_each(fleet, tmp_path):
    config = scrape_config()
    target = f"127.0.0.1:{fleet.exporters['build-1'].port}"
    config["scrape_configs"][0]["static_configs"] = [
        {"targets": [target], "labels": {"instance": name}} for name in "ab"
    ]
    with prometheus(tmp_path, config) as server:

        def both_are_scraped():
            now = int(time.time()) - 2
            return len(server.query("muse_exporter_build_info", time=now)) == 2 and now

        end = wait_for(both_are_scraped, timeout=60)
        view = View(server, end - 10, end).choosing(session=fleet.ids["amber-rhea"])
        for panel in every_panel("prometheus").values():
            view.replies(panel)  # an ambiguous join is an error
        assert labels(view, "muse-fleet: Needs a person", "instance") == ["a", "b"]
        assert labels(view, "muse-approvals: Queue", "instance") == ["a", "b"]
