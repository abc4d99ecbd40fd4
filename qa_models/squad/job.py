"""Hands a reader and its data to the training loop."""

import collections
import dataclasses
import logging

import numpy as np

from qa_models.errors import InputError
from qa_models.inputs.examples import Example
from qa_models.inputs.sources import fingerprint
from qa_models.inputs.vectors import WordVectors, load_vectors, open_vectors
from qa_models.squad import shipped
from qa_models.squad.answering import Reader
from qa_models.squad.config import _SHAPE_FIELDS, SquadConfig
from qa_models.squad.metrics import score_answers
from qa_models.squad.model import MatchLSTMReader
from qa_models.squad.pipeline import TrainingSet
from qa_models.squad.sources import Data, load_data
from qa_models.squad.tokens import tokenize
from qa_models.storage import runs
from qa_models.training.job import Evaluation, Job, Task

_logger = logging.getLogger(__name__)

_SAMPLES = 12
_PICTURES = 2
_PROJECTED_WORDS = 2_000


def make_job(config: SquadConfig) -> tuple[Job, SquadConfig]:
    """Returns the job, and the config as the run that it starts from has shaped it."""
    start, hashes = None, {}
    if config.init_from is not None:
        start = runs.read_run(shipped.FOLDER if _is_shipped(config) else config.init_from)
        config = _shaped_like(config, start)
        hashes["init_from"] = start.weights_hash()
    data = load_data(config)
    vectors = _vectors(config, data.source, start)
    splits = {"train": data.train, "validation": data.validation, "dev": data.dev}
    hashes |= {name: fingerprint(examples) for name, examples in splits.items() if examples}
    hashes["vectors"] = vectors.fingerprint
    job = Job(
        dataset="squad",
        source=data.source,
        hashes=hashes,
        prepare=lambda: _prepare(config, data, vectors, start),
    )
    return job, config


def _is_shipped(config: SquadConfig) -> bool:
    return config.init_from == "shipped"


def _shaped_like(config: SquadConfig, start: runs.SavedRun) -> SquadConfig:
    if start.dataset != "squad":
        raise InputError(f"{start.folder} holds a {start.dataset} model, not a reader.")
    saved = start.settings(SquadConfig)
    shape = {name: getattr(saved, name) for name in _SHAPE_FIELDS}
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


def _prepare(
    config: SquadConfig, data: Data, vectors: WordVectors, start: runs.SavedRun | None
) -> Task:
    def new_network() -> MatchLSTMReader:
        network = MatchLSTMReader(config, vectors.width)
        if start is not None:
            network.set_weights(start.load_network(MatchLSTMReader).get_weights())
        return network

    network = new_network()
    training_set = TrainingSet(data.train, vectors, config)
    reader = Reader(network, vectors, config)
    splits = {"validation": data.validation, "dev": data.dev}
    return Task(
        network=network,
        new_network=new_network,
        plan=training_set.plan,
        collate=training_set.collate,
        evaluate=lambda split: _evaluate(reader, splits[split]),
        epoch_splits=("validation",) if data.validation else (),
        final_splits=tuple(name for name, examples in splits.items() if examples),
        save_assets=vectors.save,
        embeddings=lambda: _common_words(data.train, vectors),
    )


def _evaluate(reader: Reader, examples: list[Example]) -> Evaluation:
    # Not answer_batch: one question past the limits for answering must not end a run.
    ranked = reader.rank([(one.question, one.context) for one in examples])
    answers = [best for (best,) in ranked]
    scores = score_answers(examples, answers)
    shown = list(zip(examples, answers, strict=True))[:: max(len(examples) // _SAMPLES, 1)]
    briefest = sorted((one for one, _ in shown), key=lambda one: len(one.context))
    return Evaluation(
        scores=scores,
        merit=(scores["f1"], scores["exact_match"]),
        samples=[(one.question, got.text, one.answers[0].text) for one, got in shown[:_SAMPLES]],
        explanations=[reader._explain(one.question, one.context) for one in briefest[:_PICTURES]],
    )


def _common_words(examples: list[Example], vectors: WordVectors) -> tuple[list[str], np.ndarray]:
    some = examples[:: max(len(examples) // 10_000, 1)]
    counts = collections.Counter(word for one in some for word in tokenize(one.question).words)
    words = [word for word, _ in counts.most_common(_PROJECTED_WORDS)]
    return words, vectors.embed(words)
