"""One queue of whatever is due, so that what has no deadline costs nothing."""

import heapq
import math
from collections.abc import Hashable
from itertools import count
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)


class Deadlines(Generic[Key]):
    """Holds at most one deadline for each key. Keys that are due at the same time come in the order of their entry."""

    def __init__(self) -> None:
        self._entries: dict[Key, tuple[float, int, Key]] = {}
        self._heap: list[tuple[float, int, Key]] = []
        self._order = count()

    def __len__(self) -> int:
        return len(self._entries)

    @property
    def next_at(self) -> float:
        """The earliest deadline, or infinity."""
        while self._heap and self._entries.get(self._heap[0][2]) is not self._heap[0]:
            heapq.heappop(self._heap)
        return self._heap[0][0] if self._heap else math.inf

    def add(self, key: Key, at: float) -> None:
        """Makes a key due at that time, unless it is due sooner."""
        if at < (self._entries[key][0] if key in self._entries else math.inf):
            entry = self._entries[key] = at, next(self._order), key
            heapq.heappush(self._heap, entry)
            if len(self._heap) > 2 * len(self._entries) + 100:  # most of it has been superseded
                self._heap = sorted(self._entries.values())

    def cancel(self, key: Key) -> None:
        self._entries.pop(key, None)

    def pop(self, now: float) -> Key | None:
        """Takes out the key that has been due longest, if any is due."""
        if self.next_at > now:
            return None
        _, _, key = heapq.heappop(self._heap)
        del self._entries[key]
        return key

    def bring_forward(self, at: float) -> None:
        """Makes every key due by then."""
        for key in list(self._entries):
            self.add(key, at)
