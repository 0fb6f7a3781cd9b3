"""Sends one channel what it is owed. Each has a thread of its own, so that a slow one delays no other."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from muse_exporter.durations import MINUTE
from muse_exporter.model.incident import ALERTS_BY_NAME
from muse_exporter.model.notice import Notice, NoticeEvent
from muse_exporter.outputs.delivery.backoff import Backoff
from muse_exporter.outputs.delivery.condition_log import ConditionLog
from muse_exporter.outputs.delivery.reply import Reply, Verdict
from muse_exporter.outputs.notify.agenda import Agenda, Delivery
from muse_exporter.outputs.notify.buttons import Buttons
from muse_exporter.outputs.notify.channel import Outlook
from muse_exporter.outputs.notify.outages import TOLD_AFTER, ChannelStatus, Outage, OutageNews
from muse_exporter.outputs.notify.outbox import NoticeOutbox, Situation
from muse_exporter.settings import Settings
from muse_exporter.views import names
from muse_exporter.views.notices.writer import NoticeWriter

logger = logging.getLogger(__name__)

_LONGEST_WAIT = MINUTE  # a thread's timer stands still while the host sleeps


class ChannelSender:
    """A `QueueSender`. Its public attributes are for any thread to read."""

    def __init__(
        self,
        status: ChannelStatus,
        statuses: Sequence[ChannelStatus],
        outbox: NoticeOutbox,
        settings: Settings,
        clock: Callable[[], float],
    ) -> None:
        route = status.route
        self.route, self._status, self._outbox, self._clock = route, status, outbox, clock
        self._outage_news = OutageNews(route, statuses, names.word(settings.host))
        self.on_outage: Callable[[], None] = lambda: None
        """Called when this channel's outage starts or ends."""
        self.patience = 0.0
        """How long a first notice may wait for the state file to say that it is on its way."""
        self.agenda = Agenda(route, settings, outbox.channel_since[route.key])
        self._writer = NoticeWriter(
            settings, None if route.channel.is_local else route.content, route.channel.text_bytes
        )
        self._log = ConditionLog("notification", f"the channel {route.name}")
        self._backoff = Backoff()
        self._refusals = Counter[str]()
        self.buttons: Buttons | None = None
        self.sent = self.failures = 0
        self.problem: str | None = None
        """Why the last try failed, until one succeeds."""
        self.failing_since: float | None = None
        """None also when nothing is left to try."""

    def step(self) -> float:
        situation, now = self._outbox.situation, self._clock()
        if situation.reviewed_at is None:
            return 0
        replies = []
        # One that the channel refuses goes to the back, so that it holds up no other.
        if delivery := min(self.agenda.deliveries(situation, now), key=self._times_refused, default=None):
            replies.append(self._deliver(delivery, situation, now))
        else:
            self._refusals.clear()
            if notice := self._outage_news.next_notice():
                replies.append(self._tell_of_outage(notice))
        outlook = self._outlook(self._outbox.situation)
        if (duty_at := self.route.channel.duty_due_at(outlook)) is not None and duty_at <= outlook.now:
            replies.append(self._try(partial(self.route.channel.do_duty, outlook)))
        return self._pause_after([reply for reply in replies if reply], now)

    def idle_time(self) -> float | None:
        situation = self._outbox.situation
        if situation.reviewed_at is None:
            return None
        if self._outage_news.next_notice():
            return 0
        times = [*self.agenda.due_times(situation).values(), self.route.channel.duty_due_at(self._outlook(situation))]
        next_at = min((at for at in times if at is not None), default=None)
        return None if next_at is None else min(max(0, next_at - self._clock()), _LONGEST_WAIT)

    def pending(self) -> int:
        """How many incidents are due and not yet accepted."""
        now = self._clock()
        return sum(at <= now for at in self.agenda.due_times(self._outbox.situation).values())

    def _deliver(self, delivery: Delivery, situation: Situation, now: float) -> Reply | None:
        reply = None
        if delivery.keys:
            # A channel that is failing probably takes nothing, and must not hear the end of what it never had.
            offered = set() if self.problem else self.agenda.first_news(situation, now)
            self._outbox.note_offered(self.route.key, offered, self.patience)
            reply = self._try(lambda: self.route.channel.send(self._word(delivery, situation, now)))
            if reply.verdict is not Verdict.ACCEPTED:
                self._outbox.note_refused(self.route.key, offered)
                self._refusals.update(delivery.told.keys())
                return reply
            self.sent += 1
        self._outbox.note_told(self.route.key, delivery.told)
        return reply

    def _tell_of_outage(self, notice: Notice) -> Reply:
        reply = self._try(partial(self.route.channel.send, notice))
        if reply.verdict is Verdict.ACCEPTED:
            self._outage_news.note_told(notice)
            self.sent += 1
        return reply

    def _set_outage(self, outage: Outage | None) -> None:
        if (outage is None) != (self._status.outage is None):
            self._status.outage = outage
            self.on_outage()

    def _try(self, call: Callable[[], Reply]) -> Reply:
        try:
            return call()
        except Exception as error:  # its text is left out, since it may quote the channel's URL
            return Reply(Verdict.SERVER_ERROR, "a fault in the exporter; please report it", type(error).__name__)

    def _pause_after(self, replies: list[Reply], now: float) -> float:
        if failure := next((reply for reply in replies if reply.verdict is not Verdict.ACCEPTED), None):
            self._log.failing(failure)
            self.failures += 1
            self.problem, self.failing_since = str(failure), self.failing_since or now
            if now - self.failing_since >= TOLD_AFTER:
                self._set_outage(Outage(self.failing_since, str(failure.problem)))
            return self._backoff.after_failure(failure.retry_after)
        if replies and not self._refusals.keys() & self._owed_ids():
            self._log.settled(replies[0], 0)
            self.problem = None
            self._set_outage(None)
        if not (replies and self.problem):
            self.failing_since = None
        self._backoff.reset()
        return 0

    def _owed_ids(self) -> set[str]:
        deliveries = self.agenda.deliveries(self._outbox.situation, self._clock())
        return {incident_id for delivery in deliveries for incident_id in delivery.told}

    def _times_refused(self, delivery: Delivery) -> int:
        return min(self._refusals[incident_id] for incident_id in delivery.told)

    def _outlook(self, situation: Situation) -> Outlook:
        now, firing = self._clock(), self.agenda.firing(situation)
        open_work = sum(lane in self.route.lanes for lane in situation.lanes_at_work)
        return Outlook(now, open_work, lambda: [self._notice(key, situation, now) for key in firing])

    def _word(self, delivery: Delivery, situation: Situation, now: float) -> Notice:
        notices = [self._notice(key, situation, now) for key in delivery.keys]
        return self._writer.digest(delivery.digest_id, notices) if delivery.digest_id else notices[0]

    def _notice(self, key: str, situation: Situation, now: float) -> Notice:
        incident = situation.incidents[key]
        try:
            notice = self._writer.notice(incident, situation.sightings.get(key), situation.reports, now)
        except Exception:  # a person must be told even so, as must those who share a digest with it
            logger.exception("A fault in wording a notification about %s; please report it", incident.place.session_id)
            notice = self._writer.notice(incident, None, (), now)
        if self.buttons and (sighting := situation.sightings.get(key)):
            notice = replace(notice, buttons=self.buttons.of(notice, sighting, now))
        told = incident.told.get(self.route.key)
        if told and told.event is NoticeEvent.FIRING and told.alert != incident.alert:
            return replace(notice, replaces=ALERTS_BY_NAME[told.alert])
        return notice
