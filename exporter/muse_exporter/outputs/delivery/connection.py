"""HTTP requests on a connection that is kept open. Every outcome is a `Reply`, and retrying is up to the caller."""

import ssl
import time
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from http import HTTPStatus
from http.client import HTTPException

import urllib3
from urllib3.exceptions import HTTPError, NewConnectionError, ProxyError
from urllib3.util import Url

from muse_exporter import __version__
from muse_exporter.outputs.delivery.environment import basic_authorization
from muse_exporter.outputs.delivery.reply import Reply, Verdict, read_reply
from muse_exporter.views import safe

NOT_HTTP = "the answer is not HTTP/1.1"

_NETWORK_ERRORS = (HTTPError, HTTPException, OSError)
_LONGEST_LINE = 65536


class Connection:
    """Makes one request at a time. The values of `headers` count as secrets."""

    def __init__(
        self, headers: Mapping[str, str], timeout: float, tls: ssl.SSLContext | None = None, proxy: Url | None = None
    ) -> None:
        self._secrets = [key for value in headers.values() if len(key := value.rpartition(" ")[2]) >= 4]
        self._headers = {"user-agent": f"muse-exporter/{__version__}", **headers}
        self._timeout = timeout
        self._pool = _pool(tls, proxy)
        self._followed: urllib3.BaseHTTPResponse | None = None

    def request(
        self, method: str, url: str, body: bytes | None, headers: Mapping[str, str], max_answer_bytes: int = 65536
    ) -> Reply:
        """Sends `headers` on top of the connection's own, and reads about `max_answer_bytes` of the answer."""
        deadline = time.monotonic() + self._timeout
        try:
            response = self._open(method, url, body, headers, urllib3.Timeout(total=self._timeout))
        except _NETWORK_ERRORS as error:
            reply = _unreachable(error)
        else:
            reply = read_reply(response.status, response.headers, _read_body(response, max_answer_bytes, deadline))
        return self.with_detail(reply, reply.detail)

    def follow(self, url: str, on_line: Callable[[bytes], None], longest_quiet: float) -> Reply:
        """Hands on each line of an endless answer, until it ends, falls quiet or `hang_up` is called."""
        try:
            response = self._open("GET", url, None, {}, urllib3.Timeout(connect=self._timeout, read=longest_quiet))
        except _NETWORK_ERRORS as error:
            return self.with_detail(reply := _unreachable(error), reply.detail)
        self._followed, rest = response, b""
        with closing(response), suppress(*_NETWORK_ERRORS):
            while response.status == HTTPStatus.OK and (piece := response.read1(_LONGEST_LINE)):
                *lines, rest = (rest[-_LONGEST_LINE:] + piece).split(b"\n")
                for line in lines:
                    on_line(line)
        return replace(read_reply(response.status, response.headers, b""), detail="")

    def hang_up(self) -> None:
        """Ends `follow`, from any thread."""
        response, self._followed = self._followed, None
        if response:
            with suppress(ValueError, RuntimeError, OSError):  # it has ended by itself
                response.shutdown()

    def _open(
        self, method: str, url: str, body: bytes | None, headers: Mapping[str, str], timeout: urllib3.Timeout
    ) -> urllib3.BaseHTTPResponse:
        return self._pool.urlopen(
            method,
            url,
            body=body,
            headers={**self._headers, **headers},
            timeout=timeout,
            retries=False,
            redirect=False,  # a redirect would carry the key, and the data, to an address that nobody chose
            preload_content=False,
        )

    def with_detail(self, reply: Reply, detail: str) -> Reply:
        """Adds the server's own words, made safe to log. Some servers quote the key that they refuse."""
        for secret in self._secrets:
            detail = detail.replace(secret, safe.REDACTED)
        return replace(reply, detail=safe.line(detail)) if detail else reply

    def close(self) -> None:
        self._pool.clear()


def _pool(tls: ssl.SSLContext | None, proxy: Url | None) -> urllib3.PoolManager:
    if not proxy:
        return urllib3.PoolManager(ssl_context=tls)
    authorization = basic_authorization(proxy)
    headers = {"proxy-authorization": authorization} if authorization else {}
    return urllib3.ProxyManager(proxy._replace(auth=None).url, proxy_headers=headers, ssl_context=tls)


def _read_body(response: urllib3.BaseHTTPResponse, limit: int, deadline: float) -> bytes:
    """Reads what comes in time. The status stands, even if the body is endless, slow or cut off."""
    body = b""
    with suppress(*_NETWORK_ERRORS):
        while len(body) < limit and time.monotonic() < deadline:
            if not (piece := response.read1(limit)):
                response.drain_conn()
                response.release_conn()
                return body
            body += piece
    response.close()
    response.release_conn()
    return body


def _unreachable(error: Exception) -> Reply:
    """Puts the innermost cause of a network error in plain words."""
    cause: BaseException = error
    while inner := next((each for each in (*cause.args, cause.__cause__) if isinstance(each, Exception)), None):
        cause = inner
    if isinstance(cause, ssl.SSLCertVerificationError):
        return Reply(Verdict.MISCONFIGURED, "its certificate is not trusted", cause.verify_message)
    if isinstance(cause, ssl.SSLError):
        return Reply(Verdict.UNAVAILABLE, "TLS failed", str(cause.reason or "").lower().replace("_", " "))
    if isinstance(cause, TimeoutError):
        return Reply(Verdict.UNAVAILABLE, "no answer in time")
    detail = getattr(cause, "strerror", None) or str(cause)
    if isinstance(error, ProxyError):
        return Reply(Verdict.UNAVAILABLE, "cannot connect through the proxy", detail)
    if isinstance(error, NewConnectionError):
        return Reply(Verdict.UNAVAILABLE, "cannot connect", detail)
    if isinstance(cause, HTTPException) and not isinstance(cause, OSError):
        return Reply(Verdict.UNAVAILABLE, NOT_HTTP)
    return Reply(Verdict.UNAVAILABLE, "the connection was lost", detail)
