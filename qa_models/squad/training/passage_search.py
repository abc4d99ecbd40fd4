"""Finds the training passages that a search engine would give for a question."""

from collections.abc import Sequence

import numpy as np

from qa_models.squad.text.features import Text

_K1, _B = 0.9, 0.4
_COMMON = 0.05  # A stem that more of the passages have says little, and costs the most time.


class PassageSearch:
    """BM25 over the stems that the features already hold."""

    def __init__(self, passages: Sequence[Text]) -> None:
        self._passages = passages
        counted = [np.unique(passage.stems, return_counts=True) for passage in passages]
        stems, counts = map(np.concatenate, zip(*counted, strict=True))
        owners = np.repeat(np.arange(len(passages)), [len(stems) for stems, _ in counted])
        lengths = np.array([len(passage.words) for passage in passages])
        weights = counts / (counts + _K1 * (1 - _B + _B * lengths[owners] / lengths.mean()))
        order = np.argsort(stems, kind="stable")
        self._stems, self._owners, self._weights = stems[order], owners[order], weights[order]

    def best(self, question: Text, count: int) -> list[Text]:
        """Returns the passages that are most like the question, best first."""
        scores = np.zeros(len(self._passages))
        for stem in np.unique(question.stems):
            held = slice(self._stems.searchsorted(stem), self._stems.searchsorted(stem, "right"))
            holders = held.stop - held.start
            if holders <= max(_COMMON * len(scores), count):
                rarity = np.log1p((len(scores) - holders + 0.5) / (holders + 0.5))
                scores[self._owners[held]] += rarity * self._weights[held]
        return [self._passages[i] for i in np.argsort(-scores, kind="stable")[:count]]
