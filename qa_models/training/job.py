"""What a model hands to the training loop. Importing this does not import TensorFlow."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    import keras

    from qa_models.answer import Explanation


class Batch(NamedTuple):
    """One step's examples. Every array's first axis is the example.

    The network maps `inputs` to logits of shape `targets.shape + (classes,)`. The loss is the sum
    of `weights` times the cross-entropies, so the losses of a batch's parts add up to its own.
    The step is traced once, with the size of every axis unknown.
    """

    inputs: dict[str, np.ndarray]
    targets: np.ndarray
    weights: np.ndarray


@dataclasses.dataclass(frozen=True)
class Evaluation:
    """A network's results on one split.

    Attributes:
        scores: What `metrics.json` records for the split.
        merit: What choosing an epoch or a restart maximises. Later entries break ties.
        solved: Whether there is nothing left to gain, so that training and restarts may stop.
        samples: A few `(question, prediction, right answer)` for TensorBoard's table.
        explanations: A few to draw in TensorBoard.
        parts: Scores by task, for a joint model.
    """

    scores: Mapping[str, float]
    merit: tuple[float, ...] = ()
    solved: bool = False
    samples: Sequence[tuple[str, str, str]] = ()
    explanations: Sequence[Explanation] = ()
    parts: Mapping[str, Mapping[str, float]] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Task:
    """A network with its prepared data.

    Attributes:
        network: Built, with the weights to start from.
        new_network: Gives another such network, for a restart.
        plan: Deals an epoch's example indices into batches. Every epoch has as many batches.
        collate: Makes the batch for some indices. The loop seeds both generators from the step.
        evaluate: Scores the network's present weights on the split with this name.
        epoch_splits: The splits scored after each epoch. Only "validation" is ever chosen by.
        final_splits: The splits scored at the end.
        save_assets: Writes the tokenizer and word vectors into the run folder.
        jit_compile: Whether XLA compiles the whole step.
        embeddings: Gives words and their vectors, for TensorBoard's projector.
    """

    network: keras.Model
    new_network: Callable[[], keras.Model]
    plan: Callable[[np.random.Generator], Sequence[np.ndarray]]
    collate: Callable[[np.ndarray, np.random.Generator], Batch]
    evaluate: Callable[[str], Evaluation]
    epoch_splits: tuple[str, ...]
    final_splits: tuple[str, ...]
    save_assets: Callable[[Path], None]
    jit_compile: bool = False
    embeddings: Callable[[], tuple[Sequence[str], np.ndarray]] | None = None


@dataclasses.dataclass(frozen=True, kw_only=True)
class Job:
    """A run's data, known well enough to tell whether the run exists.

    Attributes:
        dataset: "babi" or "squad".
        source: "files", "tfds" or "sample".
        hashes: A hash of each input: data, word vectors, starting weights.
        prepare: Tokenises and builds. Called at most once, seeded and in the strategy's scope.
    """

    dataset: str
    source: str
    hashes: Mapping[str, str]
    prepare: Callable[[], Task]
