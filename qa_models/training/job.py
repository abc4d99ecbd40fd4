"""What a model package hands to the loop, and what `prepare` hands to a user."""

import abc
import dataclasses
import functools
import itertools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import keras
import numpy as np
import tensorflow as tf

from qa_models.answer import Explanation
from qa_models.errors import InputError
from qa_models.inputs.examples import Example
from qa_models.inputs.sources import fingerprint
from qa_models.network import precision, save_network
from qa_models.storage import runs, writing
from qa_models.storage.config import TrainingConfig
from qa_models.storage.runs import SavedRun
from qa_models.training.batches import Batch, Batches
from qa_models.training.feed import Feed

Config = TypeVar("Config", bound=TrainingConfig)


@dataclasses.dataclass(frozen=True)
class Evaluation:
    """A network's results on one split.

    Attributes:
        scores: What `metrics.json` records for the split.
        merit: What choosing an epoch or a restart maximises. Later entries break ties.
        solved: Whether there is nothing left to gain, so that training and restarts may stop.
        samples: A few rows for TensorBoard's table, by column. Two of the columns are
            "Prediction" and "Right answer".
        explanations: A few to draw in TensorBoard, each with its row of that table.
        parts: Scores by task, for a joint model.
        each: For the scores that are a mean over questions, every question's own.
    """

    scores: Mapping[str, float]
    merit: tuple[float, ...] = ()
    solved: bool = False
    samples: Sequence[Mapping[str, str]] = ()
    explanations: Sequence[tuple[Explanation, Mapping[str, str]]] = ()
    parts: Mapping[str, Mapping[str, float]] = dataclasses.field(default_factory=dict)
    each: Mapping[str, Sequence[float]] = dataclasses.field(default_factory=dict)


