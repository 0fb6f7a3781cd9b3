"""Decides what to send from the outbox next, and what an answer means for it. It never waits: it says how long to."""

import logging
import random
import sqlite3
from collections.abc import Callable
from functools import partial

from muse_exporter.durations import HOUR
from muse_exporter.outputs.otlp.client import Client
from muse_exporter.outputs.otlp.conditions import ConditionLog
from muse_exporter.outputs.otlp.pacing import MAX_BATCH_BYTES, Backoff, BatchSize
from muse_exporter.outputs.otlp.reply import Reply, Verdict
from muse_exporter.storage.database import transaction
from muse_exporter.storage.outbox import Outbox, Queued

logger = logging.getLogger(__name__)

_FAILURES_BEFORE_SUSPICION = 3
_REVIEW_FAILURES_BEFORE_PAUSE = 25
_REVIEW_PAUSE = 30.0


class OutboxSender:
    def __init__(
        self,
        client: Client,
        connection: sqlite3.Connection,
        max_bytes: int,
        log: ConditionLog,
        clock: Callable[[], float],
    ) -> None:
        self._client = client
        self._connection = connection
        self._outbox = Outbox(connection, max_bytes)
        self._log = log
        self._clock = clock
        self._size = BatchSize()
        self._backoff = Backoff()
        self._last_id_tried = 0
        self._review = _Review()
        self._unwritten: Callable[[], None] | None = None

    def step(self) -> float:
        """Sends one batch, if there is one. Returns the seconds for which the backend is to be left alone."""
        self.write_down()
        if batch := self._outbox.oldest(self._size.spans, MAX_BATCH_BYTES):
            return self._deliver(batch)
        return self._review_set_aside() if self._clock() >= self._review.due_at else 0

    def idle_time(self) -> float | None:
        """Seconds until there is work, unless spans are added. None for ever."""
        stats = self._outbox.stats()
        if stats.oldest_queued_at is not None:
            return 0
        return max(self._review.due_at - self._clock(), 0) if stats.set_aside else None

    def write_down(self) -> None:
        """Notes the latest answer. While that fails nothing is sent, or a full disk would repeat one batch for ever."""
        if self._unwritten:
            with transaction(self._connection):
                self._unwritten()
            self._unwritten = None

    def _deliver(self, batch: list[Queued]) -> float:
        if self._backoff.failures:  # spans that came since are not to share a failing batch's fate
            batch = [queued for queued in batch if queued.id <= self._last_id_tried] or batch
        self._last_id_tried = batch[-1].id
        failure = self._send(batch)
        if failure and self._may_be_at_fault(failure) and (witness := self._pick_witness(batch)):
            return self._compare(batch, witness)
        return self._after(batch, failure)

    def _after(self, batch: list[Queued], failure: Reply | None) -> float:
        if not failure:
            self._size.grow()
        elif failure.verdict is Verdict.TOO_LARGE:
            self._size.shrink(len(batch))
        else:
            self._log.failing(failure)
            return self._backoff.after_failure(failure.retry_after)
        self._backoff.reset()
        return 0

    def _may_be_at_fault(self, failure: Reply) -> bool:
        is_explained = failure.retry_after or failure.verdict in (Verdict.THROTTLED, Verdict.TOO_LARGE)
        return not is_explained and self._backoff.failures + 1 >= _FAILURES_BEFORE_SUSPICION

    def _pick_witness(self, batch: list[Queued]) -> list[Queued]:
        """One span to try by itself: the newest and any other by turns, as the newest may be the bad one."""
        first, newest = batch[0].id, self._outbox.newest_id()
        if newest <= first:
            return []
        chosen = random.randint(first, newest) if self._backoff.failures % 2 else newest
        return self._outbox.oldest(1, MAX_BATCH_BYTES, after=chosen - 1)

    def _compare(self, batch: list[Queued], witness: list[Queued]) -> float:
        """The batch is at fault, rather than the backend, if it fails both before and after a span that does not."""
        if failure := self._send(witness):
            return self._after(witness, failure)
        batch = [queued for queued in batch if queued.id != witness[0].id]
        failure = self._send(batch) if batch else None
        if not (failure and self._may_be_at_fault(failure)):
            return self._after(batch, failure)
        logger.warning("Setting aside %d spans that keep failing while others pass: %s", len(batch), failure)
        self._backoff.reset()
        self._size.shrink(len(batch))  # it may only have been too much to answer in time
        self._review.begin()
        self._note(partial(self._outbox.set_aside, [queued.id for queued in batch]))
        return 0

    def _review_set_aside(self) -> float:
        """Tries spans that were set aside in ever smaller batches, so that only the bad ones stay."""
        review = self._review
        batch = self._outbox.oldest(review.size.spans, MAX_BATCH_BYTES, set_aside=True, after=review.after_id)
        if not batch:
            review.finish(self._clock())
        elif not (failure := self._send(batch)):
            review.passed()
        elif failure.retry_after or failure.verdict is Verdict.THROTTLED:
            return self._after(batch, failure)
        else:
            review.failed(batch, self._clock())
        return 0

    def _send(self, batch: list[Queued]) -> Reply | None:
        """The reply, if the batch is still to be delivered."""
        reply = self._client.send(queued.span for queued in batch)
        if not (loss := reply.loss(len(batch))):
            return reply
        self._log.settled(reply, dropped=loss[0])
        self._note(partial(self._outbox.settle, [queued.id for queued in batch], *loss))
        return None

    def _note(self, change: Callable[[], None]) -> None:
        self._unwritten = change
        self.write_down()


class _Review:
    """A walk through the spans that were set aside, taken up whenever nothing is pending."""

    def __init__(self) -> None:
        self._rests = Backoff(first=5, longest=HOUR)
        self._failures = 0
        self.begin()

    def begin(self) -> None:
        self.size = BatchSize()
        self.after_id = 0
        self.due_at = float("-inf")
        self._rests.reset()

    def passed(self) -> None:
        self.size.grow()
        self._failures = 0

    def failed(self, batch: list[Queued], now: float) -> None:
        self.size.shrink(len(batch))
        if len(batch) == 1:
            self.after_id = batch[0].id
        self._failures += 1
        if self._failures >= _REVIEW_FAILURES_BEFORE_PAUSE:
            self._failures, self.due_at = 0, now + _REVIEW_PAUSE

    def finish(self, now: float) -> None:
        self.size, self.after_id = BatchSize(), 0
        self._failures, self.due_at = 0, now + self._rests.after_failure()
