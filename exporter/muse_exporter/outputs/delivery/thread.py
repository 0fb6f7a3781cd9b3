"""Empties a queue from a thread of its own, so that a dead server never delays metrics."""

import logging
import sqlite3
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol

from muse_exporter.errors import ExporterError
from muse_exporter.outputs.delivery.backoff import Backoff

logger = logging.getLogger(__name__)

_STOP_TIMEOUT = 2.0


class QueueSender(Protocol):
    """Sends what waits for one destination. Instead of sleeping, it says how long to wait."""

    def step(self) -> float:
        """Sends what is next, if anything. Returns the seconds for which the server is to be left alone."""

    def idle_time(self) -> float | None:
        """Seconds until there is work, unless more is queued. None for ever."""


class SenderThread:
    """Drives the sender that `open_sender` gives, and opens another after a fault."""

    def __init__(self, name: str, open_sender: Callable[[], AbstractContextManager[QueueSender]]) -> None:
        self._open_sender = open_sender
        self._woken = threading.Event()
        self._stopping = threading.Event()
        self._trouble = Backoff()
        # A daemon, since a request that hangs must not keep the process. What it carries stays in the queue.
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        """Says that more was queued. This does not cut a back-off short."""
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

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                with self._open_sender() as sender:
                    self._drive(sender)
            except Exception as error:
                self._wait_after(error)

    def _drive(self, sender: QueueSender) -> None:
        while not self._stopping.is_set():
            try:
                self._take_turn(sender)
            except sqlite3.OperationalError as error:
                # Full or locked. The sender stays, for it remembers what was accepted but not yet noted.
                self._wait_after(error)

    def _take_turn(self, sender: QueueSender) -> None:
        self._woken.clear()
        pause = sender.step()
        if self._trouble.failures:
            logger.info("The outbox is usable again.")
            self._trouble.reset()
        if pause:
            self._stopping.wait(pause)
        elif not self._stopping.is_set():
            self._woken.wait(sender.idle_time())

    def _wait_after(self, error: Exception) -> None:
        if not self._trouble.failures:
            is_expected = isinstance(error, sqlite3.Error | ExporterError)
            logger.error("Delivery waits, since the outbox cannot be used: %s", error, exc_info=not is_expected)
        self._stopping.wait(self._trouble.after_failure())
