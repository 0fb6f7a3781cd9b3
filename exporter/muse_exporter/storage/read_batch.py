"""Tells what a log newly says from what was accounted for before, or is history."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from muse_exporter.model.steps import FoldOutput
from muse_exporter.storage.records import Mark


def _no_mark(log: str) -> None:
    return None


class ResumePoint(NamedTuple):
    """Where the new records begin in each log."""

    first_start: float
    """In a log that has no mark, what is older is history."""
    mark_of: Callable[[str], Mark | None] = _no_mark


ALL_IS_NEW = ResumePoint(-math.inf)
NOTHING_IS_NEW = ResumePoint(math.inf)


@dataclass(slots=True)
class ReadBatch:
    """What a session's logs have newly yielded, with the marks that say how far that goes."""

    outputs: list[FoldOutput] = field(default_factory=list)
    marks: dict[str, Mark] = field(default_factory=dict)
    records: int = 0
    unknown_records: Counter[str] = field(default_factory=Counter)
    bad_lines: Counter[str] = field(default_factory=Counter)
    read_errors: int = 0
