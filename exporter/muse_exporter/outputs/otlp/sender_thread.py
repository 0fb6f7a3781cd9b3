"""Empties the outbox from a thread of its own, so that a dead backend never delays metrics."""

import logging
import sqlite3
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

from muse_exporter.errors import ExporterError
from muse_exporter.outputs.otlp.client import Client
from muse_exporter.outputs.otlp.conditions import ConditionLog
from muse_exporter.outputs.otlp.config import OtlpConfig
from muse_exporter.outputs.otlp.outbox_sender import OutboxSender
from muse_exporter.outputs.otlp.pacing import Backoff
from muse_exporter.storage import database
from muse_exporter.storage.outbox import Outbox, OutboxStats

logger = logging.getLogger(__name__)

_STOP_TIMEOUT = 2.0


class Sender:
    def __init__(self, config: OtlpConfig, state_dir: Path, max_bytes: int) -> None:
        self._config = config
        self._state_dir = state_dir
        self._max_bytes = max_bytes
        self._woken = threading.Event()
        self._stopping = threading.Event()
        self._trouble = Backoff()
        self._stats = OutboxStats()
        # A daemon, since a request that hangs must not keep the process. Its spans stay in the outbox.
        self._thread = threading.Thread(target=self._run, name="otlp-sender", daemon=True)

    def start(self) -> None:
        self._refresh_stats()
        self._thread.start()

    def wake(self) -> None:
        """New spans were committed. This does not cut a back-off short."""
        self._woken.set()

    def stop(self) -> None:
        """Gives a request in flight a moment to be answered and noted, so that it is not sent again."""
        self._stopping.set()
        self._woken.set()
        if self.is_alive:
            self._thread.join(_STOP_TIMEOUT)

    @property
    def is_alive(self) -> bool:
        return self._thread.is_alive()

    @property
    def stats(self) -> OutboxStats:
        """As committed now or, if the state file cannot be read at once, as last seen."""
        self._refresh_stats()
        return self._stats

    def _refresh_stats(self) -> None:
        address = f"{(self._state_dir / database.FILE_NAME).absolute().as_uri()}?mode=ro"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, timeout=0, uri=True)) as connection:
            connection.execute("BEGIN")  # one snapshot for all the figures
            self._stats = Outbox(connection, self._max_bytes).stats()

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                with closing(database.connect(self._state_dir)) as connection, closing(Client(self._config)) as client:
                    log = ConditionLog(self._config.display_url)
                    self._drive(OutboxSender(client, connection, self._max_bytes, log, time.monotonic))
            except Exception as error:
                self._sit_out(error)

    def _drive(self, courier: OutboxSender) -> None:
        while not self._stopping.is_set():
            try:
                self._take_turn(courier)
            except sqlite3.OperationalError as error:
                # Full or locked. The courier stays, for it remembers what was accepted but not yet noted.
                self._sit_out(error)
        with suppress(sqlite3.Error):
            courier.write_down()

    def _take_turn(self, courier: OutboxSender) -> None:
        self._woken.clear()
        pause = courier.step()
        if self._trouble.failures:
            logger.info("The outbox is usable again.")
            self._trouble.reset()
        if pause:
            self._stopping.wait(pause)
        elif not self._stopping.is_set():
            self._woken.wait(courier.idle_time())

    def _sit_out(self, error: Exception) -> None:
        if not self._trouble.failures:
            is_expected = isinstance(error, sqlite3.Error | ExporterError)
            logger.error("Delivery waits, since the outbox cannot be used: %s", error, exc_info=not is_expected)
        self._stopping.wait(self._trouble.after_failure())
