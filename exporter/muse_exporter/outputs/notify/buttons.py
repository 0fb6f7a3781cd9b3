"""Chooses a notice's buttons, and acts on the signed code that one sends back."""

from typing import NamedTuple

from muse_exporter.durations import DAY
from muse_exporter.errors import RefusedError
from muse_exporter.model import alerts
from muse_exporter.model.decision import Way
from muse_exporter.model.incident import Sighting
from muse_exporter.model.notice import Button, Notice
from muse_exporter.model.report import Blocker
from muse_exporter.sessions.acknowledging import AckRequest, mark_of
from muse_exporter.sessions.answering import AnswerRequest
from muse_exporter.sessions.desk import Desk
from muse_exporter.views import safe, wording
from muse_exporter.views.notices.sightings import blocker_of

GOOD_FOR = DAY
_SEEN, _YES, _NO = "Seen", "Yes", "No"


class Press(NamedTuple):
    """What a code says."""

    label: str
    target: str
    """The id of the question, or for Seen the mark of the incident."""
    issued_at: int
    session_id: str

    def __str__(self) -> str:
        return " ".join(map(str, self))


class Buttons:
    """One channel's buttons. It refuses the codes of any other channel."""

    def __init__(self, desk: Desk, channel_key: str, presser: str) -> None:
        self._desk, self._channel_key, self._presser = desk, channel_key, presser

    def of(self, notice: Notice, sighting: Sighting, now: float) -> tuple[Button, ...]:
        """Yes and No for a waiting `ask`, and Seen for the rest. Seen replaces Yes unless the whole check-in shows."""
        assert notice.place
        targets = {_SEEN: mark_of(sighting.alert)} if _can_be_seen(sighting) else {}
        if (asked := _question_in(sighting)) and asked.question_id and asked.check_in:
            if _shows_whole(notice.text, asked):
                targets = {_YES: asked.question_id}
            targets[_NO] = asked.question_id
        presses = (Press(label, target, int(now), notice.place.session_id) for label, target in targets.items())
        return tuple(Button(each.label, f"{each} {self._desk.signature(self._signed(str(each)))}") for each in presses)

    def read(self, code: str) -> Press | None:
        """None unless this exporter made the code for this channel."""
        said, _, signature = code.strip().rpartition(" ")
        if not self._desk.has_signed(self._signed(said), signature):
            return None
        label, target, issued_at, session_id = said.split(" ", 3)
        return Press(label, target, int(issued_at), session_id)

    def act(self, press: Press, now: float) -> None:
        """Records the decision, or raises an `ExporterError`."""
        if now - press.issued_at > GOOD_FOR:
            raise RefusedError("that button has expired")
        by, way = self._presser, Way.NOTIFICATION
        if press.label == _SEEN:
            self._desk.decide(
                press.session_id, AckRequest(by, way=way, shown=frozenset([press.target]), key=str(press))
            )
        else:
            self._desk.decide(press.session_id, AnswerRequest(press.label == _YES, press.target, by, way=way))

    def _signed(self, said: str) -> str:
        return f"button {self._channel_key} {said}"


def has_buttons(sighting: Sighting) -> bool:
    """Whether the notice of this incident would have any."""
    return _can_be_seen(sighting) or _question_in(sighting) is not None


def _can_be_seen(sighting: Sighting) -> bool:
    return sighting.is_raised and sighting.alert.kind is not alerts.FINISHED


def _question_in(sighting: Sighting) -> Blocker | None:
    blocker = blocker_of(sighting)
    return blocker if blocker and blocker.question_id else None


def _shows_whole(text: str, asked: Blocker) -> bool:
    """Whether a notice's text has the whole check-in, with nothing lost to the content level or the size limit."""
    whole = " ".join(f"{label}: {safe.whole(part)}" for label, part in wording.check_in_lines(asked))
    return " ".join(whole.split()) in " ".join(text.split())
