"""A passage that is ready to be read."""

import functools
from typing import NamedTuple

import numpy as np

from qa_models.answer import Passage
from qa_models.squad.text import encoding
from qa_models.squad.text.features import Text, describe
from qa_models.squad.text.outline import Outline
from qa_models.squad.text.titles import titled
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
        body: Where the passage itself begins, below the title that a hit is given.
        tokens: The tokens that are read: all, or the first `cut`.
        units: The pieces that an answer is made of.
        parts: Its overlapping windows.
    """

    def __init__(self, context: str, cut: int | None = None) -> None:
        self.context, self.body, self._headings = context, 0, frozenset[str]()
        self.tokens = tokenize(context).first(cut)
        self.units = find_units(context, self.tokens)
        self.parts = [
            Part(window, describe(self.tokens, window.read))
            for window in windows(len(self.tokens.words))
        ]

    @classmethod
    def of_hit(cls, hit: Passage, cut: int | None = None) -> "PreparedPassage":
        """Returns a hit below its title. A reader that cuts passages short is spared the title."""
        prepared = cls(hit.passage if cut else titled(hit), cut)
        prepared.body = len(prepared.context) - len(hit.passage)
        prepared._headings = frozenset((hit.heading or "").split(" > "))
        return prepared

    @functools.cached_property
    def outline(self) -> Outline:
        """Its sentences, headings, lists and rows."""
        return Outline(self.context, self._headings)

    @functools.cached_property
    def text(self) -> Text:
        """The whole passage, described as one."""
        return self.parts[0].text if len(self.parts) == 1 else describe(self.tokens)

    @property
    def has_structure(self) -> bool:
        """Whether it has several paragraphs, a list or a table, and is more than wrapped lines."""
        marked = any(block.marker or block.row for block in self.outline.blocks)
        return marked or bool(self.tokens.paragraphs[-1])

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
