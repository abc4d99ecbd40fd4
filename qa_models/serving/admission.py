"""Decides which requests the server takes on, before their bodies fill its memory."""

import asyncio
import contextlib
import dataclasses
from collections.abc import AsyncIterator

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect


@dataclasses.dataclass(frozen=True)
class Limits:
    """What the server holds at most.

    Attributes:
        body_bytes: In one request. The default fits a million characters, however JSON spells them.
        body_seconds: For a body to arrive, so that a stalled client gives up its place.
        requests: Being sent, waiting or being answered.
        queued_bytes: In all of those together.
    """

    body_bytes: int = 16 * 2**20
    body_seconds: float = 60
    requests: int = 256
    queued_bytes: int = 128 * 2**20


class Admission:
    """Counts the requests in hand. Only the event loop's thread may use it."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._requests = 0
        self._bytes = 0

    @contextlib.asynccontextmanager
    async def admit(self, request: Request) -> AsyncIterator[bytearray]:
        """Gives the request's body and holds its place, or raises the `HTTPException` to send."""
        declared = int(request.headers.get("content-length", 0))
        self._check(declared, self._bytes + declared, self._requests + 1)
        body = bytearray()
        self._requests += 1
        try:
            await self._receive(request, body)
            yield body
        finally:
            self._requests -= 1
            self._bytes -= len(body)

    async def _receive(self, request: Request, body: bytearray) -> None:
        try:
            async with asyncio.timeout(self._limits.body_seconds):
                async for chunk in request.stream():  # A chunked body declares no length.
                    body += chunk
                    self._bytes += len(chunk)
                    self._check(len(body), self._bytes, self._requests)
        except (TimeoutError, ClientDisconnect):
            reason = f"The body did not arrive within {self._limits.body_seconds:g} seconds."
            raise HTTPException(408, reason, {"Connection": "close"}) from None

    def _check(self, body_bytes: int, queued_bytes: int, requests: int) -> None:
        limits = self._limits
        if body_bytes > limits.body_bytes:
            raise HTTPException(413, f"The body is over the limit of {limits.body_bytes:,} bytes.")
        if requests > limits.requests or queued_bytes > limits.queued_bytes:
            raise HTTPException(503, "The queue is full. Try again shortly.", {"Retry-After": "1"})
