"""One trouble of a session as the outbox of notices keeps it, with what each channel has accepted about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from muse_exporter.model import alerts
from muse_exporter.model.alerts import Alert, RunAlert, Severity
from muse_exporter.model.notice import NoticeEvent, Place
from muse_exporter.model.report import SessionReport

AlertName = tuple[str, Severity]
ALERTS_BY_NAME = {(kind.name, kind.severity): kind for kind in alerts.GRAVEST_FIRST}


class Owner(NamedTuple):
    """What the person who last acknowledged an incident said, redacted."""

    name: str | None
    note: str | None
    until: float | None


@dataclass(frozen=True, slots=True)
class Told:
    """The last that one channel accepted about an incident."""

    event: NoticeEvent
    alert: AlertName
    edition: int
    at: float
    alone: bool
    """Whether it has had a notice of its own."""
    in_digest: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Incident:
    """It holds no wording, which is made when it is sent. It is stored as JSON, so a new field needs a default."""

    id: str
    place: Place
    alert: AlertName
    """The gravest that it has been."""
    since: float
    event: NoticeEvent = NoticeEvent.FIRING
    edition: int = 0
    """Goes up each time that it is news again."""
    owner: Owner | None = None
    ended_at: float | None = None
    told: Mapping[str, Told] = field(default_factory=dict)
    """By the channel's key."""
    offered_to: tuple[str, ...] = ()
    """The channels to which its first notice is on its way. After a crash, they may or may not have it."""

    @property
    def kind(self) -> RunAlert:
        return ALERTS_BY_NAME[self.alert]


class Sighting(NamedTuple):
    """An incident as the latest round found it."""

    report: SessionReport
    alert: Alert
    """The gravest that holds."""
    since: float
    is_raised: bool
    is_news: bool
    """False while it only follows from another incident of its session."""
