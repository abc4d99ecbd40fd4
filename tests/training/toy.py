"""A job small enough to train in a second: name a sequence's first word."""

import dataclasses
import json
import time
import types

import numpy as np

from qa_models import backend
from qa_models.answer import Explanation
from qa_models.inputs.examples import Example
from qa_models.storage.config import TrainingConfig, setting
from qa_models.training import batches
from qa_models.training.batches import Batch

backend.start()

import keras  # noqa: E402
import tensorflow as tf  # noqa: E402

from qa_models.network import Network  # noqa: E402
from qa_models.storage import runs  # noqa: E402
from qa_models.training.job import Evaluation, Job  # noqa: E402
from qa_models.training.run import run  # noqa: E402

WORDS = ["<pad>", "a", "b c", "|", "", "e"]
EXAMPLES = 25
_rng = np.random.default_rng(0)
SEQUENCES = [_rng.integers(1, len(WORDS), _rng.integers(2, 9)) for _ in range(EXAMPLES)]


@dataclasses.dataclass(frozen=True, kw_only=True)
class ToyConfig(TrainingConfig):
    # Batches of 8, 8, 8 and 1: two replicas get an empty share once an epoch.
    batch_size: int = setting("run", 8, "")
    epochs: int = setting("run", 3, "")
    learning_rate: float = setting("run", 0.05, "")
    dropout: float = setting("run", 0.2, "")
    xla: bool = setting("run", False, "")


@keras.saving.register_keras_serializable("tests")
class ToyNetwork(Network):
    def __init__(self, dropout, **kwargs):
        super().__init__(**kwargs)
        self.embed = keras.layers.Embedding(len(WORDS), 4)
        self.drop = keras.layers.Dropout(dropout)
        self.classify = keras.layers.Dense(len(WORDS))
        self({"words": np.ones((1, 2), np.int32)})

    def call(self, inputs, training=False):
        first = self.embed(inputs["words"])[:, 0]
        self.add_loss(0.01 * keras.ops.mean(keras.ops.cast(first, "float32") ** 2))
        if "ballast" in inputs:  # More than four rows at once ask for petabytes.
            rows = keras.ops.cast(keras.ops.shape(first)[0], "int64")
            size = keras.ops.maximum(rows - 4, 0) * 2**48
            first += keras.ops.sum(tf.fill([size], first[0, 0]))
        return self.classify(self.drop(first, training=training))

    def get_config(self):
        return {**super().get_config(), "dropout": self.drop.rate}


def collate(indices, rng=None):
    rows = [SEQUENCES[index] for index in indices]
    length = batches.padded_length(max(map(len, rows)), per_doubling=1)
    words = np.array([np.pad(row, (0, length - len(row))) for row in rows], np.int32)
    weights = np.full(len(rows), 1 / len(rows), np.float32)
    if rng is not None:
        weights *= np.float32(rng.uniform(0.5, 1.5))  # So that a wrong generator shows.
    return Batch({"words": words}, words[:, 0].copy(), weights)


def evaluate(network, split):
    batch = collate(range(EXAMPLES))
    logits = np.asarray(network(batch.inputs), np.float64)
    loss = np.mean(np.log(np.exp(logits).sum(1)) - logits[np.arange(EXAMPLES), batch.targets])
    scores = {"accuracy": 100 * np.mean(logits.argmax(1) == batch.targets), "entropy": loss}
    return Evaluation(scores, merit=(-loss,))


def explanation():
    tokens = ("It", "cost", "$5", "or", "$6_{", "日本")
    weights = np.eye(3, len(tokens))
    return Explanation(
        ("How", "much", "?"), tokens, (), ("How", "much", "?"), *[weights, *weights[1:]]
    )


class ToyJob(Job):
    """`score` evaluates, `collate` makes training batches, and `changes` replace attributes."""

    name = "toy"
    kind = ToyNetwork

    def __init__(
        self, config, *, source="files", start=None, score=evaluate, collate=collate, **changes
    ):
        examples = [Example("0", "?", ".")] * EXAMPLES
        super().__init__(
            config, source, dict.fromkeys(("train", "validation", "test"), examples), start
        )
        self.hashes, self.jit_compile = {"train": "0"}, config.xla
        self._score, self._collate = score, collate
        vars(self).update(changes)

    def build(self, kind):
        return kind(self.config.dropout)

    def encode(self, split):
        lengths, size = list(map(len, SEQUENCES)), self.config.batch_size
        return types.SimpleNamespace(
            plan=lambda rng: batches.plan(lengths, size, rng, 1),
            collate=self._collate if split == "train" else lambda indices, rng: collate(indices),
        )

    def evaluate(self, network, split):
        return self._score(network, split)

    def save_assets(self, folder):
        (folder / "words.json").write_text(json.dumps(WORDS))

    def embeddings(self, network):
        return WORDS, network.embed.embeddings.numpy()


def train(folder, job_changes=None, kind=None, **settings):
    return run(ToyJob(ToyConfig(**settings), **(job_changes or {})), folder, kind)


def weights(folder):
    """Returns a finished run's weights as one vector."""
    network = runs.read_run(folder).load_network(ToyNetwork)
    return np.concatenate([weight.ravel() for weight in network.get_weights()])


def outcome(folder, metrics):
    """Returns all of a finished run that does not depend on the clock."""
    timed = ("train_seconds", "examples_per_second")
    return {k: v for k, v in metrics.items() if k not in timed}, weights(folder).tolist()


def saved_step(folder):
    return max((int(path.stem[5:]) for path in folder.glob("checkpoints/step-*")), default=-1)


def train_until(folder, step, **settings):
    """Crawls once `step` is saved, so that a test can stop it in mid-run on any machine."""

    def slow_collate(indices, rng):
        time.sleep(0.2 * (saved_step(folder) >= step))
        return collate(indices, rng)

    return train(folder, {"collate": slow_collate}, **settings)
