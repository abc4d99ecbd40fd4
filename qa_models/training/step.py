"""A network with its optimizer, and their training step on any number of replicas."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from tensorflow.python.framework.config import is_op_determinism_enabled

from qa_models.training import checkpoints
from qa_models.training.batches import Batch
from qa_models.training.feed import spec_of
from qa_models.training.job import Job
from qa_models.training.optimizer import Optimizer
from qa_models.training.schedule import Rates, Schedule

_SECONDS = 0.25  # A call takes about this long, so that Python can see to signals and checkpoints.
_RESULTS = 5  # The numbers that `Learner.train` gives for a step.
_Sums = list[tf.Tensor]  # The loss, then each weight's gradient.


class Learner:
    """Trains a network on an iterator's next batches.

    Every replica sees the whole batch and takes its own rows, in `accumulation` parts. A `Batch`
    weighs its own rows, so the parts' losses and gradients only need adding up.

    Attributes:
        network: The network, which was made in the strategy's scope.
        optimizer: Its optimizer.
        weights: The network's weights, by name.
        variables: All that a step changes, by name: those, the random state and the optimizer's.
        graph: The traced step.
    """

    def __init__(self, job: Job, network: keras.Model, strategy: tf.distribute.Strategy) -> None:
        self.network = network
        self.weights = checkpoints.named(network, network.weights)
        with strategy.scope():
            trainable = checkpoints.named(network, network.trainable_weights)
            self.optimizer = Optimizer(trainable, job.config)
            self._unpack = job.unpacker()
        self.variables = checkpoints.named(network, network.variables) | {
            f"optimizer/{name}": variable for name, variable in self.optimizer.variables.items()
        }
        self._strategy = strategy
        self._jit_compile = job.jit_compile
        self._parts = strategy.num_replicas_in_sync * job.config.accumulation
        self._loops = self._parts == 1 and job.jit_compile
        self._steps_a_call = 1
        self._loss = tf.function(self._packed_loss, autograph=False)
        steps = tf.function(self._many_steps if self._loops else self._one_step, autograph=False)
        self.graph = steps.get_concrete_function(
            tf.data.IteratorSpec(job.feed("train").spec),
            tf.TensorSpec((None, len(Rates._fields)), tf.float32),
        )

    def train(
        self, batches: tf.data.Iterator, schedule: Schedule, step: int, most: int
    ) -> np.ndarray:
        """Takes from 1 to `most` steps, beginning with `step`: one, unless they are quick.

        Returns:
            A row for each: its loss, gradient norm and batch size, the seconds that it waited for
            its batch, and 1 if all is well or else 0.
        """
        count, began = min(most, self._steps_a_call), time.perf_counter()
        rates = np.array([schedule.rates(step + ahead) for ahead in range(count)], np.float32)
        results = self.graph(batches, tf.constant(rates)).numpy()
        if self._loops:
            self._steps_a_call = max(1, int(_SECONDS * count / (time.perf_counter() - began)))
        return results

    def loss(self, batches: Sequence[Batch]) -> float:
        """Returns the mean loss over some batches' examples, without training."""
        loss = self._loss.get_concrete_function(spec_of(batches[0]))
        losses, sizes = zip(*((loss(batch), _size(batch)) for batch in batches), strict=True)
        return float(np.average(losses, weights=sizes))

    def restart(self, fresh: keras.Model) -> None:
        """Starts again as another network. The variables stay, so nothing is traced again."""
        for variable, other in zip(self.network.variables, fresh.variables, strict=True):
            variable.assign(other.numpy())
        self.optimizer.reset()

    @contextlib.contextmanager
    def averaged(self) -> Iterator[None]:
        """Gives the network its averaged weights for a while, if the run averages them."""
        pairs = list(zip(self.network.trainable_weights, self.optimizer.averages, strict=False))
        trained = [weight.numpy() for weight, _ in pairs]
        for weight, average in pairs:
            weight.assign(average.numpy())
        try:
            yield
        finally:
            for (weight, _), value in zip(pairs, trained, strict=True):
                weight.assign(value)

    def _packed_loss(self, batch: Batch) -> tf.Tensor:
        return self._batch_loss(self._unpack(batch))

    def _batch_loss(self, batch: Batch, training: bool = False) -> tf.Tensor:
        inputs, targets, weights = batch
        outputs = self.network(inputs, training=training)
        # Without `training`, which Keras lets a subclass's `compute_loss` leave out.
        return self.network.compute_loss(inputs, targets, outputs, weights)

    def _many_steps(self, batches: tf.data.Iterator, rates: tf.Tensor) -> tf.Tensor:
        """A call from Python can cost as much as a small compiled step, so this loops in TF."""

        def step(results: tf.Tensor) -> list[tf.Tensor]:
            more = self._one_step(batches, rates[tf.shape(results)[0] :])
            return [tf.concat([results, more], axis=0)]

        (results,) = tf.while_loop(
            lambda results: tf.shape(results)[0] < tf.shape(rates)[0],
            step,
            [tf.zeros((0, _RESULTS))],
            shape_invariants=[tf.TensorShape((None, _RESULTS))],
            parallel_iterations=1,
        )
        return results

    def _one_step(self, batches: tf.data.Iterator, rates: tf.Tensor) -> tf.Tensor:
        batch, waited = _timed_next(batches)
        if self._parts == 1:
            results = self._compiled(self._whole_step, self._unpack(batch), rates[0])
        else:
            each = self._strategy.run(self._replica_step, args=(batch, rates[0]))
            results = self._strategy.experimental_local_results(each)[0]
        return tf.concat([results[:-1], [waited], results[-1:]], axis=0)[None]

    def _whole_step(self, batch: Batch, rates: tf.Tensor) -> tf.Tensor:
        return self._apply(self._gradients(batch, tf.constant(1.0)), batch, rates)

    # `Strategy.run` would otherwise rewrite this with AutoGraph, and all that it calls.
    @tf.autograph.experimental.do_not_convert
    def _replica_step(self, batch: Batch, rates: tf.Tensor) -> tf.Tensor:
        batch, context = self._unpack(batch), tf.distribute.get_replica_context()
        replica = tf.cast(context.replica_id_in_sync_group, tf.int32)

        def add_part(part: tf.Tensor, sums: _Sums) -> tuple[tf.Tensor, _Sums]:
            more = self._compiled(self._gradients, *_part_of(batch, part, self._parts))
            sums = [tf.ensure_shape(a + b, a.shape) for a, b in zip(sums, more, strict=True)]
            return part + context.num_replicas_in_sync, sums

        zeros = [tf.zeros(()), *(tf.zeros(w.shape) for w in self.network.trainable_weights)]
        self._shift_seeds(replica)
        _, sums = tf.while_loop(
            lambda part, _: part < self._parts, add_part, (replica, zeros), parallel_iterations=1
        )
        self._shift_seeds(-replica)
        return self._apply(context.all_reduce("SUM", sums), batch, rates)

    def _shift_seeds(self, shift: tf.Tensor) -> None:
        """Replicas share their random state, and unshifted would all drop out the same units."""
        weights = {id(weight) for weight in self.network.weights}
        for state in self.network.variables:
            if id(state) not in weights:
                state.assign_add(tf.cast([shift, 0], state.dtype))

    def _gradients(self, batch: Batch, share: tf.Tensor) -> _Sums:
        """Returns the loss and scaled gradients of rows that count for this share of the step."""
        weights = [weight.value for weight in self.network.trainable_weights]
        with tf.GradientTape() as tape:
            loss = share * self._batch_loss(batch, training=True)
            scaled = loss * self.optimizer.loss_scale
        gradients = tape.gradient(scaled, weights, unconnected_gradients="zero")
        return [loss, *map(tf.convert_to_tensor, gradients)]  # An embedding's is sparse.

    def _apply(self, sums: _Sums, batch: Batch, rates: tf.Tensor) -> tf.Tensor:
        loss, norm, healthy = self.optimizer.apply(sums[0], sums[1:], rates)
        results = (loss, norm, _size(batch), healthy)
        return tf.stack([tf.cast(result, tf.float32) for result in results])

    def _compiled(self, function: Callable[..., Any], *args: Any) -> Any:
        """Calls a function, through XLA if the job asks for it."""
        if not self._jit_compile:
            return function(*args)
        compiled = tf.function(function, jit_compile=True, autograph=False)
        return compiled.get_concrete_function(*args)(*args)


