"""Hands a reader and its data to the training loop."""

import collections
import dataclasses
import logging
from pathlib import Path

import numpy as np

from qa_models.errors import InputError
from qa_models.inputs.vectors import WordVectors, load_vectors, open_vectors
from qa_models.squad import shipped
from qa_models.squad.answering import Reader
from qa_models.squad.config import SHAPE_FIELDS, SquadConfig
from qa_models.squad.metrics import score_answers, score_one
from qa_models.squad.model import MatchLSTMReader
from qa_models.squad.pipeline import TrainingSet
from qa_models.squad.sources import load_data
from qa_models.squad.tokens import tokenize
from qa_models.storage import runs
from qa_models.training.job import Evaluation, Job

_logger = logging.getLogger(__name__)

_SAMPLES = 12
_PICTURES = 2
_PROJECTED_WORDS = 2_000


class SquadJob(Job[SquadConfig]):
    """A reader's config with its questions.

    Attributes:
        vectors: The frozen word vectors.
    """

    name = "squad"
    kind = MatchLSTMReader

    def __init__(self, config: SquadConfig) -> None:
        start = None
        if config.init_from is not None:
            start = runs.read_run(shipped.FOLDER if _is_shipped(config) else config.init_from)
            config = _shaped_like(config, start)
        data = load_data(config)
        splits = {"train": data.train, "validation": data.validation, "dev": data.dev}
        super().__init__(config, data.source, splits, start)
        self.vectors = _vectors(config, data.source, start)
        self.hashes["vectors"] = self.vectors.fingerprint
        if start and config.dev_file:
            self.compared = ["dev"]
        self.private = bool(config.train_file or config.dev_file)
        self._reader: Reader | None = None

    def build(self, kind: type[MatchLSTMReader]) -> MatchLSTMReader:
        network = kind(self.config, self.vectors.width)
        if self.start is not None:
            network.set_weights(self.start.load_network(MatchLSTMReader).get_weights())
        return network

    def encode(self, split: str) -> TrainingSet:
        config, examples = self.config, self.splits[split]
        if split != "train":
            config = dataclasses.replace(config, distractors=0, crop_share=0, caseless_share=0)
            examples = [e for e in examples if e.unanswerable or e.answers[0].start is not None]
        return TrainingSet(examples, self.vectors, config)

    def evaluate(self, network: MatchLSTMReader, split: str) -> Evaluation:
        if self._reader is None or self._reader.network is not network:
            self._reader = Reader(network, self.vectors, self.config)
        reader, examples = self._reader, self.splits[split]
        # Not answer_batch: one question past the limits for answering must not end a run.
        answers = [best for (best,) in reader.rank([(e.question, e.context) for e in examples])]
        scores, pairs = score_answers(examples, answers), list(zip(examples, answers, strict=True))
        each = 100 * np.array([score_one(example, answer.text) for example, answer in pairs])
        samples = [
            {
                "Passage": example.context,
                "Question": example.question,
                "Prediction": answer.text,
                "Right answer": example.answers[0].text if example.answers else "(none)",
            }
            for example, answer in pairs[:: max(len(pairs) // _SAMPLES, 1)][:_SAMPLES]
        ]
        briefest = sorted(samples, key=lambda row: len(row["Passage"]))[:_PICTURES]
        return Evaluation(
            scores=scores,
            merit=(scores["f1"], scores["exact_match"]),
            samples=samples,
            explanations=[(reader._explain(r["Question"], r["Passage"]), r) for r in briefest],
            each={"exact_match": each[:, 0], "f1": each[:, 1]},
        )

    def save_assets(self, folder: Path) -> None:
        self.vectors.save(folder)

    def embeddings(self, network: MatchLSTMReader) -> tuple[list[str], np.ndarray]:
        some = self.splits["train"][:: max(len(self.splits["train"]) // 10_000, 1)]
        counts = collections.Counter(word for one in some for word in tokenize(one.question).words)
        words = [word for word, _ in counts.most_common(_PROJECTED_WORDS)]
        return words, self.vectors.embed(words)


def _is_shipped(config: SquadConfig) -> bool:
    return config.init_from == "shipped"


def _shaped_like(config: SquadConfig, start: runs.SavedRun) -> SquadConfig:
    if start.dataset != "squad":
        raise InputError(f"{start.folder} holds a {start.dataset} model, not a reader.")
    saved = start.settings(SquadConfig)
    shape = {name: getattr(saved, name) for name in SHAPE_FIELDS}
    shape["no_answer"] |= config.no_answer  # It has no weights, so it can be added.
    if changed := [f"{k}={value}" for k, value in shape.items() if value != getattr(config, k)]:
        _logger.warning("The network is that of --init_from, with %s.", ", ".join(changed))
    return dataclasses.replace(config, **shape)


def _vectors(config: SquadConfig, source: str, start: runs.SavedRun | None) -> WordVectors:
    if _is_shipped(config):
        return shipped.open_shipped_vectors(config.vectors)
    if start is not None:
        own = load_vectors(start.folder)
        given = own if config.vectors is None else open_vectors(config.vectors, own.width)
        if given.fingerprint != own.fingerprint:
            _logger.warning("--vectors are not those that --init_from's network learnt to read.")
        return given
    default = "random" if source == "sample" else shipped.VECTORS
    return open_vectors(config.vectors or default, config.vector_size)
