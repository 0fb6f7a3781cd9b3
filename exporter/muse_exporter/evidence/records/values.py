"""A record's single values, as programs and people write them. A ValueError never quotes the value."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta

from muse_exporter import privacy
from muse_exporter.durations import MINUTE
from muse_exporter.vocabulary import Phase, State

_NOTHING = re.compile(
    r"\W*((none|nothing|nil|null|n/?a|no blockers?|not blocked|unknown|tbd)"
    r"( (yet|so far|known|currently|at present|right now|at the moment))?\W*)?",
    re.IGNORECASE,
)
_STATE_WORDS = {
    **{state.value: state for state in State},
    **dict.fromkeys(("ACTIVE", "IN_PROGRESS", "STARTED", "WORKING"), State.RUNNING),
    **dict.fromkeys(("COMPLETE", "DONE", "FINISHED", "SUCCEEDED", "SUCCESS"), State.COMPLETED),
    "CANCELED": State.CANCELLED,
    "FAILURE": State.FAILED,
}
_FIRST_WORD = re.compile(r"\W*((?:IN[ -](?=PROGRESS)|STALE[ -](?=UNKNOWN))?[A-Z_]+)")
_TIME_OF_DAY = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?\s*(?:([ap])\.?m\.?)?\s*([a-z]{1,5})?", re.IGNORECASE)
_SHA = re.compile(r"[0-9a-f]{4,64}\b", re.IGNORECASE)
_YEAR_2000, _YEAR_3000 = 946_684_800, 32_503_680_000
_MAX_PHASE = 40


def says_nothing(text: str) -> bool:
    """`none`, `n/a`, a dash and their like."""
    return len(text) < 50 and _NOTHING.fullmatch(text) is not None


def parse_state(text: str) -> State:
    word = _first_word(text)
    if word not in _STATE_WORDS:
        raise ValueError(f"is not one of {', '.join(State)}")
    return _STATE_WORDS[word]


def parse_phase(text: str) -> str:
    """One of our phases, without any remark after it, or else a phase of the writer's own."""
    word = _first_word(text)
    if word in Phase.__members__:
        return word
    shown = privacy.for_display(text, _MAX_PHASE)
    return shown.upper() if shown.isalpha() else shown


def _first_word(text: str) -> str:
    found = _FIRST_WORD.match(text[:100].upper())
    return re.sub("[ -]", "_", found[1]).strip("_") if found else ""


def parse_sha(text: str) -> str:
    if not (found := _SHA.match(text)):
        raise ValueError("is not a commit's hash")
    return found[0].lower()


def is_time_of_day(text: str) -> bool:
    return len(text) < 50 and _TIME_OF_DAY.fullmatch(text) is not None


def parse_time(text: str, written_at: float) -> float:
    """Unix seconds, never later than `written_at`. A time without a zone is local."""
    with suppress(ValueError, OverflowError, OSError):
        if len(text) < 50 and _YEAR_2000 <= (seconds := _seconds(text, written_at)) < _YEAR_3000:
            return min(seconds, written_at)
    raise ValueError("is not a time such as 2026-09-16T14:05:00Z or 14:05")


def _seconds(text: str, written_at: float) -> float:
    if clock := _TIME_OF_DAY.fullmatch(text):
        return _latest_occurrence(clock, written_at)
    if re.fullmatch(r"\d{9,}(\.\d+)?", text):
        number = float(text)
        while number >= _YEAR_3000:  # milliseconds or finer
            number /= 1000
        return number
    return datetime.fromisoformat(re.sub(r"\s*(UTC|GMT|Z)$", "Z", text.upper())).timestamp()


def _latest_occurrence(clock: re.Match[str], written_at: float) -> float:
    hour, minute, second, half, zone = clock.groups()
    hours = int(hour) % 12 + (12 if half.lower() == "p" else 0) if half else int(hour)
    in_utc = (zone or "").upper() in ("Z", "UTC", "GMT")
    written = datetime.fromtimestamp(written_at, UTC if in_utc else None)
    moment = datetime.combine(written, time(hours, int(minute), int(second or 0)), written.tzinfo)
    return (moment if moment.timestamp() <= written_at + MINUTE else moment - timedelta(days=1)).timestamp()
