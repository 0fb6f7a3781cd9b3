"""A session's main agent together with its workers, whose logs only make sense beside their parent's."""

import math
from bisect import insort
from collections.abc import Iterator
from copy import copy

from muse_exporter.fold.agent import AgentFold
from muse_exporter.fold.finished import Finished
from muse_exporter.model.snapshot import ProcessExit
from muse_exporter.model.steps import Step
from muse_exporter.model.vocabulary import Outcome

CLOCK_SLACK = 2.0
"""Records in two logs this close in time say nothing of their order."""


class Family:
    """The folds of one session's main agent and workers."""

    def __init__(self, main: AgentFold) -> None:
        self.main = main
        self.workers: list[AgentFold] = []
        self.finished = Finished()
        self._relevant: list[AgentFold] | None = None

    @property
    def agents(self) -> list[AgentFold]:
        return [self.main, *self.workers]

    @property
    def relevant(self) -> list[AgentFold]:
        """The agents that bear on the session's state: all but the workers that `finished` sums up."""
        if self._relevant is None:
            self._relevant = [agent for agent in self.agents if agent not in self.finished.left_out]
        return self._relevant

    def add(self, worker: AgentFold) -> None:
        insort(self.workers, worker, key=_spawn_order)
        self._relevant = None

    def set_aside(self, worker: AgentFold) -> None:
        """Notes that a worker's log has stopped growing."""
        has_open_work = _shows_work(worker) or worker.workers or any(_open_steps(worker))
        if not has_open_work and self.finished.add(worker):
            self._relevant = None

    def recall(self, worker: AgentFold) -> None:
        """Notes that its log is about to be read on."""
        self.finished.remove(worker)
        self._relevant = None

    def is_cut_off(self, agent: AgentFold) -> bool:
        """Whether the process that wrote a worker's log has ended, which only the parent's log notes."""
        return self.main.last_exit is not None and _stopped_by(agent, self.main.last_exit)

    def is_at_work(self, agent: AgentFold) -> bool:
        return _shows_work(agent) and not self.is_cut_off(agent)

    def losses_of_workers(self) -> Iterator[ProcessExit]:
        """The exits that cut off work which a worker's log shows, and its parent's may not."""
        return (self._exit_of(agent) for agent in self.relevant if self.is_cut_off(agent) and _shows_work(agent))

    def _exit_of(self, cut_off: AgentFold) -> ProcessExit:
        return next((each for each in self.main.exits if _stopped_by(cut_off, each)), self.main.exits[-1])

    def open_steps(self) -> Iterator[Step]:
        """Copies of the steps that a later record may still close."""
        for agent in self.relevant:
            if not self.is_cut_off(agent):
                yield from (copy(step) for step, _ in _open_steps(agent))

    def abandoned_steps(self, *, process_gone: bool, noticed_since: float = -math.inf) -> Iterator[Step]:
        """Copies, ended as unknown, of the steps that no record is going to close."""
        for agent in self.relevant:
            is_cut_off = self.is_cut_off(agent)
            steps = list(_open_steps(agent)) if is_cut_off or process_gone else []
            if steps and is_cut_off and self._exit_of(agent).noticed_at < noticed_since:
                continue
            for step, verdict in steps:
                ended = copy(step)
                ended.close(verdict or Outcome.UNKNOWN, agent.alive_at)
                yield ended


def _spawn_order(agent: AgentFold) -> tuple[float, str]:
    """Orders workers alike in whatever order their logs were found."""
    return (agent.worker.started_at, agent.worker.key) if agent.worker else (0.0, "")


def _stopped_by(agent: AgentFold, exit_: ProcessExit) -> bool:
    if agent.worker is None or agent.worker.started_at > exit_.noticed_at:
        return False
    return agent.heartbeat_at <= exit_.noticed_at + CLOCK_SLACK


def _shows_work(agent: AgentFold) -> bool:
    worker = agent.worker
    if worker is None:
        return agent.has_work
    if worker.ended_at is None or (worker.outcome is Outcome.OK and agent.calls.has_background_work):
        return True
    return agent.has_work and agent.heartbeat_at > worker.ended_at + CLOCK_SLACK  # it was given more to do


def _open_steps(agent: AgentFold) -> Iterator[tuple[Step, Outcome | None]]:
    yield from ((wait, None) for wait in agent.waits)
    yield from ((current.call, current.verdict) for current in agent.calls)
    yield from ((call, None) for call in agent.models.by_task.values())
    yield from ((worker, None) for worker in agent.workers)
    if agent.runs.latest is not None and agent.runs.is_open and agent.runs.owes_span:
        yield agent.runs.latest, None
