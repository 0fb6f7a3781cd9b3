"""Parses a record's single values, as programs and people write them. A ValueError never quotes the value."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, tzinfo
from time import tzname

from muse_exporter.durations import MINUTE
from muse_exporter.model.vocabulary import Phase, State

_NOTHING = re.compile(
    r"[\W_]*((currently )?(none|nothing|nil|null|n/?a|no (\w+ )?blockers?|not blocked|unknown|tbd)"
    r"( (yet|so far|known|identified|found|blocking|currently|(for |right )?now|at (present|the moment|this time)))*"
    r"[\W_]*)?",
    re.IGNORECASE,
)
_DENIAL = re.compile(r"\W*(no|0|false|all clear)\W*", re.IGNORECASE)
_REMARK = re.compile(r" [-\u2013(]|[,;.\u2014]")
_CONTRAST = re.compile(r"\b(but|except|apart from|other than|only)\b", re.IGNORECASE)
_STATE_WORDS = {
    **{state.value: state for state in State},
    **dict.fromkeys(("ACTIVE", "IN_PROGRESS", "STARTED", "WORKING"), State.RUNNING),
    **dict.fromkeys(("COMPLETE", "DONE", "FINISHED", "SUCCEEDED", "SUCCESS"), State.COMPLETED),
    **dict.fromkeys(("ABORTED", "CANCELED"), State.CANCELLED),
    **dict.fromkeys(("ERROR", "FAILURE"), State.FAILED),
}
_FIRST_WORD = re.compile(r"\W*((?:IN[ -](?=PROGRESS)|STALE[ -](?=UNKNOWN))?[A-Z_]+)")
_TIME_OF_DAY = re.compile(
    r"(\d\d?):(\d\d)(?::(\d\d))?\s*(?:([ap])\.?m\.?)?\s*([a-z]{1,5}|[+-]\d\d:?\d\d)?", re.IGNORECASE
)
_TRAILING_REMARK = re.compile(r"\s\([^()]*\)$")
_ZONE_NAME = re.compile(r"(?<= )(?!AM|PM)[A-Z]{3,5}(?= \d{4}$|$)")
# What `date` prints in the C, American and British locales, and under `-R`.
_DATE_FORMATS = ("%a %b %d %H:%M:%S %Y", "%a %b %d %I:%M:%S %p %Y", "%a %d %b %H:%M:%S %Y", "%a, %d %b %Y %H:%M:%S")
_SHA = re.compile(r"[0-9a-f]{4,64}\b", re.IGNORECASE)
_YEAR_2000, _YEAR_3000 = 946_684_800, 32_503_680_000
_LONGEST_WORD = 23


def says_nothing(text: str) -> bool:
    """Whether the text stands for no value, as `none`, `n/a` and a dash do."""
    return len(text) < 50 and _NOTHING.fullmatch(text) is not None


def denies_blockers(text: str) -> bool:
    """Whether the text says that nothing blocks, even as `no` or with a remark: a false blocker wakes a person."""
    head = _REMARK.split(text[:100])[0]
    begins_so = re.match(r"[\W_]*(no|currently)", head, re.IGNORECASE) is not None and says_nothing(head)
    return says_nothing(text) or _DENIAL.fullmatch(text[:50]) is not None or (begins_so and not _CONTRAST.search(text))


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
    # Anything longer could be a random key, which only its mixed case gives away.
    return text.upper() if text.isalpha() and len(text) <= _LONGEST_WORD else text


def _first_word(text: str) -> str:
    found = _FIRST_WORD.match(text[:100].upper())
    return re.sub("[ -]", "_", found[1]).strip("_") if found else ""


def parse_sha(text: str) -> str:
    if not (found := _SHA.match(text.lstrip("`*"))):
        raise ValueError("is not a commit's hash")
    return found[0].lower()


def is_time_of_day(text: str) -> bool:
    return len(text) < 80 and _TIME_OF_DAY.fullmatch(_TRAILING_REMARK.sub("", text)) is not None


def parse_time(text: str, written_at: float) -> float:
    """Unix seconds, never later than `written_at`. A time without a zone is local."""
    with suppress(ValueError, OverflowError, OSError):
        if len(text) < 80 and (seconds := _seconds(_TRAILING_REMARK.sub("", text), written_at)) >= _YEAR_2000:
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
    text, zone = _without_zone_name(" ".join(text.upper().split()))
    moment = _date_and_time(text)
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()


def _without_zone_name(text: str) -> tuple[str, tzinfo | None]:
    """Splits off a time zone's name. Names are ambiguous, so only UTC's and the exporter's own are understood."""
    if not (name := _ZONE_NAME.search(text)):
        return re.sub(r" ?(UTC|GMT|Z)$", "Z", text), None
    if name[0] not in ("UTC", "GMT", *tzname):
        raise ValueError
    return (text[: name.start() - 1] + text[name.end() :]), UTC if name[0] in ("UTC", "GMT") else None


def _date_and_time(text: str) -> datetime:
    if text[:1].isdigit():
        return datetime.fromisoformat(re.sub(r"^(\d{4})/(\d\d)/", r"\1-\2-", text))
    for spelling in (*_DATE_FORMATS, f"{_DATE_FORMATS[-1]} %z"):
        with suppress(ValueError):
            return datetime.strptime(text, spelling)  # noqa: DTZ007
    raise ValueError


def _latest_occurrence(clock: re.Match[str], written_at: float) -> float:
    hour, minute, second, half, zone = clock.groups()
    hours = int(hour) % 12 + (12 if half.lower() == "p" else 0) if half else int(hour)
    offset = "Z" if (zone or "").upper() in ("Z", "UTC", "GMT") else zone if zone and not zone.isalpha() else ""
    written = datetime.fromtimestamp(written_at, time.fromisoformat(f"00:00{offset}").tzinfo)
    moment = datetime.combine(written, time(hours, int(minute), int(second or 0)), written.tzinfo)
    return (moment if moment.timestamp() <= written_at + MINUTE else moment - timedelta(days=1)).timestamp()
