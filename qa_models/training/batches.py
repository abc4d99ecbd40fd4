"""Batches, made in NumPy. Importing this does not import TensorFlow."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
import numpy.typing as npt

_SHORTEST = 4
_PLAN, _COLLATE = 1, 2  # These keep epoch n's generator apart from step n's.


class Batch(NamedTuple):
    """One step's examples, as Keras's `(x, y, sample_weight)`. Every first axis is the example.

    The network's `compute_loss` is given `targets` and `weights`, each one array or a dict of
    them. A step is traced once, with the size of every axis unknown. Until `Job.unpacker` has
    seen to them, `inputs` may be packed in any way.
    """

    inputs: dict[str, np.ndarray]
    targets: np.ndarray | dict[str, np.ndarray]
    weights: np.ndarray | dict[str, np.ndarray]


class Batches(Protocol):
    """A split's encoded examples. All that is random in a batch comes from the `rng` given."""

    def plan(self, rng: np.random.Generator) -> Sequence[np.ndarray]:
        """Deals an epoch's example indices into batches. Every epoch has as many batches."""

    def collate(self, indices: np.ndarray, rng: np.random.Generator) -> Batch:
        """Returns the batch of these examples."""


class Maker:
    """Gives each step's batch, which depends on the seed and the step and on nothing else."""

    def __init__(self, batches: Batches, seed: int, steps_per_epoch: int) -> None:
        self._batches, self._seed, self._steps_per_epoch = batches, seed, steps_per_epoch
        self._planned: tuple[int, Sequence[np.ndarray]] = -1, ()

    def __call__(self, step: int) -> Batch:
        epoch, index = divmod(step, self._steps_per_epoch)
        planned, plan = self._planned  # One read, as another thread may be in another epoch.
        if planned != epoch:
            plan = self._batches.plan(np.random.default_rng([_PLAN, self._seed, epoch]))
            self._planned = epoch, plan
        rng = np.random.default_rng([_COLLATE, self._seed, step])
        return self._batches.collate(plan[index], rng)


def padded_length(length: int, per_doubling: int = 2) -> int:
    """Rounds a length up to its bucket's: 4, 6, 8, 12, 16, 24 and so on with two a doubling."""
    return int(_bucket_lengths(length, per_doubling))


def plan(
    lengths: npt.ArrayLike, batch_size: int, rng: np.random.Generator, per_doubling: int = 2
) -> list[np.ndarray]:
    """Deals every example's index into one batch, and shuffles the batches.

    All but one of the batches are full, and every epoch has the same shapes once they are padded
    to `padded_length`: XLA compiles once a shape.

    Args:
        lengths: Each example's length, or a row of them for each kind of text, the main one first.
        batch_size: Examples a batch.
        rng: Decides which examples of a bucket meet, and the order of the batches.
        per_doubling: Buckets from a length to its double. More mean less padding and more shapes.
    """
    by_text = np.atleast_2d(_bucket_lengths(lengths, per_doubling))
    buckets = np.ravel_multi_index(tuple(by_text), by_text.max(axis=1) + 1)
    order = np.lexsort((rng.random(len(buckets)), buckets))
    # An example weighs more in a short batch. The fullest bucket has the most to take turns in it.
    _, starts, counts = np.unique(buckets[order], return_index=True, return_counts=True)
    spare = len(order) % batch_size
    start = min(starts[counts.argmax()], len(order) - spare)
    short = slice(start, start + spare)
    batches = list(np.delete(order, short).reshape(-1, batch_size))
    if spare:
        batches.append(order[short])
    return [batches[index] for index in rng.permutation(len(batches))]


def _bucket_lengths(lengths: npt.ArrayLike, per_doubling: int) -> np.ndarray:
    lengths = np.maximum(lengths, _SHORTEST)
    width = np.maximum(2 ** np.floor(np.log2(lengths)) // per_doubling, 1)
    return (np.ceil(lengths / width) * width).astype(np.int64)
