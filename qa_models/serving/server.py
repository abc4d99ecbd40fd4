"""Runs the app on a socket."""

import asyncio
import contextlib
import ipaddress
import logging
import os
import socket
import threading
from collections.abc import Iterator

import uvicorn
from fastapi import FastAPI

from qa_models.errors import InputError
from qa_models.serving.admission import Admission

_logger = logging.getLogger(__name__)


@contextlib.contextmanager
def bind(host: str, port: int) -> Iterator[socket.socket]:
    """Takes the address from all others. Connections are refused until a server starts on it."""
    with contextlib.ExitStack() as stack:
        try:
            family, kind, protocol, _, address = socket.getaddrinfo(
                host, port, type=socket.SOCK_STREAM
            )[0]
            # asyncio turns off Nagle's delay only on a socket that names TCP as its protocol.
            bound = stack.enter_context(socket.socket(family, kind, protocol))
            _bind_alone(bound, address)
        except (OSError, UnicodeError) as error:
            reason = getattr(error, "strerror", "that is not a host's name")
            raise InputError(
                f"Cannot listen on {host}, port {port}: {reason}. Change --host or --port."
            ) from None
        yield bound


def serve(app: FastAPI, bound: socket.socket) -> None:
    """Serves until Ctrl-C or SIGTERM, and then finishes the requests in hand."""
    if not ipaddress.ip_address(bound.getsockname()[0]).is_loopback:
        _logger.warning(
            "Anyone who can reach this machine can ask: there is no password or TLS. "
            "--allow_host must have the name or the address that clients use."
        )
    _logger.info("Serving on %s (Ctrl-C stops it).", _listen(bound))
    _Server(app).run([bound])


@contextlib.contextmanager
def in_background(app: FastAPI) -> Iterator[str]:
    """Serves from another thread on a free loopback port, and gives the URL."""
    with bind("127.0.0.1", 0) as bound:
        url, server = _listen(bound), _Server(app)
        thread = threading.Thread(target=server.run, args=([bound],), daemon=True)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def _bind_alone(bound: socket.socket, address: tuple) -> None:
    """Linux lets sockets with `SO_REUSEADDR` share a port until one listens, so it is left off."""
    try:
        bound.bind(address)
    except OSError:  # The connections of a server that has just stopped linger for a minute.
        _reuse_address(bound, True)
        bound.bind(address)
        _reuse_address(bound, False)


def _reuse_address(bound: socket.socket, reuse: bool) -> None:
    if os.name == "posix":  # On Windows it would take the port even from a server that listens.
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, reuse)


def _listen(bound: socket.socket) -> str:
    """Starts to queue connections, so that the URL works from the moment that it is known."""
    _reuse_address(bound, True)  # Connections inherit it, and so let the next server start at once.
    bound.listen()
    host, port, *_ = bound.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class _Server(uvicorn.Server):
    """Refuses the requests that are left when it stops, where uvicorn would crash them."""

    def __init__(self, app: FastAPI) -> None:
        super().__init__(
            uvicorn.Config(
                app, lifespan="off", log_config=None, log_level="warning", access_log=False
            )
        )
        self._admission: Admission = app.state.admission
        self._while_serving = app.state.while_serving

    async def main_loop(self) -> None:
        with self._while_serving():
            await super().main_loop()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(super().shutdown(sockets), self._admission.limits.stop_seconds)
        if count := self._admission.turn_away():
            _logger.warning("Stopping. Unanswered requests, which get a 503: %d.", count)
            await asyncio.wait(self.server_state.tasks, timeout=1)  # For those replies to leave.
