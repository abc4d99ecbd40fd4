"""A trained reader, from text to answers: encode, forward, decode. It imports no Keras."""

from __future__ import annotations

import abc
import dataclasses
import functools
import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from qa_models.answer import Answer, Explanation
from qa_models.answerer import Answerer, Pair
from qa_models.encoders.vectors import WordVectors
from qa_models.errors import InputError
from qa_models.squad.answering import spans
from qa_models.squad.answering.reading import Reading, normalise
from qa_models.squad.answering.scoring import Calibration, sigmoid
from qa_models.squad.config import SquadConfig
from qa_models.squad.runtime.runner import CORES, Runtime
from qa_models.squad.text import encoding
from qa_models.squad.text.encoding import Arrays
from qa_models.squad.text.features import Text
from qa_models.squad.text.passages import Part, PreparedPassage
from qa_models.squad.text.relevance import relevance
from qa_models.squad.text.tokens import has_tokens
from qa_models.storage import runs, shipped

if TYPE_CHECKING:
    import keras

MODEL = Path(runs.MODEL).stem

_BATCH_ROWS = 16
_CHUNK_CHARACTERS = 500_000  # Of passages that are tokenised and sorted by length together.
_VIEWS = {"likeness": "Word alignment", "attention": "Match attention"}


class SpanReader(Answerer):
    """Answers with a slice of the passage. A subclass says how it reads one.

    Attributes:
        runtime: Runs the network.
        vectors: The frozen word vectors.
        config: The settings that it was trained with.
        calibration: Turns probabilities into scores.
        run: The run that it was loaded from, if any.
    """

    dataset = "squad"

    def __init__(
        self,
        runtime: Runtime,
        vectors: WordVectors,
        config: SquadConfig,
        calibration: Calibration,
        run: runs.SavedRun | None = None,
    ) -> None:
        self.runtime, self.vectors, self.config, self.run = runtime, vectors, config, run
        self.calibration, self.thresholds = calibration, calibration.thresholds
        self.preset = config.preset

    @functools.cached_property
    def network(self) -> keras.Model:
        """The Keras model. From when it is first touched, it does the answering."""
        return self.runtime.network

    def check(self, question: str, context: str) -> None:
        super().check(question, context)
        for name, text in ("question", question), ("context", context):
            if not has_tokens(text):
                raise InputError(f"The {name} is empty.")

    def save(self, folder: str | Path) -> None:
        """Writes the model as it is now into a new or empty folder, which opens offline."""
        from qa_models.storage import writing  # Slow to import, for its lock.

        if self.run is None:
            raise InputError("A skimmer is saved with the reader that it belongs to.")
        run, metrics = self.run, runs.read_metrics(self.run.folder)
        if (
            self.runtime.on_keras
        ):  # Its weights may no longer be those that were trained and scored.
            run = dataclasses.replace(run, hashes={"vectors": self.vectors.fingerprint}, steps=0)
            metrics = {"dataset": self.dataset, "source": self.source, "preset": self.preset}

        def fill(target: Path) -> None:
            self.runtime.save(target / MODEL)
            self.save_assets(target)

        writing.write_run(folder, run, fill, metrics)

    def save_assets(self, folder: Path) -> None:
        """Writes all that answering needs besides the network."""
        save_assets(folder, self.vectors, self.calibration, self.run)

    def readings(self, pairs: Sequence[Pair]) -> Iterator[Reading]:
        """Yields what the model makes of each pair. Memory does not grow with their number."""
        for chunk in _chunks(pairs):
            yield from self.read_chunk(chunk)

    @abc.abstractmethod
    def read_chunk(self, pairs: Sequence[Pair], views: bool = False) -> list[Reading]:
        """Reads a few pairs together. With `views`, it also keeps what `explain` shows."""

    @abc.abstractmethod
    def to_inputs(self, pairs: Sequence[encoding.EncodedPair]) -> Arrays:
        """Returns the network's inputs for a batch."""

    def best_span(self, reading: Reading) -> spans.Span:
        """Returns a reading's likeliest span."""
        return next(self._spans(reading))

    def _spans(self, reading: Reading) -> Iterator[spans.Span]:
        """Yields a reading's spans, best first."""
        units = reading.passage.units
        if self.config.span_search:
            return spans.ranked_spans(reading.pointer, units, self.config.max_answer_tokens)
        return iter([spans.greedy_span(reading.pointer, units)])

    def answers(self, reading: Reading, top_k: int = 1) -> list[Answer]:
        """Returns up to `top_k` answers of different text, best first."""
        answers: dict[str, Answer] = {}
        for start, end, probability in self._spans(reading):
            text = reading.passage.context[start:end]
            if answers and not any(map(str.isalnum, text)):
                continue  # A mark that better answers have left over is no runner-up.
            score = reading.calibration.score(probability, reading.odds)
            answers.setdefault(text, Answer(text, score, start, end, kind="phrase"))
            if len(answers) == top_k:
                break
        return list(answers.values())

    def _rank(self, pairs: Sequence[Pair], top_k: int) -> list[list[Answer]]:
        return [self.answers(reading, top_k) for reading in self.readings(pairs)]

    def _explain(self, question: str, context: str) -> Explanation:
        (reading,) = self.read_chunk([(question, context)], views=True)
        tokens = reading.passage.tokens
        places = list(zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True))
        start, end = reading.pointer
        if len(reading.odds):  # No answer takes its share.
            start, end = reading.pointer * sigmoid(reading.odds.mean(axis=0))[:, None]
        (view, attention), *others = reading.views.items()
        return Explanation(
            question_tokens=tuple(reading.question.words),
            context_tokens=tuple(context[start:end] for start, end in places),
            context_spans=tuple(places),
            attention_labels=tuple(reading.question.words),
            attention=attention,
            start=start,
            end=end,
            view=view,
            other_views=dict(others),
            reread=tuple((places[first][0], places[last][1]) for first, last in reading.reread),
        )


