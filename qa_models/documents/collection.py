"""`Documents`: a folder that can be asked."""

from __future__ import annotations

import collections
import functools
import logging
import os
import threading
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from qa_models.answer import FoundAnswer, Hit
from qa_models.answerer import Answerer, MinScore, check_text, check_top_k, threshold_of
from qa_models.documents import libraries
from qa_models.documents.patterns import Choice, Patterns
from qa_models.errors import InputError
from qa_models.loading import load
from qa_models.paths import user_path

if TYPE_CHECKING:
    from qa_models.documents.embeddings import Embedder, EmbeddingIndex
    from qa_models.documents.folder import File, Skip
    from qa_models.documents.index import WordIndex
    from qa_models.squad.answering.reader import SpanReader

_logger = logging.getLogger(__name__)

SEARCHES = "auto", "words", "hybrid"
HITS = 8  # How many passages are read for a question.
MAX_EMBEDDED = 50_000  # Passages, with `search="auto"`.
_MOST_NAMED = 20  # In the log, of the files that are skipped for one cause.
_Path = str | os.PathLike[str]


class Snapshot(NamedTuple):
    """A collection as one refresh left it. A question uses one from start to end.

    `stale` has the sources that questions have since found to be changed or gone.
    """

    listing: tuple[list[File], list[Skip]]
    words: WordIndex
    embeddings: EmbeddingIndex | None
    skipped: list[Skip]
    stale: set[str]

    def is_current(self, source: str) -> bool:
        """Tells whether a file is still as it was read, and says so once if it is not."""
        current = self.words.readings[source].file.is_current()
        if not current and source not in self.stale:
            self.stale.add(source)
            _logger.warning("%s has changed or gone, and is left out until a refresh.", source)
        return current


