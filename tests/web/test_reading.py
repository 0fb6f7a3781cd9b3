"""What a person reads on the pages, and how they get there, in real Chromium."""

import re
import shlex

import pytest
from playwright.sync_api import expect

from muse_exporter.durations import DAY
from muse_exporter.web.pages.waterfall import ROWS_PER_PAGE
from tests.support.exporter import cli, wait_for
from tests.support.sessions import begin

TABLES = "drop these tables on staging:\n\n- invoices_old\n- payments_old\n\n```sql\nDROP TABLE invoices_old;\n```"
CHECK_IN = f"""The last backup failed, so this cannot be undone.

1. **About to:** {TABLES}

2. **Why:** {"Nothing has read them since the backfill. " * 60}They block the index.

3. **Considered:** an archive.

4. **If no:** they stay."""
SCRIPT = f"# tidy up\nrm -rf build\ngit commit -m '{'Move the totals. ' * 40}'\ngit push origin release-24"
PHONE = {"width": 360, "height": 740}


@pytest.mark.parametrize("size", [{"width": 1280, "height": 720}, PHONE], ids=["desktop", "phone"])
def test_a_check_in_and_its_command_are_whole(page, serve, store, size):
    log = begin(store)
    worker = log.spawn_worker("migrator")
    worker.say(CHECK_IN)
    worker.announce_command(SCRIPT).request_approval()
    exporter = serve()
    page.set_viewport_size(size)

    for path in ("/", f"/sessions/{log.session_id}"):
        page.goto(exporter.url + path)
        blocker = page.locator(".blocker").inner_text()
        for words in ("subagent migrator", "The last backup failed", "About to", TABLES, "block the index.", SCRIPT):
            assert blocker.count(words) == 1
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]

    row = page.locator(".step.call", has_text="tidy up")
    expect(row.locator("summary")).to_contain_text("# tidy up ↵ rm -rf build")
    row.locator("summary").click()
    assert row.locator("dd").first.inner_text() == SCRIPT


@pytest.mark.parametrize("query", ["show=problems", f"from={ROWS_PER_PAGE}"])
def test_a_subagents_call_is_under_that_subagent(page, serve, store, query):
    log = begin(store, minutes_ago=10)
    log.spawn_worker("first").report(error_kind="crashed")
    worker = log.spawn_worker("second")
    with worker.buffered():
        for number in range(ROWS_PER_PAGE):
            worker.call("read_file", path=f"{number}.py", seconds=1)
    worker.command("make lint", exit_code=2)
    worker.report()

    page.goto(f"{serve().url}/sessions/{log.session_id}?{query}")

    above = page.locator(".step.call.is-error").locator("xpath=preceding-sibling::*[contains(@class, 'subagent')][1]")
    expect(above.locator("summary")).to_contain_text("second")
    assert "read_file ↵" not in page.content()


def test_quick_choices_all_hold_and_survive_a_visit_to_a_session(page, serve, store):
    begin(store, name="in-shop", workspace="/srv/shop")
    begin(store, name="waits-in-shop", workspace="/srv/shop").ask("Go on?")
    begin(store, name="in-blog", workspace="/srv/blog")
    page.goto(serve().url)

    page.evaluate("""() => {
        document.getElementById("state-running").click();
        for (const [name, value] of [["repo", "shop"], ["lane", "default"]]) {
            const menu = document.getElementById(`filter-${name}`);
            menu.value = value;
            menu.dispatchEvent(new Event("change", { bubbles: true }));
        }
    }""")
    expect(page.locator(".who a")).to_have_text(["in-shop"])
    page.get_by_role("link", name="in-shop").click()
    page.get_by_role("link", name="All sessions").click()

    expect(page).to_have_url(re.compile(r"/\?state=RUNNING&repo=shop&lane=default$"))
    expect(page.get_by_label("Repo")).to_have_value("shop")


def test_signing_in_keeps_the_query_and_a_phone_shows_the_chosen_filter(page, serve, store):
    log = begin(store)
    address = f"{serve('--token', 'open-sesame-open-sesame').url}/sessions/{log.session_id}?show=open"
    page.set_viewport_size(PHONE)
    page.goto(address)

    for token in ("wrong", "open-sesame-open-sesame"):
        with page.expect_navigation():
            page.get_by_label("Token").fill(token)
            page.keyboard.press("Enter")

    expect(page).to_have_url(address)
    chosen = page.locator(".chips [aria-current]").bounding_box()
    assert 0 <= chosen["x"] <= PHONE["width"] - chosen["width"]


def test_history_is_named_and_opens_by_name(page, serve, store):
    for name, days in (("recent-wren", 0.1), ("ancient-wren", 40)):
        log = begin(store, minutes_ago=days * DAY / 60, name=name)
        log.command("make", exit_code=1)
        log.end_run("failed", "API error")
    exporter = serve()

    page.goto(exporter.url)
    expect(page.locator("#unseen")).to_contain_text("recent-wren")
    expect(page.locator("main")).not_to_contain_text(re.compile("acknowledged|Nothing needs you"))

    page.goto(f"{exporter.url}/sessions/ancient-wren")
    expect(page.locator(".name")).to_contain_text("from before the exporter started")
    expect(page.locator(".step.call dl")).to_contain_text(re.compile(r"from \w+ \d\d \d\d:\d\d:\d\d"))


def test_a_call_of_a_gone_process_is_not_running_and_the_ack_hint_works(page, serve, store):
    exporter = serve()
    log = begin(store, minutes_ago=0)
    log.write_lock_file()
    log.begin_command("make release")
    wait_for(lambda: exporter.state_of(log.session_id) == "STALE_UNKNOWN")

    page.goto(f"{exporter.url}/sessions/{log.session_id}")
    expect(page.locator("#open-calls")).to_contain_text("outcome unknown")
    expect(page.locator("#record")).not_to_contain_text("running")

    page.get_by_text("From a terminal").click()
    _, *arguments = shlex.split(page.locator("#ack-command code").inner_text())
    assert cli(*arguments).returncode == 0
    expect(page.locator(".name")).to_contain_text("acknowledged")


def test_a_bad_address_gets_a_page_and_the_api_keeps_json(page, serve, store):
    log = begin(store)
    exporter = serve()

    assert page.goto(f"{exporter.url}/no/such/thing").status == 404
    expect(page.get_by_role("heading")).to_have_text("No such page")
    assert page.goto(f"{exporter.url}/sessions/{log.session_id}?show=nonsense&from=0").status == 422
    page.get_by_role("link", name="without it").click()
    expect(page.locator("#waterfall")).to_be_visible()

    assert exporter.get("/api/nothing").json() == {"detail": "Not Found"}
    assert exporter.get(f"/api/sessions/{log.session_id}/recovery?assume_stopped=perhaps").json()["detail"]
