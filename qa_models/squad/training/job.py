"""Hands a reader and its data to the training loop."""

import collections
import dataclasses
import itertools
import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from qa_models.encoders.vectors import WordVectors, open_vectors
from qa_models.errors import InputError
from qa_models.inputs.examples import Example
from qa_models.network import save_network
from qa_models.squad import opening
from qa_models.squad.answering import scoring
from qa_models.squad.answering.reader import SpanReader, save_assets
from qa_models.squad.answering.reading import Reading
from qa_models.squad.answering.scoring import Calibration
from qa_models.squad.answering.small_reader import Reader
from qa_models.squad.config import SHAPE_FIELDS, SquadConfig
from qa_models.squad.data.metrics import score_answers, score_one
from qa_models.squad.data.sources import load_data
from qa_models.squad.model import MatchLSTMReader
from qa_models.squad.runtime.runner import Runtime
from qa_models.squad.text.tokens import has_tokens, tokenize
from qa_models.squad.training import fitting, teacher
from qa_models.squad.training.batches import ReaderBatches
from qa_models.squad.training.training_set import TrainingSet
from qa_models.squad.training.unpacking import Unpacker
from qa_models.storage import runs, shipped
from qa_models.training.batches import Batches
from qa_models.training.job import Evaluation, Job

_logger = logging.getLogger(__name__)

_SAMPLES = 12
_PICTURES = 2
_PROJECTED_WORDS = 2_000
_UNVARIED: dict[str, Any] = {
    "distractors": 0,
    "near_misses": 0,
    "query_share": 0,
    "joined_share": 0,
    "crop_share": 0,
    "caseless_share": 0,
    "restyle_share": 0,
    "unanswerable_kept": 1,
    "teacher": None,
}


