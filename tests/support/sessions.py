"""Reads logs in this process: once, as `status` does, or pass by pass with a clock that the test moves."""

import time
from contextlib import closing, contextmanager
from types import SimpleNamespace

from opentelemetry.proto.trace.v1.trace_pb2 import Span

from muse_exporter.assess.fleet import assess_all
from muse_exporter.outputs.otlp.queued_spans import QueuedSpans
from muse_exporter.outputs.otlp.span_output import SpanOutput
from muse_exporter.outputs.prometheus.counter_output import CounterOutput
from muse_exporter.service.backfill import Backfill
from muse_exporter.service.publisher import Publisher
from muse_exporter.sessions.reading import read_overview
from muse_exporter.settings import Settings
from muse_exporter.storage.database import connect
from muse_exporter.storage.outbox import Outbox
from muse_exporter.storage.records import Records
from muse_exporter.storage.writable_ledger import WritableLedger
from tests.support.writer import SessionWriter

CHECK_IN = "About to: drop the table.\nWhy: nothing reads it.\nConsidered: keeping it.\nIf no: I only remove the code."


def begin(store, minutes_ago=1, **options):
    """A session whose run started that long ago. Its clock stands still."""
    log = SessionWriter(store, at=time.time() - minutes_ago * 60, **options)
    log.start_run()
    return log


def overview(logs, **settings):
    return read_overview(Settings(logs=(logs,), **settings), everything=True)


def look(logs, **settings):
    """The report of the only session, which must read cleanly."""
    found = overview(logs, **settings)
    assert found.problems == []
    (report,) = found.reports
    return report


def outcomes(report):
    return {outcome: count for outcome, count in report.tool_calls.items() if count}


def encoded_spans(logs, **settings):
    backfill = Backfill(Settings(logs=(logs,), **settings), since=0, processes=1)
    return list(backfill.spans(backfill.start(), lambda size: None))


def spans_of(logs, **settings):
    return [Span.FromString(span) for span in encoded_spans(logs, **settings)]


class Service:
    """The tracker of `serve`, without its threads."""

    def __init__(self, connection, settings):
        self.connection, self.offset, self.queued = connection, 0.0, QueuedSpans(settings)
        self.counters = CounterOutput(Records(connection))
        self.span_output = SpanOutput(settings, Outbox(connection, settings.outbox_max_mb << 20), lambda: None)
        self.ledger = WritableLedger(connection, [self.counters, self.span_output], self.now())
        notifier = SimpleNamespace(outbox=SimpleNamespace(), review=self._note)
        self.publisher = Publisher(settings, self.ledger, self.now, notifier)
        self.last_given = {}
        """The report that each session's latest transition carried."""

    def _note(self, transitions, unread):
        self.last_given |= {each.session_id: each.report for each in transitions}

    @property
    def published(self):
        return self.publisher.published

    def now(self):
        return time.time() + self.offset

    def settle(self, after=1.1):
        """Moves the clock on, and makes passes until everything is read and committed."""
        self.offset += after
        while not self.publisher.poll():
            pass
        self.ledger.commit(self.now(), at_once=True)
        return self

    def reports(self):
        return {report.session_id: report for report in assess_all(self.published.subjects, self.now())}

    def report(self, log):
        return self.reports().get(log.session_id)

    def total(self, name, **labels):
        samples = (sample for family in self.counters.totals.collect() for sample in family.samples)
        return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())

    def encoded_spans(self):
        rows = self.connection.execute("SELECT span FROM outbox ORDER BY id")
        return [self.queued.to_send(span) for (span,) in rows]

    def spans(self, prefix=""):
        return [span for span in map(Span.FromString, self.encoded_spans()) if span.name.startswith(prefix)]


@contextmanager
def service(store, **settings):
    settings = Settings(logs=(store,), state_dir=store.parent / "state", **settings)
    with closing(connect(settings.state_dir)) as connection:
        running = Service(connection, settings)
        with closing(running.publisher):
            yield running.settle(0)
