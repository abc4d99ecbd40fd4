"""A trained reader, from text to answers: encode, forward, decode. It imports no Keras."""

from __future__ import annotations

import abc
import dataclasses
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from qa_models.answer import Answer, Explanation, FoundAnswer, Passage
from qa_models.answerer import Answerer, MinScore, Pair, check_top_k, threshold_of
from qa_models.encoders.vectors import WordVectors
from qa_models.errors import InputError
from qa_models.squad.answering import choosing
from qa_models.squad.answering.reading import Reading
from qa_models.squad.answering.scoring import Calibration, sigmoid
from qa_models.squad.config import SquadConfig
from qa_models.squad.runtime.runner import Runtime
from qa_models.squad.text import encoding
from qa_models.squad.text.encoding import Arrays
from qa_models.squad.text.passages import PreparedPassage
from qa_models.squad.text.tokens import has_tokens
from qa_models.storage import runs, shipped

if TYPE_CHECKING:
    import keras

MODEL = Path(runs.MODEL).stem
Asked = tuple[str, PreparedPassage]  # A question, and its passage.

_CHUNK_CHARACTERS = 500_000  # Of passages that are tokenised and sorted by length together.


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
        """The Keras model. Once its weights are changed, it does the answering."""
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

    def read(
        self, question: str, passages: Iterable[str], top_k: int = 5, min_score: MinScore = "auto"
    ) -> list[FoundAnswer]:
        """Returns up to `top_k` different answers from the hits of any search engine, best first.

        Give the engine's best hit first. An answer's `source` is its passage's position.
        """
        if isinstance(passages, str | bytes | Mapping) or not isinstance(passages, Iterable):
            raise InputError(f"Give a list of passages, not {passages!r:.80}.")
        top_k, threshold = check_top_k(top_k), threshold_of(min_score, self.hit_thresholds)
        self.check(question, "-")
        hits = []
        for position, text in enumerate(passages):
            if isinstance(text, str) and not text.strip():
                continue  # An engine may return a record with no text.
            try:
                self.check(question, text)
            except InputError as error:
                raise InputError(f"Passage {position}: {error}") from None
            hits.append(Passage(passage=text, source=position))
        return [one for one in self.rank_hits(question, hits, top_k) if one.score >= threshold]

    @property
    def hit_thresholds(self) -> Mapping[str, float]:
        """What "auto" and "strict" stand for among the hits of a search."""
        return self.calibration.hit_thresholds or self.thresholds

    def rank_hits(self, question: str, hits: Sequence[Passage], top_k: int) -> list[FoundAnswer]:
        """Returns up to `top_k` different answers, best first. It never abstains."""
        if not (hits := [hit for hit in hits if has_tokens(hit.passage)]):
            return []
        readings = self.read_hits(question, hits)
        return self._noted(choosing.in_hits(readings, hits, self.config, self.calibration, top_k))

    def read_hits(self, question: str, hits: Sequence[Passage]) -> list[Reading]:
        """Returns what the model makes of each hit, which it reads below its title."""
        cut = self.config.cut_context
        return self.read_chunk([(question, PreparedPassage.of_hit(hit, cut)) for hit in hits])

    def readings(self, pairs: Sequence[Pair]) -> Iterator[Reading]:
        """Yields what the model makes of each pair. Memory does not grow with their number."""
        for chunk in _chunks(pairs):
            yield from self.read_chunk(self.prepared(chunk))

    def prepared(self, pairs: Sequence[Pair]) -> list[Asked]:
        """Returns the pairs with their passages made ready, each one once."""
        passages = {text: self._passage(text) for text in dict.fromkeys(text for _, text in pairs)}
        return [(question, passages[text]) for question, text in pairs]

    @functools.cached_property
    def _passage(self) -> Callable[[str], PreparedPassage]:
        prepare = functools.partial(PreparedPassage, cut=self.config.cut_context)
        return functools.lru_cache(4)(prepare)

    @abc.abstractmethod
    def read_chunk(self, pairs: Sequence[Asked], views: bool = False) -> list[Reading]:
        """Reads a few pairs together. With `views`, it also keeps what `explain` shows."""

    @abc.abstractmethod
    def to_inputs(self, pairs: Sequence[encoding.EncodedPair]) -> Arrays:
        """Returns the network's inputs for a batch."""

    def answers(self, reading: Reading, top_k: int = 1) -> list[Answer]:
        """Returns up to `top_k` answers of different text, best first."""
        return choosing.in_passage(reading, self.config, self.calibration, top_k)

    def _rank(self, pairs: Sequence[Pair], top_k: int) -> list[list[Answer]]:
        return [self.answers(reading, top_k) for reading in self.readings(pairs)]

    def _explain(self, question: str, context: str) -> Explanation:
        (reading,) = self.read_chunk(self.prepared([(question, context)]), views=True)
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
