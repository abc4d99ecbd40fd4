"""Hands the rereader and its data to the training loop. The skimmer is not trained."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras

from qa_models.encoders import pretrained
from qa_models.encoders.vectors import WordVectors
from qa_models.errors import InputError
from qa_models.inputs.examples import Example
from qa_models.squad import opening
from qa_models.squad.answering.scoring import Calibration
from qa_models.squad.careful.pieces import Pieces
from qa_models.squad.careful.reader import CarefulReader, mix, save_skimmer
from qa_models.squad.config import SquadConfig
from qa_models.squad.data.metrics import score_one
from qa_models.squad.rereader import Rereader
from qa_models.squad.training import fitting
from qa_models.squad.training.careful_batches import RereaderBatches
from qa_models.squad.training.job import SquadJob, questions_of
from qa_models.squad.training.training_set import TrainingSet
from qa_models.storage import networks, runs, shipped
from qa_models.training.batches import Batches

ENCODER = "cross-encoder/ms-marco-MiniLM-L12-v2"

_SKIM_WEIGHTS = 0.1, 0.2, 0.3, 0.4


class CarefulJob(SquadJob):
    """A rereader's config with its questions and its skimmer."""

    kind = Rereader

    def __init__(self, config: SquadConfig, start: runs.SavedRun | None) -> None:
        if start and not config.skimmer:
            self._skimming = start
        else:
            self._skimming = shipped.find_run(config.skimmer or shipped.SMALL)
        super().__init__(config, start)
        self._refuse_generated(self._skimming, "--skimmer")
        self._pieces = Pieces(self.vectors)
        self._skimmer = opening.open_skimmer(self._skimming, "auto", self.vectors)
        assert self._skimmer.runtime.file is not None
        self.hashes["skimmer"] = networks.weights_hash(self._skimmer.runtime.file)
        if start is None:
            self._pretrained = pretrained.read_encoder(config.encoder or ENCODER)
            self.hashes["encoder"] = self._pretrained.weights.digest()

    def build(self, kind: Any) -> keras.Model:
        if self.start is not None:
            before = self.start.load_network(Rereader)
            network = kind(before.table_shape, before.sizes, before.units)
            network.set_weights(before.get_weights())
            return network
        sizes, weights, shape = self._pretrained
        if shape != self._pieces.table.shape:
            raise InputError(
                f"The encoder has a table of {shape} word pieces, and the skimmer's word vectors "
                f"one of {self._pieces.table.shape}. Both must have the same."
            )
        network = kind(shape, sizes, self.config.units)
        weights.assign_to(network)
        return network

    def save_assets(self, folder: Path) -> None:
        super().save_assets(folder)
        save_skimmer(self._skimmer, folder)

    def _batches(self, examples: TrainingSet, config: SquadConfig) -> Batches:
        return RereaderBatches(examples, self._pieces, config)

    def _reader(self, network: keras.Model) -> CarefulReader:
        runtime = self._runtime(network)
        return CarefulReader(runtime, self.vectors, self.config, self.calibration, self._skimmer)

    def _fit(self, reader: CarefulReader, examples: Sequence[Example]) -> Calibration:
        """Chooses the skim's weight by F1, and then fits the rest."""
        rereadings = reader.reread(list(reader.skimmer.readings(questions_of(examples))))

        def f1(weight: float) -> float:
            asked = zip(examples, (mix(one, weight) for one in rereadings), strict=True)
            return sum(score_one(e, reader.answers(r)[0].text)[1] for e, r in asked if e.answers)

        best = dataclasses.replace(self.calibration, skim_weight=max(_SKIM_WEIGHTS, key=f1))
        readings = [mix(rereading, best.skim_weight) for rereading in rereadings]
        return fitting.fit(examples, readings, self.config, best)

    def _open_vectors(self) -> WordVectors:
        """Both networks read the skimmer's."""
        vectors = opening.open_run_vectors(self._skimming, self.config.vectors)
        if self.start and self.start.hashes["vectors"] != vectors.fingerprint:
            raise InputError("--skimmer has other word vectors than --init_from learnt to read.")
        return vectors