class Job(abc.ABC, Generic[Config]):
    """A config with its data. Making one reads the files, and nothing is encoded until needed.

    Attributes:
        config: The settings, as the data and the run that it starts from have shaped them.
        source: "files", "tfds" or "sample".
        splits: The examples of "train", and of "validation", "dev" or "test" where there are any.
        start: The run whose weights it starts from.
        hashes: A hash of each input: data, word vectors, starting weights.
        watched: The splits scored after each epoch. Only "validation" is ever chosen by.
        scored: The splits scored at the end.
        compared: Those of them that the starting weights are scored on too.
        private: Whether any of the text is a user's own, which TensorBoard must not be given.
        jit_compile: Whether XLA compiles the whole step.
    """

    name: ClassVar[str]  # "babi" or "squad".
    kind: type[keras.Model]  # The network's class, unless a user gives a subclass of it.

    def __init__(
        self,
        config: Config,
        source: str,
        splits: Mapping[str, Sequence[Example]],
        start: SavedRun | None = None,
    ) -> None:
        self.config, self.source, self.start = config, source, start
        if start:
            self._refuse_generated(start, "--init_from")
        self.splits = {split: examples for split, examples in splits.items() if examples}
        self.hashes = {split: fingerprint(examples) for split, examples in self.splits.items()}
        if start:
            self.hashes["init_from"] = start.weights_hash()
        self.watched = [split for split in self.splits if split == "validation"]
        self.scored = [split for split in self.splits if split != "train"]
        self.compared: list[str] = []
        self.private = False
        self.jit_compile = False
        self._feeds: dict[str, Feed] = {}

    # What a user calls.

    def network(self, kind: type[keras.Model] | None = None, seed: int | None = None) -> Any:
        """Returns a new network for this data, with the weights that training starts from.

        Args:
            kind: A subclass of the package's model, which takes the same arguments.
            seed: Keras's global seed is set to this first. By default it is the config's.
        """
        keras.utils.set_random_seed(self.config.seed if seed is None else seed)
        with precision(_half_precision() if self.config.mixed_precision else "float32"):
            return self.build(self._checked(kind))

    def dataset(self, split: str) -> tf.data.Dataset:
        """Returns an epoch of a split's `(inputs, targets, weights)`, for `fit` and `evaluate`.

        Each pass over "train" is the next epoch, newly shuffled and augmented. The other splits
        are the same every time.
        """
        epochs = itertools.count() if split == "train" else itertools.repeat(0)
        packed = self.feed(split).epochs(epochs, self.config.seed)
        with tf.device("CPU"):  # Where `tf.data` runs.
            unpack = self.unpacker()
        return packed.map(tf.autograph.experimental.do_not_convert(lambda batch: unpack(batch)))

    def save(self, network: keras.Model, folder: str | Path) -> None:
        """Writes a network as a run folder, which must be new or empty, for `qa_models.load`."""
        record = self.record(type(network))  # First, as it refuses a model of another class.
        self.calibrate(network)
        fill = functools.partial(self.write_model, network)
        writing.write_run(folder, record, fill, self.describe(network))

    # What a model package fills in.

    @abc.abstractmethod
    def build(self, kind: Any) -> keras.Model:
        """Returns a built network of this class, with the weights of `start` if there is one."""

    @abc.abstractmethod
    def encode(self, split: str) -> Batches:
        """Returns what makes a split's batches. Only those of "train" are augmented."""

    @abc.abstractmethod
    def evaluate(self, network: Any, split: str) -> Evaluation:
        """Scores the network's present weights on a split."""

    @abc.abstractmethod
    def save_assets(self, folder: Path) -> None:
        """Writes the files that the network needs beside it, such as its vocabulary."""

    def unpacker(self) -> Callable[[Batch], Batch]:
        """Returns what makes the network's inputs of a batch's, in TensorFlow, on the device."""
        return lambda batch: batch

    def calibrate(self, network: Any, finished: SavedRun | None = None) -> None:
        """Fits what depends on the final weights, or reads it from a `finished` run of them."""

    def embeddings(self, network: Any) -> tuple[Sequence[str], np.ndarray] | None:
        """Returns words and their vectors, for TensorBoard's projector."""
        return None

    def advice(self, metrics: Mapping[str, Any]) -> str | None:
        """Returns what to try, if a finished run has turned out badly."""
        return None

    # What the loop calls.

    def feed(self, split: str) -> Feed:
        """Returns the source of a split's datasets."""
        if split not in self.splits:
            raise InputError(f"There is no split {split!r}. This run has {', '.join(self.splits)}.")
        if split not in self._feeds:
            self._feeds[split] = Feed(self.encode(split))
        return self._feeds[split]

    def record(self, kind: type[keras.Model] | None) -> SavedRun:
        """Returns what `config.json` says of this run, before it has a folder or any steps."""
        kind = self._checked(kind)
        name = keras.saving.get_registered_name(kind)
        if keras.saving.get_registered_object(name) is not kind:
            raise InputError(
                f"{kind.__name__} could not be loaded again. Put "
                "@keras.saving.register_keras_serializable() above the class."
            )
        own = None if kind is self.kind else name
        return SavedRun(Path(), self.name, self.config.identity(), self.hashes, 0, self.source, own)

    def describe(self, network: keras.Model) -> dict[str, Any]:
        """Returns the part of `metrics.json` that does not depend on training."""
        return {
            "dataset": self.name,
            "source": self.source,
            "preset": self.config.preset,
            "seed": self.config.seed,
            "parameters": network.count_params(),
        }

    def write_model(self, network: keras.Model, folder: Path) -> None:
        """Writes the assets, and the network in float32 and without an optimizer."""
        save_network(network, folder / runs.MODEL)
        self.save_assets(folder)

    def _refuse_generated(self, run: SavedRun, flag: str) -> None:
        if run.source == "sample" and self.source != "sample":
            raise InputError(
                f"{run.folder} was trained on generated sample data, so a run on real data "
                f"cannot start from it. Train it again on real data, or leave out {flag}."
            )

    def _checked(self, kind: type[keras.Model] | None) -> type[keras.Model]:
        if kind is not None and not (isinstance(kind, type) and issubclass(kind, self.kind)):
            raise InputError(f"network must be a subclass of {self.kind.__name__}, not {kind!r}.")
        return kind or self.kind


def _half_precision() -> str:
    """Every GPU is quick in float16. A CPU is slow in it, and may be quick in bfloat16."""
    return "mixed_float16" if tf.config.get_visible_devices("GPU") else "mixed_bfloat16"
