"""The logs below a session's folder: its workers', and those that count for tokens only."""

import os
from bisect import insort
from collections.abc import Callable, Iterator

from muse_exporter.fold.agent import AgentFold
from muse_exporter.fold.family import Family
from muse_exporter.model.steps import Worker
from muse_exporter.sessions.followed_log import FollowedLog, Rules
from muse_exporter.storage.read_batch import ReadBatch
from muse_exporter.tail.catalog import FolderListing, children_of, log_in, name_of

# Every run leaves several reminder logs behind, so a long session has thousands that will never grow again.
_QUIET_AFTER = 30.0
_QUIET_POLL_EVERY = 10.0
_COST_OF_OPENING = 16 << 10


class Children:
    """Finds and reads a session's child logs. Those that have gone quiet are polled less often."""

    def __init__(
        self, folder: str | None, family: Family, rules: Rules, batch: Callable[[], ReadBatch], *, count_tokens: bool
    ) -> None:
        self.logs: dict[str, FollowedLog] = {}
        self.is_caught_up = True
        self._family, self._rules, self._batch, self._count_tokens = family, rules, batch, count_tokens
        self._listings = {"": FolderListing(children_of(folder))} if folder else {}
        """Where children appear, by the log of the worker that they belong to."""
        self._unclaimed: dict[str, str] = {}
        self._active: dict[str, float] = {}
        self._bindings = 0
        self._polled_all_at = 0.0

    def __iter__(self) -> Iterator[FollowedLog]:
        return iter(self.logs.values())

    @property
    def unread(self) -> int:
        return sum(self.logs[path].unread for path in self._active)

    def poll(self, now: float, limit: int) -> bool:
        """Reads up to `limit` bytes, and returns whether anything changed.

        Call it once the parent has been read to its end, so that the children that it bound are known as workers.
        """
        self._adopt(now)
        polls_all = abs(now - self._polled_all_at) >= _QUIET_POLL_EVERY
        changed, self.is_caught_up = False, True
        for path in list(self.logs if polls_all else self._active):
            log = self.logs[path]
            if limit <= 0:
                self.is_caught_up = False
                return changed
            offset = log.lines.offset
            if log.poll(limit, now):
                changed, self._active[path] = True, now
                limit -= log.lines.offset - offset + _COST_OF_OPENING
                self.is_caught_up &= not log.unread
            elif abs(now - self._active.get(path, now)) > _QUIET_AFTER and not self._is_at_work(log):
                del self._active[path]
        if polls_all:
            self._polled_all_at = now
        if changed and self._adopt(now):  # a worker has children of its own
            self.is_caught_up = False
        return changed

    def _is_at_work(self, log: FollowedLog) -> bool:
        return isinstance(log.fold, AgentFold) and self._family.is_at_work(log.fold)

    def _adopt(self, now: float) -> bool:
        """Follows the logs that have appeared or been bound to a worker, and returns whether there were any."""
        listings = (self._listings.get(owner) for owner in ("", *self._active))
        appeared = [path for listing in listings if listing for path in self._new_logs(listing, now)]
        bindings = sum(len(agent.workers.by_child) for agent in self._family.agents)
        if not appeared and bindings == self._bindings:
            return False
        self._bindings = bindings
        self._unclaimed |= {name_of(path): path for path in appeared}
        for agent in self._family.agents:
            for child_id in agent.workers.by_child.keys() & self._unclaimed.keys():
                self._follow(self._unclaimed.pop(child_id), agent.workers.by_child[child_id], now)
        for path in appeared:
            if self._count_tokens and path not in self.logs:
                self._follow(path, None, now)
        return True

    def _new_logs(self, listing: FolderListing, now: float) -> list[str]:
        try:
            names = listing.subfolders_if_changed(now) or ()
        except OSError:
            return []
        paths = (log_in(f"{listing.path}/{name}") for name in names if name not in self._unclaimed)
        return [path for path in paths if path not in self.logs]

    def _follow(self, path: str, worker: Worker | None, now: float) -> None:
        log = self.logs[path] = FollowedLog(path, self._rules, self._batch, worker=worker, tokens_only=worker is None)
        self._active[path] = now
        if isinstance(log.fold, AgentFold):
            insort(self._family.workers, log.fold, key=_spawn_order)
            self._listings[path] = FolderListing(children_of(os.path.dirname(path)))


def _spawn_order(agent: AgentFold) -> tuple[float, str]:
    """Orders workers alike in whatever order their logs were found."""
    return (agent.worker.started_at, agent.worker.key) if agent.worker else (0.0, "")
