"""One training step, on any number of replicas."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from qa_models.storage.config import TrainingConfig
from qa_models.training.job import Batch, Task
from qa_models.training.optimizer import Optimizer

_SECONDS = 0.25  # A call ends after this long, so that Python can see to signals and checkpoints.
_Sums = list[tf.Tensor]  # The loss, then each weight's gradient.


class Step:
    """Trains on an iterator's next batches.

    Every replica sees the whole batch and takes its own rows, in `accumulation` parts. A `Batch`
    weighs its own rows, so the parts' losses and gradients only need adding up.
    """

    def __init__(
        self,
        task: Task,
        optimizer: Optimizer,
        config: TrainingConfig,
        strategy: tf.distribute.Strategy,
        batches: tf.data.IteratorSpec,
    ) -> None:
        self._network = task.network
        self._jit_compile = task.jit_compile
        self._optimizer = optimizer
        self._config = config
        self._strategy = strategy
        self._replicas = strategy.num_replicas_in_sync
        self._whole = self._replicas * config.accumulation == 1
        steps = self._many_steps if self._whole and task.jit_compile else self._one_step
        self._traced = tf.function(steps, autograph=False).get_concrete_function(
            batches, tf.TensorSpec((), tf.int64)
        )

    def __call__(self, batches: tf.data.Iterator, most: int) -> np.ndarray:
        """Takes from 1 to `most` steps: one, unless they are quick.

        Returns:
            A row for each: its loss, gradient norm and batch size, and 1 if all is well or else 0.
        """
        return self._traced(batches, most).numpy()

    def _many_steps(self, batches: tf.data.Iterator, most: tf.Tensor) -> tf.Tensor:
        """A call from Python can cost as much as a small compiled step, so this loops in TF."""

        def step(results: tf.Tensor, _: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            results = tf.concat([results, self._one_step(batches, most)], axis=0)
            with tf.control_dependencies([results]):
                return results, tf.timestamp()

        began = tf.timestamp()
        results, _ = tf.while_loop(
            lambda results, now: (tf.shape(results, tf.int64)[0] < most) & (now - began < _SECONDS),
            step,
            (tf.zeros((0, 4)), began),
            shape_invariants=(tf.TensorShape((None, 4)), began.shape),
            parallel_iterations=1,
        )
        return results

    def _one_step(self, batches: tf.data.Iterator, most: tf.Tensor) -> tf.Tensor:
        batch, rates = next(batches)
        if self._whole:
            return self._compiled(self._whole_step, batch, rates)[None]
        results = self._strategy.run(self._replica_step, args=(batch, rates))
        return self._strategy.experimental_local_results(results)[0][None]

    def _whole_step(self, batch: Batch, rates: tf.Tensor) -> tf.Tensor:
        return self._apply(self._gradients(batch, tf.constant(1.0)), batch, rates)

    # `Strategy.run` would otherwise rewrite this with AutoGraph, and all that it calls.
    @tf.autograph.experimental.do_not_convert
    def _replica_step(self, batch: Batch, rates: tf.Tensor) -> tf.Tensor:
        context = tf.distribute.get_replica_context()
        replica = tf.cast(context.replica_id_in_sync_group, tf.int32)
        parts = self._replicas * self._config.accumulation

        def add_part(part: tf.Tensor, sums: _Sums) -> tuple[tf.Tensor, _Sums]:
            more = self._compiled(self._gradients, *_part_of(batch, part, parts))
            sums = [tf.ensure_shape(a + b, a.shape) for a, b in zip(sums, more, strict=True)]
            return part + self._replicas, sums

        zeros = [tf.zeros(()), *(tf.zeros(w.shape) for w in self._network.trainable_weights)]
        self._shift_seeds(replica)
        _, sums = tf.while_loop(
            lambda part, _: part < parts, add_part, (replica, zeros), parallel_iterations=1
        )
        self._shift_seeds(-replica)
        return self._apply(context.all_reduce("SUM", sums), batch, rates)

    def _shift_seeds(self, shift: tf.Tensor) -> None:
        """Replicas share their random state, and unshifted would all drop out the same units."""
        weights = {id(weight) for weight in self._network.weights}
        for state in self._network.variables:
            if id(state) not in weights:
                state.assign_add(tf.cast([shift, 0], state.dtype))

    def _gradients(self, batch: Batch, share: tf.Tensor) -> _Sums:
        """Returns the loss and scaled gradients of rows that are this share of the whole batch."""
        weights = [weight.value for weight in self._network.trainable_weights]
        with tf.GradientTape() as tape:
            logits = tf.cast(self._network(batch.inputs, training=True), tf.float32)
            entropies = tf.nn.sparse_softmax_cross_entropy_with_logits(batch.targets, logits)
            loss = tf.reduce_sum(tf.cast(batch.weights, tf.float32) * entropies)
            for extra in self._network.losses:
                loss += share * tf.cast(extra, tf.float32)
            scaled = loss * self._optimizer.loss_scale
        gradients = tape.gradient(scaled, weights, unconnected_gradients="zero")
        return [loss, *map(tf.convert_to_tensor, gradients)]  # An embedding's is sparse.

    def _apply(self, sums: _Sums, batch: Batch, rates: tf.Tensor) -> tf.Tensor:
        loss, norm, healthy = self._optimizer.apply(sums[0], sums[1:], rates)
        results = (loss, norm, tf.shape(batch.targets)[0], healthy)
        return tf.stack([tf.cast(result, tf.float32) for result in results])

    def _compiled(self, function: Callable[..., Any], *args: Any) -> Any:
        """Calls a function, through XLA if the task asks for it."""
        if not self._jit_compile:
            return function(*args)
        compiled = tf.function(function, jit_compile=True, autograph=False)
        return compiled.get_concrete_function(*args)(*args)


def _part_of(batch: Batch, part: tf.Tensor, parts: int) -> tuple[Batch, tf.Tensor]:
    """Returns every `parts`-th row from row `part`, and their share of the batch.

    A part with no rows gets one that weighs nothing, since few layers take an empty batch.
    """
    size = tf.shape(batch.targets)[0]
    rows = tf.range(tf.minimum(part, size - 1), size, parts)
    real = tf.cast(part < size, tf.float32)
    taken = tf.nest.map_structure(lambda array: tf.gather(array, rows), batch)
    weights = real * tf.cast(taken.weights, tf.float32)
    return taken._replace(weights=weights), real * tf.cast(tf.size(rows) / size, tf.float32)
