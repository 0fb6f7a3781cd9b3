"""Work that has a heartbeat and gets nowhere, and the facts from a log that it is judged by."""

from collections.abc import Hashable, Sequence
from enum import StrEnum
from typing import NamedTuple


class StallKind(StrEnum):
    REPEATING = "repeating"
    CIRCLING = "circling"
    WAITING = "waiting"
    OVERRUN = "overrun"


class Stall(NamedTuple):
    """Its texts hold only counts, times and programs, so they may leave the machine at any content level."""

    kind: StallKind
    since: float
    summary: str
    gist: str
    """The summary without the numbers that grow, for a label."""
    program: str = ""
    """The part of both texts that comes from a log."""


class Loop(NamedTuple):
    """The calls that an agent has made since its work last advanced, each of which was like a recent one."""

    last_at: float
    distinct_calls: int
    times: int
    """How often the most frequent of them was made."""
    program: str
    """Of the most frequent."""
    fails: bool
    only_polls: bool


class Circle(NamedTuple):
    """The test runs that have failed in the same way since a result was last new."""

    since: float
    last_at: float
    runs: int
    failed: int
    """How many tests fail. 0 where the runner gives no count."""
    unit: str
    program: str
    with_edits: bool
    investigated_for: float
    """The seconds between those runs that went into looking at new things."""
    failure: Hashable
    """Equal for two agents that fail alike."""


class Printing(NamedTuple):
    """When open commands last printed."""

    at: float | None = None
    """Anything that is not known to be a repeat."""
    news_at: float | None = None
    """Lines that were read, and are unlike those before them."""

    @classmethod
    def newest(cls, several: Sequence["Printing"]) -> "Printing":
        at = max((each.at for each in several if each.at), default=None)
        return cls(at, max((each.news_at for each in several if each.news_at), default=None))


class Pace(NamedTuple):
    """How one agent's work has been moving."""

    advanced_at: float
    """When a call was last unlike the recent ones."""
    afresh_at: float
    """When a person last stepped in, or a piece of the work was done."""
    heartbeat_at: float
    is_at_work: bool
    loop: Loop | None
    circle: Circle | None
    printing: Printing
    awaited_command: str | None
    """The program of an open command that is not part of the loop."""
    has_workers: bool
