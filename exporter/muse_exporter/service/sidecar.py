"""The running service: the tailer's thread, the sender's, and the view that HTTP handlers read."""

import logging
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from prometheus_client import ProcessCollector
from prometheus_client.core import Metric

from muse_exporter.assess.declared import Job
from muse_exporter.assess.fleet import assess_all, assess_one
from muse_exporter.errors import ExporterError, UsageError
from muse_exporter.model.effects import CallAnswers
from muse_exporter.model.report import SessionReport
from muse_exporter.model.vocabulary import Problem
from muse_exporter.outputs.otlp.config import OtlpConfig
from muse_exporter.outputs.otlp.sender_thread import Sender
from muse_exporter.outputs.prometheus.exposition import GaugeWriter, text_of
from muse_exporter.outputs.prometheus.health import health_metrics, outbox_metrics
from muse_exporter.outputs.prometheus.sessions import SessionGauges
from muse_exporter.service.ledger import Ledger
from muse_exporter.sessions.reading import Reading
from muse_exporter.sessions.tailer import Tailer
from muse_exporter.sessions.timeline import Timeline, TimelineReader
from muse_exporter.sessions.timeline_cache import TimelineCache
from muse_exporter.settings import Settings
from muse_exporter.storage import database
from muse_exporter.storage.outbox import OutboxStats

logger = logging.getLogger(__name__)

PASS_EVERY = 0.15
STUCK_AFTER = 30.0


class Sidecar:
    def __init__(self, settings: Settings, tailer: Tailer, sender: Sender | None) -> None:
        self._settings, self._tailer, self._sender = settings, tailer, sender
        self._gauges, self._gauge_writer = SessionGauges(settings), GaugeWriter()
        self._process = ProcessCollector(registry=None)
        self._timelines = TimelineCache(settings)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="tailer", daemon=True)
        self._last_pass_at, self._last_pass_tick = time.time(), time.monotonic()

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join(timeout=5)

    def _run(self) -> None:
        with closing(self._tailer):
            is_failing = False
            while not self._stopping.is_set():
                try:
                    is_caught_up = self._tailer.poll()
                except Exception:
                    # Passes that keep failing turn /healthz red, and MuseExporterStuck fires.
                    if not is_failing:
                        logger.exception("A pass over the logs failed; trying again")
                    is_failing = True
                    self._stopping.wait(1)
                    continue
                is_failing, self._last_pass_at, self._last_pass_tick = False, time.time(), time.monotonic()
                self._timelines.release_idle()
                self._stopping.wait(PASS_EVERY if is_caught_up else 0)

    @property
    def ready(self) -> bool:
        return self._tailer.is_ready

    @property
    def healthy(self) -> bool:
        is_sending = self._sender is None or self._sender.is_alive
        return self._thread.is_alive() and is_sending and time.monotonic() - self._last_pass_tick < STUCK_AFTER

    def reports(self) -> list[SessionReport]:
        return assess_all(self._tailer.picture.subjects, time.time())

    def problems(self) -> list[Problem]:
        return list(self._tailer.picture.problems)

    def timeline(self, session: str) -> Timeline | None:
        reports = self.reports()
        named = [report for report in reports if session in (report.session_id, report.session_name)]
        if len(named) != 1:
            return self._timeline_from_store(session)
        report, answers = named[0], self._tailer.ledger.answers
        if (path := self._tailer.picture.paths.get(report.session_id)) is None:
            return Timeline.of_job(report)
        return self._timelines.get(path, lambda _: (report, answers.findings.get(report.session_id, {})))

    def _timeline_from_store(self, session: str) -> Timeline | None:
        logs, progress = (
            tuple(filter(os.path.exists, paths)) for paths in (self._settings.logs, self._settings.progress)
        )
        try:
            reading = Reading(replace(self._settings, logs=logs, progress=progress))
            found = reading.find(session, by_name=False)  # a search by name would read every log
        except UsageError:
            return None
        if isinstance(found, Job):
            return Timeline.of_job(assess_one(found, time.time()))

        def describe(replay: TimelineReader) -> tuple[SessionReport, CallAnswers]:
            report = assess_one(reading.observe([replay.logs])[0], time.time())
            return report, reading.answers.findings.get(report.session_id, {})

        return self._timelines.get(found, describe)

    def metrics(self) -> bytes:
        reports, now = self.reports(), time.time()
        return self._gauge_writer.write(self._gauges.collect(reports, now)) + text_of(self._other_metrics(now))

    def _other_metrics(self, now: float) -> Iterator[Metric]:
        settings, ledger = self._settings, self._tailer.ledger
        age = time.monotonic() - self._last_pass_tick
        health = replace(self._tailer.picture.health, last_pass_at=self._last_pass_at, last_pass_age=age)
        stats = self._sender.stats if self._sender else OutboxStats()
        dropped = {**stats.dropped, "overflow": stats.dropped["overflow"] + ledger.spans_lost}
        yield from ledger.totals.collect()
        yield from health_metrics(health, settings.host, settings.base_url)
        yield from outbox_metrics(replace(stats, dropped=dropped), now)
        yield from self._process.collect()


@contextmanager
def running_sidecar(settings: Settings, otlp: OtlpConfig | None) -> Iterator[Sidecar]:
    with ExitStack() as stack:
        stack.enter_context(database.exclusive(settings.state_dir))
        connection = stack.enter_context(closing(database.connect_or_rebuild(settings.state_dir)))
        sender = Sender(otlp, settings.state_dir, settings.outbox_max_mb << 20) if otlp else None
        try:
            ledger = Ledger(connection, settings, time.time(), sender.wake if sender else None)
        except sqlite3.Error as error:
            raise ExporterError(f"cannot use the state file in {settings.state_dir}: {error}") from error
        if sender is not None:
            sender.start()
            stack.callback(sender.stop)
        sidecar = Sidecar(settings, Tailer(settings, ledger, time.time), sender)
        sidecar.start()
        stack.callback(sidecar.stop)
        yield sidecar
