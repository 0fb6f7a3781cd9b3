"""The start of a range of time, as people write it."""

import time
from contextlib import suppress
from datetime import datetime

from muse_exporter.durations import parse_duration
from muse_exporter.errors import UsageError


def parse_since(text: str) -> float:
    """The moment that a duration back from now, or a date, stands for. Nothing is earlier than 1970."""
    with suppress(ValueError):
        return max(0.0, time.time() - parse_duration(text))
    with suppress(ValueError, OverflowError):
        return max(0.0, datetime.fromisoformat(text).timestamp())
    raise UsageError(f"--since: {text!r} is neither a duration such as 7d nor a date such as 2026-09-16")