def _timed_next(batches: tf.data.Iterator) -> tuple[Batch, tf.Tensor]:
    """Returns the next batch, and the seconds that it took to come."""
    if is_op_determinism_enabled():  # It forbids reading the clock.
        return next(batches), tf.constant(0.0)
    began = tf.timestamp()
    with tf.control_dependencies([began]):
        batch = next(batches)
    with tf.control_dependencies(tf.nest.flatten(batch)):
        waited = tf.cast(tf.timestamp() - began, tf.float32)
    with tf.control_dependencies([waited]):  # Or one core would read the clock after the network.
        return tf.nest.map_structure(tf.identity, batch), waited


def _size(batch: Batch) -> tf.Tensor:
    return tf.shape(tf.nest.flatten(batch.targets)[0])[0]


def _part_of(batch: Batch, part: tf.Tensor, parts: int) -> tuple[Batch, tf.Tensor]:
    """Returns every `parts`-th row from row `part`, weighed as a whole batch, and their share.

    A part with no rows gets one whose share is 0, since few layers take an empty batch.
    """
    size = _size(batch)
    rows = tf.range(tf.minimum(part, size - 1), size, parts)
    share = tf.cast(tf.size(rows) / size, tf.float32)
    taken = tf.nest.map_structure(lambda array: tf.gather(array, rows), batch)
    weights = tf.nest.map_structure(lambda weights: weights / share, taken.weights)
    return taken._replace(weights=weights), share * tf.cast(part < size, tf.float32)
