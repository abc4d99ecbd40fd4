"""Turns queries into replies, with a model."""

import collections
from collections.abc import Sequence

from qa_models.answer import Answer
from qa_models.answerer import Answerer, MinScore
from qa_models.errors import InputError
from qa_models.serving.batcher import Batcher, Outcome
from qa_models.serving.explanation import Explanation
from qa_models.serving.schema import Description, Query, Reply

_BATCH_SIZE = 64
_LONG_CHARACTERS = 20_000


class ModelService:
    """Answers about the passage or the story that comes with each question.

    Making one warms the model up, so that the first client waits no longer than the second.

    Args:
        model: What answers.
        min_score: For a query that gives none.
    """

    query_type = Query

    def __init__(self, model: Answerer, min_score: MinScore = "auto") -> None:
        self._model = model
        self._min_score = model.threshold(min_score)
        self.description = Description.of(model)
        # Long texts have a thread of their own, so that no short one waits behind them.
        self._short = Batcher(self._outcomes, _BATCH_SIZE)
        self._long = Batcher(self._outcomes, size=1)
        pair = {"question": "Where is Mary?", "context": "Mary went to the garden."}
        self._outcomes([Query(**pair), Query(**pair, top_k=5, explain=True)])

    async def reply(self, query: Query) -> Reply:
        """Waits for the model's reply. Raises `InputError` for a query that it cannot take."""
        batcher = self._long if query.characters > _LONG_CHARACTERS else self._short
        return await batcher.reply(query)

    def _outcomes(self, queries: Sequence[Query]) -> list[Outcome]:
        outcomes: dict[int, Outcome] = {}
        # A wider search can change the best answer, so queries that differ in top_k run apart.
        groups: dict[int, dict[int, Query]] = collections.defaultdict(dict)
        for index, query in enumerate(queries):
            try:
                self._threshold(query)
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
        reply = Reply.of(ranked, self._threshold(query))
        if query.explain:
            seen = self._model.explain(query.question, query.context)
            reply.explanation = Explanation.of(seen, ranked[: len(reply.answers) or 1])
        return reply

    def _threshold(self, query: Query) -> float:
        given = query.min_score
        return self._min_score if given is None else self._model.threshold(given)
