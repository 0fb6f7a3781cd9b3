"""The pages in real Chromium, on a real `serve`."""

import re
import signal
import time

import pytest
from playwright.sync_api import expect

from muse_exporter.demo.pytest_output import Suite
from tests.support.exporter import wait_for
from tests.support.writer import SessionWriter

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'


def running(store, name="clover-daphnis", **options):
    log = SessionWriter(store, name=name, **options)
    log.start_run()
    return log


def await_updates(page, how_many=2):
    for _ in range(how_many):
        with page.expect_request_finished():
            pass


def test_a_live_run_is_followed_through_blocked_to_stale_and_into_its_waterfall(page, serve, store):
    exporter = serve("--overdue-after", "4s", "--stale-after", "8s")
    page.goto(exporter.url)
    expect(page.locator("main")).to_contain_text(str(store))

    log = running(store, branch=f"fix/{MARKUP}")
    log.command(f"echo '{MARKUP}'", exit_code=3)
    badge = page.locator(".session .badge")
    # It keeps working meanwhile, or a slow machine could see it turn stale first.
    wait_for(lambda: log.say("Working.", commentary=True) or "RUNNING" in "".join(badge.all_inner_texts()))

    tests = log.announce_command("pytest -q")
    approval = tests.request_approval()
    expect(badge).to_contain_text("BLOCKED")
    expect(page.locator(".blocker")).to_contain_text("pytest -q")
    expect(page).to_have_title(re.compile(r"^\(1\) "))

    approval.approve()
    tests.begin().background(Suite(127).up_to(84))
    expect(badge).to_contain_text("STALE_UNKNOWN")
    expect(page.locator(".session")).to_contain_text("84 / 127")
    expect(page.get_by_role("progressbar")).to_have_attribute("aria-valuenow", "84")
    expect(page.locator(".where")).to_contain_text(MARKUP)
    assert page.locator("main img, main b").count() == 0

    page.get_by_role("link", name="clover-daphnis").click()
    expect(page.locator("#advice")).to_contain_text("WAIT")
    expect(page.locator(".step.call.is-error summary")).to_contain_text(f"echo '{MARKUP}'")
    expect(page.locator(".step.call.is-error summary")).to_contain_text("exit 3")
    expect(page.locator(".step.wait summary")).to_contain_text("approved by person")
    assert page.locator("main img, main b").count() == 0

    bar = page.locator(".step.call.is-open rect")
    expect(bar).not_to_have_attribute("width", bar.get_attribute("width"))


def test_an_update_keeps_focus_scroll_selection_and_open_details(page, serve, store):
    log = running(store)
    for number in range(60):
        log.command(f"echo {number}")
    page.goto(f"{serve().url}/sessions/{log.session_id}")
    row = page.locator(".step", has_text="echo 40")
    row.locator("summary").focus()
    page.keyboard.press("Enter")
    row.locator("dd").first.select_text()
    row.locator("summary").evaluate("summary => summary.focus()")
    before = row.bounding_box()["y"]

    log.todos(["one", "two"], "three")
    log.begin_command("sleep 1000")
    expect(page.locator(".step.call.is-open")).to_contain_text("sleep 1000")

    expect(row).to_have_attribute("open", "")
    expect(row.locator("summary")).to_be_focused()
    assert page.evaluate("getSelection().toString()").strip() == "echo 40"
    assert row.bounding_box()["y"] == pytest.approx(before, abs=2)


def test_focus_follows_a_session_that_moves_to_another_group(page, serve, store):
    log = running(store)
    running(store, "other")
    page.goto(serve().url)
    link = page.get_by_role("link", name="clover-daphnis")
    link.focus()

    log.ask("Which one?")

    expect(page.locator("#urgent")).to_contain_text("Which one?")
    expect(link).to_be_focused()


def test_filters_hold_across_updates_and_go_back(page, serve, store):
    running(store, "in-shop", workspace="/srv/shop")
    running(store, "waits-in-shop", workspace="/srv/shop").ask("Go on?")
    running(store, "in-blog", workspace="/srv/blog")
    page.goto(serve().url)
    names = page.locator(".who a")

    page.get_by_label("Repo").select_option("shop")
    expect(names).to_have_text(["waits-in-shop", "in-shop"])
    page.get_by_role("link", name="Running").click()
    expect(names).to_have_text(["in-shop"])
    await_updates(page)
    expect(names).to_have_text(["in-shop"])
    expect(page.get_by_label("Repo")).to_have_value("shop")

    page.go_back()
    page.go_back()
    expect(names).to_have_count(3)
    expect(page.get_by_label("Repo")).to_have_value("")


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP], ids=["dead", "hung"])
def test_the_page_says_when_the_exporter_stops_answering(page, serve, store, how):
    running(store)
    exporter = serve()
    page.goto(exporter.url)
    expect(page.locator(".figures")).to_contain_text("ago")

    exporter.process.send_signal(how)
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    expect(page.locator(".figures")).not_to_contain_text("ago")
    expect(page).to_have_title(re.compile("^Not updating"))

    exporter.stop()
    exporter.start()
    expect(page.get_by_role("alert")).to_be_hidden()
    expect(page.locator(".figures")).to_contain_text("ago")


def test_the_token_is_asked_for_once_and_leaves_the_address(page, serve, store):
    log = running(store)
    address = f"{serve('--token', 'open-sesame-open-sesame').url}/sessions/{log.session_id}"
    page.goto(address)

    page.get_by_label("Token").fill("open-sesame-open-sesame")
    page.keyboard.press("Enter")

    expect(page.get_by_role("heading", level=1)).to_have_text("clover-daphnis")
    expect(page).to_have_url(address)
    assert page.reload().status == 200


def test_the_verdict_is_fetched_once_and_again_on_request(page, serve, store):
    log = running(store, at=time.time() - 3600)
    log.begin_command("git push")
    asked = []
    page.on("request", lambda request: "/recovery/" in request.url and asked.append(request.url))
    page.goto(f"{serve().url}/sessions/{log.session_id}")
    expect(page.locator("#advice .badge")).to_have_text("WAIT")
    await_updates(page)
    assert len(asked) == 1

    page.get_by_role("link", name="for a stopped process").click()

    expect(page.locator("#advice .badge")).to_have_text("STOP")


def test_long_text_never_makes_a_phone_scroll_sideways(page, serve, store):
    word = "unbroken" * 20
    log = running(store, word[:90], branch=word, workspace=f"/srv/{word}")
    log.command(f"echo {word}", exit_code=1)
    log.ask(word)
    exporter = serve()
    wait_for(lambda: exporter.state_of(log.session_id) == "BLOCKED")
    page.set_viewport_size({"width": 340, "height": 700})

    for path in ("/", f"/sessions/{log.session_id}"):
        page.goto(exporter.url + path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_a_page_that_is_still_being_read_asks_again_without_a_pause(page, serve, store):
    log = running(store)
    address = f"{serve().url}/sessions/{log.session_id}"

    def as_preview(route):
        whole = route.fetch()
        route.fulfill(response=whole, body=whole.text().replace('id="waterfall"', 'id="reading"'))

    page.route(address, as_preview, times=1)
    page.clock.install(time=0)
    page.clock.pause_at(60)
    page.goto(address)
    page.clock.run_for(10)

    expect(page.locator("#waterfall")).to_be_visible()
