"""Chooses the `tf.distribute` strategy, and lets several workers agree."""

import functools
import json
import logging
import os
from collections.abc import Iterable
from typing import Any

import numpy as np
import tensorflow as tf

from qa_models.errors import InputError

_logger = logging.getLogger(__name__)


class Devices:
    """Where a run trains. With several workers, all must make the same calls in the same order.

    Attributes:
        strategy: The distribution strategy.
        description: The devices, in words.
        clustered: Whether there are other workers.
        is_chief: Whether this worker owns the run folder.
    """

    def __init__(self, strategy: tf.distribute.Strategy, description: str) -> None:
        self.strategy = strategy
        self.description = description
        self.clustered = isinstance(strategy, tf.distribute.MultiWorkerMirroredStrategy)
        self.is_chief = not self.clustered or strategy.extended.should_checkpoint
        self._count = tf.function(
            lambda flag: strategy.reduce("SUM", strategy.run(tf.identity, (flag,)), axis=None),
            autograph=False,
        )

    def anyone(self, flag: bool) -> bool:
        """Whether the flag is set on any worker."""
        return bool(self._count(tf.constant(float(flag)))) if self.clustered else flag

    def chiefs(self, value: Any) -> Any:
        """Returns the chief's value, which JSON must be able to hold."""
        return json.loads(self.chiefs_bytes(json.dumps(value).encode()))

    def chiefs_bytes(self, content: bytes) -> bytes:
        """Returns the chief's bytes, so that workers need no common disk."""
        if not self.clustered:
            return content
        (size,) = self._from_first_replica(np.array([len(content)], np.int64))
        words = np.frombuffer(content[:size].ljust(8 * (size // 8 + 1)), np.int64)
        return self._from_first_replica(words).tobytes()[:size]

    def _from_first_replica(self, values: np.ndarray) -> np.ndarray:
        spread = self.strategy.experimental_distribute_values_from_function(
            lambda context: tf.constant(values * (context.replica_id_in_sync_group == 0))
        )
        return self.strategy.reduce("SUM", spread, axis=None).numpy()


@functools.cache
def find() -> Devices:
    """Returns the cluster in `$TF_CONFIG`, else every GPU, else the CPU.

    A cluster can be joined only before TensorFlow's first operation, so call this before reading
    any data. It waits for the other workers.
    """
    if os.environ.get("TF_CONFIG"):
        _logger.info("Waiting for the workers in TF_CONFIG.")
        try:
            strategy = tf.distribute.MultiWorkerMirroredStrategy()
        except (ValueError, KeyError, TypeError, AttributeError, tf.errors.OpError) as error:
            raise InputError(f"Cannot join the cluster in TF_CONFIG: {error}") from error
        resolver = strategy.cluster_resolver
        return Devices(
            strategy,
            f"{_names(strategy.extended.worker_devices)} as {resolver.task_type} "
            f"{resolver.task_id}, with {strategy.num_replicas_in_sync} replicas in all",
        )
    found = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
    local = [device.name for device in found]
    if len(local) > 1:
        return Devices(tf.distribute.MirroredStrategy(local), _names(local))
    return Devices(tf.distribute.get_strategy(), _names(local))


def _names(devices: Iterable[str]) -> str:
    names = ", ".join(device.rpartition("device:")[2] for device in devices)
    models = {
        tf.config.experimental.get_device_details(gpu).get("device_name", "unnamed")
        for gpu in tf.config.get_visible_devices("GPU")
    }
    return f"{names} ({', '.join(sorted(models))})" if models else names
