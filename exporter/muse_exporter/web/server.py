"""Listens and serves until SIGTERM or SIGINT."""

import asyncio
import signal
import socket

import uvicorn
from fastapi import FastAPI

from muse_exporter.errors import UsageError
from muse_exporter.settings import Address


class _QuietServer(uvicorn.Server):
    async def main_loop(self) -> None:
        # Uvicorn's own loop wakes ten times a second, which is a third of what an idle exporter costs.
        while not await self.on_tick(0):
            await asyncio.sleep(0.5)


def listen(address: Address) -> socket.socket:
    try:
        return socket.create_server(address, family=socket.AF_INET6 if ":" in address.host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise UsageError(f"--listen: cannot listen on {address}: {cause}") from error


def serve(app: FastAPI, listener: socket.socket) -> None:
    # No access log: the link that opens the pages holds the token.
    config = uvicorn.Config(
        app, log_config=None, access_log=False, server_header=False, lifespan="off", timeout_graceful_shutdown=2
    )
    server = _QuietServer(config)
    # Uvicorn raises the signal again once it has stopped, which by default would skip our own shutdown.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, server.handle_exit)
    server.run([listener])
