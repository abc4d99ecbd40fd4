"""The `tf.data` pipeline. A step's batch depends on the seed and the step, and on nothing else."""

import contextlib
import os
from collections.abc import Callable, Iterator

import numpy as np
import tensorflow as tf

from qa_models.training.batches import Batch, Batches, Maker
from qa_models.training.workers import Workers

_PREFETCH = 4
_MOST_WORKERS = 4  # Unless more are asked for. Each holds a copy of the examples.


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
        self.spec = spec_of(batches.collate(plan[0], rng))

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
    def iterate(
        self, steps: tf.data.Dataset, seed: int, workers: int | None = 0
    ) -> Iterator[tf.data.Iterator]:
        """Gives an iterator over the batches of these steps, which may begin in mid-epoch.

        Args:
            workers: The processes that make them, or None for as many as suit the machine.
        """
        count = _suitable_workers() if workers is None else workers
        makers: list[Callable[[int], Batch]] = [pool := Workers(self._maker(seed), count)]
        try:
            yield iter(self._dataset(steps, lambda step: makers[0](step), count))
        finally:
            # TensorFlow keeps a `numpy_function` for good, and would keep the examples with it.
            # Batches still being made are never read, but one that failed would be logged.
            empty = tf.nest.map_structure(
                lambda spec: np.zeros([0] * spec.shape.rank, spec.dtype.as_numpy_dtype), self.spec
            )
            makers[0] = lambda step: empty
            pool.close()

    def _maker(self, seed: int) -> Maker:
        return Maker(self._batches, seed, self.steps_per_epoch)

    def _dataset(
        self, steps: tf.data.Dataset, make: Callable[[int], Batch], threads: int = 0
    ) -> tf.data.Dataset:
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
        if threads:  # Each waits for a worker, and must not hold up a thread that runs the step.
            options.threading.private_threadpool_size = threads
        batches = steps.map(load, threads, deterministic=True) if threads else steps.map(load)
        return batches.prefetch(_PREFETCH).with_options(options)


def spec_of(batch: Batch) -> Batch:
    """Returns a batch's types, with the size of every axis unknown."""
    return tf.nest.map_structure(lambda one: tf.TensorSpec([None] * one.ndim, one.dtype), batch)


def _suitable_workers() -> int:
    """A step on the CPU wants every core, and is slow enough for one thread to feed."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min((cores or 1) - 1, _MOST_WORKERS) if tf.config.get_visible_devices("GPU") else 0
