"""The thread that sends the spans in the state file's outbox for `serve`."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from muse_exporter.outputs.delivery.condition_log import ConditionLog
from muse_exporter.outputs.delivery.thread import SenderThread
from muse_exporter.outputs.otlp.client import Client
from muse_exporter.outputs.otlp.config import OtlpConfig
from muse_exporter.outputs.otlp.outbox_sender import OutboxSender
from muse_exporter.outputs.otlp.queued_spans import QueuedSpans
from muse_exporter.settings import Settings
from muse_exporter.storage import database
from muse_exporter.storage.outbox import Outbox, OutboxStats


class Sender(SenderThread):
    """Sends spans as they are committed, and tells any thread how that is going."""

    def __init__(self, config: OtlpConfig, settings: Settings) -> None:
        super().__init__("otlp-sender", self._open)
        self._config, self._state_dir, self._max_bytes = config, settings.state_dir, settings.outbox_max_mb << 20
        self._queued = QueuedSpans(settings)
        self._stats = OutboxStats()

    def start(self) -> None:
        self._refresh_stats()
        super().start()

    @property
    def stats(self) -> OutboxStats:
        """The outbox's figures as committed now or, if the state file cannot be read at once, as last seen."""
        self._refresh_stats()
        return self._stats

    def _refresh_stats(self) -> None:
        address = f"{(self._state_dir / database.FILE_NAME).absolute().as_uri()}?mode=ro"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, timeout=0, uri=True)) as connection:
            connection.execute("BEGIN")  # one snapshot for all the figures
            self._stats = Outbox(connection, self._max_bytes).stats()

    @contextmanager
    def _open(self) -> Iterator[OutboxSender]:
        with closing(database.connect(self._state_dir)) as connection, closing(Client(self._config)) as client:
            log = ConditionLog("span", self._config.display_url)
            sender = OutboxSender(client, connection, self._max_bytes, log, time.monotonic, self._queued.to_send)
            yield sender
            with suppress(sqlite3.Error):
                sender.write_down()
