"""How each encoder takes its stories: as a row of words, a row a sentence, or those with cells."""

import abc
from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from qa_models.babi.text.stories import Story
from qa_models.babi.text.tokens import BOS, EOS, PAD, Extent, sentence_spans, token_spans


class Shape(NamedTuple):
    """The steps that an encoder takes over a story, the tokens in a step, and the memory cells."""

    steps: int
    width: int = 1
    cells: int = 1


class Layout(abc.ABC):
    """Turns stories into an encoder's inputs.

    Attributes:
        ranks: The inputs' names, with the number of axes that each has.
        has_cells: Whether the encoder can tell words apart by their memory cells alone.
        compiled: Whether training pads to a few fixed shapes, for XLA to compile.
    """

    ranks: ClassVar[dict[str, int]]
    has_cells: ClassVar[bool] = False
    compiled: ClassVar[bool] = True

    @abc.abstractmethod
    def shape(self, story: Story) -> Shape:
        """Returns the story's size as the encoder reads it."""

    @abc.abstractmethod
    def inputs(self, stories: Sequence[Story], shape: Shape | None = None) -> dict[str, np.ndarray]:
        """Returns the encoder's inputs, padded to `shape` or else no more than is needed."""

    @abc.abstractmethod
    def pieces(self, story: Story, context: str) -> tuple[list[Extent], slice]:
        """Returns the parts of `context` that are attended over, and which states are theirs."""

    def largest_shape(self, stories: Sequence[Story]) -> Shape:
        """Returns the least shape that holds each of the stories."""
        return Shape(*map(max, zip(*map(self.shape, stories), strict=True)))

    def batches(self, stories: Sequence[Story], tokens: int) -> Iterator[list[int]]:
        """Yields the stories' indices in batches that pad to at most `tokens`, or hold just one."""
        shapes = [self.shape(story) for story in stories]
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


class WordLayout(Layout):
    """The report's: BOS, the question, the statements and EOS, in one row."""

    ranks: ClassVar[dict[str, int]] = {"words": 2}

    def shape(self, story: Story) -> Shape:
        return Shape(len(story.question) + len(story.words) + 2)

    def inputs(self, stories: Sequence[Story], shape: Shape | None = None) -> dict[str, np.ndarray]:
        shape = shape or self.largest_shape(stories)
        rows = [np.concatenate([[BOS], story.tokens, [EOS]]) for story in stories]
        return {"words": pad(rows, shape.steps)}

    def pieces(self, story: Story, context: str) -> tuple[list[Extent], slice]:
        spans = [span for whole in sentence_spans(context) for span in token_spans(context, whole)]
        return spans, slice(1 + len(story.question), -1)


class SentenceLayout(Layout):
    """A row for the question, and then one for each statement."""

    ranks: ClassVar[dict[str, int]] = {"sentences": 3}

    def shape(self, story: Story) -> Shape:
        return Shape(len(story.lengths), max(len(story.question), int(story.lengths.max())))

    def inputs(self, stories: Sequence[Story], shape: Shape | None = None) -> dict[str, np.ndarray]:
        shape = shape or self.largest_shape(stories)
        return {"sentences": _by_sentence([story.tokens for story in stories], stories, shape)}

    def pieces(self, story: Story, context: str) -> tuple[list[Extent], slice]:
        return sentence_spans(context), slice(None)


class CellLayout(SentenceLayout):
    """The sentences' rows, with the cell of each word and the stem of each cell."""

    ranks: ClassVar[dict[str, int]] = {"sentences": 3, "cells": 3, "stems": 2}
    has_cells = True
    compiled = False  # Compiling the memory's whole step would take longer than it saves.

    def shape(self, story: Story) -> Shape:
        return super().shape(story)._replace(cells=len(story.stems))

    def inputs(self, stories: Sequence[Story], shape: Shape | None = None) -> dict[str, np.ndarray]:
        shape = shape or self.largest_shape(stories)
        return super().inputs(stories, shape) | {
            "cells": _by_sentence([story.cells for story in stories], stories, shape),
            "stems": pad([story.stems for story in stories], shape.cells),
        }


LAYOUTS = {"words": WordLayout(), "sentences": SentenceLayout(), "memory": CellLayout()}


def pad(rows: Sequence[np.ndarray], length: int) -> np.ndarray:
    """Returns the rows as one array, padded on the right."""
    padded = np.full((len(rows), length), PAD, np.int32)
    for into, row in zip(padded, rows, strict=True):
        into[: len(row)] = row
    return padded


def _by_sentence(values: list[np.ndarray], stories: Sequence[Story], shape: Shape) -> np.ndarray:
    """Sets a value for each token of each story into `(batch, question and statements, words)`."""
    lengths = [np.concatenate([[len(story.question)], story.lengths]) for story in stories]
    real = np.arange(shape.width) < pad(lengths, 1 + shape.steps)[:, :, None]
    padded = np.full(real.shape, PAD, np.int32)
    padded[real] = np.concatenate(values)
    return padded
