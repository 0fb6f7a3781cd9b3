"""What the pages and the API may ask of the service."""

from typing import Protocol

from muse_exporter.model.report import SessionReport
from muse_exporter.model.vocabulary import Problem
from muse_exporter.sessions.desk import Desk
from muse_exporter.sessions.timeline import Preview, Timeline


class View(Protocol):
    """The running service, as any thread may see it."""

    desk: Desk

    @property
    def ready(self) -> bool:
        """The first pass is done."""

    @property
    def healthy(self) -> bool:
        """The tracker is making its passes."""

    def reports(self) -> list[SessionReport]:
        """As of now, those that need a person first."""

    def metrics(self) -> bytes:
        """As of now, in Prometheus's text format. One thread at a time may ask."""

    def problems(self) -> list[Problem]: ...

    def channel_troubles(self) -> dict[str, str]:
        """Why the last try failed, by the name of each notification channel for which it did."""

    def report(self, session: str) -> SessionReport | None:
        """Of any session, by its id, a unique part of it or its name. It reads the log of one that is not listed."""

    def timeline(self, session: str) -> Timeline | None:
        """Of any session too. It may read a whole log."""

    def timeline_for_page(self, session: str, *, must_be_whole: bool) -> Timeline | Preview | None:
        """It may lack the contents of files. After a preview, the next call reads on."""
