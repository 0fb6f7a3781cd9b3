"""The result of one check."""

from enum import StrEnum
from typing import NamedTuple


class Result(StrEnum):
    """How a check came out. Only FAILED makes `doctor` exit 1."""

    OK = "ok"
    SKIPPED = "skipped"
    WARNING = "warning"
    FAILED = "failed"


class Finding(NamedTuple):
    """What a check found and, where that is a problem, what to do about it."""

    check: str
    result: Result
    detail: str
    remedy: str | None = None
