"""Turns queries into replies, with a model or with a collection of documents.

Making a service warms it up, so that the first client waits no longer than the second.
"""

import collections
from collections.abc import Sequence

from qa_models.answer import Answer
from qa_models.answerer import Answerer, check_min_score
from qa_models.documents.collection import Documents
from qa_models.errors import InputError
from qa_models.serving.batcher import Batcher, Outcome
from qa_models.serving.explanation import Explanation
from qa_models.serving.schema import (
    Collection,
    Description,
    DocumentsReply,
    Hit,
    Query,
    Question,
    Reply,
)

_BATCH_SIZE = 64
_LONG_CHARACTERS = 20_000
_WARM_UP = Query(question="Where is Mary?", context="Mary went to the garden.")


class ModelService:
    """Answers about the passage or the story that comes with each question."""

    query_type, reply_type = Query, Reply

    def __init__(self, model: Answerer) -> None:
        self._model = model
        self.description = Description.of(model)
        # Long texts have a thread of their own, so that no short one waits behind them.
        self._short = Batcher(self._outcomes, _BATCH_SIZE)
        self._long = Batcher(self._outcomes, size=1)
        self._outcomes([_WARM_UP, _WARM_UP.model_copy(update={"top_k": 5, "explain": True})])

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


class DocumentsService:
    """Answers from a collection. A question's passages are already a batch for the model."""

    query_type, reply_type = Question, DocumentsReply

    def __init__(self, documents: Documents) -> None:
        self._documents = documents
        self.description = about = Description.of(documents.model)
        about.thresholds = {
            name: documents.threshold(check_min_score(name)) for name in about.thresholds
        }
        about.documents = Collection(files=documents.files, passages=documents.passages)
        self._batcher: Batcher[Question] = Batcher(
            lambda queries: [self._reply(query) for query in queries], size=1
        )
        documents.search(_WARM_UP.question)
        documents.model.read(_WARM_UP.question, [_WARM_UP.context])  # The search may find nothing.

    async def reply(self, query: Question) -> Reply:
        """Waits for the reply. Raises `InputError` for a query that cannot be taken."""
        return await self._batcher.reply(query)

    def _reply(self, query: Question) -> DocumentsReply:
        threshold = self._documents.threshold(query.min_score)
        hits = self._documents.search(query.question)
        reply = DocumentsReply.of(
            self._documents.rank(query.question, hits, query.top_k), threshold
        )
        used = {answer.passage for answer in reply.answers}
        reply.passages = [Hit.model_validate(hit) for hit in hits if hit.passage not in used]
        return reply
