"""The running service: the tracker's thread, the senders', and the view that HTTP handlers read."""

import logging
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from itertools import chain

from prometheus_client import ProcessCollector
from prometheus_client.core import Metric

from muse_exporter.assess.declared import Job
from muse_exporter.assess.fleet import assess_all
from muse_exporter.assess.subject import Subject
from muse_exporter.errors import ExporterError
from muse_exporter.model.report import SessionReport
from muse_exporter.model.vocabulary import Problem
from muse_exporter.outputs.notify.notifier import Notifier
from muse_exporter.outputs.notify.routes import Route
from muse_exporter.outputs.otlp.config import OtlpConfig
from muse_exporter.outputs.otlp.sender_thread import Sender
from muse_exporter.outputs.otlp.span_output import SpanOutput
from muse_exporter.outputs.prometheus.counter_output import CounterOutput
from muse_exporter.outputs.prometheus.exposition import TextWriter
from muse_exporter.outputs.prometheus.health import health_metrics, outbox_metrics
from muse_exporter.outputs.prometheus.sessions import SessionGauges
from muse_exporter.service.publisher import Publisher
from muse_exporter.service.timelines import Timelines
from muse_exporter.sessions.desk import Desk
from muse_exporter.sessions.reading import read_session
from muse_exporter.sessions.timeline import Preview, Timeline
from muse_exporter.settings import Settings
from muse_exporter.storage import database
from muse_exporter.storage.outbox import Outbox, OutboxStats
from muse_exporter.storage.records import Records
from muse_exporter.storage.writable_ledger import WritableLedger

logger = logging.getLogger(__name__)

STUCK_AFTER = 30.0
_REFRESH_TIMEOUT = 5.0
_YIELD_TO_A_SCRAPE = 0.1
"""At most. The threads share one interpreter, so side by side both would take twice as long."""


