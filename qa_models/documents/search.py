"""Finds a question's passages by words and by meaning, and gives copies one place."""

import re

from qa_models.answer import Hit
from qa_models.documents.index import WordIndex
from qa_models.documents.meanings import MeaningIndex

MEANING_WEIGHT = 0.6  # Chosen on the validation questions of `experiments.documents.fit`.
_DEPTH = 4  # Each search offers this many passages for each one wanted.
_DEEPEST = 20_000
_COPIED = 0.8  # Of a passage's runs of three words, when it counts as a copy of a better hit.


def search(words: WordIndex, meanings: MeaningIndex | None, question: str, top_k: int) -> list[Hit]:
    """Returns up to `top_k` different passages, best first."""
    depth = min(_DEPTH * max(top_k, 8), words.passages)
    while True:
        hits, exhausted = _search_to_depth(words, meanings, question, top_k, depth)
        if len(hits) == top_k or exhausted or depth >= min(words.passages, _DEEPEST):
            return hits
        depth *= _DEPTH  # Copies took the places.


def _search_to_depth(
    words: WordIndex, meanings: MeaningIndex | None, question: str, top_k: int, depth: int
) -> tuple[list[Hit], bool]:
    """Returns the hits, and whether a deeper search would find no more."""
    matches = words.search(question, depth)
    scores = {key: share for key, share, _ in reversed(matches)}
    addresses = {key: address for key, _, address in reversed(matches)}
    if meanings is not None:
        cosines = meanings.search(question, depth, also=list(scores))
        # A passage that BM25 did not list scores below the last one that it did.
        unlisted = 0.8 * min(scores.values()) if len(matches) == depth else 0.0
        scores = {
            key: MEANING_WEIGHT * min(max(cosine, 0), 1)
            + (1 - MEANING_WEIGHT) * scores.get(key, unlisted)
            for key, cosine in cosines.items()
        }
        addresses = {key: addresses.get(key) or meanings.addresses[key] for key in scores}

    hits: list[Hit] = []
    kept: list[_Wording] = []
    for key in sorted(scores, key=lambda key: (-scores[key], key)):
        passage = words.passage(addresses[key])
        wording = _Wording(passage.passage, passage.heading or "")
        if not any(wording.repeats(better) for better in kept):
            kept.append(wording)
            hits.append(Hit(**vars(passage), score=scores[key]))
            if len(hits) == top_k:
                break
    return hits, meanings is None and len(matches) < depth


def word_runs(text: str) -> set[tuple[str, ...]]:
    """Returns each run of three words, which is the same whatever format a text was saved in."""
    words = re.findall(r"[^\W_]+", text.lower())
    return set(zip(words, words[1:], words[2:], strict=False)) or {tuple(words)}


class _Wording:
    """What a passage says."""

    def __init__(self, text: str, heading: str) -> None:
        self.runs = word_runs(text)
        self.words = {word for run in self.runs for word in run}
        # Not every format of one text marks its headings.
        self.facts = self.words.difference(re.findall(r"[^\W\d_]+", heading.lower()))

    def repeats(self, other: "_Wording") -> bool:
        """Tells whether this adds nothing to `other`. One new word is enough to add something."""
        shared = len(self.runs & other.runs)
        return shared >= _COPIED * len(self.runs) and self.facts <= other.words
