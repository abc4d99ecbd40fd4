"""The word pieces of a training set's texts, looked up once."""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from qa_models.squad.text.features import Text
from qa_models.squad.training.training_set import TrainingSet


class Split(NamedTuple):
    """The ids of some words' pieces, end to end, and how many each word has."""

    ids: np.ndarray
    counts: np.ndarray

    def part(self, kept: np.ndarray) -> "Split":
        """Returns the words where `kept` is true."""
        return Split(self.ids[kept.repeat(self.counts)], self.counts[kept])


class Lexicon:
    """Splits texts into pieces. What is made by varying an example is not remembered."""

    def __init__(
        self, examples: TrainingSet, split: Callable[[list[str]], Sequence[Sequence[int]]]
    ) -> None:
        self._split = split
        texts = {text for item in examples.items for text in (item.context, item.question)}
        self._words = self._packed(set(itertools.chain.from_iterable(t.words for t in texts)))
        self._texts = {text: self._look_up(text.words) for text in texts}

    def __call__(self, texts: Sequence[Text]) -> Split:
        """Returns the pieces of these texts, one text after another."""
        found = [self._texts.get(text) or self._look_up(text.words) for text in texts]
        ids, counts = (np.frombuffer(b"".join(part), np.int32) for part in zip(*found, strict=True))
        return Split(ids, counts)

    def _look_up(self, words: list[str]) -> tuple[bytes, bytes]:
        """Returns a `Split` as bytes, which are small, and quick to join into an array."""
        found: list = list(map(self._words.get, words))
        if None in found:
            new = self._packed({word for word in words if word not in self._words})
            found = list(map(new.get, words, found))
        return b"".join(found), (np.fromiter(map(len, found), np.int32) // 4).tobytes()

    def _packed(self, words: set[str]) -> dict[str, bytes]:
        packed = (np.array(ids, np.int32).tobytes() for ids in self._split(list(words)))
        return dict(zip(words, packed, strict=True))