class Documents:
    """A folder of documents, or one document, indexed and ready to be asked.

    The index is brought up to date here, and by `refresh`. In between, a file that has changed or
    gone is left out of every answer. Threads may share a collection.

    Args:
        path: The folder or the file.
        model: A reader, or what `load` takes to open one. Without it, `careful`.
        index_dir: The folder that indexes are kept in. Without it, the user's cache folder.
        include: Patterns such as `"*.pdf"`. If there are any, only files that fit one are read.
        exclude: Patterns for the files and folders to leave out. Each must fit something.
        search: "words" is BM25, and "hybrid" adds search by meaning. "auto" is "hybrid" for up to
            50,000 passages.
        vectors: A folder with a copy of all-MiniLM-L6-v2, in place of the model hub.
        embedder: An object whose `embed(texts)` stands in for all-MiniLM-L6-v2.

    Attributes:
        path: The folder or the file, as an absolute path.
    """

    def __init__(
        self,
        path: _Path,
        model: Answerer | _Path | None = None,
        index_dir: _Path | None = None,
        *,
        include: Patterns = None,
        exclude: Patterns = None,
        search: str = "auto",
        vectors: _Path | None = None,
        embedder: Embedder | None = None,
    ) -> None:
        libraries.require()
        # The index brings NumPy and tantivy, which `import qa_models` should not wait for.
        from qa_models.documents import cache, folder

        if search not in SEARCHES:
            raise InputError(f"search must be one of {', '.join(SEARCHES)}, not {search!r:.80}.")
        root = user_path(path)
        if not os.fspath(path) or not (root.is_dir() or root.is_file()):
            if not root.exists():
                cache.forget_text(root, index_dir)
            raise InputError(f"There is no folder or file at {os.fspath(path)!r}.")
        self.path = root.resolve() if root.is_dir() else root.absolute()
        self._choice = Choice(self.path, include, exclude)
        self._vectors = None if vectors is None else os.fspath(vectors)
        if model is not None:  # A mistake in it is named before the slow work.
            self.model = _reader(model, self._vectors)
        self._place = cache.place_for(self.path, index_dir)
        self._asked_search, self._embedder = search, embedder
        self._refreshing = threading.Lock()
        self.snapshot = self._index(folder.find(self.path, self._choice), None)
        if not self.passages:
            where = f"{path}, with those patterns" if include or exclude else path
            causes = [f"{source}: {cause}" for source, cause in self.skipped]
            why = f" Skipped {causes[0]}." if len(causes) == 1 else ""
            raise InputError(f"Found no text to read in {where}.{why}")

    @property
    def sources(self) -> list[str]:
        """The files that gave passages, by their paths within the folder, sorted."""
        return list(self.snapshot.words.sources)

    @property
    def files(self) -> int:
        """How many files gave passages."""
        return len(self.snapshot.words.sources)

    @property
    def passages(self) -> int:
        """How many passages they gave."""
        return self.snapshot.words.passages

    @property
    def skipped(self) -> list[Skip]:
        """`(source, cause)` for each file, or part of one, that was not read."""
        return list(self.snapshot.skipped)

    @functools.cached_property
    def model(self) -> SpanReader:
        """The reader. The default one is loaded when it is first needed."""
        return _reader("careful", self._vectors)

    def answer(
        self, question: str, min_score: MinScore = "auto", *, source: _Path | None = None
    ) -> FoundAnswer:
        """Returns the likeliest answer. Its text is empty if it abstains."""
        threshold = self.threshold(min_score)
        found = self.rank(question, self.search(question, source=source), top_k=1)
        return found[0].or_abstain(threshold) if found else FoundAnswer("", 0.0, 0, 0, passage="")

    def candidates(
        self,
        question: str,
        top_k: int = 5,
        min_score: MinScore = "auto",
        *,
        source: _Path | None = None,
    ) -> list[FoundAnswer]:
        """Returns up to `top_k` different answers, best first, none scoring below `min_score`."""
        threshold = self.threshold(min_score)
        found = self.rank(question, self.search(question, source=source), top_k)
        return [answer for answer in found if answer.score >= threshold]

    def search(self, question: str, top_k: int = HITS, *, source: _Path | None = None) -> list[Hit]:
        """Returns up to `top_k` different passages, best first, without reading them.

        `source` limits the search to a file or a folder, by its path within the collection.
        """
        from qa_models.documents.search import search

        self.check(question)
        top_k, now = check_top_k(top_k), self.snapshot
        scope = None if source is None else self._under(source, now)
        while True:
            hits = search(now.words, now.embeddings, question, top_k, scope)
            if all(now.is_current(str(hit.source)) for hit in hits):
                return hits
            scope = list(filter(now.is_current, scope or now.words.sources))

    def rank(self, question: str, hits: list[Hit], top_k: int = 5) -> list[FoundAnswer]:
        """Returns up to `top_k` different answers from the hits of `search`. It never abstains."""
        self.check(question)
        return self.model.rank_hits(question, hits, check_top_k(top_k))

    def refresh(self) -> None:
        """Brings the index up to date. Meanwhile, other threads are answered from the old one."""
        from qa_models.documents import folder

        with self._refreshing:
            old = self.snapshot
            found, skips = folder.find(self.path, self._choice)
            # What a pattern kept out may have been renamed, and must not come in as new.
            if self._choice.idle(self._choice.exclude):
                found = [file for file in found if file.source in old.words.readings]
                cause = "an exclude pattern no longer fits anything, so no new file is read"
                skips = [skip for skip in skips if skip in old.listing[1]]
                skips.append(folder.Skip(".", cause))
            retry = (one.passing and one.file.opens() for one in old.words.readings.values())
            if (found, skips) != old.listing or any(retry):
                self.snapshot = self._index((found, skips), old)
            else:
                old.stale.clear()  # They were out of reach only for a moment.

    def holds(self, path: _Path) -> bool:
        """Tells whether a path leads to one of the documents, whether or not it could be read."""
        target = user_path(path)
        documents = (file.path for file in self.snapshot.listing[0])
        return target.exists() and any(one.exists() and one.samefile(target) for one in documents)

    def check(self, question: str, *, source: _Path | None = None) -> None:
        """Raises the `ValueError` that `answer` would raise for these, and runs nothing."""
        check_text("question", question, Answerer.max_question_characters)
        if all(unicodedata.category(character)[0] in "CMZ" for character in question):
            raise InputError("The question is empty.")  # None of those can be seen alone.
        if source is not None:
            self._under(source, self.snapshot)

    def threshold(self, min_score: MinScore = "auto") -> float:
        """Returns the score below which the collection abstains under `min_score`."""
        return threshold_of(min_score, self.model.hit_thresholds)

    def _index(self, listing: tuple[list[File], list[Skip]], old: Snapshot | None) -> Snapshot:
        from qa_models.documents import cache, embeddings, folder, indexing

        found, skips = listing
        with cache.held(self._place):
            earlier = old.words.readings.values() if old else ()
            words = indexing.update(self._place / cache.WORDS, found, earlier)
            unread = [(name, cause) for name, r in words.readings.items() for cause in r.unread]
            skipped = sorted([*skips, *map(folder.Skip._make, unread)], key=lambda s: s.source)
            _log_skipped(set(skipped).difference(old.skipped if old else ()))
            if not (old.embeddings if old else self._embeds(words.passages)):
                return Snapshot(listing, words, None, skipped, set())
            self._embedder = self._embedder or _sentence_embedder(self._vectors)
            # Neither a pattern that is tried once nor a folder that is out of reach for a moment
            # must cost the embeddings of all that it hides.
            prune = bool(found) and not (self._choice.include or self._choice.exclude)
            vectors = embeddings.EmbeddingIndex(self._place, words, self._embedder, prune=prune)
            return Snapshot(listing, words, vectors, skipped, set())

    def _embeds(self, passages: int) -> bool:
        if self._asked_search == "auto" and passages > MAX_EMBEDDED:
            _logger.warning(
                "Searching by words alone, since embedding %s passages would be slow. "
                "Set search to hybrid to search by meaning too.",
                f"{passages:,}",
            )
            return False
        return passages > 0 and self._asked_search != "words"

    def _under(self, source: _Path, now: Snapshot) -> list[str]:
        """Returns the sources that a file's or a folder's path stands for."""
        if not isinstance(source, str | os.PathLike):
            raise InputError(f"source must be text, not {type(source).__name__}.")
        text = os.fspath(source)
        names = [Path(text).as_posix(), Path(text.replace("\\", "/")).as_posix()] if text else []
        typed = Path(os.path.abspath(user_path(text)))  # noqa: PTH100
        top = self.path.parent if self.path.is_file() else self.path
        if top in typed.parents:
            names.append(typed.relative_to(top).as_posix())
        for name in names:
            within = unicodedata.normalize("NFC", "" if name == "." else f"{name}/")
            plain = ((one, unicodedata.normalize("NFC", f"{one}/")) for one in now.words.sources)
            if under := [one for one, path in plain if path.startswith(within)]:
                return under
        why = "".join(f" It was skipped: {cause}." for at, cause in now.skipped if at in names)
        raise InputError(f"The source {text!r:.200} names no file or folder that is indexed.{why}")


def _log_skipped(skipped: Iterable[Skip]) -> None:
    by_cause = collections.defaultdict(list)
    for source, cause in sorted(skipped):
        by_cause[cause].append(source)
    for cause, sources in by_cause.items():
        more = f" and {len(sources) - _MOST_NAMED:,} more" * (len(sources) > _MOST_NAMED)
        _logger.warning("Skipped %s%s: %s.", ", ".join(sources[:_MOST_NAMED]), more, cause)


def _reader(model: Answerer | _Path, vectors: str | None) -> SpanReader:
    reader = model if isinstance(model, Answerer) else load(model, vectors=vectors)
    if reader.dataset != "squad":
        raise InputError("A bAbI model answers about one story. Use a reader for documents.")
    return cast("SpanReader", reader)


def _sentence_embedder(vectors: str | None) -> Embedder:
    from qa_models.squad.runtime.sentence_embedder import SentenceEmbedder

    return SentenceEmbedder(vectors)
