"""Finds a question's passages by words and by meaning, and gives copies one place."""

from qa_models.answer import Hit, Passage
from qa_models.documents.embeddings import EmbeddingIndex
from qa_models.documents.index import DEEPEST, Scope, WordIndex, searched_text

MEANING_WEIGHT = 0.6  # Chosen on the validation questions of `experiments.documents.fit`.
_DEPTH = 4  # Each search offers this many passages for each one wanted.
_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def search(
    words: WordIndex, embeddings: EmbeddingIndex | None, question: str, top_k: int, scope: Scope
) -> list[Hit]:
    """Returns up to `top_k` different passages, best first."""
    passages = words.passages if scope is None else sum(words.readings[s].passages for s in scope)
    depth = min(_DEPTH * max(top_k, 8), passages)
    while depth:
        hits, exhausted = _search_to_depth(words, embeddings, question, top_k, scope, depth)
        if len(hits) == top_k or exhausted or depth >= min(passages, DEEPEST):
            return hits
        depth *= _DEPTH  # Copies took the places.
    return []


def _search_to_depth(
    words: WordIndex,
    embeddings: EmbeddingIndex | None,
    question: str,
    top_k: int,
    scope: Scope,
    depth: int,
) -> tuple[list[Hit], bool]:
    """Returns the hits, and whether a deeper search would find no more."""
    matches = words.search(question, depth, scope)
    scores = {match.key: share for share, match in reversed(matches)}
    best_copies = {match.key: match for _, match in reversed(matches)}
    if embeddings is not None:
        cosines = embeddings.search(question, depth, scope, also=list(scores))
        # A passage that BM25 did not list scores below the last one that it did.
        unlisted = 0.8 * min(scores.values()) if len(matches) >= depth else 0.0
        scores = {
            key: MEANING_WEIGHT * min(max(cosine, 0), 1)
            + (1 - MEANING_WEIGHT) * scores.get(key, unlisted)
            for key, cosine in cosines.items()
        }

    hits: dict[tuple[str, ...], Hit] = {}
    for key in sorted(scores, key=lambda key: (-scores[key], key)):
        passage = words.passage(best_copies.get(key) or words.find(scope, key)[0])
        hits.setdefault(_wording(passage), Hit(**vars(passage), score=scores[key]))
        if len(hits) == top_k:
            break
    return list(hits.values()), embeddings is None and len(matches) < depth


def _wording(passage: Passage) -> tuple[str, ...]:
    """Returns what copies share, whatever their format. Any other difference may be a fact."""
    return tuple(searched_text(passage).translate(_QUOTES).split())
