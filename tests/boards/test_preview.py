"""What a person sees: real replies, through Grafana's transformations, drawn by Grafana's components."""

import re
from dataclasses import replace

import pytest

from tests.boards.boards import BOARDS, panels
from tests.boards.browser import preview
from tests.boards.fleet import STATES, UNNAMED
from tests.boards.test_searches import FAILURES

pytestmark = [pytest.mark.peers, pytest.mark.xdist_group("boards")]

BLANK = "\N{EN DASH}"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with preview(tmp_path_factory.mktemp("preview")) as opened:
        yield opened


def cells(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


def by_cell(fields, key, column, aspect):
    return dict(zip(fields[key]["text"], fields[column][aspect], strict=True))


def test_what_needs_a_person_is_listed_with_the_reason(browser, fleet):
    browser.show(BOARDS["muse-fleet"], fleet.view)
    rows = {row["Session"]: row for row in browser.rows("Needs a person")}

    assert {name: (row["State"], row["Host"], row["Why"].split(":")[0]) for name, row in rows.items()} == {
        "amber-rhea": ("BLOCKED", "build-1", "approval"),
        "cedar-janus": ("BLOCKED", "build-1", "question"),
        "olive-leda": ("RUNNING", "laptop", "approval"),
        "quiet-mimas": ("STALE_UNKNOWN", "build-1", "Silent, state unknown"),
        "rusty-io": ("FAILED", "build-1", "The log says failed"),
        "ashen-puck": ("INTERRUPTED", "laptop", "Cut off"),
    }
    assert rows["olive-leda"]["Why"] == "approval: npm publish"
    assert (rows["amber-rhea"]["Process"], rows["quiet-mimas"]["Process"]) == ("alive", "unknown")
    assert next(iter(rows)) == "quiet-mimas"  # it has waited longest
    assert browser.figure("Need a person") == str(len(rows))


def test_each_session_has_one_row_in_order_of_urgency(browser, fleet):
    browser.show(BOARDS["muse-fleet"], fleet.view)
    rows = browser.rows("Sessions")
    by_name = {row["Session"]: row for row in rows}

    assert sorted(cells(rows, "Session", "State")) == sorted(STATES.items())
    urgent = ["BLOCKED", "BLOCKED", "STALE_UNKNOWN", "FAILED", "INTERRUPTED"]
    assert [row["State"] for row in rows] == [*urgent, *["RUNNING"] * 4, "COMPLETED", "FAILED"]
    assert [row["Session"] for row in rows[5:9]] == ["olive-leda", UNNAMED, "clover-daphnis", "slate-ariel"]
    assert cells(rows[-1:], "Session", "Ack") == [("faded-nix", "yes")]
    chosen = [by_name[name] for name in ("clover-daphnis", UNNAMED, "pale-titan")]
    assert cells(chosen, "Phase", "Heartbeat", "Tests", "Failing", "Blocker") == [
        ("TESTING", "current", "84 / 127", "4", BLANK),
        ("TESTING", "current", "84 done", "0", BLANK),
        (BLANK, BLANK, BLANK, BLANK, BLANK),
    ]
    assert by_name["slate-ariel"]["Heartbeat"] == "overdue"


def test_silence_never_has_the_colour_of_failure(browser, fleet):
    shown = browser.show(BOARDS["muse-fleet"], fleet.view)
    colours = by_cell(shown["Sessions"], "State", "State", "colour")
    bands = shown["States over time"]["quiet-mimas on build-1"]

    assert len(set(colours.values())) == len(colours) == 6
    assert (bands["text"][-1], bands["colour"][-1]) == ("STALE_UNKNOWN", colours["STALE_UNKNOWN"])
    assert shown["Sessions by state"]["STALE_UNKNOWN"]["colour"][-1] == colours["STALE_UNKNOWN"]
    assert "FAILED" not in bands["text"]


def test_a_row_links_to_its_own_board_trace_and_page(browser, fleet):
    table = browser.show(BOARDS["muse-fleet"], fleet.view)["Needs a person"]
    session = fleet.ids["olive-leda"]
    board, trace, page = (
        by_cell(table, "Session", link, "link")["olive-leda"] for link in ("Session", "Trace", "Page")
    )

    assert board.startswith(f"/d/muse-run?var-session={session}&")
    [info] = fleet.view.prometheus.query(f'muse_run_info{{session_id="{session}"}}', time=fleet.view.end)
    assert trace == f"{board}&viewPanel=100&var-trace={info['metric']['trace_id']}"
    assert page == f"http://laptop.example:19477/sessions/{session}"


def test_silent_and_blind_exporters_are_shown(browser, fleet):
    browser.show(BOARDS["muse-fleet"], fleet.view)
    rows = browser.rows("What each exporter can see")
    by_host = {row["Host"]: row for row in rows}

    assert [row["Exporter"] for row in rows] == ["silent", "silent", "reporting", "reporting"]
    assert cells(
        [by_host[host] for host in ("build-1", "laptop", "ci-3")], "Exporter", "Logs", "Workspaces", "Work open"
    ) == [
        ("reporting", "sees", "sees", "4"),
        ("reporting", "sees", "cannot see", "2"),
        ("silent", BLANK, BLANK, "1"),
    ]


def test_the_run_board_shows_the_progress_record(browser, fleet):
    shown = browser.show(BOARDS["muse-run"], fleet.view.choosing(session=fleet.ids["clover-daphnis"]))

    figures = [browser.figure(title) for title in ("State", "Phase", "Tests", "Milestones", "Process")]
    assert figures == ["RUNNING", "TESTING", "84 / 127", "2 / 5", "alive"]
    assert cells(browser.rows("Session"), "Host", "Repo", "Branch") == [("build-1", "shop", "feat/checkout")]
    assert cells(browser.rows("Progress record"), "Working on", "Next checkpoint", "PR") == [
        ("the full test suite", "open the pull request", "#123")
    ]
    assert browser.figure("Blockers") == "No blocker is reported"
    latest = {name: field["text"][-1] for name, field in shown["Tests over time"].items() if name != "Time"}
    assert latest == {"passed": "80", "failed": "4", "skipped": "0", "planned": "127"}
    bands = shown["State, heartbeat and phase"]
    assert [bands[row]["text"][-1] for row in ("State", "Heartbeat", "Phase")] == ["RUNNING", "CURRENT", "TESTING"]


def test_the_run_board_lists_every_failure_with_a_link_that_viewers_may_open(browser, fleet):
    shown = browser.show(BOARDS["muse-run"], fleet.view.choosing(session=fleet.ids["clover-daphnis"]))
    rows = browser.rows(FAILURES["title"])

    assert list(rows[0]) == ["Span", "Start time", "Name", "Outcome", "Took"]
    assert cells(rows, "Name", "Outcome", "Took") == [("execute_tool bash", "error", "0.00800 s")] * 6
    [link] = set(shown[FAILURES["title"]]["Span"]["link"])
    assert re.fullmatch(r"/d/muse-run\?.*&viewPanel=100&var-trace=fbec4562bd51418eb758e9fd41b3ed96", link)
    assert re.fullmatch(r"00:\d\d:\d\d", browser.figure("Run time"))


def test_the_run_board_makes_up_nothing_that_is_not_known(browser, fleet):
    shown = browser.show(BOARDS["muse-run"], fleet.view.choosing(session=fleet.ids[UNNAMED]))

    assert [browser.figure(title) for title in ("Tests", "Milestones", "Process")] == ["84 done", BLANK, "unknown"]
    assert "planned" not in shown["Tests over time"]
    assert browser.figure("CPU") == "No live process was visible"


def test_the_run_board_claims_no_state_once_the_exporter_is_dead(browser, fleet):
    shown = browser.show(BOARDS["muse-run"], fleet.view.choosing(session=fleet.ids["lost-styx"]))

    assert browser.figure("State") == "not reported"
    assert shown["State, heartbeat and phase"]["State"]["text"][-1] == "RUNNING"


def test_the_queue_shows_who_waits_for_what(browser, fleet):
    browser.show(BOARDS["muse-approvals"], fleet.view)
    rows = {row["Session"]: row for row in browser.rows("Queue")}

    assert {name: (row["Lane"], row["Kind"], row["Deadline"], row["About to"]) for name, row in rows.items()} == {
        "amber-rhea": ("payments", "approval", "past", BLANK),
        "olive-leda": ("default", "approval", "in time", BLANK),
        "cedar-janus": ("default", "question", "in time", "drop the legacy_orders table"),
    }
    assert [browser.figure(title) for title in ("Waiting now", "Past deadline", "Decided by judge")] == [
        "3",
        "1",
        "50%",
    ]


def test_the_record_shows_what_people_decided(browser, fleet):
    browser.show(BOARDS["muse-approvals"], fleet.view)

    rows = cells(browser.rows("Decided by people"), "Session", "Decision", "About", "Way")
    assert rows.count(("amber-rhea", "approved", "git push", "agent")) == 2


def test_commands_that_reach_people_most_come_first(browser, fleet):
    browser.show(BOARDS["muse-approvals"], fleet.view)

    assert cells(browser.rows("Asked about most"), "Command", "In all") == [
        ("git push", "2"),
        ("terraform destroy", "1"),
        ("npm install", "3"),
    ]
    deciders = cells(browser.rows("Judge against person"), "Decided by", "Approved", "Denied")
    assert sorted(deciders) == [("judge", "3", "0"), ("other", "0", "0"), ("person", "2", "1")]


def test_tools_and_models_have_a_row_each(browser, fleet):
    browser.show(BOARDS["muse-tools"], fleet.view)
    tools = {row["Tool"]: row for row in browser.rows("By tool")}

    assert next(iter(tools)) == "read_file"
    assert cells([tools["bash"]], "Errors", "Denied") == [("2", "1")]
    assert cells(browser.rows("By model"), "Model") == [("muse-spark-1.3",), ("muse-spark-1.2",)]
    assert [browser.figure(title) for title in ("Input from cache", "Model retries")] == ["75%", "3"]


def test_the_health_board_shows_what_could_not_be_read(browser, fleet):
    shown = browser.show(BOARDS["muse-exporter-health"], fleet.view)

    assert [browser.figure(title) for title in ("Hosts reporting", "Hosts silent", "Problems")] == ["2", "2", "1"]
    assert browser.rows("Unknown record types") == [{"Type": "a.type.from.the.future", "Records": "1"}]
    assert [shown["Reporting"][host]["text"][-1] for host in ("build-1", "ci-3")] == ["reporting", "silent"]


@pytest.mark.parametrize("uid", BOARDS)
def test_every_graph_is_drawn_and_every_column_is_named(browser, fleet, uid):
    session = fleet.ids["clover-daphnis"] if uid == "muse-run" else ".*"
    browser.show(BOARDS[uid], fleet.view.choosing(session=session))

    for panel in panels(BOARDS[uid], "prometheus"):
        drawn = browser.panel(panel["title"])
        if panel["type"] == "timeseries":
            drawn.locator("canvas").wait_for()
        headers = drawn.get_by_role("columnheader").all_inner_texts()
        assert [header for header in headers if header.startswith("Value") or header[0].islower()] == []


def test_an_empty_prometheus_is_not_an_all_clear(browser, fleet):
    browser.show(BOARDS["muse-fleet"], replace(fleet.view, start=fleet.view.start - 600, end=fleet.view.start - 300))

    assert browser.figure("Need a person") == "no data"
