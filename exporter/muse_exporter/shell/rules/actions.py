"""The kinds of thing that a simple command can do."""

from enum import IntEnum, auto
from typing import NamedTuple


class Role(IntEnum):
    """A kind of action. The highest on a line gives the line its name."""

    HARMLESS = auto()
    READS = auto()
    DRY_RUN = auto()
    """A dry run, which is no effect even on another machine."""
    LOCAL = auto()
    """Changes something on this machine that is not source: installs, containers, processes."""
    UNKNOWN = auto()
    EDITS = auto()
    CHECKS = auto()
    INTEGRATES = auto()
    COMMITS = auto()
    SERVES = auto()
    TESTS = auto()
    EFFECT = auto()


class Action(NamedTuple):
    """What a simple command does."""

    role: Role
    detail: str | None = None
    """The runner of tests, or the kind of an effect."""
    target: tuple[str, ...] | None = None
    """What an effect acts on, where that is not simply its arguments."""


HARMLESS = Action(Role.HARMLESS)
READS = Action(Role.READS)
DRY_RUN = Action(Role.DRY_RUN)
LOCAL = Action(Role.LOCAL)
UNKNOWN = Action(Role.UNKNOWN)
EDITS = Action(Role.EDITS)
CHECKS = Action(Role.CHECKS)
INTEGRATES = Action(Role.INTEGRATES)
COMMITS = Action(Role.COMMITS)
SERVES = Action(Role.SERVES)
TESTS = Action(Role.TESTS)


def effect(kind: str, *target: str) -> Action:
    return Action(Role.EFFECT, kind, target or None)