class Sidecar:
    """Runs the tracker in a thread, with every output registered in its ledger, and answers for it as a `View`."""

    def __init__(
        self, settings: Settings, connection: sqlite3.Connection, sender: Sender | None, routes: Sequence[Route]
    ) -> None:
        self._settings, self._sender = settings, sender
        self.desk = Desk(settings, self, Records(connection).secret())
        self._counters = CounterOutput(Records(connection))
        outbox = Outbox(connection, settings.outbox_max_mb << 20)
        self._spans = SpanOutput(settings, outbox, sender.wake) if sender else None
        self.notifier = Notifier(settings, routes, connection, time.time) if routes else None
        outputs = [output for output in (self._counters, self._spans, self.notifier and self.notifier.outbox) if output]
        self._publisher = Publisher(
            settings, WritableLedger(connection, outputs, time.time()), time.time, self.notifier
        )
        self.tracker, self.github = self._publisher.tracker, self._publisher.github
        self._gauges, self._writer = SessionGauges(settings), TextWriter()
        self._process = ProcessCollector(registry=None)
        self._timelines = Timelines(settings, self.tracker)
        self._stopping = threading.Event()
        self._not_scraping = threading.Event()
        self._not_scraping.set()
        self._awaited_round: threading.Event | None = None
        self._thread = threading.Thread(target=self._run, name="tracker", daemon=True)
        self._last_pass_at, self._last_pass_tick = time.time(), time.monotonic()

    def start(self) -> None:
        for part in (self._sender, self._thread, self.github, self.notifier):
            if part:
                part.start()

    def stop(self) -> None:
        for part in (self.notifier, self.github):  # first, so that the last commit has all that was accepted
            if part:
                part.stop()
        self._stopping.set()
        self.tracker.wake()
        self._thread.join(timeout=5)
        if self._sender:
            self._sender.stop()

    def _run(self) -> None:
        with closing(self._publisher):
            is_failing = False
            while not self._stopping.is_set():
                self._not_scraping.wait(_YIELD_TO_A_SCRAPE)
                awaited = self._awaited_round
                is_awaited = awaited is not None and not awaited.is_set()
                try:
                    is_caught_up = self._publisher.poll(as_round=is_awaited)
                except Exception:
                    # Passes that keep failing turn /healthz red, and MuseExporterStuck fires.
                    if not is_failing:
                        logger.exception("A pass over the logs failed; trying again")
                    is_failing = True
                    self._stopping.wait(1)
                    continue
                is_failing, self._last_pass_at, self._last_pass_tick = False, time.time(), time.monotonic()
                if awaited:
                    awaited.set()
                self._timelines.release_idle()
                if is_caught_up:
                    self.tracker.wait()

    @property
    def ready(self) -> bool:
        return self._publisher.is_ready

    @property
    def healthy(self) -> bool:
        is_sending = self._sender is None or self._sender.is_alive
        return self._thread.is_alive() and is_sending and time.monotonic() - self._last_pass_tick < STUCK_AFTER

    def reports(self) -> list[SessionReport]:
        return assess_all(self._publisher.published.subjects, time.time())

    def refresh(self) -> None:
        """Waits for a round that starts after the call. One thread at a time may ask."""
        self._awaited_round = awaited = threading.Event()
        self.tracker.wake()
        awaited.wait(_REFRESH_TIMEOUT)

    def subject(self, session_id: str) -> Subject:
        for each in self._publisher.published.subjects:
            if session_id == (each.job_id if isinstance(each, Job) else each.log.session_id):
                return each
        return read_session(self._settings, session_id).subject

    def problems(self) -> list[Problem]:
        return list(self._publisher.published.problems)

    def channel_troubles(self) -> dict[str, str]:
        return self.notifier.troubles() if self.notifier else {}

    def report(self, session: str) -> SessionReport | None:
        return self._timelines.report(session, self._publisher.published)

    def timeline(self, session: str) -> Timeline | None:
        return self._timelines.timeline(session, self._publisher.published)

    def timeline_for_page(self, session: str, *, must_be_whole: bool) -> Timeline | Preview | None:
        return self._timelines.for_page(session, self._publisher.published, must_be_whole=must_be_whole)

    def metrics(self) -> bytes:
        self._not_scraping.clear()
        try:
            reports, now = self.reports(), time.time()
            return self._writer.write(chain(self._gauges.collect(reports, now), self._other_metrics(now)))
        finally:
            self._not_scraping.set()

    @property
    def has_unsaved_spans(self) -> bool:
        return self._spans is not None and self._spans.has_unsaved

    def span_stats(self) -> OutboxStats:
        stats = self._sender.stats if self._sender else OutboxStats()
        never_queued = self._spans.dropped if self._spans else {}
        dropped = {reason: count + never_queued.get(reason, 0) for reason, count in stats.dropped.items()}
        return replace(stats, dropped=dropped)

    def _other_metrics(self, now: float) -> Iterator[Metric]:
        age = time.monotonic() - self._last_pass_tick
        health = replace(self._publisher.published.health, last_pass_at=self._last_pass_at, last_pass_age=age)
        yield from self._counters.totals.collect()
        yield from health_metrics(health, self._settings.host, self._settings.base_url)
        yield from outbox_metrics(self.span_stats(), now)
        yield from self.notifier.metrics() if self.notifier else ()
        yield from self._process.collect()


@contextmanager
def running_sidecar(settings: Settings, otlp: OtlpConfig | None, routes: Sequence[Route] = ()) -> Iterator[Sidecar]:
    """Opens the state file and starts the threads, and undoes both on leaving."""
    with ExitStack() as stack:
        stack.enter_context(database.exclusive(settings.state_dir))
        connection = stack.enter_context(closing(database.connect_or_rebuild(settings.state_dir)))
        sender = Sender(otlp, settings) if otlp else None
        try:
            sidecar = Sidecar(settings, connection, sender, routes)
        except sqlite3.Error as error:
            raise ExporterError(f"cannot use the state file in {settings.state_dir}: {error}") from error
        if sidecar.notifier:
            sidecar.notifier.add_buttons(sidecar.desk)
        sidecar.start()
        stack.callback(sidecar.stop)
        yield sidecar
