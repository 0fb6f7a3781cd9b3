"""Requests to GitHub's REST API, with its ETags, pages and rate limits."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlencode

import msgspec

from muse_exporter.durations import HOUR, MINUTE
from muse_exporter.outputs.delivery.backoff import Backoff
from muse_exporter.outputs.delivery.connection import Connection
from muse_exporter.outputs.delivery.reply import Reply, Verdict
from muse_exporter.outputs.github.server import Server

T = TypeVar("T")

_HEADERS = {"accept": "application/vnd.github+json", "x-github-api-version": "2022-11-28"}
_TIMEOUT = 5.0
_PER_PAGE = 100
_MAX_PAGES = 50
_MAX_ANSWER_BYTES = 16 << 20
_MAX_REMEMBERED = 1000
_NO_TOKEN = "there is no token: set GITHUB_TOKEN or GH_TOKEN, or run `gh auth login`"


class ApiError(Exception):
    """A request failed, and the message says why."""


class UnusableError(ApiError):
    """No request can succeed for now: GitHub is down, the rate limit is spent, or the token is missing or refused."""


class TurnedDownError(ApiError):
    """This request was turned down. Others may pass."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(str(reply))
        self.is_missing = reply.status in (404, 410)


class _Page(NamedTuple):
    value: Any
    has_next: bool
    etag: str | None


class Api:
    """Makes one request at a time, and none while it has been told to wait. Every method may raise `ApiError`."""

    def __init__(self, server: Server, clock: Callable[[], float]) -> None:
        self.server, self.clock = server, clock
        self._connection: Connection | None = None
        self._token_source = ""
        self._remembered: dict[str, _Page] = {}
        self._backoff = Backoff(2, 5 * MINUTE)
        self._trouble, self.resumes_at = "", 0.0

    @property
    def is_paused(self) -> bool:
        return self.clock() < self.resumes_at

    def pause(self, trouble: str, seconds: float) -> UnusableError:
        """Holds requests back, and returns the error with which they fail until then."""
        self._trouble, self.resumes_at = trouble, self.clock() + min(seconds, HOUR)
        return UnusableError(trouble)

    def get(self, path: str, kind: type[T]) -> T:
        value: T = self._read(path, kind).value
        return value

    def pages(self, path: str, kind: type[T], **query: str) -> Iterator[T]:
        """Yields each page. `Link` says only whether there is another, since its URL could lead anywhere."""
        for number in range(1, _MAX_PAGES + 1):
            parameters = urlencode({**query, "per_page": _PER_PAGE, "page": number}, errors="replace")
            page = self._read(f"{path}?{parameters}", kind)
            yield page.value
            # The combined status promises no `Link`, only a total.
            if not page.has_next and getattr(page.value, "total_count", 0) <= number * _PER_PAGE:
                return
        raise ApiError(f"a list has more than {_MAX_PAGES} pages")

    def send(self, method: str, path: str, document: object, kind: type[T]) -> T:
        reply = self._request(method, path, msgspec.json.encode(document), {"content-type": "application/json"})
        return _decode(reply, kind)

    def delete(self, path: str) -> None:
        self._request("DELETE", path, None, {})

    def _read(self, path: str, kind: type[Any]) -> _Page:
        page = self._remembered.pop(path, None)
        reply = self._request("GET", path, None, {"if-none-match": page.etag} if page and page.etag else {})
        if page is None or reply.status != 304:
            page = _Page(_decode(reply, kind), 'rel="next"' in reply.headers.get("link", ""), reply.headers.get("etag"))
        # A full last page keeps its ETag when the list grows past it.
        is_full = isinstance(page.value, list) and len(page.value) == _PER_PAGE
        if page.etag and not is_full:
            self._remembered[path] = page
        if len(self._remembered) > _MAX_REMEMBERED:
            del self._remembered[next(iter(self._remembered))]
        return page

    def _request(self, method: str, path: str, body: bytes | None, headers: dict[str, str]) -> Reply:
        if self.is_paused:
            raise UnusableError(self._trouble)
        connection = self._connection = self._connection or self._connect()
        reply = connection.request(method, self.server.url + path, body, _HEADERS | headers, _MAX_ANSWER_BYTES)
        has_failed = reply.verdict is not Verdict.ACCEPTED and reply.status != 304
        if has_failed:
            with suppress(ValueError, RecursionError, LookupError, TypeError):
                reply = connection.with_detail(reply, str(msgspec.json.decode(reply.body)["message"]))
        if wait := self._wait_for_limit(reply):
            spent = self.pause("the token's rate limit is spent; waiting until it returns", wait)
            if has_failed:
                raise spent
        if reply.status == 401:
            connection.close()
            self._connection = None  # `gh` may have another token by the next try
            raise self._back_off(f"the token from {self._token_source} was refused: {reply}", MINUTE)
        if reply.status is None or reply.verdict in (Verdict.UNAVAILABLE, Verdict.SERVER_ERROR):
            raise self._back_off(str(reply))
        self._backoff.reset()
        if has_failed:
            raise TurnedDownError(reply)
        return reply

    def _connect(self) -> Connection:
        if (token := self.server.find_token()) is None:
            raise self._back_off(_NO_TOKEN, MINUTE)
        if not re.fullmatch(r"[!-~]+", token.value):
            raise self._back_off(f"{token.name} holds a space or another character that no token has", MINUTE)
        self._token_source = token.name
        return Connection({"authorization": f"Bearer {token.value}"}, _TIMEOUT, proxy=self.server.proxy)

    def _wait_for_limit(self, reply: Reply) -> float:
        """The seconds for which a rate limit forbids requests, if one does."""
        waits = [reply.retry_after or 0.0]
        reset = reply.headers.get("x-ratelimit-reset", "")
        if reply.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
            waits.append(max(float(reset) - self.clock(), 0) + 1)
        is_limited = reply.status == 429 or (reply.status == 403 and "rate limit" in reply.detail.lower())
        return max(waits) or (MINUTE + self._backoff.after_failure() if is_limited else 0)

    def _back_off(self, trouble: str, at_least: float = 0) -> UnusableError:
        return self.pause(trouble, self._backoff.after_failure(at_least))


def _decode(reply: Reply, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(reply.body, type=kind)
    except (ValueError, RecursionError):
        raise ApiError("the answer is cut off, or is not from GitHub's API; check GITHUB_API_URL") from None
