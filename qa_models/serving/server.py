"""Runs the app on a socket."""

import contextlib
import ipaddress
import logging
import socket
import threading
from collections.abc import Iterator

import uvicorn
from fastapi import FastAPI

from qa_models.errors import InputError

_logger = logging.getLogger(__name__)


@contextlib.contextmanager
def bind(host: str, port: int) -> Iterator[socket.socket]:
    """Takes the address. Connections to it are refused until a server starts on it."""
    with contextlib.ExitStack() as stack:
        try:
            family, kind, protocol, _, address = socket.getaddrinfo(
                host, port, type=socket.SOCK_STREAM
            )[0]
            # asyncio turns off Nagle's delay only on a socket that names TCP as its protocol.
            bound = stack.enter_context(socket.socket(family, kind, protocol))
            bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            bound.bind(address)
        except (OSError, UnicodeError) as error:
            reason = getattr(error, "strerror", "that is not a host's name")
            raise InputError(
                f"Cannot listen on {host}, port {port}: {reason}. Change --host or --port."
            ) from None
        yield bound


def serve(app: FastAPI, bound: socket.socket) -> None:
    """Serves until Ctrl-C or SIGTERM, and then finishes the requests in hand."""
    if not ipaddress.ip_address(bound.getsockname()[0]).is_loopback:
        _logger.warning("Anyone who can reach this machine can ask: there is no password or TLS.")
    _logger.info("Serving on %s (Ctrl-C stops it).", _listen(bound))
    _server(app).run([bound])


@contextlib.contextmanager
def in_background(app: FastAPI) -> Iterator[str]:
    """Serves from another thread on a free loopback port, and gives the URL."""
    with bind("127.0.0.1", 0) as bound:
        url, server = _listen(bound), _server(app)
        thread = threading.Thread(target=server.run, args=([bound],), daemon=True)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def _listen(bound: socket.socket) -> str:
    """Starts to queue connections, so that the URL works from the moment that it is known."""
    bound.listen()
    host, port, *_ = bound.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _server(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app, log_config=None, log_level="warning", access_log=False, timeout_graceful_shutdown=10
    )
    return uvicorn.Server(config)