@dataclasses.dataclass(frozen=True, eq=False)
class _Row:
    """One window of one pair: a row of a batch."""

    question: Text
    part: Part
    outputs: Arrays = dataclasses.field(default_factory=dict)  # For the tokens that it owns.


class Reader(SpanReader):
    """The small reader, which reads every token once."""

    @functools.cached_property
    def _passage(self) -> Callable[[str], PreparedPassage]:
        return functools.lru_cache(4)(
            functools.partial(PreparedPassage, cut=self.config.cut_context)
        )

    def read_chunk(self, pairs: Sequence[Pair], views: bool = False) -> list[Reading]:
        """Runs the network over every window of every pair, in batches of like length."""
        contexts = dict.fromkeys(context for _, context in pairs)
        passages = {context: self._passage(context) for context in contexts}
        asked = [(encoding.read_question(question), passages[text]) for question, text in pairs]
        rows = [[_Row(question, part) for part in passage.parts] for question, passage in asked]

        work = [row for own in rows for row in own]
        work.sort(key=lambda row: (len(row.question.words) // 32, len(row.part.text.words)))
        size = min(_BATCH_ROWS, math.ceil(len(work) / CORES))
        batches = (work[first : first + size] for first in range(0, len(work), size))
        self.runtime.map(functools.partial(self._forward, views=views), batches)
        return [self._join(own, passage) for own, (_, passage) in zip(rows, asked, strict=True)]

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

    def _join(self, rows: list[_Row], passage: PreparedPassage) -> Reading:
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
            rows[0].question,
            pointer,
            odds[None] if self.config.no_answer else np.empty((0, 2)),
            self.calibration,
            bonus,
            views={title: whole[name] for name, title in _VIEWS.items() if name in whole},
        )


def save_assets(
    folder: Path, vectors: WordVectors, calibration: Calibration, origin: runs.SavedRun | None
) -> None:
    """Writes a reader's assets, with the licence of the run that its weights come from."""
    vectors.save(folder)
    calibration.save(folder)
    shipped.copy_notice(origin, folder)


def _chunks(pairs: Sequence[Pair]) -> Iterator[Sequence[Pair]]:
    """Splits the pairs, in order, into as many as are read together."""
    start = characters = 0
    for stop, (question, context) in enumerate(pairs, 1):
        characters += len(question) + len(context)
        if characters >= _CHUNK_CHARACTERS or stop == len(pairs):
            yield pairs[start:stop]
            start, characters = stop, 0
