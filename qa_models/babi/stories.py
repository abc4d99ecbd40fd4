"""Stories as ids, and those as a network's inputs. Training and answering share this."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from qa_models.babi import tokens as _tokens
from qa_models.babi.tokens import BOS, EOS, PAD, UNKNOWN, Vocabulary


class Shape(NamedTuple):
    """The steps that an encoder takes over a story, the tokens in a step, and the memory cells."""

    steps: int
    width: int = 1
    cells: int = 1


@dataclasses.dataclass(frozen=True, slots=True, eq=False)
class Story:
    """A question with its statements, as ids.

    Attributes:
        question: The question's tokens.
        words: The statements' tokens, end to end.
        lengths: How many tokens each statement has.
        stems: The different stems of all these tokens. Each gets a memory cell.
        cells: For each of `tokens`, the place of its stem in `stems`.
    """

    question: np.ndarray
    words: np.ndarray
    lengths: np.ndarray
    stems: np.ndarray
    cells: np.ndarray

    @property
    def tokens(self) -> np.ndarray:
        """The report's input, without its markers."""
        return np.concatenate([self.question, self.words])

    def shape(self, encoder: str) -> Shape:
        """Returns the story's size as an encoder reads it."""
        if encoder == "words":
            return Shape(len(self.cells) + 2)
        width = max(len(self.question), int(self.lengths.max()))
        return Shape(len(self.lengths), width, len(self.stems) if encoder == "memory" else 1)

    def without(self, hidden: np.ndarray) -> Story:
        """Returns the story with the words of some stems made unknown. They keep their cells."""
        tokens = np.where(hidden[self.stems][self.cells], UNKNOWN, self.tokens)
        asked = len(self.question)
        return Story(tokens[:asked], tokens[asked:], self.lengths, self.stems, self.cells)


class StoryEncoder:
    """Turns text into `Story`s. Make one for each lot of texts: it remembers their sentences.

    Attributes:
        unknown: The words met so far that the vocabulary lacks, in order.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._stems = dict(vocabulary.stem_ids)
        self._seen: dict[tuple[str, str], tuple[list[int], list[int]]] = {}
        self.unknown: dict[str, None] = {}

    def __call__(self, question: str, context: str) -> Story:
        statements = (self._encode(context[a:b], ".") for a, b in _tokens.sentence_spans(context))
        sentences, stems_by_sentence = zip(self._encode(question, "?"), *statements, strict=True)
        tokens, token_stems = (
            np.fromiter(itertools.chain.from_iterable(rows), np.int32)
            for rows in (sentences, stems_by_sentence)
        )
        stems, cells = np.unique(token_stems, return_inverse=True)
        asked, lengths = len(sentences[0]), np.fromiter(map(len, sentences[1:]), np.int32)
        return Story(tokens[:asked], tokens[asked:], lengths, stems, cells.astype(np.int32))

    def _encode(self, text: str, stop: str) -> tuple[list[int], list[int]]:
        """Returns a sentence's ids and its stems' ids. An unknown stem gets one of its own."""
        if (text, stop) not in self._seen:
            words = _tokens.sentence_tokens(text, stop)
            ids = [self._vocabulary.id(word) for word in words]
            stems = [self._stems.setdefault(_tokens.stem(w), len(self._stems)) for w in words]
            self._seen[text, stop] = ids, stems
            self.unknown.update((w, None) for w, i in zip(words, ids, strict=True) if i == UNKNOWN)
        return self._seen[text, stop]


def largest_shape(stories: Sequence[Story], encoder: str) -> Shape:
    """Returns the least shape that holds each of the stories."""
    return Shape(*map(max, zip(*(story.shape(encoder) for story in stories), strict=True)))


def pad_stories(
    stories: Sequence[Story], encoder: str, shape: Shape | None = None
) -> dict[str, np.ndarray]:
    """Returns the encoder's inputs, padded to `shape` or else no more than is needed."""
    steps, width, cells = shape or largest_shape(stories, encoder)
    if encoder == "words":
        return {"words": pad([np.concatenate([[BOS], s.tokens, [EOS]]) for s in stories], steps)}
    lengths = pad([np.concatenate([[len(s.question)], s.lengths]) for s in stories], 1 + steps)
    real = np.arange(width) < lengths[:, :, None]  # (batch, question and statements, words)

    def spread(rows: list[np.ndarray]) -> np.ndarray:
        padded = np.full(real.shape, PAD, np.int32)
        padded[real] = np.concatenate(rows)
        return padded

    inputs = {"sentences": spread([story.tokens for story in stories])}
    if encoder == "memory":
        inputs["cells"] = spread([story.cells for story in stories])
        inputs["stems"] = pad([story.stems for story in stories], cells)
    return inputs


def pad(rows: Sequence[np.ndarray], length: int) -> np.ndarray:
    """Returns the rows as one array, padded on the right."""
    padded = np.full((len(rows), length), PAD, np.int32)
    for into, row in zip(padded, rows, strict=True):
        into[: len(row)] = row
    return padded


def batches_by_size(stories: Sequence[Story], encoder: str, tokens: int) -> Iterator[list[int]]:
    """Yields the stories' indices in batches that pad to at most `tokens`, or hold one story."""
    shapes = [story.shape(encoder) for story in stories]
    batch: list[int] = []
    widest = 0
    for index in sorted(range(len(stories)), key=shapes.__getitem__):
        steps, width, _ = shapes[index]
        if batch and (len(batch) + 1) * steps * max(widest, width) > tokens:
            yield batch
            batch, widest = [], 0
        batch.append(index)
        widest = max(widest, width)
    if batch:
        yield batch
