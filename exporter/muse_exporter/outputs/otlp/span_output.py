"""The ledger's output that makes spans and queues them in the outbox."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from muse_exporter.model.steps import Step
from muse_exporter.outputs.otlp.encoding import SpanData, encode
from muse_exporter.outputs.otlp.queued_spans import QueuedSpans
from muse_exporter.outputs.otlp.spans import SpanMaker
from muse_exporter.settings import Settings
from muse_exporter.storage.entry import Entry
from muse_exporter.storage.outbox import DropReason, Outbox

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 5
"""After so many, a span that cannot be made is dropped, since it holds up all else of its session."""
_MAX_UNSAVED_BYTES = 32 << 20


class SpanOutput:
    """Makes a span of each step that ends and of each silence, and calls `on_queued` once they are committed."""

    def __init__(self, settings: Settings, outbox: Outbox, on_queued: Callable[[], None]) -> None:
        self.dropped: dict[str, int] = dict.fromkeys(DropReason, 0)
        """Spans that never reached the outbox."""
        self._settings, self._outbox, self._on_queued = settings, outbox, on_queued
        self._queued = QueuedSpans(settings)
        self._spans: list[bytes] = []
        self._size = 0
        self._was_rolled_back = False
        self._failures: Counter[str] = Counter()

    def stage(self, entry: Entry) -> Callable[[], None]:
        spans, unmade = [], 0
        for make in self._makers(entry):
            try:
                spans.append(self._queued.stamped(encode(make())))
            except Exception as error:
                self._failures[entry.session_id] += 1
                if self._failures[entry.session_id] < MAX_ATTEMPTS:
                    raise
                logger.error("Dropping a span of %s that cannot be made (%s)", entry.session_id, type(error).__name__)
                unmade += 1
        return partial(self._keep, entry.session_id, spans, unmade)

    @property
    def has_unsaved(self) -> bool:
        return bool(self._spans)

    def write(self, now: float) -> None:
        self._was_rolled_back = True  # unless `mark_saved` follows
        self._outbox.add(self._spans, now)

    def mark_saved(self) -> None:
        self._spans, self._size, self._was_rolled_back = [], 0, False
        self._on_queued()

    def _makers(self, entry: Entry) -> Iterator[Callable[[], SpanData]]:
        steps = [each for each in (*entry.batch.outputs, *entry.abandoned) if isinstance(each, Step)]
        if not (steps or entry.silence):
            return
        maker = SpanMaker(self._settings, entry.session_id, has_real_times=entry.has_real_times)
        if entry.silence:
            run_id, since, stale_at, open_calls = entry.silence
            yield partial(maker.silence, entry.silence.key, run_id, stale_at, stale_at - since, open_calls)
        yield from (partial(maker.span, step) for step in steps)

    def _keep(self, session_id: str, spans: list[bytes], unmade: int) -> None:
        del self._failures[session_id]
        self.dropped[DropReason.REJECTED] += unmade
        if self._was_rolled_back and self._size > _MAX_UNSAVED_BYTES:
            self.dropped[DropReason.OVERFLOW] += len(spans)
        else:
            self._spans += spans
            self._size += sum(map(len, spans))
