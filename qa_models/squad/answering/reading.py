"""What a reader makes of a question and a passage."""

import dataclasses

import numpy as np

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


def normalise(logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the softmax of each row of a matrix, and the log of each one's denominator.

    No answer's logit is 0, so the second is also the log-odds that there is an answer.
    """
    top = logits.max(axis=1, keepdims=True)
    weights = np.exp((logits - top).astype(np.float64))
    total = weights.sum(axis=1, keepdims=True)
    return weights / total, (top + np.log(total))[:, 0]
