"""Joins the outbox of notices to a sending thread for each channel, and reports how they fare."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from muse_exporter.model.transition import Transition
from muse_exporter.outputs.delivery.thread import QueueSender, SenderThread
from muse_exporter.outputs.notify.buttons import Buttons
from muse_exporter.outputs.notify.listener import ReplyListener
from muse_exporter.outputs.notify.outages import ChannelStatus
from muse_exporter.outputs.notify.outbox import NoticeOutbox, Situation
from muse_exporter.outputs.notify.routes import Route
from muse_exporter.outputs.notify.sender import ChannelSender
from muse_exporter.sessions.desk import Desk
from muse_exporter.settings import Settings
from muse_exporter.storage.incidents import IncidentRows

_SAVED_WITHIN = 0.7


class Notifier:
    """The tracker's thread calls `review`, and its ledger commits `outbox`. Any thread may call the rest."""

    def __init__(
        self, settings: Settings, routes: Sequence[Route], connection: sqlite3.Connection, clock: Callable[[], float]
    ) -> None:
        self._settings, self._clock = settings, clock
        self._listeners: dict[ReplyListener, SenderThread] = {}
        self.outbox = NoticeOutbox(IncidentRows(connection), settings, [route.key for route in routes], clock())
        statuses = list(map(ChannelStatus, routes))
        self.senders = [ChannelSender(each, statuses, self.outbox, settings, clock) for each in statuses]
        self._threads = [_thread_for(sender, sender.route.name) for sender in self.senders]

    def add_buttons(self, desk: Desk) -> None:
        """Gives buttons to the channels that ask for them, before `start`."""
        for sender in self.senders:
            if replies := (route := sender.route).channel.replies:
                sender.buttons = Buttons(desk, route.key, replies.presser or f"a reader of {route.name}")
                listener = ReplyListener(route, sender.buttons, self.outbox, self._settings, self._clock)
                self._listeners[listener] = _thread_for(listener, f"{route.name}-replies")

    def start(self) -> None:
        for sender in self.senders:
            sender.patience, sender.on_outage = _SAVED_WITHIN, self._wake
        for thread in (*self._threads, *self._listeners.values()):
            thread.start()

    def stop(self) -> None:
        for listener, thread in self._listeners.items():
            listener.replies.hang_up()
            thread.stop()
        for thread in self._threads:
            thread.stop()

    def review(self, transitions: Iterable[Transition], unread: Collection[str]) -> None:
        """Takes a pass's transitions, and the ids of the sessions whose logs cannot be read."""
        before = self.outbox.situation
        self.outbox.review(transitions, unread, self._clock())
        if _is_news(before, self.outbox.situation):
            self._wake()
        for listener, thread in self._listeners.items():
            if listener.is_wanted:
                thread.wake()
            else:
                listener.replies.hang_up()

    def flush(self) -> dict[str, str]:
        """From now on, sends with no delay. Returns the channels that are still owed something, and why."""
        for sender in self.senders:
            sender.agenda.delay = 0
        self._wake()
        behind = (sender for sender in self.senders if sender.idle_time() == 0)
        return {sender.route.name: sender.problem or "no answer in time" for sender in behind}

    def troubles(self) -> dict[str, str]:
        """Why the last try failed, by the name of each channel for which it did."""
        return {sender.route.name: problem for sender in self.senders if (problem := sender.problem)}

    def metrics(self) -> Iterator[Metric]:
        now = self._clock()

        def by_channel(
            family: type[CounterMetricFamily | GaugeMetricFamily],
            name: str,
            help_text: str,
            value_of: Callable[[ChannelSender], float],
        ) -> Metric:
            metric = family(f"muse_exporter_{name}", help_text, labels=["channel"])
            for sender in self.senders:
                metric.add_metric([sender.route.name], value_of(sender))
            return metric

        counter, gauge = partial(by_channel, CounterMetricFamily), partial(by_channel, GaugeMetricFamily)
        yield counter("notifications_sent_total", "Notifications that were accepted.", lambda each: each.sent)
        yield counter("notification_failures_total", "Tries that failed.", lambda each: each.failures)
        yield gauge("notifications_pending", "Incidents that are due and not yet told.", ChannelSender.pending)
        yield gauge(
            "channel_failing_seconds", "How long tries have failed.", lambda each: now - (each.failing_since or now)
        )

    def _wake(self) -> None:
        for thread in self._threads:
            thread.wake()


def _thread_for(sender: QueueSender, name: str) -> SenderThread:
    return SenderThread(name, lambda: nullcontext(sender))


def _is_news(before: Situation, after: Situation) -> bool:
    """Whether anything differs that can bring a delivery or a duty forward."""
    if before.reviewed_at is None or before.incidents is not after.incidents:
        return True
    has_other_news = before.sightings is not after.sightings and _news_in(before) != _news_in(after)
    return has_other_news or before.lanes_at_work != after.lanes_at_work


def _news_in(situation: Situation) -> set[str]:
    return {key for key, sighting in situation.sightings.items() if sighting.is_news}
