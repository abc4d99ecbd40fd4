"""Gives the model together the requests that arrive together."""

import asyncio
import collections
import concurrent.futures
from collections.abc import Sequence

from qa_models.answer import Answer
from qa_models.answerer import Answerer
from qa_models.serving.schema import Explanation, Query, Reply

# A batch's replies all leave when it ends, so these bound how long a request waits for its mates.
_MAX_BATCH_QUERIES = 64
_MAX_BATCH_CHARACTERS = 200_000


class Batcher:
    """Runs the model on one thread of its own, so the server stays free to take requests.

    No request waits for company: a batch is whatever arrived while the one before was running.
    """

    def __init__(self, model: Answerer) -> None:
        self._model = model
        self._thread = concurrent.futures.ThreadPoolExecutor(1, thread_name_prefix="model")
        self._waiting: collections.deque[tuple[Query, asyncio.Future[Reply]]] = collections.deque()
        self._draining: asyncio.Task[None] | None = None

    async def reply(self, query: Query) -> Reply:
        """Returns what `query` would get alone, or raises what it would raise alone."""
        future: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._waiting.append((query, future))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return await future

    async def _drain(self) -> None:
        while self._waiting:
            queries, futures = zip(*self._take_batch(), strict=True)
            outcomes = await asyncio.wrap_future(self._thread.submit(self._answer, queries))
            for future, outcome in zip(futures, outcomes, strict=True):
                if future.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    future.set_exception(outcome)
                else:
                    future.set_result(outcome)

    def _take_batch(self) -> list[tuple[Query, asyncio.Future[Reply]]]:
        batch = [self._waiting.popleft()]
        characters = len(batch[0][0].context)
        while self._waiting and len(batch) < _MAX_BATCH_QUERIES:
            characters += len(self._waiting[0][0].context)
            if characters > _MAX_BATCH_CHARACTERS:
                break
            batch.append(self._waiting.popleft())
        return batch

    def _answer(self, queries: Sequence[Query]) -> list[Reply | Exception]:
        outcomes: dict[int, Reply | Exception] = {}
        # A wider search can change the best answer, so queries that differ in top_k run apart.
        groups = collections.defaultdict(list)
        for index, query in enumerate(queries):
            try:
                self._model.check(query.question, query.context)
                groups[query.top_k].append(index)
            except Exception as error:
                outcomes[index] = error
        for group in groups.values():
            outcomes.update(zip(group, self._rank([queries[i] for i in group]), strict=True))
        return [outcomes[index] for index in range(len(queries))]

    def _rank(self, queries: Sequence[Query]) -> list[Reply | Exception]:
        try:
            pairs = [(query.question, query.context) for query in queries]
            ranked = self._model.rank(pairs, queries[0].top_k)
            return [self._reply(*each) for each in zip(queries, ranked, strict=True)]
        except Exception as error:
            if len(queries) == 1:
                return [error]
        # Any one of them may be at fault, and it must not fail the others.
        return [outcome for query in queries for outcome in self._rank([query])]

    def _reply(self, query: Query, answers: Sequence[Answer]) -> Reply:
        seen = self._model.explain(query.question, query.context) if query.explain else None
        return Reply.model_validate(
            {
                "answers": [answer for answer in answers if answer.score >= query.min_score],
                "explanation": seen and Explanation.of(seen),
            }
        )
