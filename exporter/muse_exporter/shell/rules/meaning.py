"""What one simple command can mean, and the notation of the tables."""

from collections.abc import Iterator
from enum import IntEnum, auto
from typing import NamedTuple


class Role(IntEnum):
    """From the least telling to the most."""

    HARMLESS = auto()
    READS = auto()
    REHEARSES = auto()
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


class Meaning(NamedTuple):
    role: Role
    detail: str | None = None
    """The runner of tests, or the kind of an effect."""
    target: tuple[str, ...] | None = None
    """What an effect acts on, where that is not simply its arguments."""


HARMLESS = Meaning(Role.HARMLESS)
READS = Meaning(Role.READS)
REHEARSES = Meaning(Role.REHEARSES)
LOCAL = Meaning(Role.LOCAL)
UNKNOWN = Meaning(Role.UNKNOWN)
EDITS = Meaning(Role.EDITS)
CHECKS = Meaning(Role.CHECKS)
INTEGRATES = Meaning(Role.INTEGRATES)
COMMITS = Meaning(Role.COMMITS)
SERVES = Meaning(Role.SERVES)
TESTS = Meaning(Role.TESTS)


def effect(kind: str, *target: str) -> Meaning:
    return Meaning(Role.EFFECT, kind, target or None)


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def phrases(text: str) -> Iterator[tuple[str, ...]]:
    """Expands `ls|cat, git log|show` to ls, cat, git log and git show. A line's end separates like a comma."""
    for entry in text.replace("\n", ",").split(","):
        found: list[tuple[str, ...]] = [()]
        for choices in entry.split():
            found = [(*start, choice) for start in found for choice in choices.split("|")]
        yield from filter(None, found)
