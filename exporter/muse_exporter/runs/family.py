"""A session's main agent together with its workers, whose logs only make sense beside their parent's."""

from collections.abc import Iterator
from copy import copy

from muse_exporter.runs.agent import Agent
from muse_exporter.runs.steps import Step
from muse_exporter.vocabulary import Outcome

CLOCK_SLACK = 2.0
"""Records in two logs this close in time say nothing of their order."""


class Family:
    def __init__(self, main: Agent) -> None:
        self.main = main
        self.workers: list[Agent] = []

    @property
    def agents(self) -> list[Agent]:
        return [self.main, *self.workers]

    def is_cut_off(self, agent: Agent) -> bool:
        """A worker's log does not note the end of the process that wrote it; its parent's does."""
        exit_ = self.main.last_exit
        if agent.worker is None or exit_ is None or agent.worker.started_at > exit_.noticed_at:
            return False
        return agent.heartbeat_at <= exit_.noticed_at + CLOCK_SLACK

    def is_at_work(self, agent: Agent) -> bool:
        worker = agent.worker
        if worker is None:
            return agent.has_work
        if self.is_cut_off(agent):
            return False
        if worker.ended_at is None:
            return True
        return agent.has_work and agent.heartbeat_at > worker.ended_at + CLOCK_SLACK  # it was given more to do

    def open_steps(self) -> Iterator[Step]:
        for agent in self.agents:
            if not self.is_cut_off(agent):
                yield from (copy(step) for step, _ in _open_steps(agent))

    def abandoned_steps(self, *, process_gone: bool) -> Iterator[Step]:
        """Copies, ended as unknown, of the steps that no record is going to close."""
        for agent in self.agents:
            if not process_gone and not self.is_cut_off(agent):
                continue
            for step, verdict in _open_steps(agent):
                ended = copy(step)
                ended.outcome, ended.ended_at = verdict or Outcome.UNKNOWN, max(agent.alive_at, step.started_at)
                yield ended


def _open_steps(agent: Agent) -> Iterator[tuple[Step, Outcome | None]]:
    yield from ((wait, None) for wait in agent.waits)
    yield from ((current.call, current.verdict) for current in agent.calls)
    yield from ((call, None) for call in agent.models)
    yield from ((worker, None) for worker in agent.workers)
    if agent.turns.latest is not None and agent.turns.is_open and agent.turns.owes_span:
        yield agent.turns.latest, None
