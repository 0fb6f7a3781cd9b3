"""What a channel is given to send."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from muse_exporter.model.alerts import RunAlert


class NoticeEvent(StrEnum):
    """Where an incident stands."""

    FIRING = "firing"
    ACKNOWLEDGED = "acknowledged"
    RESOLVED = "resolved"


class Place(NamedTuple):
    """The names of a session that may leave the machine at any content level."""

    session_id: str
    host: str
    lane: str
    repo: str | None = None
    branch: str | None = None


class Button(NamedTuple):
    """Something that the reader can decide from the notice itself."""

    label: str
    code: str
    """What a press sends back."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Notice:
    """One incident or a digest of several, already at the channel's content level.

    Its text is plain and may quote a log, so a channel must keep it from being read as markup.
    """

    id: str
    """Letters, digits and dashes, the same for as long as the incident lasts."""
    event: NoticeEvent
    kind: RunAlert
    """The incident's gravest alert, or the gravest in a digest."""
    title: str
    """One line."""
    text: str
    """At most the channel's `text_bytes` of UTF-8."""
    url: str | None = None
    """The page, without a token. None where the reader could not reach it."""
    place: Place | None = None
    """None for a digest."""
    since: float = 0.0
    advice: str = ""
    """The part of `text` that says what to do, which for a headless run is not the alert's own."""
    replaces: RunAlert | None = None
    """The alert under which this channel last had the incident firing, if that was another."""
    members: tuple["Notice", ...] = ()
    """What a digest stands for."""
    buttons: tuple[Button, ...] = ()
    """Only for a channel that has `replies`."""
