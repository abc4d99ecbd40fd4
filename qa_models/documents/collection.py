"""`Documents`: a folder that can be asked."""

from __future__ import annotations

import functools
import logging
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from qa_models import ranking
from qa_models.answer import FoundAnswer, Hit
from qa_models.answerer import Answerer, MinScore, check_text, check_top_k
from qa_models.documents import libraries
from qa_models.errors import InputError
from qa_models.loading import load
from qa_models.paths import user_path

if TYPE_CHECKING:
    from qa_models.documents.meanings import Embedder

_logger = logging.getLogger(__name__)

SEARCHES = "auto", "words", "hybrid"
MAX_EMBEDDED = 50_000  # Passages, with `search="auto"`.
_Path = str | os.PathLike[str]


class Documents:
    """A folder of documents, or one document, indexed and ready to be asked.

    The index is brought up to date here, once. Files that cannot be read are named in the log.

    Args:
        path: The folder or the file.
        model: A reader, or what `load` takes to open one. Without it, `careful`.
        index_dir: The folder that indexes are kept in. Without it, the user's cache folder.
        include: Patterns such as `"*.pdf"`. If there are any, only files that fit one are read.
        exclude: Patterns for the files and folders to leave out.
        search: "words" is BM25, and "hybrid" adds search by meaning. "auto" is "hybrid" for up to
            50,000 passages.
        vectors: A folder with a copy of all-MiniLM-L6-v2, in place of the model hub.
        embedder: An object whose `embed(texts)` stands in for all-MiniLM-L6-v2.

    Attributes:
        files: How many files gave passages.
        passages: How many passages they gave.
    """

    def __init__(
        self,
        path: _Path,
        model: Answerer | _Path | None = None,
        index_dir: _Path | None = None,
        *,
        include: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        search: str = "auto",
        vectors: _Path | None = None,
        embedder: Embedder | None = None,
    ) -> None:
        libraries.require()
        # These bring NumPy and tantivy, which `import qa_models` should not wait for.
        from qa_models.documents import cache, folder, index, meanings

        if search not in SEARCHES:
            raise InputError(f"search must be one of {', '.join(SEARCHES)}, not {search!r:.80}.")
        root = user_path(path)
        if not os.fspath(path) or not (root.is_dir() or root.is_file()):
            raise InputError(f"There is no folder or file at {os.fspath(path)!r}.")
        root = root.resolve() if root.is_dir() else root.absolute()
        self._vectors = None if vectors is None else os.fspath(vectors)
        if model is not None:  # A mistake in it is named before the slow work.
            self.model = _reader(model, self._vectors)
        include, exclude = _patterns(include), _patterns(exclude)

        self._meanings = None
        with cache.held(root, index_dir) as place:
            self._words = index.WordIndex(place / "words")
            self._words.update(folder.find(root, include, exclude))
            self.files, self.passages = self._words.files, self._words.passages
            if not self.passages:
                where = f"{path}, with those patterns" if include or exclude else path
                raise InputError(
                    f"Found no text to read in {where}. The formats are text, Markdown, "
                    "reStructuredText, HTML, PDF, Word (.docx) and JSON Lines."
                )
            if search == "auto" and self.passages > MAX_EMBEDDED:
                _logger.warning(
                    "Searching by words alone, since embedding %s passages would be slow. "
                    "Set search to hybrid to search by meaning too.",
                    f"{self.passages:,}",
                )
            elif search != "words":
                embedder = embedder or _sentence_embedder(self._vectors)
                file = place / f"{type(embedder).__name__}.sqlite"
                # A pattern that is tried once must not cost the embeddings of all that it hides.
                prune = not (include or exclude)
                self._meanings = meanings.MeaningIndex(file, self._words, embedder, prune=prune)

    @functools.cached_property
    def model(self) -> Answerer:
        """The reader. The default one is loaded when it is first needed."""
        return _reader("careful", self._vectors)

    def answer(self, question: str, min_score: MinScore = "auto") -> FoundAnswer:
        """Returns the likeliest answer. Its text is empty if it abstains."""
        threshold = self.threshold(min_score)
        found = self.rank(question, self.search(question), top_k=1)
        return found[0].or_abstain(threshold) if found else FoundAnswer("", 0.0, 0, 0, passage="")

    def candidates(
        self, question: str, top_k: int = 5, min_score: MinScore = "auto"
    ) -> list[FoundAnswer]:
        """Returns up to `top_k` different answers, best first, none scoring below `min_score`."""
        threshold = self.threshold(min_score)
        found = self.rank(question, self.search(question), top_k)
        return [answer for answer in found if answer.score >= threshold]

    def search(self, question: str, top_k: int = ranking.HITS) -> list[Hit]:
        """Returns up to `top_k` different passages, best first, without reading them."""
        from qa_models.documents.search import search

        self.check(question)
        return search(self._words, self._meanings, question, check_top_k(top_k))

    def rank(self, question: str, hits: list[Hit], top_k: int = 5) -> list[FoundAnswer]:
        """Returns up to `top_k` different answers from the hits of `search`. It never abstains."""
        self.check(question)
        clues = ranking.by_score([hit.score for hit in hits], self._search)
        return ranking.read(self.model, question, hits, clues, self._mix, check_top_k(top_k))

    def check(self, question: str) -> None:
        """Raises `ValueError` for a question that is not text, is empty or is too long."""
        check_text("question", question, Answerer.max_question_characters)

    def threshold(self, min_score: MinScore = "auto") -> float:
        """Returns the score below which the collection abstains under `min_score`."""
        return self._mix.threshold(self.model, min_score)

    @functools.cached_property
    def _mix(self) -> ranking.Mix:
        return ranking.mix_for(self.model, self._search)

    @property
    def _search(self) -> ranking.Search:
        return "words" if self._meanings is None else "hybrid"


def _reader(model: Answerer | _Path, vectors: str | None) -> Answerer:
    reader = model if isinstance(model, Answerer) else load(model, vectors=vectors)
    if reader.dataset != "squad":
        raise InputError("A bAbI model answers about one story. Use a reader for documents.")
    return reader


def _patterns(given: str | Iterable[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


def _sentence_embedder(vectors: str | None) -> Embedder:
    from qa_models.squad.sentences import SentenceEmbedder

    return SentenceEmbedder(vectors)
