"""Delivery for `backfill`. There is no outbox, since the logs can be read again, and patience has an end."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field

from muse_exporter.outputs.otlp.client import Client
from muse_exporter.outputs.otlp.config import OtlpConfig
from muse_exporter.outputs.otlp.pacing import MAX_BATCH_BYTES, MAX_RETRY_AFTER, Backoff, BatchSize
from muse_exporter.outputs.otlp.reply import Reply, Verdict

_PATIENCE = {Verdict.UNAVAILABLE: 15.0, Verdict.THROTTLED: 15.0, Verdict.SERVER_ERROR: 5.0}
"""Seconds of failure after which a batch is not tried again."""
_THROTTLED_TRIES = 5
"""A backend that asks us to wait is alive, and gets this many tries however long they take."""
_HOPELESS_AFTER = 25
"""Server errors in a row. Halving a batch down to one bad span takes about ten."""


@dataclass
class Tally:
    sent: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    """Refused for good, by reason."""
    undelivered: int = 0
    """Read but not accepted. Another try may deliver them."""
    last_error: str | None = None
    gave_up: bool = False
    """The spans after the undelivered ones were not even read."""

    @property
    def is_complete(self) -> bool:
        return not (self.undelivered or self.dropped.total())


def deliver_all(
    config: OtlpConfig,
    spans: Iterable[bytes],
    on_progress: Callable[[int], None] | None = None,
    *,
    clock: Callable[[], float] = time.monotonic,
    sleep: Callable[[float], None] = time.sleep,
) -> Tally:
    """`on_progress` is told how many more spans have been dealt with."""
    with closing(Client(config)) as client:
        delivery = _Delivery(client, clock, sleep)
        for batch in _batches(spans, delivery.size):
            delivery.deliver(batch)
            if delivery.tally.gave_up:
                break
            if on_progress:
                on_progress(len(batch))
    return delivery.tally


def _batches(spans: Iterable[bytes], size: BatchSize) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    room = MAX_BATCH_BYTES
    for span in spans:
        if batch and (len(span) > room or len(batch) >= size.spans):
            yield batch
            batch, room = [], MAX_BATCH_BYTES
        batch.append(span)
        room -= len(span)
    if batch:
        yield batch


class _Delivery:
    def __init__(self, client: Client, clock: Callable[[], float], sleep: Callable[[float], None]) -> None:
        self.tally = Tally()
        self.size = BatchSize()
        self._client = client
        self._clock = clock
        self._sleep = sleep
        self._server_errors = 0

    def deliver(self, batch: list[bytes], *, is_suspect: bool = False) -> None:
        if self.tally.gave_up:
            self.tally.undelivered += len(batch)
            return
        reply = self._send_patiently(batch, is_suspect)
        is_server_error = reply.verdict is Verdict.SERVER_ERROR
        self._server_errors = self._server_errors + 1 if is_server_error else 0
        if loss := reply.loss(len(batch)):
            self._count(batch, reply, *loss)
        elif reply.verdict is Verdict.TOO_LARGE:
            self.size.shrink(len(batch))
            self._deliver_halves(batch, is_suspect)
        elif is_server_error and len(batch) > 1 and self._server_errors < _HOPELESS_AFTER:
            self._deliver_halves(batch, is_suspect=True)
        else:
            self.tally.undelivered += len(batch)
            self.tally.last_error = str(reply)
            self.tally.gave_up = not is_server_error or self._server_errors >= _HOPELESS_AFTER

    def _deliver_halves(self, batch: list[bytes], is_suspect: bool) -> None:
        middle = len(batch) // 2
        self.deliver(batch[:middle], is_suspect=is_suspect)
        self.deliver(batch[middle:], is_suspect=is_suspect)

    def _count(self, batch: list[bytes], reply: Reply, dropped: int, reason: str) -> None:
        self.size.grow()
        self.tally.sent += len(batch) - dropped
        if dropped:
            self.tally.dropped[str(reason)] += dropped
        if reply.problem:
            self.tally.last_error = str(reply)

    def _send_patiently(self, batch: list[bytes], is_suspect: bool) -> Reply:
        backoff, started = Backoff(), self._clock()
        while True:
            reply = self._client.send(batch)
            if reply.verdict not in _PATIENCE or (is_suspect and reply.verdict is Verdict.SERVER_ERROR):
                return reply
            if (reply.retry_after or 0) > MAX_RETRY_AFTER:
                return reply
            delay = backoff.after_failure(reply.retry_after)
            has_turn = reply.verdict is Verdict.THROTTLED and backoff.failures < _THROTTLED_TRIES
            if self._clock() + delay - started > _PATIENCE[reply.verdict] and not has_turn:
                return reply
            self._sleep(delay)
