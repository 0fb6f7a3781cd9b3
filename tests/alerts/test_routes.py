import pytest

from tests.alerts.shipped import ALERTMANAGER
from tests.support.exporter import wait_for
from tests.support.prometheus import run_tool


def test_amtool_accepts_the_configuration_as_shipped():
    assert "SUCCESS" in run_tool("amtool", "check-config", ALERTMANAGER)


@pytest.mark.parametrize(
    ("labels", "receivers"),
    [
        ("alertname=MuseRunStaleUnknown severity=warning", "default"),
        ("alertname=MuseRunStaleUnknown severity=critical", "on-call"),
        ("alertname=MuseRunFailed severity=critical lane=release", "on-call"),
        ("alertname=MuseRunBlocked severity=warning lane=default", "reviewer"),
        ("alertname=MuseRunBlocked severity=warning lane=release", "release-reviewer"),
        ("alertname=MuseRunBlockedOverdue severity=critical lane=default", "second-reviewer,reviewer"),
        ("alertname=MuseRunBlockedOverdue severity=critical lane=release", "release-second-reviewer,release-reviewer"),
        ("alertname=MuseRunStalled severity=warning", "default"),
        ("alertname=MuseRunHeartbeatOverdue severity=info", "notices"),
        ("alertname=MuseRunFinished severity=info", "finished"),
        ("alertname=MuseExporterDown severity=critical", "on-call"),
        ("alertname=MuseExporterDown severity=warning intermittent=true", "default"),
        ("alertname=MuseRunFailed severity=critical demo=true", "default"),
        ("alertname=Watchdog severity=none", "dead-mans-switch"),
    ],
)
def test_route(labels, receivers):
    routed = run_tool("amtool", "config", "routes", "test", f"--config.file={ALERTMANAGER}", *labels.split())
    assert routed.strip() == receivers


def alert(name, severity, session="", instance="a"):
    labels = {"alertname": name, "severity": severity, "session_id": session, "instance": instance}
    return {"labels": {key: value for key, value in labels.items() if value}}


def test_one_incident_is_one_page(router, inbox):
    alerts = [
        alert("MuseRunStaleUnknown", "critical", "lost"),
        alert("MuseRunStaleUnknown", "warning", "lost"),
        alert("MuseRunUnconfirmedEffect", "warning", "lost"),
        alert("MuseRunPastDeadline", "warning", "lost"),
        alert("MuseRunHeartbeatOverdue", "info", "lost"),
        alert("MuseRunBlockedOverdue", "critical", "lost"),
        alert("MuseRunBlocked", "warning", "lost"),
        alert("MuseRunStaleUnknown", "warning", "explained"),
        alert("MuseRunStalled", "warning", "looping"),
        alert("MuseRunNoMaterialChange", "warning", "looping"),
        alert("MuseRunInterrupted", "warning", "cut"),
        alert("MuseRunUnconfirmedEffect", "warning", "cut"),
        alert("MuseRunBlockedOverdue", "critical", "waiting"),
        alert("MuseRunBlocked", "warning", "waiting"),
        alert("MuseWorkspaceShared", "warning", "first"),
        alert("MuseWorkspaceShared", "warning", "second"),
        alert("MuseExporterDown", "critical", instance="b"),
        alert("MuseExporterDown", "critical", instance="c"),
        alert("MuseSpansBacklog", "warning", instance="b"),
        alert("MuseNotificationsFailing", "critical", instance=""),
        alert("Watchdog", "none", instance=""),
    ]
    expected = [
        ("default", ["MuseRunInterrupted", "MuseRunUnconfirmedEffect"]),
        ("default", ["MuseRunStaleUnknown"]),
        ("default", ["MuseRunStalled"]),
        ("default", ["MuseWorkspaceShared", "MuseWorkspaceShared"]),
        ("on-call", ["MuseExporterDown", "MuseExporterDown"]),
        ("on-call", ["MuseNotificationsFailing"]),
        ("on-call", ["MuseRunStaleUnknown"]),
        ("reviewer", ["MuseRunBlockedOverdue"]),
        ("second-reviewer", ["MuseRunBlockedOverdue"]),
    ]
    router.client.post("/api/v2/alerts", json=alerts).raise_for_status()
    wait_for(lambda: len(inbox.posts) >= len(expected))
    # Whatever else was going to be sent is sent before an alert that is posted now.
    router.client.post("/api/v2/alerts", json=[alert("Last", "info", "last")]).raise_for_status()
    wait_for(lambda: inbox.pages(alertname="Last"))

    messages = [post.body for post in inbox.posts[:-1]]
    pages = [(each["receiver"], sorted(one["labels"]["alertname"] for one in each["alerts"])) for each in messages]
    assert sorted(pages) == expected
