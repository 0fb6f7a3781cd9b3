"""One OTLP/HTTP request at a time, on a connection that is kept open. Retrying is up to the caller."""

import gzip
import ssl
import time
import zlib
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import replace
from http.client import HTTPException

import urllib3
from urllib3.exceptions import HTTPError, NewConnectionError, ProxyError

from muse_exporter import __version__
from muse_exporter.outputs.otlp.config import OtlpConfig
from muse_exporter.outputs.otlp.connection import basic_authorization
from muse_exporter.outputs.otlp.reply import Reply, Verdict, read_reply
from muse_exporter.outputs.otlp.wire import RequestEncoder
from muse_exporter.privacy import REDACTED, for_display

_MAX_ANSWER_BYTES = 64 * 1024
_NETWORK_ERRORS = (HTTPError, HTTPException, OSError)


class Client:
    def __init__(self, config: OtlpConfig) -> None:
        self._config = config
        self._encoder = RequestEncoder(config.resource)
        self._pool = _pool_for(config)
        self._headers = {"user-agent": f"muse-exporter/{__version__}", **config.headers}
        self._headers["content-type"] = "application/x-protobuf"
        if config.compression:
            self._headers["content-encoding"] = config.compression

    def send(self, spans: Iterable[bytes]) -> Reply:
        body = _compress(self._encoder.encode(spans), self._config.compression)
        deadline = time.monotonic() + self._config.timeout
        try:
            response = self._pool.urlopen(
                "POST",
                self._config.url.url,
                body=body,
                headers=self._headers,
                timeout=urllib3.Timeout(total=self._config.timeout),
                retries=False,
                redirect=False,  # a redirect would carry the key, and the spans, to an address that nobody chose
                preload_content=False,
            )
        except _NETWORK_ERRORS as error:
            return _unreachable(error)
        reply = read_reply(response.status, response.headers, _read_body(response, deadline), time.time())
        return replace(reply, detail=self._safe_to_log(reply.detail)) if reply.detail else reply

    def close(self) -> None:
        self._pool.clear()

    def _safe_to_log(self, text: str) -> str:
        """Some backends quote the key that they refuse."""
        for value in self._config.headers.values():
            if len(key := value.rpartition(" ")[2]) >= 4:
                text = text.replace(key, REDACTED)
        return for_display(text)


def probe(config: OtlpConfig) -> str | None:
    """Sends an export with no spans. Returns what went wrong, if anything did."""
    with closing(Client(config)) as client:
        reply = client.send([])
    return str(reply) if reply.problem else None


def _pool_for(config: OtlpConfig) -> urllib3.PoolManager:
    if not config.proxy:
        return urllib3.PoolManager(ssl_context=config.tls)
    authorization = basic_authorization(config.proxy)
    headers = {"proxy-authorization": authorization} if authorization else {}
    return urllib3.ProxyManager(config.proxy._replace(auth=None).url, proxy_headers=headers, ssl_context=config.tls)


def _compress(body: bytes, compression: str | None) -> bytes:
    if compression == "gzip":
        return gzip.compress(body, compresslevel=1, mtime=0)
    return zlib.compress(body, level=1) if compression else body


def _read_body(response: urllib3.BaseHTTPResponse, deadline: float) -> bytes:
    """The status stands, even if the body is endless, slow or cut off."""
    body = b""
    with suppress(*_NETWORK_ERRORS):
        while len(body) < _MAX_ANSWER_BYTES and time.monotonic() < deadline:
            if not (piece := response.read1(_MAX_ANSWER_BYTES)):
                response.drain_conn()
                response.release_conn()
                return body
            body += piece
    response.close()
    response.release_conn()
    return body


def _unreachable(error: Exception) -> Reply:
    cause: BaseException = error
    while inner := next((each for each in (*cause.args, cause.__cause__) if isinstance(each, Exception)), None):
        cause = inner
    if isinstance(cause, ssl.SSLCertVerificationError):
        return Reply(Verdict.MISCONFIGURED, "its certificate is not trusted", cause.verify_message)
    if isinstance(cause, ssl.SSLError):
        return Reply(Verdict.UNAVAILABLE, "TLS failed", str(cause.reason or "").lower().replace("_", " "))
    if isinstance(cause, TimeoutError):
        return Reply(Verdict.UNAVAILABLE, "no answer in time")
    detail = for_display(getattr(cause, "strerror", None) or str(cause))
    if isinstance(error, ProxyError):
        return Reply(Verdict.UNAVAILABLE, "cannot connect through the proxy", detail)
    if isinstance(error, NewConnectionError):
        return Reply(Verdict.UNAVAILABLE, "cannot connect", detail)
    if isinstance(cause, HTTPException) and not isinstance(cause, OSError):
        return Reply(Verdict.UNAVAILABLE, "the answer is not HTTP/1.1", "is this the gRPC port? HTTP is usually 4318")
    return Reply(Verdict.UNAVAILABLE, "the connection was lost", detail)
