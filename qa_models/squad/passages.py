"""A passage that is ready to be read, and what a reader makes of it."""

import dataclasses
import functools
from typing import NamedTuple

import numpy as np

from qa_models.squad import encoding
from qa_models.squad.calibration import Calibration
from qa_models.squad.features import Text, describe
from qa_models.squad.tokens import tokenize
from qa_models.squad.values import find_units
from qa_models.squad.windows import Window, windows


class Part(NamedTuple):
    """As much of a passage as the small reader takes at once."""

    window: Window
    text: Text


class Passage:
    """All that can be known of a passage without a question.

    Attributes:
        context: Its text.
        tokens: The tokens that are read: all, or the first `cut`.
        units: The pieces that an answer is made of.
        parts: Its overlapping windows.
    """

    def __init__(self, context: str, cut: int | None = None) -> None:
        self.context = context
        self.tokens = tokenize(context).first(cut)
        self.units = find_units(context, self.tokens)
        self.parts = [
            Part(window, describe(self.tokens, window.read))
            for window in windows(len(self.tokens.words))
        ]

    @functools.cached_property
    def text(self) -> Text:
        """The whole passage, described as one."""
        return self.parts[0].text if len(self.parts) == 1 else describe(self.tokens)

    def pair(self, question: Text, places: np.ndarray) -> encoding.Pair:
        """Returns some tokens, in order, with the features that they have in their own windows."""
        pairs = [
            encoding.pair(text, question).part(own - window.read.start)
            for window, text in self.parts
            if (own := places[(window.owned.start <= places) & (places < window.owned.stop)]).size
        ]
        return encoding.Pair(
            [word for one in pairs for word in one.context],
            np.concatenate([one.context_features for one in pairs]),
            question.words,
            np.max([one.question_features for one in pairs], axis=0),
        )


@dataclasses.dataclass(frozen=True, eq=False)
class Reading:
    """What a reader believes of one question and passage.

    Attributes:
        passage: The passage.
        question: The question.
        pointer: If there is an answer, each token's chance of being its first and its last:
            (2, tokens).
        odds: The log-odds that there is one, by each pointer of each network that read the
            passage: (networks, 2). Empty from a network that always answers.
        calibration: Turns those into scores.
        bonus: What `relevance` added to each token's logits. None for a passage of one window.
        reread: The first and the last token of each stretch that was read twice.
        views: What `explain` shows, by name: (question, tokens) each.
    """

    passage: Passage
    question: Text
    pointer: np.ndarray
    odds: np.ndarray
    calibration: Calibration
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
