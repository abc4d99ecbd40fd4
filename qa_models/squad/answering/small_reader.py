"""The small reader, which reads every token once, in windows."""

import dataclasses
import functools
import math
from collections.abc import Sequence

import numpy as np

from qa_models.squad.answering.reader import Asked, SpanReader
from qa_models.squad.answering.reading import Reading, normalise
from qa_models.squad.runtime.runner import CORES
from qa_models.squad.text import encoding
from qa_models.squad.text.encoding import Arrays
from qa_models.squad.text.features import Text
from qa_models.squad.text.passages import Part, PreparedPassage
from qa_models.squad.text.relevance import relevance

_BATCH_ROWS = 16
_VIEWS = {"likeness": "Word alignment", "attention": "Match attention"}


@dataclasses.dataclass(frozen=True, eq=False)
class _Row:
    """One window of one pair: a row of a batch."""

    question: Text
    part: Part
    outputs: Arrays = dataclasses.field(default_factory=dict)  # For the tokens that it owns.


class Reader(SpanReader):
    """Answers with a recurrent network alone."""

    def read_chunk(self, pairs: Sequence[Asked], views: bool = False) -> list[Reading]:
        """Runs the network over every window of every pair, in batches of like length."""
        asked = [(encoding.read_question(question), passage) for question, passage in pairs]
        rows = [[_Row(question, part) for part in passage.parts] for question, passage in asked]

        work = [row for own in rows for row in own]
        work.sort(key=lambda row: (len(row.question.words) // 32, len(row.part.text.words)))
        size = min(_BATCH_ROWS, math.ceil(len(work) / CORES))
        batches = (work[first : first + size] for first in range(0, len(work), size))
        self.runtime.map(functools.partial(self._forward, views=views), batches)
        return [self._join(own, *pair) for own, pair in zip(rows, pairs, strict=True)]

    def to_inputs(self, pairs: Sequence[encoding.EncodedPair]) -> Arrays:
        return encoding.to_inputs(pairs, self.vectors)

    def _forward(self, batch: list[_Row], views: bool) -> None:
        encoded = [encoding.pair(row.part.text, row.question) for row in batch]
        outputs = self.runtime(self.to_inputs(encoded), views)
        for index, row in enumerate(batch):
            owned, words = row.part.window.owned_within, len(row.question.words)
            row.outputs["logits"] = outputs["logits"][index, :, owned]
            for name in outputs.keys() & _VIEWS:
                row.outputs[name] = outputs[name][index, owned, :words].T

    def _join(self, rows: list[_Row], asked: str, passage: PreparedPassage) -> Reading:
        """Takes one softmax over the whole passage, however many windows it has."""
        whole = {name: np.hstack([row.outputs[name] for row in rows]) for name in rows[0].outputs}
        pointer, odds = normalise(whole["logits"])
        bonus = None
        if len(rows) > 1:
            bonus = relevance(passage.text, passage.tokens.paragraphs, rows[0].question)
            pointer, _ = normalise(whole["logits"] + bonus)
        if "likeness" in whole:  # Each question word shares its weight among the passage's.
            whole["likeness"] = normalise(whole["likeness"])[0].astype(np.float32)
        return Reading(
            passage,
            asked,
            rows[0].question,
            pointer,
            odds[None] if self.config.no_answer else np.empty((0, 2)),
            bonus,
            views={title: whole[name] for name, title in _VIEWS.items() if name in whole},
        )
