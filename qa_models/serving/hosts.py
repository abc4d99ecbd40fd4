"""Refuses requests that were addressed to another host.

A web page can point its own name at 127.0.0.1 (DNS rebinding), and its scripts may then read this
server's replies. Their requests still carry that name in the `Host` header.
"""

import re
from collections.abc import Sequence

from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from qa_models.errors import InputError

_LOOPBACK = "localhost", "127.0.0.1", "[::1]"
_TYPED_HOST = re.compile(
    r"(https?://)?(?P<host>\*|(\*\.)?[\w.-]+|\[[\da-f:.]+\])(:\d+)?/?", re.ASCII | re.IGNORECASE
)
_REFUSAL = "The Host header names a host that is not allowed. Give it to serve's --allow_host."


def host_pattern(typed: str) -> str:
    """Returns a name, an address or a site's URL as a `Host` header spells it, with no port."""
    typed = typed.strip().partition("%")[0]  # Nor does it carry an IPv6 address's zone.
    if not (match := _TYPED_HOST.fullmatch(typed) or _TYPED_HOST.fullmatch(f"[{typed}]")):
        raise InputError(
            f"{typed!r} is not a host. Write it as qa.example.com, *.example.com or 192.0.2.7."
        )
    return match["host"]


class HostCheck:
    """Starlette's check, with a refusal in JSON that says how to allow the host."""

    def __init__(self, app: ASGIApp, hosts: Sequence[str]) -> None:
        self._app, self._hosts = app, [*_LOOPBACK, *hosts]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def accept(scope: Scope, receive: Receive, _: Send) -> None:
            await self._app(scope, receive, send)

        async def refuse(message: Message) -> None:
            if message["type"] == "http.response.start":
                await JSONResponse({"detail": _REFUSAL}, 400)(scope, receive, send)

        await TrustedHostMiddleware(accept, self._hosts, www_redirect=False)(scope, receive, refuse)
