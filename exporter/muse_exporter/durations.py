"""Durations and times as people write and read them."""

import re
import time
from datetime import UTC, datetime

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_UNITS = {"ms": 0.001, "s": 1, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}
_PART = re.compile(r"(\d{1,9}(?:\.\d+)?)\s*(ms|[smhdw])\s*")


def parse_duration(text: str) -> float:
    """Seconds in `90s`, `10m` or `1h30m`."""
    spelled = text.strip().lower()
    if not spelled or _PART.sub("", spelled):
        raise ValueError(f"{text!r} is not a duration such as 90s, 10m or 1h30m")
    return sum(float(amount) * _UNITS[unit] for amount, unit in _PART.findall(spelled))


def format_age(seconds: float) -> str:
    """`42s`, `24m`, `3h05m` or `2d04h`, rounded down."""
    whole = max(0, int(seconds))
    if whole < MINUTE:
        return f"{whole}s"
    if whole < HOUR:
        return f"{whole // MINUTE}m"
    if whole < DAY:
        return f"{whole // HOUR}h{whole % HOUR // MINUTE:02d}m"
    return f"{whole // DAY}d{whole % DAY // HOUR:02d}h"


def format_elapsed(seconds: float) -> str:
    """Like `format_age`, but exact enough to compare tool calls: `35ms`, `4.2s`, `5m12s`."""
    if seconds < 1:
        return f"{max(0, round(seconds * 1000))}ms"
    if seconds < MINUTE:
        return f"{seconds:.1f}s"
    if seconds < HOUR:
        return f"{int(seconds) // MINUTE}m{int(seconds) % MINUTE:02d}s"
    return format_age(seconds)


def format_instant(timestamp: float) -> str:
    """RFC 3339 in UTC, to the second."""
    return datetime.fromtimestamp(timestamp, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def format_time_of_day(timestamp: float, now: float, pattern: str = "%H:%M:%S") -> str:
    """In this machine's time zone, and with the date unless it is today."""
    moment = time.localtime(timestamp)
    return time.strftime(pattern if moment[:3] == time.localtime(now)[:3] else f"%b %d {pattern}", moment)
