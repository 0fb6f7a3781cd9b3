"""Gives each moment of a session to one part, so that work in parallel never adds up to more than the clock."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from enum import IntEnum, auto

from muse_exporter.model.account import Part

Span = tuple[float, float]


class Claim(IntEnum):
    """What may be going on. Where several overlap, the first of them has the time."""

    MAIN_AGENT_WAITS = auto()
    """For a person. The session is BLOCKED, whatever its workers do."""
    TOOL_RUNS = auto()
    """A command may print or compute without a record, so it outranks silence for as long as it is known to run."""
    MODEL_WORKS = auto()
    WORKER_WAITS = auto()
    """For a person, in a worker or in a background command."""
    NO_SIGN = auto()
    """Work was open and gave no heartbeat for longer than the lane allows, or its process was lost."""
    MODEL_CALL_OPEN = auto()
    """A request so long that it may hold a silence."""
    TOOL_OPEN = auto()
    """A call that has not returned, a poll, or a worker between its steps."""
    RUN_OPEN = auto()
    """The agent is between two steps, or the judge is reviewing an approval."""


_PARTS = {
    Claim.MAIN_AGENT_WAITS: Part.WAITING,
    Claim.TOOL_RUNS: Part.TOOLS,
    Claim.MODEL_WORKS: Part.MODEL,
    Claim.WORKER_WAITS: Part.WAITING,
    Claim.NO_SIGN: Part.SILENT,
    Claim.MODEL_CALL_OPEN: Part.MODEL,
    Claim.TOOL_OPEN: Part.TOOLS,
    Claim.RUN_OPEN: Part.MODEL,
}
_OPEN_WORK = (Claim.MODEL_CALL_OPEN, Claim.TOOL_OPEN, Claim.RUN_OPEN)


class TimeSpent:
    """One sweep over `span`. `silences` count only where work is open."""

    def __init__(self, claims: Iterable[tuple[Claim, float, float]], silences: Iterable[Span], span: Span) -> None:
        self.seconds = dict.fromkeys(Part, 0.0)
        self._ends: list[float] = []
        self._parts: list[Part] = []
        since, until = span
        edges: list[tuple[float, int, int]] = [(until, 0, 0)]
        for claim, start, end in (*claims, *((0, *each) for each in silences)):
            if max(start, since) < min(end, until):
                edges += (max(start, since), claim, 1), (min(end, until), claim, -1)
        depths = [0] * (len(Claim) + 1)  # the first is that of the silences
        for at, claim, change in sorted(edges):
            if at > since:
                self._give(_winner(depths), since, at)
            depths[claim], since = depths[claim] + change, at

    def _give(self, part: Part, start: float, end: float) -> None:
        self.seconds[part] += end - start
        self._ends.append(end)
        self._parts.append(part)

    def was_working(self, at: float) -> bool:
        """Whether the time up to that moment went to the model or to tools."""
        position = bisect_left(self._ends, at)
        return position < len(self._parts) and self._parts[position] in (Part.MODEL, Part.TOOLS)


def _winner(depths: list[int]) -> Part:
    for claim, part in _PARTS.items():
        if depths[claim]:
            return Part.SILENT if depths[0] and claim in _OPEN_WORK else part
    return Part.IDLE


def gaps_between(spells: Iterable[Span], longer_than: float, until: float) -> Iterator[Span]:
    """The long stretches after the first spell that none of them covers."""
    reached = -math.inf
    for start, end in (*sorted(spells), (until, until)):
        if longer_than < start - reached < math.inf:
            yield reached, start
        reached = max(reached, end)