class SquadJob(Job[SquadConfig]):
    """A reader's config with its questions.

    Attributes:
        vectors: The frozen word vectors.
        calibration: That of the run that it starts from, until `calibrate` fits its own.
    """

    name = "squad"
    kind: type[keras.Model] = MatchLSTMReader

    def __init__(self, config: SquadConfig, start: runs.SavedRun | None) -> None:
        data = load_data(config)
        splits = {"train": data.train, "validation": data.validation, "dev": data.dev}
        for example in itertools.chain(*splits.values()):
            if not (has_tokens(example.question) and has_tokens(example.context)):
                raise InputError(f"Question {example.id} or its context has nothing visible in it.")
        if any(example.unanswerable for example in [*data.train, *data.validation]):
            config = dataclasses.replace(config, no_answer=True)
        super().__init__(config, data.source, splits, start)
        self.vectors = self._open_vectors()
        self.hashes["vectors"] = self.vectors.fingerprint
        self._inherited = Calibration.load(start.folder) if start else Calibration()
        self.calibration = self._inherited
        if start and config.dev_file:
            self.compared = ["dev"]
        self.private = bool(config.train_file or config.dev_file or config.extra_file)
        self._whole = data.extra if config.whole_extra and config.reread else 0
        self._on_keras: Runtime | None = None
        if config.teacher:
            self._teacher = teacher.open_teacher(config.teacher)
            self.hashes["teacher"] = self._teacher.fingerprint
            if isinstance(self._teacher, teacher.ReaderTeacher):
                self._refuse_generated(self._teacher.run, "--teacher")

    def build(self, kind: Any) -> keras.Model:
        network = kind(self.config, self.vectors.width)
        if self.start is not None:
            network.set_weights(self.start.load_network(MatchLSTMReader).get_weights())
        return network

    def encode(self, split: str) -> Batches:
        config, examples = self.config, self.splits[split]
        if split != "train":
            config = dataclasses.replace(config, **_UNVARIED)
            located = [one for one in examples if one.answers and one.answers[0].start is not None]
            examples = located + [one for one in examples if one.unanswerable and config.no_answer]
        logits = teacher.logits_of(self._teacher, questions_of(examples)) if config.teacher else []
        questions = TrainingSet(examples, config, self._whole if split == "train" else 0, logits)
        if split == "train" and (left_out := len(examples) - len(questions.items)):
            _logger.warning("Left out of training, as the answer is not read: %d.", left_out)
        return self._batches(questions, config)

    def unpacker(self) -> Unpacker:
        return Unpacker(self.vectors)

    def evaluate(self, network: keras.Model, split: str) -> Evaluation:
        """Always answers, unless the split has unanswerable questions and the network can tell."""
        reader, examples = self._reader(network), self.splits[split]
        may_abstain = any(example.unanswerable for example in examples)
        guesses, answers = [], []
        for reading in reader.readings(questions_of(examples)):
            guesses += reader.answers(reading)
            threshold = self._threshold(reading) if may_abstain else 0
            answers.append(guesses[-1].or_abstain(threshold))
        scores, pairs = score_answers(examples, answers), list(zip(examples, answers, strict=True))
        if may_abstain:
            found = zip(examples, guesses, strict=True)
            f1 = [score_one(one, guess.text)[1] for one, guess in found if not one.unanswerable]
            scores["f1_always_answering"] = 100 * sum(f1) / max(len(f1), 1)
        each = 100 * np.array([score_one(example, answer.text) for example, answer in pairs])
        samples = [
            {
                "Passage": example.context,
                "Question": example.question,
                "Prediction": answer.text or "(none)",
                "Right answer": example.answers[0].text if example.answers else "(none)",
            }
            for example, answer in pairs[:: max(len(pairs) // _SAMPLES, 1)][:_SAMPLES]
        ]
        drawable = [
            row for row in samples if len(row["Question"]) <= reader.max_question_characters
        ]
        briefest = sorted(drawable, key=lambda row: len(row["Passage"]))[:_PICTURES]
        return Evaluation(
            scores=scores,
            merit=(scores["f1"], scores["exact_match"]),
            samples=samples,
            explanations=[(reader.explain(r["Question"], r["Passage"]), r) for r in briefest],
            each={"exact_match": each[:, 0], "f1": each[:, 1]},
        )

    def calibrate(self, network: keras.Model, finished: runs.SavedRun | None = None) -> None:
        """Fits scores and thresholds on validation. With too little of it, they are inherited."""
        if finished and scoring.FILE not in finished.damaged_files():
            self.calibration = Calibration.load(finished.folder)  # So that its answers stay.
            return
        self.calibration, examples = self._inherited, self.splits.get("validation", [])
        if self.config.no_answer and fitting.can_fit(examples, self._inherited):
            self.calibration = self._fit(self._reader(network), examples)
        elif self._inherited.thresholds:
            _logger.warning(
                "Scores keep the fit of --init_from, and may be too sure. A new fit needs %d "
                "validation questions with an answer, and as many without.",
                fitting.FEWEST_QUESTIONS,
            )

    def save_assets(self, folder: Path) -> None:
        save_assets(folder, self.vectors, self.calibration, self.start)

    def embeddings(self, network: keras.Model) -> tuple[list[str], np.ndarray]:
        some = self.splits["train"][:: max(len(self.splits["train"]) // 10_000, 1)]
        counts = collections.Counter(word for one in some for word in tokenize(one.question).words)
        words = [word for word, _ in counts.most_common(_PROJECTED_WORDS)]
        return words, self.vectors.embed(words)

    def _batches(self, examples: TrainingSet, config: SquadConfig) -> Batches:
        return ReaderBatches(examples, self.vectors, config)

    def _reader(self, network: keras.Model) -> SpanReader:
        return Reader(self._runtime(network), self.vectors, self.config, self.calibration)

    def _fit(self, reader: Any, examples: Sequence[Example]) -> Calibration:
        readings = list(reader.readings(questions_of(examples)))
        return fitting.fit(examples, readings, self.config, reader.calibration)

    def _runtime(self, network: keras.Model) -> Runtime:
        """Scores on what will answer users: ONNX Runtime, or Keras for a GPU or their own class."""
        if type(network) is not self.kind or tf.config.get_visible_devices("GPU"):
            if self._on_keras is None or self._on_keras.network is not network:
                self._on_keras = Runtime.of(network)  # Kept, so that it is traced once.
            return self._on_keras
        with tempfile.TemporaryDirectory() as folder:
            save_network(network, file := Path(folder, runs.MODEL))
            return opening.open_runtime(file, "onnx", self.vectors)

    def _threshold(self, reading: Reading) -> float:
        """Returns "strict". Until that is fitted, it abstains if no answer is the likelier."""
        doubtful = reading.odds.size and reading.odds.mean() < 0
        return self.calibration.thresholds.get("strict", np.inf if doubtful else 0)

    def _open_vectors(self) -> WordVectors:
        config, start = self.config, self.start
        if start is None:
            default = "random" if self.source == "sample" else shipped.VECTORS
            return open_vectors(config.vectors or default, config.vector_size)
        own = opening.open_run_vectors(start, config.vectors)
        if config.vectors is None or shipped.ships(start):
            return own
        given = open_vectors(config.vectors, own.width)
        if given.fingerprint != own.fingerprint:
            _logger.warning("--vectors are not those that --init_from's network learnt to read.")
        return given


def find_start(config: SquadConfig) -> tuple[SquadConfig, runs.SavedRun | None]:
    """Returns the config with the network of the run that it starts from, and that run."""
    if config.init_from is None:
        return config, None
    start = shipped.find_run(config.init_from)
    if start.dataset != "squad":
        raise InputError(f"{start.folder} holds a {start.dataset} model, not a reader.")
    saved = start.settings(SquadConfig)
    if config.reread and not saved.reread:
        raise InputError(
            f"--init_from={config.init_from} is a small reader, which a rereader cannot start "
            "from. Give it as --skimmer."
        )
    shape = {name: getattr(saved, name) for name in SHAPE_FIELDS}
    if saved.reread and config.reread_pieces == SquadConfig.reread_pieces:
        config = dataclasses.replace(config, reread_pieces=saved.reread_pieces)
    shape["no_answer"] |= config.no_answer  # It has no weights, so it can be added.
    if changed := [f"{k}={value}" for k, value in shape.items() if value != getattr(config, k)]:
        _logger.info("The network is that of --init_from, with %s.", ", ".join(changed))
    return dataclasses.replace(config, **shape), start


def questions_of(examples: Sequence[Example]) -> list[tuple[str, str]]:
    """Returns the pairs to ask."""
    return [(example.question, example.context) for example in examples]
