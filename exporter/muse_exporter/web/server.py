"""Listens and serves until SIGTERM or SIGINT."""

import asyncio
import resource
import signal
import socket
import time

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.h11_impl import H11Protocol

from muse_exporter.errors import UsageError
from muse_exporter.settings import Address

# asyncio accepts this many connections before it lets any be closed.
_ACCEPTED_AT_ONCE = 8
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


class _BoundedProtocol(H11Protocol):
    """Keeps connections to a quarter of the files that may be open, by closing the oldest idle one for a new one."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._opened_at = time.monotonic()
        limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 4
        if len(self.connections) >= limit:
            others = (each for each in self.connections if isinstance(each, _BoundedProtocol))
            oldest = min(others, key=lambda each: (each.is_answering, each._opened_at))
            self.connections.discard(oldest)
            oldest.transport.abort()
        super().connection_made(transport)

    @property
    def is_answering(self) -> bool:
        return self.cycle is not None and not self.cycle.response_complete


class _QuietServer(uvicorn.Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        for listener in sockets or ():
            listener.listen(socket.SOMAXCONN)  # asyncio has made the kernel's queue as short as its own batch
            # Or on a connection that is kept open, a body would wait 40 ms for its headers to be acknowledged.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    async def main_loop(self) -> None:
        """Sleeps until a signal comes. Uvicorn's own loop wakes ten times a second."""
        stopping = asyncio.Event()
        for number in _STOP_SIGNALS:
            asyncio.get_running_loop().add_signal_handler(number, stopping.set)
        if not self.should_exit:  # unless one came during the start
            await stopping.wait()


def listen(address: Address) -> socket.socket:
    try:
        return socket.create_server(address, family=socket.AF_INET6 if ":" in address.host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise UsageError(f"--listen: cannot listen on {address}: {cause}") from error


def serve(app: FastAPI, listener: socket.socket) -> None:
    # No access log: the link that opens the pages holds the token.
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        date_header=False,  # only its own loop renews it; the guard adds it instead
        lifespan="off",
        timeout_graceful_shutdown=2,
        http=_BoundedProtocol,
        backlog=_ACCEPTED_AT_ONCE,
    )
    server = _QuietServer(config)
    # Uvicorn raises the signal again once it has stopped, which by default would skip our own shutdown.
    for number in _STOP_SIGNALS:
        signal.signal(number, server.handle_exit)
    server.run([listener])
    for number in _STOP_SIGNALS:  # asyncio has put the defaults back
        signal.signal(number, server.handle_exit)
