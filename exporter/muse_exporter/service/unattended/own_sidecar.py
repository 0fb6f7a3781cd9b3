"""A sidecar for the sessions of one command. Its state is its own, so a `serve` on the same host is not disturbed."""

import logging
import sqlite3
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from muse_exporter.errors import ExporterError
from muse_exporter.model.report import SessionReport
from muse_exporter.model.supervision import Supervision
from muse_exporter.outputs.notify.routes import Route
from muse_exporter.outputs.otlp.config import OtlpConfig
from muse_exporter.outputs.otlp.sender_thread import Sender
from muse_exporter.service.sidecar import Sidecar
from muse_exporter.sessions.child_sessions import ChildSession
from muse_exporter.settings import Settings
from muse_exporter.storage import database
from muse_exporter.storage.incidents import IncidentRows
from muse_exporter.storage.records import Records
from muse_exporter.words import counted

logger = logging.getLogger(__name__)

_LOOK_EVERY = 0.05
_STOP_WITHIN = 0.5
_ROUNDS_TO_SETTLE = 3
"""A process is gone when two rounds in a row say so, and the third has committed what follows from that."""


class OwnSidecar:
    """Keeps its state in a temporary folder. If it cannot, all but spans work from memory."""

    def __init__(self, settings: Settings, otlp: OtlpConfig | None, routes: Sequence[Route]) -> None:
        self._settings, self._otlp, self._routes = replace(settings, logs=(), progress=()), otlp, routes
        with closing(database.in_memory()) as connection:  # refuses a wrong setting before the command starts
            Sidecar(self._settings, connection, None, ())
        self._cleanup = ExitStack()
        self._sidecar: Sidecar | None = None
        self._sender: Sender | None = None

    def follow(self, session: ChildSession, supervise: Callable[[], Supervision]) -> None:
        """Starts with the first session, which says from when on records are new."""
        if self._sidecar is None:
            self._sidecar = self._open(session.new_since)
            self._sidecar.tracker.collector.supervise = supervise
            self._sidecar.start()
        self._sidecar.tracker.roster.store.catalog.roots.append(session.path)

    def reports(self) -> list[SessionReport]:
        return self._sidecar.reports() if self._sidecar else []

    def settle(self, is_late: Callable[[], bool]) -> None:
        """Waits until the logs have been read to their end and judged."""
        rounds = 0
        while self._sidecar and rounds < _ROUNDS_TO_SETTLE and not is_late():
            self._sidecar.refresh()
            rounds = rounds + 1 if all(each.logs.is_caught_up for each in self._sidecar.tracker.roster) else 0

    def deliver(self, is_late: Callable[[], bool]) -> list[str]:
        """Sends all that is owed, with no delay. Returns what was not delivered, each with the reason."""
        if (sidecar := self._sidecar) is None:
            return []
        missed_on_github: list[str] = []
        flushing = threading.Thread(target=lambda: missed_on_github.extend(_flush_github(sidecar)), daemon=True)
        flushing.start()
        while True:
            owed = sidecar.notifier.flush() if sidecar.notifier else {}
            is_sending = self._sender is not None and self._sender.stats.oldest_queued_at is not None
            if not (owed or is_sending or flushing.is_alive()) or is_late():
                break
            time.sleep(_LOOK_EVERY)
        notices = [f"a notification to {name}: {why}" for name, why in owed.items()]
        github = ["the update on GitHub: no answer in time"] if flushing.is_alive() else missed_on_github
        return [*self._missed_spans(sidecar), *notices, *github]

    def close(self) -> None:
        """Removes the state. A request that hangs is left to end with the process."""
        if self._sidecar:
            logging.disable()  # all has been said, and a thread that prints during the exit would crash it
            stopping = threading.Thread(target=self._sidecar.stop, daemon=True)
            stopping.start()
            stopping.join(_STOP_WITHIN)
        self._cleanup.close()

    def _open(self, new_since: float) -> Sidecar:
        settings = self._settings
        try:
            folder = tempfile.TemporaryDirectory(prefix="muse-exporter-run-", ignore_cleanup_errors=True)
            settings = replace(settings, state_dir=Path(self._cleanup.enter_context(folder)))
            self._sender = Sender(self._otlp, settings) if self._otlp else None
            return self._sidecar_on(database.connect(settings.state_dir), settings, new_since)
        except (OSError, ExporterError, sqlite3.Error) as error:
            logger.warning("Cannot keep state in a temporary folder (%s); going on without", error)
            self._sender = None
            return self._sidecar_on(database.in_memory(), settings, new_since)

    def _sidecar_on(self, connection: sqlite3.Connection, settings: Settings, new_since: float) -> Sidecar:
        """Dates the state back, since the run has begun, and may have ended, before it was found."""
        Records(connection).first_start(new_since)
        IncidentRows(connection).save_channels({route.key: new_since for route in self._routes})
        return Sidecar(settings, connection, self._sender, self._routes)

    def _missed_spans(self, sidecar: Sidecar) -> Iterator[str]:
        if self._otlp is None:
            return
        stats = sidecar.span_stats()
        if self._sender is None or sidecar.has_unsaved_spans:
            yield f"spans to {self._otlp.display_url}: the temporary folder cannot be written"
        elif missed := stats.pending + stats.set_aside + sum(stats.dropped.values()):
            yield f"{counted(missed, 'span')} to {self._otlp.display_url}; `muse-exporter backfill` can send them"


def _flush_github(sidecar: Sidecar) -> list[str]:
    return sidecar.github.flush() if sidecar.github else []
