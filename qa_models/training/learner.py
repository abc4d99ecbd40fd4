"""A task's network, optimizer and traced step: everything that lives on the devices."""

import contextlib
from collections.abc import Iterator, Sequence

import keras
import numpy as np

from qa_models.errors import InputError
from qa_models.storage.config import TrainingConfig
from qa_models.training.devices import Devices
from qa_models.training.feed import Feed
from qa_models.training.job import Job
from qa_models.training.optimizer import Optimizer
from qa_models.training.step import Step


class Learner:
    """Prepares a job, and moves its variables to and from NumPy.

    Attributes:
        task: The prepared job.
        feed: Its batches.
        step: Trains on them.
    """

    def __init__(self, job: Job, config: TrainingConfig, devices: Devices) -> None:
        self._config = config
        keras.utils.set_random_seed(config.seed)
        with devices.strategy.scope():
            with _precision(config.mixed_precision):
                self.task = job.prepare()
            self._network = self.task.network
            self._optimizer = Optimizer(self._network.trainable_weights, config)
        if (config.keep_best or config.restarts > 1) and "validation" not in self.task.epoch_splits:
            raise InputError("--keep_best and --restarts choose by validation: this run has none.")
        self._variables = [*self._network.variables, *self._optimizer.variables]
        self.feed = Feed(self.task)
        self.step = Step(self.task, self._optimizer, config, devices.strategy, self.feed.spec)

    def state(self) -> list[np.ndarray]:
        """Returns the weights, the random state and the optimizer's variables."""
        return _values(self._variables)

    def restore(self, state: Sequence[np.ndarray]) -> None:
        """Puts back what `state` gave."""
        if [value.shape for value in state] != [tuple(v.shape) for v in self._variables]:
            raise InputError("The checkpoint is of another network. Use another --run_dir.")
        _assign(self._variables, state)

    def restart(self, seed: int) -> None:
        """Starts again from another seed. The variables stay, so nothing is traced again."""
        keras.utils.set_random_seed(seed)
        fresh = self.task.new_network()
        _assign(self._network.variables, _values(fresh.variables))
        self._optimizer.reset()

    @contextlib.contextmanager
    def averaged(self) -> Iterator[None]:
        """Gives the network its averaged weights for a while, if the run averages them."""
        weights = self._network.trainable_weights if self._optimizer.averages else []
        trained = _values(weights)
        _assign(weights, _values(self._optimizer.averages))
        try:
            yield
        finally:
            _assign(weights, trained)

    def network_to_save(self) -> keras.Model:
        """Returns the network as one that computes in float32, which suits every device."""
        if not self._config.mixed_precision:
            return self._network
        config = self._network.get_config()
        config.pop("dtype", None)
        with _precision(mixed=False):
            network = type(self._network).from_config(config)
        network.set_weights(self._network.get_weights())
        return network


@contextlib.contextmanager
def _precision(mixed: bool) -> Iterator[None]:
    """Sets the precision of the layers that are made meanwhile."""
    before = keras.config.dtype_policy()
    keras.config.set_dtype_policy("mixed_float16" if mixed else "float32")
    try:
        yield
    finally:
        keras.config.set_dtype_policy(before)


def _values(variables: Sequence[keras.Variable]) -> list[np.ndarray]:
    return [np.asarray(variable.numpy()) for variable in variables]


def _assign(variables: Sequence[keras.Variable], values: Sequence[np.ndarray]) -> None:
    for variable, value in zip(variables, values, strict=True):
        variable.assign(value)
