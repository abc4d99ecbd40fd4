"""`careful`, from text to answers. It imports no Keras."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from qa_models.encoders.vectors import WordVectors
from qa_models.squad.answering.reader import Asked, SpanReader
from qa_models.squad.answering.reading import Reading, normalise
from qa_models.squad.answering.scoring import Calibration
from qa_models.squad.answering.small_reader import Reader
from qa_models.squad.careful import selection
from qa_models.squad.careful.pieces import Pieces
from qa_models.squad.config import SquadConfig
from qa_models.squad.runtime.runner import Runtime
from qa_models.squad.text import encoding
from qa_models.squad.text.encoding import Arrays
from qa_models.storage.runs import SavedRun

SKIMMER = "skimmer"  # The stem of its files in a run folder.
SKIMMER_CALIBRATION = "skimmer-calibration.json"
_WHOLE_PIECES = 400  # A passage of several paragraphs, items or rows is reread whole if it fits.
_BEYOND_PROSE = 0.25  # Of the skim's weight, in such a passage.
_LEAST_SKIM = 1e-4  # So that the rereader can overrule a skim that is sure.


class Rereading(NamedTuple):
    """A skim, with the places of the tokens that were read again and their logits: (2, places)."""

    skim: Reading
    places: np.ndarray
    logits: np.ndarray


class CarefulReader(SpanReader):
    """Skims with a small reader, and rereads the likeliest sentences. `network` is the rereader.

    Attributes:
        skimmer: The small reader.
    """

    skimmer: Reader

    def __init__(
        self,
        runtime: Runtime,
        vectors: WordVectors,
        config: SquadConfig,
        calibration: Calibration,
        skimmer: Reader,
        run: SavedRun | None = None,
    ) -> None:
        super().__init__(runtime, vectors, config, calibration, run)
        self.skimmer, self._pieces = skimmer, Pieces(vectors)

    def read_chunk(self, pairs: Sequence[Asked], views: bool = False) -> list[Reading]:
        skims = self.skimmer.read_chunk(pairs, views)
        return [mix(one, self.calibration.skim_weight) for one in self.reread(skims)]

    def to_inputs(self, pairs: Sequence[encoding.EncodedPair]) -> Arrays:
        return self._pieces.to_inputs(pairs)

    def save_assets(self, folder: Path) -> None:
        super().save_assets(folder)
        save_skimmer(self.skimmer, folder)

    def reread(self, skims: Sequence[Reading]) -> list[Rereading]:
        """Returns both networks' opinions of each passage, not yet mixed."""
        chosen = list(map(self._choose, skims))
        work = [(skim, places) for skim, own in zip(skims, chosen, strict=True) for places in own]
        logits = iter(self.runtime.map(self._logits, work))
        return [
            Rereading(skim, np.concatenate(own), np.hstack([next(logits) for _ in own]))
            for skim, own in zip(skims, chosen, strict=True)
        ]

    def _choose(self, skim: Reading) -> list[np.ndarray]:
        text, paragraphs = skim.passage.text, skim.passage.tokens.paragraphs
        room = self._pieces.room(skim.question.words, self.config.reread_pieces)
        pieces = self._pieces.counts(text.words)
        # The skimmer knows prose. It is no guide to headings, lists and tables.
        if skim.passage.has_structure and pieces.sum() <= self._pieces.room(
            skim.question.words, _WHOLE_PIECES
        ):
            return [np.arange(len(pieces))]
        if len(skim.passage.parts) > 1:
            return selection.excerpts(skim.pointer, text.sentences, paragraphs, pieces, room)
        return selection.choose(skim.pointer, text.sentences, pieces, room)

    def _logits(self, work: tuple[Reading, np.ndarray]) -> np.ndarray:
        """Reads one row alone: int8 has one scale for a batch, so rows would change each other."""
        skim, places = work
        inputs = self.to_inputs([skim.passage.pair(skim.question, places)])
        return self.runtime(inputs)["logits"][0, :, :-1]


def save_skimmer(skimmer: Reader, folder: Path) -> None:
    """Writes a skimmer's files into the folder of a run that rereads."""
    skimmer.runtime.save(folder / SKIMMER)
    skimmer.calibration.save(folder, SKIMMER_CALIBRATION)


def mix(rereading: Rereading, weight: float) -> Reading:
    """Shares out the skim's chance for the reread tokens anew, by both networks' opinions."""
    skim, places, logits = rereading
    pointer = skim.pointer.copy()
    if skim.passage.has_structure and len(places) == pointer.shape[1]:
        weight *= _BEYOND_PROSE
    own = logits if skim.bonus is None else logits + skim.bonus[places]  # As the skim has it.
    mixed, _ = normalise(weight * np.log(pointer[:, places] + _LEAST_SKIM) + (1 - weight) * own)
    pointer[:, places] = mixed * pointer[:, places].sum(axis=1, keepdims=True)
    ordered = np.sort(places)
    runs = np.split(ordered, np.flatnonzero(np.diff(ordered) > 1) + 1)
    return dataclasses.replace(
        skim,
        pointer=pointer,
        odds=np.vstack([skim.odds, normalise(logits)[1]]),
        reread=tuple((int(run[0]), int(run[-1])) for run in runs),
    )
