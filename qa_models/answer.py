"""What a model gives back."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np


@dataclasses.dataclass(frozen=True)
class Answer:
    """One answer to one question.

    Attributes:
        text: The answer. From a reader, it is `context[start:end]`.
        score: The model's probability for it.
        start: Where it begins in the context, in code points. None from a bAbI model.
        end: Where it ends, exclusive. None from a bAbI model.
    """

    text: str
    score: float
    start: int | None = None
    end: int | None = None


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
    """

    question_tokens: tuple[str, ...]
    context_tokens: tuple[str, ...]
    context_spans: tuple[tuple[int, int], ...]
    attention_labels: tuple[str, ...]
    attention: np.ndarray
    start: np.ndarray | None = None
    end: np.ndarray | None = None
