from enum import StrEnum
from typing import NamedTuple


class Result(StrEnum):
    OK = "ok"
    SKIPPED = "skipped"
    WARNING = "warning"
    FAILED = "failed"


class Finding(NamedTuple):
    check: str
    result: Result
    detail: str
    remedy: str | None = None
