"""The logs below a session's folder: its workers', and those that count for tokens only."""

import os
from collections import OrderedDict
from collections.abc import Callable, Iterator
from itertools import islice

from muse_exporter.fold.agent import AgentFold
from muse_exporter.fold.family import Family
from muse_exporter.model.steps import Worker
from muse_exporter.sessions.followed_log import FollowedLog, Rules
from muse_exporter.sessions.quiet_logs import QuietLogs
from muse_exporter.storage.read_batch import ReadBatch
from muse_exporter.tail.catalog import FolderListing, children_of, log_in

_QUIET_AFTER = 30.0
_COST_OF_OPENING = 16 << 10


class Children:
    """Finds and reads a session's child logs. A pass costs what the active ones cost, however many are quiet."""

    def __init__(
        self, folder: str | None, family: Family, rules: Rules, batch: Callable[[], ReadBatch], *, count_tokens: bool
    ) -> None:
        self.is_caught_up = True
        self.active: dict[FollowedLog, float] = {}
        """Those that are polled at every pass, with when each last changed."""
        self.quiet = QuietLogs()
        self.log_of: dict[AgentFold, FollowedLog] = {}
        self._family, self._rules, self._batch, self._count_tokens = family, rules, batch, count_tokens
        self._logs: dict[str, FollowedLog] = {}
        self._unopened: OrderedDict[FollowedLog, None] = OrderedDict()
        self._listings = {family.main: FolderListing(children_of(folder))} if folder else {}
        """Where each agent's children appear."""
        self._paths: dict[str, str] = {}
        """The log of every child that has appeared, by its id."""
        self._bound: dict[str, Worker] = {}
        self._bindings_seen: dict[AgentFold, int] = {}

    def __iter__(self) -> Iterator[FollowedLog]:
        return iter(self._logs.values())

    @property
    def unread(self) -> int:
        return sum(log.unread for log in self.active)

    @property
    def live_paths(self) -> list[str]:
        """The logs that have not gone quiet, and the folders in which children may appear."""
        agents = (self._family.main, *(log.fold for log in self.active if isinstance(log.fold, AgentFold)))
        return [*(log.path for log in self.active), *(self._listings[each].path for each in agents if self._listings)]

    def poll(self, now: float, limit: int) -> bool:
        """Reads up to `limit` bytes, and returns whether anything changed.

        Call it once the parent has been read to its end, so that the children that it bound are known as workers.
        """
        self._adopt_from(self._family.main, now)
        changed, self.is_caught_up = False, False
        for log in self._in_turn(now):
            offset, is_catching_up = log.lines.offset, not log.lines.offset or log.unread
            if log.poll(limit, now):
                written_at = min(now, log.lines.stamp.modified_at or now)
                changed, self.active[log] = True, written_at if is_catching_up else now
                limit -= log.lines.offset - offset + _COST_OF_OPENING
            if isinstance(log.fold, AgentFold):
                self._adopt_from(log.fold, now)
            if abs(now - self.active[log]) > _QUIET_AFTER and not log.unread and not self._is_at_work(log):
                self._put_to_rest(log)
            if limit <= 0:
                return changed
        self.is_caught_up = not self._unopened and not self.unread
        return changed

    def _in_turn(self, now: float) -> Iterator[FollowedLog]:
        """The logs to poll. New ones come first, so that a start does not go over the others again for each slice."""
        while self._unopened:
            log, _ = self._unopened.popitem(last=False)
            self.active[log] = now
            yield log
        for log in self.quiet.due(now):
            if log.has_news():
                self._wake(log, now)
        yield from (log for log in list(self.active) if log in self.active)  # a worker's log may take one's place

    def _is_at_work(self, log: FollowedLog) -> bool:
        return isinstance(log.fold, AgentFold) and self._family.is_at_work(log.fold)

    def _put_to_rest(self, log: FollowedLog) -> None:
        del self.active[log]
        self.quiet.add(log)
        if isinstance(log.fold, AgentFold):
            self._family.set_aside(log.fold)

    def _wake(self, log: FollowedLog, now: float) -> None:
        self.active[log] = now
        self.quiet.remove(log)
        if isinstance(log.fold, AgentFold):
            self._family.recall(log.fold)

    def _adopt_from(self, agent: AgentFold, now: float) -> None:
        """Follows the logs that have appeared in the agent's folder, or that it has bound to workers."""
        appeared, by_child = self._new_children(agent, now), agent.workers.by_child
        new_bindings = list(islice(reversed(by_child), len(by_child) - self._bindings_seen.get(agent, 0)))
        self._bindings_seen[agent] = len(by_child)
        bound = {child_id: by_child[child_id] for child_id in new_bindings if child_id not in self._bound}
        self._bound |= bound
        self._paths |= appeared
        for child_id in appeared | bound:
            worker = self._bound.get(child_id)
            if child_id in self._paths and (worker or self._count_tokens):
                self._follow(self._paths[child_id], worker)

    def _new_children(self, agent: AgentFold, now: float) -> dict[str, str]:
        """The paths of their logs, by their ids."""
        if (listing := self._listings.get(agent)) is None:
            return {}
        try:
            names = listing.subfolders_if_changed(now) or ()
        except OSError:
            return {}
        return {name: log_in(f"{listing.path}/{name}") for name in names if name not in self._paths}

    def _follow(self, path: str, worker: Worker | None) -> None:
        if (for_tokens := self._logs.get(path)) is not None:
            self._forget(for_tokens)
        log = self._logs[path] = FollowedLog(path, self._rules, self._batch, worker=worker, tokens_only=worker is None)
        self._unopened[log] = None
        if isinstance(log.fold, AgentFold):
            self.log_of[log.fold] = log
            self._family.add(log.fold)
            self._listings[log.fold] = FolderListing(children_of(os.path.dirname(path)))

    def _forget(self, log: FollowedLog) -> None:
        if log in self._unopened:
            del self._unopened[log]
        elif self.active.pop(log, None) is None:
            self.quiet.remove(log)
