"""Gives the model together the requests that arrive together."""

import asyncio
import concurrent.futures
import itertools
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from pydantic import BaseModel

from qa_models.serving.schema import Body

_Query = TypeVar("_Query", bound=Body)
Outcome = BaseModel | Exception

# A batch's replies all leave when it ends, so this bounds how long a request waits for its mates.
_MAX_BATCH_CHARACTERS = 100_000


class Batcher(Generic[_Query]):
    """Runs `answer` on one thread of its own, so the server stays free to take requests.

    No request waits for company: a batch is whatever arrived while the one before was running,
    up to `size` queries.
    """

    def __init__(self, answer: Callable[[Sequence[_Query]], Sequence[Outcome]], size: int) -> None:
        self._answer, self._size = answer, size
        self._thread = concurrent.futures.ThreadPoolExecutor(1, thread_name_prefix="model")
        self._waiting: dict[asyncio.Future[Outcome], _Query] = {}
        self._draining: asyncio.Task[None] | None = None

    async def reply(self, query: _Query) -> BaseModel:
        """Returns or raises what `query` would alone. Cancelling takes it out of the queue."""
        future: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        self._waiting[future] = query
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        try:
            outcome = await future
        finally:
            self._waiting.pop(future, None)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def _drain(self) -> None:
        while self._waiting:
            futures = self._next_batch()
            queries = [self._waiting.pop(future) for future in futures]
            outcomes = await asyncio.wrap_future(self._thread.submit(self._outcomes, queries))
            for future, outcome in zip(futures, outcomes, strict=True):
                if not future.cancelled():
                    future.set_result(outcome)

    def _next_batch(self) -> list[asyncio.Future[Outcome]]:
        totals = itertools.accumulate(query.characters for query in self._waiting.values())
        fitting = sum(total <= _MAX_BATCH_CHARACTERS for total in totals)
        return list(self._waiting)[: min(max(fitting, 1), self._size)]

    def _outcomes(self, queries: Sequence[_Query]) -> Sequence[Outcome]:
        try:
            return self._answer(queries)
        except Exception as error:
            if len(queries) == 1:
                return [error]
        # Any one of them may be at fault, and it must not fail the others.
        return [outcome for query in queries for outcome in self._outcomes([query])]
