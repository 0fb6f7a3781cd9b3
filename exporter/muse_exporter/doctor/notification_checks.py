"""Checks that Alertmanager has a receiver, and that a notification reaches it."""

import time

from muse_exporter.doctor.alertmanager import Alertmanager, RequestCounts
from muse_exporter.doctor.finding import Finding, Result
from muse_exporter.durations import HOUR, MINUTE, format_age
from muse_exporter.model.notice import Notice

ADD_A_RECEIVER = (
    "Give a receiver a channel, and reload Alertmanager. `muse-exporter routes` shows one; "
    "in the compose stack, uncomment a block under `default` in alerts/alertmanager.yml."
)
_WATCHDOG_RECEIVERS = ("dead-mans-switch", "muse-dead-mans-switch")
_POLL_EVERY = 0.25


def check_receivers(alertmanager: Alertmanager) -> Finding:
    channels = alertmanager.channels()
    filled = [f"{name} ({', '.join(kinds)})" for name, kinds in channels.items() if kinds]
    if not any(kinds for name, kinds in channels.items() if name not in _WATCHDOG_RECEIVERS):
        return Finding("alertmanager", Result.FAILED, "it has no receiver, so alerts reach nobody", ADD_A_RECEIVER)
    return Finding("alertmanager", Result.OK, f"receivers: {', '.join(filled)}")


def send_test_page(alertmanager: Alertmanager, trial: Notice, patience: float) -> Finding:
    """Sends `trial` as an alert and waits for its delivery.

    Alertmanager keeps no receipt for one alert, so delivery is read from its counters before and after.
    """
    assert trial.place
    mark, host, lane = trial.id, trial.place.host, trial.place.lane
    labels = {
        "alertname": trial.kind.name,
        "severity": trial.kind.severity,
        "lane": lane,
        "host": host,
        "session_id": mark,
    }
    annotations = {"summary": trial.title, "description": f"{trial.text} It resolves by itself."}
    channels, before = alertmanager.channels(), alertmanager.requests()
    # An alert older than group_wait is sent at once.
    alertmanager.post(labels, annotations, time.time() - HOUR, time.time() + patience + MINUTE)

    routing = alertmanager.routing("session_id", mark)
    if routing is None:
        return _failed("Alertmanager took the alert but does not list it", "Compare its clock with this machine's.")
    if routing.is_muted:
        return _failed("a silence or an inhibit rule mutes it", "`amtool silence query` lists the silences.")
    receivers = ", ".join(routing.receivers)
    kinds = sorted({kind for receiver in routing.receivers for kind in channels.get(receiver, ())})
    if not kinds:
        return _failed(f"it is routed to {receivers}, which has no channel", ADD_A_RECEIVER)

    undelivered, refused = _await_delivery(alertmanager, kinds, before, patience)
    if refused:
        remedy = "Alertmanager's log has the cause. Check that receiver's address and secret file."
        return _failed(f"sending it to {receivers} by {', '.join(refused)} failed", remedy)
    if undelivered:
        remedy = "Look at the route's group_interval and mute times, and at Alertmanager's log."
        return _failed(f"nothing went to {receivers} by {', '.join(undelivered)} in {format_age(patience)}", remedy)
    return Finding("test page", Result.OK, f"sent to {receivers} by {', '.join(kinds)}; look for {mark} there")


def _await_delivery(
    alertmanager: Alertmanager, kinds: list[str], before: RequestCounts, patience: float
) -> tuple[list[str], list[str]]:
    """The kinds of channel that were not asked in time, and those that refused."""
    give_up_at = time.monotonic() + patience
    while True:
        made = alertmanager.requests().made - before.made
        time.sleep(_POLL_EVERY)  # a request is counted just before its failure is
        failed = alertmanager.requests().failed - before.failed
        undelivered, refused = [kind for kind in kinds if not made[kind]], [kind for kind in kinds if failed[kind]]
        if refused or not undelivered or time.monotonic() >= give_up_at:
            return undelivered, refused


def _failed(detail: str, remedy: str) -> Finding:
    return Finding("test page", Result.FAILED, detail, remedy)
