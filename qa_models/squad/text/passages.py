"""A passage that is ready to be read."""

import functools
from typing import NamedTuple

import numpy as np

from qa_models.squad.text import encoding
from qa_models.squad.text.features import Text, describe
from qa_models.squad.text.tokens import tokenize
from qa_models.squad.text.values import find_units
from qa_models.squad.text.windows import Window, windows


class Part(NamedTuple):
    """As much of a passage as the small reader takes at once."""

    window: Window
    text: Text


class PreparedPassage:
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

    def pair(self, question: Text, places: np.ndarray) -> encoding.EncodedPair:
        """Returns some tokens, in order, with the features that they have in their own windows."""
        pairs = [
            encoding.pair(text, question).part(own - window.read.start)
            for window, text in self.parts
            if (own := places[(window.owned.start <= places) & (places < window.owned.stop)]).size
        ]
        return encoding.EncodedPair(
            [word for one in pairs for word in one.context],
            np.concatenate([one.context_features for one in pairs]),
            question.words,
            np.max([one.question_features for one in pairs], axis=0),
        )
