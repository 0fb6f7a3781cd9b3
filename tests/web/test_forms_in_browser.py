"""The forms in real Chromium at a phone's width, on a real `serve`."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.asking import outcome_of, session_in, waiting_ask
from tests.support.exporter import wait_for
from tests.support.sessions import begin

PHONE = {"width": 375, "height": 740}


@pytest.mark.parametrize("has_script", [True, False])
def test_a_waiting_ask_is_answered(browser, serve, store, tmp_path, has_script):
    exporter, log = serve(), session_in(store, tmp_path / "app")
    context = browser.new_context(viewport=PHONE, java_script_enabled=has_script)
    with closing(context), waiting_ask(log, tmp_path / "app") as asking:
        wait_for(lambda: exporter.state_of(log.session_id) == "BLOCKED")
        page = context.new_page()
        page.goto(exporter.url)
        page.get_by_role("link", name="Answer yes or no").click()
        form, yes = page.locator(".blocker form"), page.get_by_role("button", name="Yes")
        form.get_by_label("Note for the agent").fill("After 18:00,\nplease.")
        form.get_by_label("Your name").fill("Ann")
        form.get_by_label("Your name").press("Enter")
        for _ in range(2 * has_script):
            with page.expect_request_finished():
                pass
        assert asking.poll() is None
        expect(yes).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        yes.click()
        assert outcome_of(asking) == (0, "Answer: yes\nBy: Ann\nNote: After 18:00,\nplease.\n")
        expect(page.locator("main")).to_contain_text("After 18:00")
        expect(yes).to_have_count(0)


def test_a_wait_is_taken_and_given_back_under_a_remembered_name(page, serve, store):
    """To a host like this one, over plain HTTP, a browser sends `Origin: null` and no `Sec-Fetch-Site`."""
    exporter, log = serve("--external-url", "http://box.test", "--token", "sesame"), begin(store)
    log.announce_command("git push origin main").request_approval()
    wait_for(lambda: exporter.state_of(log.session_id) == "BLOCKED")
    page.set_viewport_size(PHONE)
    page.goto(f"http://box.test:{exporter.port}/sessions/{log.session_id}?token=sesame")
    expect(page.get_by_role("button", name="Yes")).to_have_count(0)
    page.get_by_label("Your name").fill("Zoë")
    page.get_by_label("Note for the next person").fill("On my way to the <terminal>.")
    page.get_by_role("button", name="Mine, for 30 minutes").click()
    expect(page.locator("#acknowledgement")).to_contain_text("Acknowledged by Zoë")
    expect(page.locator("#acknowledgement")).to_contain_text("On my way to the <terminal>.")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_label("Your name")).to_have_value("Zoë")
