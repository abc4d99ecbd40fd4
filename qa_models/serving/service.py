"""Turns queries into replies with a model.

Making a service warms it up, so that the first client waits no longer than the second.
"""

import collections
from collections.abc import Sequence

from pydantic import BaseModel

from qa_models.answer import Answer
from qa_models.answerer import Answerer
from qa_models.errors import InputError
from qa_models.serving.batcher import Batcher, Outcome
from qa_models.serving.explanation import Explanation
from qa_models.serving.schema import Description, Query, Reply

_BATCH_SIZE = 64
_LONG_CHARACTERS = 20_000
WARM_UP = Query(question="Where is Mary?", context="Mary went to the garden.")


class ModelService:
    """Answers about the passage or the story that comes with each question."""

    def __init__(self, model: Answerer) -> None:
        self._model = model
        # Long texts have a thread of their own, so that no short one waits behind them.
        self._short = Batcher(self._outcomes, _BATCH_SIZE)
        self._long = Batcher(self._outcomes, size=1)
        self._outcomes([WARM_UP, WARM_UP.model_copy(update={"top_k": 5, "explain": True})])

    def describe(self) -> Description:
        """Says what is served."""
        return Description.of(self._model)

    async def answer(self, query: Query) -> BaseModel:
        """Answers a question about a passage or a story."""
        batcher = self._long if query.characters > _LONG_CHARACTERS else self._short
        return await batcher.reply(query)

    def _outcomes(self, queries: Sequence[Query]) -> list[Outcome]:
        outcomes: dict[int, Outcome] = {}
        # A wider search can change the best answer, so queries that differ in top_k run apart.
        groups: dict[int, dict[int, Query]] = collections.defaultdict(dict)
        for index, query in enumerate(queries):
            try:
                self._model.threshold(query.min_score)
                self._model.check(query.question, query.context)
                groups[query.top_k][index] = query
            except InputError as error:
                outcomes[index] = error
        for top_k, group in groups.items():
            pairs = [(query.question, query.context) for query in group.values()]
            for index, ranked in zip(group, self._model.rank(pairs, top_k), strict=True):
                outcomes[index] = self._reply(group[index], ranked)
        return [outcomes[index] for index in range(len(queries))]

    def _reply(self, query: Query, ranked: Sequence[Answer]) -> Reply:
        reply = Reply.of(ranked, self._model.threshold(query.min_score))
        if query.explain:
            seen = self._model.explain(query.question, query.context)
            reply.explanation = Explanation.of(seen, ranked[: len(reply.answers) or 1])
        return reply
