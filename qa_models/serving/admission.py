"""Decides which requests the server takes on, before their bodies fill its memory."""

import asyncio
import contextlib
import dataclasses
from collections.abc import AsyncIterator

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

_RETRY = {"Retry-After": "1"}


@dataclasses.dataclass(frozen=True)
class Limits:
    """What the server holds at most.

    Attributes:
        body_bytes: In one request. The default fits a million characters, however JSON spells them.
        body_seconds: For a body to arrive, so that a stalled client gives up its place.
        stop_seconds: For the requests in hand to finish, once the server is told to stop.
        requests: Being sent, waiting or being answered.
        queued_bytes: In all of those together.
    """

    body_bytes: int = 16 * 2**20
    body_seconds: float = 60
    stop_seconds: float = 10
    requests: int = 256
    queued_bytes: int = 128 * 2**20


class Admission:
    """Counts the requests in hand. Only the event loop's thread may use it."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._places: set[asyncio.Timeout] = set()  # A request ends when its timeout is made due.
        self._bytes = 0

    @contextlib.asynccontextmanager
    async def admit(self, request: Request) -> AsyncIterator[bytearray]:
        """Gives the request's body and holds its place, or raises the `HTTPException` to send.

        The caller's work is cancelled if the client goes away, or on `turn_away`.
        """
        declared = int(request.headers.get("content-length", 0))
        self._check(declared, self._bytes + declared, len(self._places) + 1)
        body = bytearray()
        place = asyncio.timeout(None)
        self._places.add(place)
        try:
            async with place:
                await self._receive(request, body)
                # After the body, the only message that can come is that the connection is over.
                gone = asyncio.ensure_future(request.receive())
                gone.add_done_callback(lambda _: self._end(place))
                yield body
        except TimeoutError:  # Only a client that is still there reads this.
            raise HTTPException(503, "The server is stopping.", _RETRY) from None
        finally:
            self._places.remove(place)
            self._bytes -= len(body)

    def turn_away(self) -> int:
        """Ends every request in hand with a 503, and returns how many there were."""
        for place in self._places:
            self._end(place)
        return len(self._places)

    def _end(self, place: asyncio.Timeout) -> None:
        if place in self._places and not place.expired():
            place.reschedule(0)

    async def _receive(self, request: Request, body: bytearray) -> None:
        try:
            async with asyncio.timeout(self.limits.body_seconds):
                async for chunk in request.stream():  # A chunked body declares no length.
                    body += chunk
                    self._bytes += len(chunk)
                    self._check(len(body), self._bytes, len(self._places))
        except (TimeoutError, ClientDisconnect):
            reason = f"The body did not arrive within {self.limits.body_seconds:g} seconds."
            raise HTTPException(408, reason, {"Connection": "close"}) from None

    def _check(self, body_bytes: int, queued_bytes: int, requests: int) -> None:
        limits = self.limits
        if body_bytes > limits.body_bytes:
            raise HTTPException(413, f"The body is over the limit of {limits.body_bytes:,} bytes.")
        if requests > limits.requests or queued_bytes > limits.queued_bytes:
            raise HTTPException(503, "The queue is full. Try again shortly.", _RETRY)
