"""Checks of the channels through which `serve` itself tells people."""

import secrets
import time
from collections.abc import Iterator, Sequence

from muse_exporter.doctor.finding import Finding, Result
from muse_exporter.model.alerts import RunAlert, Severity
from muse_exporter.model.notice import Notice, NoticeEvent, Place
from muse_exporter.outputs.delivery.reply import Reply, Verdict
from muse_exporter.outputs.notify.routes import Route

ADD_A_CHANNEL = "Add --notify ntfys://ntfy.sh/TOPIC for a phone. A Linux desktop needs notify-send, from libnotify."


def trial_notice(host: str, lane: str | None) -> Notice:
    """The test notification. The shipped routes send a critical one to the on-call, and others to reviewers."""
    mark = f"test-page-{secrets.token_hex(3)}"
    title = f"Test notification from {host} ({mark})"
    return Notice(
        id=mark,
        event=NoticeEvent.FIRING,
        kind=RunAlert("MuseTestPage", Severity.WARNING if lane else Severity.CRITICAL, title, advice=""),
        title=title,
        text="Sent by `muse-exporter doctor --send-test-page`. Nothing is wrong.",
        place=Place(mark, host, lane or "default"),
        since=time.time(),
    )


def check_channels(routes: Sequence[Route], trial: Notice | None) -> Iterator[Finding]:
    """Sends `trial` through the channels of its lane, and checks the others without telling anyone."""
    if not routes:
        yield Finding("notify", Result.SKIPPED, "no channel, so `serve` itself tells nobody", ADD_A_CHANNEL)
    for route in routes:
        if trial and is_told(route, trial):
            yield _finding(route, route.channel.send(trial), f"took the test: look for {trial.id} there")
        elif reply := route.channel.check():
            yield _finding(route, reply, "answers")
        else:
            yield Finding("notify", Result.OK, f"{route.name}: its URL is valid; only --send-test-page can show more")


def is_told(route: Route, notice: Notice) -> bool:
    return notice.place is not None and notice.place.lane in route.lanes


def _finding(route: Route, reply: Reply, success: str) -> Finding:
    if reply.verdict is Verdict.ACCEPTED:
        return Finding("notify", Result.OK, f"{route.name} {success}")
    if route.channel.is_local:
        remedy = "Run it in your desktop session. Linux needs notify-send, from libnotify, and a notification service."
    else:
        remedy = "Check that channel's address and credentials, and that this machine can reach it."
    return Finding("notify", Result.FAILED, f"{route.name}: {reply}", remedy)
