"""What a reader makes of a question and a passage."""

import dataclasses
import functools
from typing import NamedTuple

import numpy as np

from qa_models.answer import Kind
from qa_models.squad.text import questions
from qa_models.squad.text.features import Text
from qa_models.squad.text.passages import PreparedPassage


@dataclasses.dataclass(frozen=True, eq=False)
class Reading:
    """What a reader believes of one question and passage.

    Attributes:
        passage: The passage.
        asked: The question as it was typed.
        question: Its tokens.
        pointer: If there is an answer, each token's chance of being its first and its last:
            (2, tokens).
        odds: The log-odds that there is one, by each pointer of each network that read the
            passage: (networks, 2). Empty from a network that always answers.
        bonus: What `relevance` added to each token's logits. None for a passage of one window.
        reread: The first and the last token of each stretch that was read twice.
        views: What `explain` shows, by name: (question, tokens) each.
    """

    passage: PreparedPassage
    asked: str
    question: Text
    pointer: np.ndarray
    odds: np.ndarray
    bonus: np.ndarray | None = None
    reread: tuple[tuple[int, int], ...] = ()
    views: dict[str, np.ndarray] = dataclasses.field(default_factory=dict)

    def holds(self, start: int, end: int) -> np.ndarray:
        """Returns whether each telling word of the question is in a slice of the passage."""
        stems = self.passage.text.stems[self.passage.tokens.within(start, end)]
        return (self.question.stems[self.telling][:, None] == stems).any(axis=1)

    @functools.cached_property
    def telling(self) -> np.ndarray:
        """Whether each of the question's tokens says something of its subject."""
        return questions.telling(self.question)


class Shape(NamedTuple):
    """A slice of a passage that could be given as the answer.

    Attributes:
        start: Where it begins.
        end: Where it ends.
        probability: The pointers' chance that it is the answer or, unless a phrase, holds it.
        kind: What it is.
        statement: The place in the outline of the first one that it touches.
    """

    start: int
    end: int
    probability: float
    kind: Kind
    statement: int


def normalise(logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the softmax of each row of a matrix, and the log of each one's denominator.

    No answer's logit is 0, so the second is also the log-odds that there is an answer.
    """
    top = logits.max(axis=1, keepdims=True)
    weights = np.exp((logits - top).astype(np.float64))
    total = weights.sum(axis=1, keepdims=True)
    return weights / total, (top + np.log(total))[:, 0]
