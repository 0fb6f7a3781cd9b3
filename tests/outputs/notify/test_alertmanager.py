import time

import pytest

from muse_exporter.model import alerts
from muse_exporter.outputs.delivery.reply import Verdict
from muse_exporter.outputs.notify.channel import Outlook
from tests.support.channels import channel, notice
from tests.support.prometheus import alertmanager


@pytest.fixture
def server(tmp_path):
    with alertmanager(tmp_path, {"route": {"receiver": "nobody"}, "receivers": [{"name": "nobody"}]}) as running:
        yield running


@pytest.fixture
def api(server):
    return channel(f"alertmanager://{server.address}", external_url="https://build-2.example")


def test_a_notice_is_the_alert_that_the_rules_would_raise(server, api):
    assert api.check().verdict is Verdict.ACCEPTED
    api.send(notice(kind=alerts.STALE_UNKNOWN, url="https://build-2.example/sessions/s-1"))
    (alert,) = server.alerts()
    assert alert["labels"] == {
        "alertname": "MuseRunStaleUnknown",
        "severity": "warning",
        "state": "STALE_UNKNOWN",
        "job": "muse-exporter",
        "instance": "build-2",
        "session_id": "s-1",
        "lane": "default",
    }
    assert alert["annotations"]["subject"] == "billing (feat/upgrade) on build-2"
    assert alert["annotations"]["runbook_url"] == "https://build-2.example/runbooks/MuseRunStaleUnknown.md"
    assert "<!channel>" not in alert["annotations"]["description"]


@pytest.mark.parametrize("ending", ["resolved", "acknowledged"])
def test_a_graver_alert_takes_the_place_of_the_first_until_the_incident_ends(server, api, ending):
    api.send(notice())
    api.send(notice(kind=alerts.BLOCKED_OVERDUE, replaces=alerts.BLOCKED))
    assert [alert["labels"]["alertname"] for alert in server.alerts()] == ["MuseRunBlockedOverdue"]
    api.send(notice(ending, kind=alerts.BLOCKED_OVERDUE))
    assert server.alerts() == []


def test_ending_one_of_two_waits_in_a_session_is_followed_by_a_renewal_of_the_other(server, api):
    api.send(notice(id="other"))
    api.send(notice("resolved"))
    outlook = Outlook(time.time(), 1, lambda: [notice(id="other")])
    assert api.duty_due_at(outlook) <= outlook.now
    api.do_duty(outlook)
    assert len(server.alerts()) == 1


def test_what_fires_is_posted_again_each_minute_and_nothing_is_when_all_is_well(server, api):
    firing = Outlook(time.time(), 1, lambda: [notice()])
    api.do_duty(firing)
    assert len(server.alerts()) == 1
    assert api.duty_due_at(firing) == firing.now + 60
    api.do_duty(firing._replace(firing=list))
    assert api.duty_due_at(firing) is None
