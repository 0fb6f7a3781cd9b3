import json

import pytest

from tests.alerts.shipped import TEMPLATES, example_page
from tests.support.prometheus import run_tool

BODIES = ["muse.text", "muse.slack.text", "muse.html"]
TITLES = ["muse.title", "muse.slack.title"]


@pytest.fixture
def render(tmp_path):
    def run(template, *alerts):
        data = tmp_path / "data.json"
        data.write_text(json.dumps({"alerts": [{"status": "firing", **alert} for alert in alerts]}))
        flags = [f"--template.glob={TEMPLATES}", f"--template.data={data}"]
        flags.append(f"--template.type={'html' if template == 'muse.html' else 'text'}")
        return run_tool("amtool", "template", "render", *flags, f'--template.text={{{{ template "{template}" . }}}}')

    return run


@pytest.mark.parametrize("template", TITLES)
def test_the_title_says_who_and_what(render, template):
    assert render(template, example_page("MuseRunStaleUnknown")) == (
        "clover-daphnis on build-2: The state is unknown (STALE_UNKNOWN). Do not restart it before checking."
    )


@pytest.mark.parametrize("template", BODIES)
def test_a_stale_page_has_every_fact_and_link_and_never_says_failed(render, template):
    alert = example_page("MuseRunStaleUnknown")
    page = render(template, alert).replace("&amp;", "&")
    assert alert["annotations"]["description"] in page
    for link in ("session_url", "dashboard_url", "trace_url", "runbook_url"):
        assert alert["annotations"][link] in page
    assert "fail" not in page.lower()


@pytest.mark.parametrize("template", ["muse.slack.title", "muse.slack.text", "muse.html"])
@pytest.mark.parametrize("status", ["firing", "resolved"])
def test_text_from_a_log_stays_text(render, template, status):
    alert = {**example_page("MuseRunBlocked"), "status": status}
    alert["annotations"] |= {"subject": "<!channel> & co", "description": "``` <!here> <b>bold</b>"}
    page = render(template, alert, alert | {"labels": {"session_id": "another"}})
    assert "&lt;!channel&gt; &amp; co" in page
    assert not any(markup in page for markup in ("<!channel", "<!here", "<b>", "````"))


@pytest.mark.parametrize("template", BODIES)
def test_alerts_about_one_session_give_its_facts_once(render, template):
    stale = example_page("MuseRunStaleUnknown")
    effect = {**stale, "annotations": {**stale["annotations"], "summary": "A push was not confirmed."}}
    page = render(template, stale, effect, example_page("MuseRunFailed"))
    assert page.count("Branch: feat/upgrade") == 1
    assert "A push was not confirmed." in page
    assert "Its tools may already have acted." in page
    assert "Session: 0199a3f2" in page


@pytest.mark.parametrize("template", BODIES)
def test_a_resolved_alert_repeats_no_old_facts(render, template):
    page = render(template, {**example_page("MuseRunStaleUnknown"), "status": "resolved"})
    assert "MuseRunStaleUnknown no longer fires for clover-daphnis on build-2." in page
    assert "Last heartbeat" not in page


@pytest.mark.parametrize("template", TITLES + BODIES)
@pytest.mark.parametrize(
    ("known", "words"),
    [({}, "answered, or acknowledged and still waiting"), ({"outcome": "acknowledged, still waiting"}, None)],
)
def test_a_wait_that_may_only_be_acknowledged_is_not_called_cleared(render, template, known, words):
    alert = {**example_page("MuseRunBlocked"), "status": "resolved"}
    alert["annotations"] |= known
    page = render(template, alert)
    assert (words or known["outcome"]) in page
    assert "cleared" not in page.lower()


def test_the_title_and_severity_are_those_of_what_still_fires(render):
    alerts = [{**example_page("MuseRunFailed"), "status": "resolved"}, example_page("MuseRunBlocked")]
    assert render("muse.title", *alerts) == "nightly #2 on build-2: It is waiting for a person."
    assert render("muse.severity", *alerts) == "warning"


@pytest.mark.parametrize("template", BODIES)
def test_an_alert_with_only_a_summary_and_a_description(render, template):
    alert = {"labels": {"alertname": "MuseTestPage"}, "annotations": {"summary": "A test.", "description": "It came."}}
    assert render("muse.title", alert) == "A test."
    page = render(template, alert)
    assert "It came." in page
    assert "Runbook" not in page
