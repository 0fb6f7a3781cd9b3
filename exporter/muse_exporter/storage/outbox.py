"""Encoded spans that wait for the backend, and the count of what became of those before them."""

import logging
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

logger = logging.getLogger(__name__)


class DropReason(StrEnum):
    """Why a span was lost for good."""

    REJECTED = "rejected"
    PARTIAL = "partial"
    TOO_LARGE = "too_large"
    OVERFLOW = "overflow"


@dataclass(frozen=True)
class OutboxStats:
    """How many spans wait, and the totals of those sent and dropped."""

    pending: int = 0
    set_aside: int = 0
    oldest_queued_at: float | None = None
    """Of the pending spans."""
    sent: int = 0
    dropped: Mapping[str, int] = field(default_factory=lambda: {reason.value: 0 for reason in DropReason})


class Queued(NamedTuple):
    id: int
    span: bytes


class Outbox:
    """The queue of spans in the state file. No method commits: each runs inside its caller's transaction.

    Sizes are kept as running totals, so that neither a scrape nor the cap has to walk a full outbox.
    """

    def __init__(self, connection: sqlite3.Connection, max_bytes: int) -> None:
        self._connection = connection
        self._max_bytes = max_bytes
        self._is_overflowing = False

    def add(self, spans: Sequence[bytes], now: float) -> None:
        """Queues spans. Past the cap, the oldest make room."""
        if not spans:
            return
        self._connection.executemany("INSERT INTO outbox (queued_at, span) VALUES (?, ?)", ((now, s) for s in spans))
        self._count(pending=len(spans))
        size = self._resize(sum(map(len, spans)))
        if size > self._max_bytes:
            self._drop_oldest(size - self._max_bytes)
        elif size < self._max_bytes / 2:
            self._is_overflowing = False

    def oldest(self, count: int, max_bytes: int, *, set_aside: bool = False, after: int = 0) -> list[Queued]:
        """Up to `count` spans within `max_bytes`, or one span that is larger."""
        query = "SELECT id, span FROM outbox WHERE set_aside = ? AND id > ? ORDER BY id LIMIT ?"
        batch: list[Queued] = []
        with closing(self._connection.execute(query, (set_aside, after, count))) as rows:
            for queued in map(Queued._make, rows):
                max_bytes -= len(queued.span)
                if batch and max_bytes < 0:
                    break
                batch.append(queued)
        return batch

    def newest_id(self) -> int:
        """The id of the newest pending span; 0 if there is none."""
        return int(self._value("SELECT id FROM outbox WHERE set_aside = 0 ORDER BY id DESC LIMIT 1") or 0)

    def settle(self, ids: Sequence[int], dropped: int = 0, reason: DropReason = DropReason.REJECTED) -> None:
        """Forgets spans that the backend has answered for good. All but `dropped` of them count as sent."""
        # Some may have overflowed while in flight, and were counted then.
        removed = self._remove(f"id IN ({_listed(ids)})")
        dropped = min(dropped, removed)
        self._count(sent=removed - dropped, **{reason.value: dropped})

    def set_aside(self, ids: Sequence[int]) -> None:
        query = f"UPDATE outbox SET set_aside = 1 WHERE id IN ({_listed(ids)}) AND NOT set_aside"
        moved = self._connection.execute(query).rowcount
        self._count(pending=-moved, set_aside=moved)

    def forget_set_aside(self) -> None:
        """Removes the spans that were set aside, counting them as neither sent nor dropped."""
        self._remove("set_aside = 1")

    def stats(self) -> OutboxStats:
        totals = dict(self._connection.execute("SELECT result, spans FROM deliveries"))
        return OutboxStats(
            pending=totals.get("pending", 0),
            set_aside=totals.get("set_aside", 0),
            oldest_queued_at=self._value("SELECT queued_at FROM outbox WHERE set_aside = 0 ORDER BY id LIMIT 1"),
            sent=totals.get("sent", 0),
            dropped={reason.value: totals.get(reason, 0) for reason in DropReason},
        )

    def _drop_oldest(self, excess: int) -> None:
        last_id = 0
        with closing(self._connection.execute("SELECT id, length(span) FROM outbox ORDER BY id")) as rows:
            while excess > 0 and (row := rows.fetchone()):
                last_id, excess = row[0], excess - row[1]
        self._count(overflow=self._remove(f"id <= {last_id}"))
        if not self._is_overflowing:
            logger.error("The outbox is full, so the oldest spans are being dropped. Its cap is outbox_max_mb.")
        self._is_overflowing = True

    def _remove(self, condition: str) -> int:
        query = f"SELECT count(*), total(set_aside), total(length(span)) FROM outbox WHERE {condition}"
        removed, set_aside, size = map(int, self._connection.execute(query).fetchone())
        self._connection.execute(f"DELETE FROM outbox WHERE {condition}")
        self._count(pending=set_aside - removed, set_aside=-set_aside)
        self._resize(-size)
        return removed

    def _count(self, **changes: int) -> None:
        self._connection.executemany(
            "INSERT INTO deliveries VALUES (?, ?) ON CONFLICT (result) DO UPDATE SET spans = spans + excluded.spans",
            [change for change in changes.items() if change[1]],
        )

    def _resize(self, change: int) -> int:
        size = int(self._value("SELECT value FROM facts WHERE name = 'outbox_bytes'") or 0) + change
        self._connection.execute("INSERT OR REPLACE INTO facts VALUES ('outbox_bytes', ?)", (size,))
        return size

    def _value(self, query: str) -> float | None:
        row = self._connection.execute(query).fetchone()
        return row[0] if row else None


def _listed(ids: Sequence[int]) -> str:
    return ",".join(f"{number:d}" for number in ids)
