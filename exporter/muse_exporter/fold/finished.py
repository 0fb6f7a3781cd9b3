"""Keeps a snapshot's cost from growing with the workers that have finished."""

from collections import Counter
from collections.abc import Callable
from heapq import nlargest

from muse_exporter.fold.agent import AgentFold

_RECENT = 64
"""Enough to see a loop whose every turn goes to a new worker."""
_LATEST_OF: tuple[Callable[[AgentFold], float | None], ...] = (
    lambda agent: agent.pace.advanced_at,
    lambda agent: agent.test_history.edited_at,
    lambda agent: agent.totals.last_call_at,
    lambda agent: test.call.began_at if (test := agent.totals.latest_test) else None,
    lambda agent: agent.totals.material_change_at,
    lambda agent: agent.totals.wrote_at,
)
"""The times of which a snapshot takes the latest among all agents."""


class Finished:
    """The finished workers that still bear on the state, and the sums of the others, which are left out."""

    def __init__(self) -> None:
        self.left_out: set[AgentFold] = set()
        self.moves = 0
        self.outcomes: Counter[str] = Counter()
        self._kept: list[AgentFold] = []
        self._room = 2 * _RECENT

    def add(self, worker: AgentFold) -> bool:
        """Takes a worker whose log has stopped growing. Returns whether any more workers are now left out."""
        totals = worker.totals
        if totals.effects or totals.pull_request or worker.test_history.failures or worker.workers.by_child:
            return False
        self._kept.append(worker)
        if len(self._kept) <= self._room:
            return False
        relevant = self._relevant()
        for each in set(self._kept) - relevant:
            self.left_out.add(each)
            self.moves += each.moves
            self.outcomes.update(each.totals.outcomes)
        self._kept, self._room = [each for each in self._kept if each in relevant], 2 * len(relevant)
        return True

    def remove(self, worker: AgentFold) -> None:
        """Gives a worker back. Call it before its log is read on."""
        if worker in self.left_out:
            self.left_out.remove(worker)
            self.moves -= worker.moves
            self.outcomes.subtract(worker.totals.outcomes)
        elif worker in self._kept:
            self._kept.remove(worker)

    def _relevant(self) -> set[AgentFold]:
        """The most recent, those that did something last, and those that last ran a suite, which clears failures."""
        kept = self._kept
        runs = [(run, agent) for agent in kept for run in agent.test_history.latest_runs.values()]
        by_suite = {run.suite: agent for run, agent in sorted(runs, key=lambda pair: pair[0].began_at)}
        last = (_last(kept, time_of) for time_of in _LATEST_OF)
        return {*nlargest(_RECENT, kept, key=lambda agent: agent.heartbeat_at), *last, *by_suite.values()}


def _last(agents: list[AgentFold], time_of: Callable[[AgentFold], float | None]) -> AgentFold:
    return max(agents, key=lambda agent: time_of(agent) or 0)
