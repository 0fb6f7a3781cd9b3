"""Listens for a channel's buttons while one of its notices has any."""

import logging
from collections import deque
from collections.abc import Callable

from muse_exporter.errors import ExporterError, RefusedError
from muse_exporter.model.notice import NoticeEvent
from muse_exporter.outputs.delivery.backoff import Backoff
from muse_exporter.outputs.delivery.reply import Verdict
from muse_exporter.outputs.notify.buttons import Buttons, Press, has_buttons
from muse_exporter.outputs.notify.channel import Replies
from muse_exporter.outputs.notify.incidents import short_id
from muse_exporter.outputs.notify.outbox import NoticeOutbox
from muse_exporter.outputs.notify.routes import Route
from muse_exporter.settings import Settings
from muse_exporter.storage.records import open_records
from muse_exporter.views import safe
from muse_exporter.views.outbound import Outbound

logger = logging.getLogger(__name__)

LINGERS = 30.0
"""How long it listens on after a notice was settled, to tell whoever pressed a moment too late."""


class ReplyListener:
    """A `QueueSender` whose step lasts as long as one connection. It resumes after the last code that it acted on."""

    def __init__(
        self, route: Route, buttons: Buttons, outbox: NoticeOutbox, settings: Settings, clock: Callable[[], float]
    ) -> None:
        assert route.channel.replies
        self.replies: Replies = route.channel.replies
        self._route, self._buttons, self._outbox, self._clock = route, buttons, outbox, clock
        self._state_dir, self._position = settings.state_dir, f"replies/{route.key}"
        self._outbound = Outbound(route.content, settings.allowed_url_hosts)
        self._backoff = Backoff()
        self._problem: str | None = None
        self._refused: set[Press] = set()
        self._heard: deque[str] = deque(maxlen=100)

    @property
    def is_wanted(self) -> bool:
        situation, now = self._outbox.situation, self._clock()
        for key, incident in situation.incidents.items() if situation.reviewed_at else ():
            if told := incident.told.get(self._route.key):
                sighting, was_withdrawn = situation.sightings.get(key), told.event is not NoticeEvent.FIRING
                if (sighting and has_buttons(sighting)) or told.event is not incident.event:
                    return True
                if was_withdrawn and now - told.at < LINGERS:
                    return True
        return False

    def step(self) -> float:
        if not self.is_wanted:
            return 0
        with open_records(self._state_dir) as records:
            position = records.fact(self._position)
        reply = self.replies.listen(position, self._hear)
        if reply.verdict is Verdict.ACCEPTED:
            self._backoff.reset()
        elif reply.problem != self._problem:
            text = f"The buttons of {self._route.name} have no effect until its reply topic can be read: {reply}."
            logger.warning("%s", text)
            if reply.verdict is Verdict.MISCONFIGURED:  # it will not pass, and a press would seem to work
                self.replies.tell("buttons", "The buttons have no effect", text)
        self._problem = reply.problem
        return self._backoff.after_failure(reply.retry_after)

    def idle_time(self) -> None:
        """For ever: the notifier wakes it."""

    def _hear(self, position: str, code: str) -> None:
        # A message that is posted just as the subscription opens comes twice: live, and from the server's cache.
        if position in self._heard or (press := self._buttons.read(code)) is None:
            return
        self._heard.append(position)
        try:
            self._buttons.act(press, self._clock())
        except ExporterError as error:
            if press not in self._refused:  # or whoever repeats a code could use up the server's quota
                self._refused.add(press)
                self._refuse(press, error)
        with open_records(self._state_dir) as records:
            records.save_fact(self._position, position)

    def _refuse(self, press: Press, error: ExporterError) -> None:
        logger.warning("%s from %s was not recorded: %s", press.label, self._route.name, safe.message(str(error)))
        is_late = isinstance(error, RefusedError)
        usual = "it was settled already, or is not open any more" if is_late else "the exporter's log says why"
        text = f"Nothing was changed: {self._outbound.prose(str(error)) or usual}.\nSession {press.session_id}."
        self.replies.tell(
            f"refused-{short_id(press.session_id, press.target)}", f"“{press.label}” was not recorded", text
        )
