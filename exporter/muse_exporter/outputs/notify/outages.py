"""Tells a channel that works of another that does not."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from muse_exporter.durations import MINUTE
from muse_exporter.model.alerts import RunAlert, Severity
from muse_exporter.model.notice import Notice, NoticeEvent, Place
from muse_exporter.outputs.notify.incidents import short_id
from muse_exporter.outputs.notify.routes import Route

TOLD_AFTER = 5 * MINUTE
_CHANNEL_FAILING = RunAlert(
    "MuseChannelFailing",
    Severity.WARNING,
    summary="A notification channel is not delivering, so someone is not being told.",
    advice="Run `muse-exporter doctor` on its host. What is still news is sent when the channel is back.",
)


class Outage(NamedTuple):
    """A channel's failure that has lasted `TOLD_AFTER`."""

    since: float
    problem: str


@dataclass
class ChannelStatus:
    """Whether a channel is out. Its own sender sets this, and the others read it."""

    route: Route
    outage: Outage | None = None


class OutageNews:
    """What one channel is owed about the others: those of its lanes, or all if it serves the default lane."""

    def __init__(self, route: Route, statuses: Sequence[ChannelStatus], host: str) -> None:
        self._statuses = [
            each
            for each in statuses
            if each.route is not route and route.lanes & {"default", *each.route.lanes, *each.route.escalated_lanes}
        ]
        self._place = Place("", host, "default")
        self._firing: set[str] = set()

    def next_notice(self) -> Notice | None:
        """The start or the end of an outage that the channel has not accepted yet."""
        notices = map(self._notice, self._statuses)
        return next((each for each in notices if (each.event is NoticeEvent.FIRING) != (each.id in self._firing)), None)

    def note_told(self, notice: Notice) -> None:
        self._firing ^= {notice.id}

    def _notice(self, status: ChannelStatus) -> Notice:
        name, outage, host = status.route.name, status.outage, self._place.host
        evidence = f"{host} cannot deliver to it: {outage.problem}." if outage else f"{host} delivers to it again."
        return Notice(
            id=f"channel-{short_id(host, name)}",
            event=NoticeEvent.FIRING if outage else NoticeEvent.RESOLVED,
            kind=_CHANNEL_FAILING,
            title=f"The channel {name}: {'not delivering' if outage else 'working again'}",
            text=f"{evidence}\n{_CHANNEL_FAILING.advice}" if outage else evidence,
            place=self._place,
            since=outage.since if outage else 0.0,
        )
