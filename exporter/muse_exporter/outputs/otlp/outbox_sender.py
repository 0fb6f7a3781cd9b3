"""Decides what to send from the outbox next, and what an answer means for it. It never waits: it says how long to."""

import random
import sqlite3
from collections.abc import Callable
from functools import partial

from muse_exporter.durations import HOUR
from muse_exporter.outputs.delivery.backoff import Backoff
from muse_exporter.outputs.delivery.condition_log import ConditionLog
from muse_exporter.outputs.delivery.reply import Reply, Verdict
from muse_exporter.outputs.otlp.client import Client
from muse_exporter.storage.database import transaction
from muse_exporter.storage.outbox import DropReason, Outbox, Queued

MAX_BATCH_SPANS = 1000
MAX_BATCH_BYTES = 1_000_000
"""Just under the 1 MiB that nginx takes by default."""

_FAILURES_BEFORE_SUSPICION = 3
_REVIEW_FAILURES_BEFORE_PAUSE = 25
_REVIEW_PAUSE = 30.0


class OutboxSender:
    """Retries, splits and sets aside batches until each span is accepted or refused for good."""

    def __init__(
        self,
        client: Client,
        connection: sqlite3.Connection,
        max_bytes: int,
        log: ConditionLog,
        clock: Callable[[], float],
        to_send: Callable[[bytes], bytes] = bytes,
    ) -> None:
        """`to_send` turns a span as it is stored into what leaves."""
        self._to_send = to_send
        self._client = client
        self._connection = connection
        self._outbox = Outbox(connection, max_bytes)
        self._log = log
        self._clock = clock
        self._size = _BatchSize()
        self._backoff = Backoff()
        self._last_id_tried = 0
        self._review = _Review()
        self._unwritten: Callable[[], None] | None = None
        self.failure: Reply | None = None
        """Why the latest step asked for a pause, if it did."""
        self.last_refusal: Reply | None = None
        """The latest reply for which spans were dropped or set aside."""

    def step(self) -> float:
        """Sends one batch, if there is one. Returns the seconds for which the backend is to be left alone."""
        self.write_down()
        self.failure = None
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
        if failure and self._may_blame_batch(failure) and (control := self._pick_control(batch)):
            return self._compare(batch, control)
        return self._pause_after(batch, failure)

    def _pause_after(self, batch: list[Queued], failure: Reply | None) -> float:
        """Adjusts the batch size and the back-off to how a batch fared, and returns the seconds to wait."""
        if not failure:
            self._size.grow()
        elif failure.verdict is Verdict.TOO_LARGE:
            self._size.shrink(len(batch))
        else:
            self.failure = failure
            self._log.failing(failure)
            return self._backoff.after_failure(failure.retry_after)
        self._backoff.reset()
        return 0

    def _may_blame_batch(self, failure: Reply) -> bool:
        is_explained = failure.retry_after or failure.verdict in (Verdict.THROTTLED, Verdict.TOO_LARGE)
        return not is_explained and self._backoff.failures + 1 >= _FAILURES_BEFORE_SUSPICION

    def _pick_control(self, batch: list[Queued]) -> list[Queued]:
        """Picks one span to try by itself: the newest and any other by turns, as the newest may be the bad one."""
        first, newest = batch[0].id, self._outbox.newest_id()
        if newest <= first:
            return []
        chosen = random.randint(first, newest) if self._backoff.failures % 2 else newest
        return self._outbox.oldest(1, MAX_BATCH_BYTES, after=chosen - 1)

    def _compare(self, batch: list[Queued], control: list[Queued]) -> float:
        """Sets the batch aside if it fails both before and after a span that passes, which clears the backend."""
        if failure := self._send(control):
            return self._pause_after(control, failure)
        batch = [queued for queued in batch if queued.id != control[0].id]
        failure = self._send(batch) if batch else None
        if not (failure and self._may_blame_batch(failure)):
            return self._pause_after(batch, failure)
        self.last_refusal = failure
        self._log.set_aside(failure, len(batch))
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
            self._backoff.reset()
        elif failure.retry_after or failure.verdict is Verdict.THROTTLED:
            return self._pause_after(batch, failure)
        else:
            review.failed(batch, self._clock())
        return 0

    def _send(self, batch: list[Queued]) -> Reply | None:
        """Sends a batch, and settles it if the answer is final. Returns the reply if it is not."""
        reply, refused = self._client.send(filter(None, (self._to_send(queued.span) for queued in batch)))
        match reply.verdict:
            case Verdict.ACCEPTED:
                dropped, reason = min(refused, len(batch)), DropReason.PARTIAL
            case Verdict.REJECTED:
                dropped, reason = len(batch), DropReason.REJECTED
            case Verdict.TOO_LARGE if len(batch) == 1:
                dropped, reason = 1, DropReason.TOO_LARGE
            case _:
                return reply
        if dropped:
            self.last_refusal = reply
        self._log.settled(reply, dropped)
        self._note(partial(self._outbox.settle, [queued.id for queued in batch], dropped, reason))
        return None

    def _note(self, change: Callable[[], None]) -> None:
        self._unwritten = change
        self.write_down()


class _BatchSize:
    """Halves when a batch was too much for the backend, and creeps back up."""

    def __init__(self) -> None:
        self.spans = MAX_BATCH_SPANS

    def shrink(self, refused: int) -> None:
        self.spans = max(refused // 2, 1)

    def grow(self) -> None:
        self.spans = min(self.spans + self.spans // 8 + 1, MAX_BATCH_SPANS)


class _Review:
    """A walk through the spans that were set aside, taken up whenever nothing is pending."""

    def __init__(self) -> None:
        self._rests = Backoff(first=5, longest=HOUR)
        self._failures = 0
        self.begin()

    def begin(self) -> None:
        self.size = _BatchSize()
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
        self.size, self.after_id = _BatchSize(), 0
        self._failures, self.due_at = 0, now + self._rests.after_failure()
