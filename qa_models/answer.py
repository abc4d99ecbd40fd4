"""What a model gives back."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np


@dataclasses.dataclass(frozen=True)
class Answer:
    """One answer to one question.

    Attributes:
        text: The answer. From a reader, it is `context[start:end]`. Empty if the model abstains.
        score: The model's probability for it or, if it abstains, for its best guess.
        start: Where it begins in the context, in code points. None from a bAbI model.
        end: Where it ends, exclusive. None from a bAbI model. Both are 0 if the model abstains.
        notes: Sentences for the caller, such as the words that a bAbI model does not know.
    """

    text: str
    score: float
    start: int | None = None
    end: int | None = None
    notes: tuple[str, ...] = ()

    def or_abstain(self, threshold: float) -> Answer:
        """Returns this answer or, if it scores below `threshold`, the empty one with its notes."""
        return self if self.score >= threshold else Answer("", self.score, 0, 0, self.notes)


@dataclasses.dataclass(frozen=True, eq=False)
class Explanation:
    """What a model looked at while it answered.

    Attributes:
        question_tokens: The question, as the model read it.
        context_tokens: The pieces of the context that it attends over: words or sentences.
        context_spans: Each piece's slice of the context, as `(start, end)`.
        attention_labels: A name for each row of `attention`: a question token, a hop or an output
            token. Empty for a model without attention.
        attention: Weights from 0 to 1, of shape `(labels, context tokens)`.
        start: Each context token's probability of starting the answer. None from a bAbI model.
        end: Each context token's probability of ending it. None from a bAbI model.
        view: What `attention` shows, in a few words, such as "Word alignment".
        other_views: Other weights by name, each with the shape and the labels of `attention`.
        reread: The slices of the context that a second model read again, as `(start, end)`.
    """

    question_tokens: tuple[str, ...]
    context_tokens: tuple[str, ...]
    context_spans: tuple[tuple[int, int], ...]
    attention_labels: tuple[str, ...]
    attention: np.ndarray
    start: np.ndarray | None = None
    end: np.ndarray | None = None
    view: str = "Attention"
    other_views: Mapping[str, np.ndarray] = dataclasses.field(default_factory=dict)
    reread: tuple[tuple[int, int], ...] = ()
