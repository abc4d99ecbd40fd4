"""The `tf.data` pipeline. A step's batch depends on the seed and the step, and on nothing else."""

import contextlib
import functools
from collections.abc import Iterator, Sequence

import numpy as np
import tensorflow as tf

from qa_models.training.job import Batch, Task
from qa_models.training.schedules import Rates, Schedule

_PREFETCH = 4
_PLAN, _COLLATE = 1, 2  # These keep epoch n's generator apart from step n's.


class Feed:
    """Makes each step's `Batch` and `Rates` on another thread, a few steps ahead.

    Attributes:
        steps_per_epoch: The number of batches in an epoch.
        spec: The type of the iterators, with every axis of a batch unknown.
    """

    def __init__(self, task: Task) -> None:
        self._task = task
        rng = np.random.default_rng(0)
        plan = task.plan(rng)
        self.steps_per_epoch = len(plan)
        batch = tf.nest.map_structure(
            lambda array: tf.TensorSpec([None] * array.ndim, array.dtype),
            task.collate(plan[0], rng),
        )
        self._element = (batch, tf.TensorSpec([len(Rates._fields)], tf.float32))
        self.spec = tf.data.IteratorSpec(self._element)

    @contextlib.contextmanager
    def batches(
        self, schedule: Schedule, seed: int, start: int = 0, period: int | None = None
    ) -> Iterator[tf.data.Iterator]:
        """Gives an iterator from step `start` on, which begins again after `period` steps."""
        task, element = self._task, self._element
        specs = tf.nest.flatten(element)

        @functools.lru_cache(maxsize=1)
        def plan(epoch: int) -> Sequence[np.ndarray]:
            return task.plan(np.random.default_rng([_PLAN, seed, epoch]))

        def arrays(step: int) -> list[np.ndarray]:
            epoch, index = divmod(step, schedule.steps_per_epoch)
            rng = np.random.default_rng([_COLLATE, seed, step])
            batch = task.collate(plan(epoch)[index], rng)
            return tf.nest.flatten((batch, np.array(schedule.rates(step), np.float32)))

        # TensorFlow keeps a `numpy_function` for good. Emptying this lets the task be freed.
        makers = [arrays]

        def load(step: tf.Tensor) -> tuple[Batch, tf.Tensor]:
            dtypes = [spec.dtype for spec in specs]
            tensors = tf.numpy_function(lambda step: makers[0](int(step)), [step], dtypes)
            for tensor, spec in zip(tensors, specs, strict=True):
                tensor.set_shape(spec.shape)
            return tf.nest.pack_sequence_as(element, tensors)

        steps = tf.data.Dataset.range(start, period or schedule.steps)
        if period:
            steps = steps.repeat()
        options = tf.data.Options()
        options.autotune.enabled = False
        options.experimental_optimization.apply_default_optimizations = False
        dataset = steps.map(tf.autograph.experimental.do_not_convert(load)).prefetch(_PREFETCH)
        try:
            yield iter(dataset.with_options(options))
        finally:
            # Batches still being made are never read, but one that failed would be logged.
            makers[0] = lambda step: [
                np.zeros([0] * spec.shape.rank, spec.dtype.as_numpy_dtype) for spec in specs
            ]
