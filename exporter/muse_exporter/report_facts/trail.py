"""What one agent's fold passes through and does not keep: its heartbeats, hand-overs and pace."""

import math
from typing import NamedTuple

from muse_exporter.fold.agent import AgentFold
from muse_exporter.model import events
from muse_exporter.model.report import OpenCall
from muse_exporter.model.stall import Pace
from muse_exporter.report_facts.time_spent import Span

_SAMPLES_PER_PATIENCE = 20
_MAY_ANSWER = frozenset({events.PersonSpoke, events.RunStarted})


class Sample(NamedTuple):
    """How an agent stood just before one of its records."""

    at: float
    pace: Pace
    open_calls: tuple[OpenCall, ...]
    waits_for_person: bool


class Trail:
    """Looks at an agent before each of its events. `patience` is the shortest `stale_after` of any lane."""

    def __init__(self, agent: AgentFold, since: float, patience: float) -> None:
        self.spells: list[Span] = []
        """Stretches in which no two heartbeats are further apart than the patience."""
        self.hand_overs: dict[float, float] = {}
        """From each time that it stopped for a person, to when it was last seen so."""
        self.samples: list[Sample] = []
        self._agent, self._patience = agent, patience
        self._next_sample_at = since
        self._first_beat = self._last_beat = 0.0

    def look(self, event: events.Event) -> None:
        agent, at = self._agent, event.at
        if agent.heartbeat_at > self._last_beat:
            self._beat(agent.heartbeat_at)
        if agent.turns.idle is not None and agent.turns.idle_active_at > self._last_beat:
            self._beat(agent.turns.idle_active_at)  # no heartbeat, but the wake-up is not silent either
        if agent.totals.goal_stopped is not None:
            self.hand_overs[agent.totals.goal_stopped[0]] = at
        if type(event) in _MAY_ANSWER and agent.worker is None and (handed_over_at := self._handed_over_at()):
            self.hand_overs[handed_over_at] = at
        if at >= self._next_sample_at:
            self._sample(at, at_work=agent.has_work)

    def finish(self, *, at_work: bool) -> None:
        """Takes the state after the last event."""
        self._beat(max(self._agent.heartbeat_at, self._last_beat))
        self._beat(math.inf)
        self._sample(math.inf, at_work=at_work)

    def _beat(self, at: float) -> None:
        if at - self._last_beat > self._patience:
            if self._first_beat:
                self.spells.append((self._first_beat, self._last_beat))
            self._first_beat = at
        self._last_beat = at

    def _handed_over_at(self) -> float | None:
        check_in, message = self._agent.closing_check_in, self._agent.closing.hand_over
        return check_in[0] if check_in else message.at if message else None

    def _sample(self, at: float, *, at_work: bool) -> None:
        agent = self._agent
        pace = agent.pace.describe(agent.calls, float, agent.heartbeat_at, at_work=at_work, waits=bool(agent.workers))
        waits = any(wait.person_needed_at is not None for wait in agent.waits)
        self.samples.append(Sample(at, pace, tuple(each.describe() for each in agent.calls), waits))
        self._next_sample_at = at + self._patience / _SAMPLES_PER_PATIENCE
