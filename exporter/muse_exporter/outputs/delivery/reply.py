"""What became of a request: a verdict for the sender, and plain words for a person."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from http.client import responses

from urllib3 import Retry
from urllib3.exceptions import InvalidHeader


class Verdict(Enum):
    """What to make of an answer, or of the lack of one."""

    ACCEPTED = auto()
    REJECTED = auto()
    TOO_LARGE = auto()
    THROTTLED = auto()
    UNAVAILABLE = auto()
    SERVER_ERROR = auto()
    MISCONFIGURED = auto()
    """The key, address or certificate is wrong. Once a person mends it, the same request will be accepted."""


_VERDICTS = {
    **dict.fromkeys((401, 402, 403, 404, 405, 407, 410, 415, 421, 426, 431), Verdict.MISCONFIGURED),
    **dict.fromkeys((408, 425, 502, 503, 504), Verdict.UNAVAILABLE),
    413: Verdict.TOO_LARGE,
    429: Verdict.THROTTLED,
}
_VERDICTS_BY_CLASS = {2: Verdict.ACCEPTED, 3: Verdict.MISCONFIGURED, 4: Verdict.REJECTED}


@dataclass(frozen=True)
class Reply:
    """The outcome of one request. As a string it is the problem, with its detail."""

    verdict: Verdict
    problem: str | None = None
    """The kind of trouble, the same each time that it recurs."""
    detail: str = ""
    retry_after: float | None = None
    status: int | None = None
    """None if there was no answer."""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    body: bytes = field(default=b"", repr=False)

    def __str__(self) -> str:
        return f"{self.problem} ({self.detail})" if self.detail else str(self.problem)


def read_reply(status: int, headers: Mapping[str, str], body: bytes) -> Reply:
    """Judges an answer by its status and `Retry-After`. What its body says is for the caller to read."""
    verdict = _VERDICTS.get(status) or _VERDICTS_BY_CLASS.get(status // 100, Verdict.SERVER_ERROR)
    problem = None if verdict is Verdict.ACCEPTED else f"HTTP {status} {responses.get(status, '')}".strip()
    detail = f"redirects are not followed; it points to {headers.get('Location')}" if status // 100 == 3 else ""
    retry_after = None
    with suppress(InvalidHeader, ValueError, OverflowError):
        retry_after = Retry().parse_retry_after(headers.get("Retry-After", "").partition(".")[0])  # whole seconds
    if retry_after and verdict is Verdict.UNAVAILABLE:
        verdict = Verdict.THROTTLED
    return Reply(verdict, problem, detail, retry_after, status, headers, body)
