"""The `tf.data` pipeline. A step's batch depends on the seed and the step, and on nothing else."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import tensorflow as tf

from qa_models.training.batches import Batch, Batches

_PREFETCH = 4
_PLAN, _COLLATE = 1, 2  # These keep epoch n's generator apart from step n's.


class Feed:
    """Makes a split's datasets, whose batches are made on another thread, a few steps ahead.

    Attributes:
        steps_per_epoch: The number of batches in an epoch.
        spec: A batch's types, with the size of every axis unknown.
    """

    def __init__(self, batches: Batches) -> None:
        self._batches = batches
        rng = np.random.default_rng(0)
        plan = batches.plan(rng)
        self.steps_per_epoch = len(plan)
        self.spec = tf.nest.map_structure(
            lambda array: tf.TensorSpec([None] * array.ndim, array.dtype),
            batches.collate(plan[0], rng),
        )

    def first(self, count: int) -> list[Batch]:
        """Returns an epoch's first few batches, in NumPy."""
        return list(map(self._maker(seed=0), range(min(count, self.steps_per_epoch))))

    def epochs(self, numbers: Iterator[int], seed: int) -> tf.data.Dataset:
        """Returns a dataset of one epoch. Each pass over it takes the next of these numbers."""
        length = self.steps_per_epoch

        @tf.autograph.experimental.do_not_convert
        def next_epoch(_: tf.Tensor) -> tf.data.Dataset:
            first = tf.numpy_function(lambda: np.int64(next(numbers) * length), [], tf.int64)
            first.set_shape(())
            return tf.data.Dataset.range(first, first + length)

        steps = tf.data.Dataset.range(1).flat_map(next_epoch)
        steps = steps.apply(tf.data.experimental.assert_cardinality(length))
        return self._dataset(steps, self._maker(seed))

    @contextlib.contextmanager
    def iterate(self, steps: tf.data.Dataset, seed: int) -> Iterator[tf.data.Iterator]:
        """Gives an iterator over the batches of these steps, which may begin in mid-epoch."""
        makers = [self._maker(seed)]
        try:
            yield iter(self._dataset(steps, lambda step: makers[0](step)))
        finally:
            # TensorFlow keeps a `numpy_function` for good, and would keep the examples with it.
            # Batches still being made are never read, but one that failed would be logged.
            empty = tf.nest.map_structure(
                lambda spec: np.zeros([0] * spec.shape.rank, spec.dtype.as_numpy_dtype), self.spec
            )
            makers[0] = lambda step: empty

    def _maker(self, seed: int) -> Callable[[int], Batch]:
        @functools.lru_cache(maxsize=1)
        def plan(epoch: int) -> Sequence[np.ndarray]:
            return self._batches.plan(np.random.default_rng([_PLAN, seed, epoch]))

        def make(step: int) -> Batch:
            epoch, index = divmod(step, self.steps_per_epoch)
            rng = np.random.default_rng([_COLLATE, seed, step])
            return self._batches.collate(plan(epoch)[index], rng)

        return make

    def _dataset(self, steps: tf.data.Dataset, make: Callable[[int], Batch]) -> tf.data.Dataset:
        structure, specs = self.spec, tf.nest.flatten(self.spec)

        @tf.autograph.experimental.do_not_convert
        def load(step: tf.Tensor) -> Batch:
            dtypes = [spec.dtype for spec in specs]
            arrays = tf.numpy_function(lambda n: tf.nest.flatten(make(int(n))), [step], dtypes)
            for array, spec in zip(arrays, specs, strict=True):
                array.set_shape(spec.shape)
            return tf.nest.pack_sequence_as(structure, arrays)

        options = tf.data.Options()
        options.autotune.enabled = False
        options.experimental_optimization.apply_default_optimizations = False
        return steps.map(load).prefetch(_PREFETCH).with_options(options)
