"""A batch's texts, laid end to end so that NumPy works on all of them in one call."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qa_models.squad.text.features import COLUMNS, FULL_OVERLAP, Text

SHARED = COLUMNS["capital"]  # The features before this one depend on the other text.


class Stack(NamedTuple):
    """The tokens of several texts, one text after another.

    Attributes:
        lengths: How many tokens each text has.
        sentences: Each token's sentence, counted on from one text to the next.
        shared: The features that depend on the other text, before their gain: (tokens, 5).
        traits: The rest, as `Text` has them: (tokens, 8).
    """

    lengths: np.ndarray
    sentences: np.ndarray
    shared: np.ndarray
    traits: np.ndarray

    def part(self, kept: np.ndarray) -> "Stack":
        """Returns the tokens where `kept` is true."""
        places = np.flatnonzero(kept)
        return Stack(totals(kept, self.lengths), *(one.take(places, axis=0) for one in self[1:]))


def starts(lengths: np.ndarray) -> np.ndarray:
    """Returns where each of some runs begins, if they are laid end to end."""
    return lengths.cumsum() - lengths


def totals(values: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Returns the sum of each run of integers. No run is empty."""
    return np.add.reduceat(values, starts(lengths), dtype=np.intp)


def filled(lengths: np.ndarray, width: int | None = None) -> np.ndarray:
    """Returns the mask of rows of these lengths, padded on the right."""
    return np.arange(width or lengths.max()) < lengths[:, None]


def spread(values: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Puts values where a mask is true, row by row, and zeros elsewhere."""
    padded = np.zeros((mask.size, *values.shape[1:]), values.dtype)
    padded[np.flatnonzero(mask)] = values
    return padded.reshape(*mask.shape, *values.shape[1:])


def pairs(contexts: Sequence[Text], questions: Sequence[Text]) -> tuple[Stack, Stack]:
    """Stacks both sides of some pairs, with the features that `features.relate` gives one pair."""
    context, question = _Side(contexts), _Side(questions)
    mask = filled(question.lengths)
    asked = spread(question.stems, mask).T.repeat(context.lengths, axis=1)  # (question, tokens)
    place, here = np.divmod(np.flatnonzero(asked == context.stems), len(context.stems))
    real = mask[context.rows[here], place]
    here = here[real]
    there = starts(question.lengths)[context.rows[here]] + place[real]
    return context.related(question, here, there), question.related(context, there, here)


class _Side:
    """All the contexts of a batch, or all its questions."""

    def __init__(self, texts: Sequence[Text]) -> None:
        self.lengths = np.array([len(text.words) for text in texts])
        self.rows = np.arange(len(texts)).repeat(self.lengths)
        self.lowers = np.concatenate([text.lowers for text in texts])
        self.stems = np.concatenate([text.stems for text in texts])
        self.traits = np.concatenate([text.traits for text in texts])
        own = np.concatenate([text.sentences for text in texts])
        self.sentences = own + starts(own[self.lengths.cumsum() - 1] + 1).repeat(self.lengths)
        self.goes_on = np.append(self.rows[1:] == self.rows[:-1], False)

    def related(self, other: "_Side", here: np.ndarray, there: np.ndarray) -> Stack:
        """Returns this side's stack, given the places on both sides of each match of stems."""
        shared = np.zeros((len(self.rows), SHARED), np.float32)
        shared[here[self.lowers[here] == other.lowers[there]], COLUMNS["same_word"]] = 1
        shared[here, COLUMNS["same_stem"]] = 1
        inner = self.goes_on[here] & other.goes_on[there]
        paired = here[inner][self.stems[here[inner] + 1] == other.stems[there[inner] + 1]]
        shared[paired, COLUMNS["same_pair"]] = 0.5
        shared[paired + 1, COLUMNS["same_pair"]] += 0.5

        sentences, size = self.sentences, len(other.rows)
        holder, held = np.divmod(np.unique(sentences[here] * size + there), size)
        overlap = np.bincount(holder, 1 / np.bincount(held)[held], sentences[-1] + 1)[sentences]
        most = np.maximum(np.maximum.reduceat(overlap, starts(self.lengths)), 1)
        shared[:, COLUMNS["relative_overlap"]] = overlap / most[self.rows]
        shared[:, COLUMNS["overlap"]] = np.minimum(overlap / FULL_OVERLAP, 1)
        return Stack(self.lengths, sentences, shared, self.traits)
