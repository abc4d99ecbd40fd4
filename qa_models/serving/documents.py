"""Turns queries into replies with a collection of documents."""

import datetime
from collections.abc import Callable, Sequence
from typing import Any

from pydantic import BaseModel

from qa_models import answer
from qa_models.answerer import check_min_score
from qa_models.documents.collection import Documents
from qa_models.errors import InputError
from qa_models.serving import schema
from qa_models.serving.batcher import Batcher
from qa_models.serving.service import WARM_UP
from qa_models.serving.watcher import Watcher

# Passages that gave no answer are close if the best hit or the best guess scores this much.
CLOSE_HIT = 0.23
CLOSE_GUESS = 0.1
TEXT_PASSAGES = 400  # Of a file, in one reply.


class DocumentsService:
    """Answers from a collection. A question's passages are already a batch for the model."""

    def __init__(self, documents: Documents) -> None:
        self._documents = documents
        self.watcher = Watcher(documents)
        self._answers = _in_turn(self._answer)
        # These have threads of their own, so that they never wait for the reader.
        self._searches = _in_turn(self._search)
        self._texts = _in_turn(self._text)
        documents.search(WARM_UP.question)
        hit = answer.Hit(passage=WARM_UP.context, score=1)  # The search may find nothing.
        documents.rank(WARM_UP.question, [hit])

    def describe(self) -> schema.Description:
        """Says what is served."""
        documents = self._documents
        about = schema.Description.of(documents.model)
        about.thresholds = {n: documents.threshold(check_min_score(n)) for n in about.thresholds}
        about.documents = schema.Collection(files=documents.files, passages=documents.passages)
        return about

    def folder(self, unless_version: str | None = None) -> schema.Folder:
        """Lists the files that were read and those that were not, unless you have this version."""
        now = self._documents.snapshot
        readings = [now.words.readings[source] for source in now.words.sources]
        folder = schema.Folder(
            name=self._documents.path.name.encode(errors="replace").decode(),
            version=f"{hash((*(one.id for one in readings), *now.skipped)):x}",
            checked_at=_moment(self.watcher.checked_at),
            problem=self.watcher.problem,
        )
        if folder.version != unless_version:
            folder.files = [
                schema.File(source=r.file.source, passages=r.passages, read_at=_moment(r.time))
                for r in readings
            ]
            folder.skipped = [schema.Skip(**skip._asdict()) for skip in now.skipped]
        return folder

    async def answer(self, query: schema.DocumentsQuestion) -> BaseModel:
        """Answers a question from the documents."""
        return await self._answers.reply(query)

    async def search(self, query: schema.Search) -> BaseModel:
        """Gives the passages that fit a question best, without reading them."""
        return await self._searches.reply(query)

    async def text(self, query: schema.TextQuery) -> BaseModel:
        """Gives a file's text as it was indexed, and never the file itself."""
        return await self._texts.reply(query)

    def _answer(self, query: schema.DocumentsQuestion) -> schema.DocumentsReply:
        documents, now = self._documents, self._documents.snapshot
        threshold = documents.threshold(query.min_score)
        hits = documents.search(query.question, source=query.source)
        ranked = documents.rank(query.question, hits, query.top_k)
        reply = schema.DocumentsReply.of(ranked, threshold)
        used = {(each.source, each.heading, each.passage) for each in reply.answers}
        unused = (hit for hit in hits if (hit.source, hit.heading, hit.passage) not in used)
        reply.passages = list(map(schema.Hit.model_validate, unused))
        if hits and not reply.answers:
            reply.close = is_close(hits, ranked)
        if changed := sorted(now.stale):
            reply.changed = changed
            self.watcher.wake()
        return reply

    def _search(self, query: schema.Search) -> schema.Hits:
        hits = self._documents.search(query.question, query.top_k, source=query.source)
        return schema.Hits.model_validate({"hits": hits})

    def _text(self, query: schema.TextQuery) -> schema.Text:
        from qa_models.documents.index import key_of  # A server of one model has no tantivy.

        now, source = self._documents.snapshot, query.source
        if source not in now.words.sources:
            raise InputError(f"The source {source!r:.200} names no file that is indexed.")
        if not now.is_current(source):
            raise InputError(f"{source} has changed or gone since it was read. Try again shortly.")
        start, found = query.start, None
        if query.passage is not None:
            key = key_of(answer.Passage(passage=query.passage, heading=query.heading))
            for match in now.words.find([source], key)[:1]:
                start = max(match.position - TEXT_PASSAGES // 2, 0)
                found = match.position - start
        passages = now.words.stretch(source, start, start + TEXT_PASSAGES)
        total = now.words.readings[source].passages
        return schema.Text.model_validate(
            {"passages": passages, "start": start, "total": total, "found": found}
        )


def is_close(hits: Sequence[answer.Hit], guesses: Sequence[answer.Answer]) -> bool:
    """Tells passages that are on a question's subject from those that are merely the least far."""
    best_guess = max((guess.score for guess in guesses), default=0)
    return hits[0].score >= CLOSE_HIT or best_guess >= CLOSE_GUESS


def _in_turn(reply: Callable[[Any], BaseModel]) -> Batcher[Any]:
    return Batcher(lambda queries: list(map(reply, queries)), size=1)


def _moment(seconds: float) -> datetime.datetime:
    return datetime.datetime.fromtimestamp(int(seconds), datetime.UTC)
