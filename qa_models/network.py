"""What our networks have in common: their loss, their precision and how they are saved."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import keras
from keras import ops


class _BuiltWhenMade(type):
    """Builds after the last `__init__`, and not within ours: Keras takes no layer once built."""

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        network = super().__call__(*args, **kwargs)
        if not network.built:
            network.build(None)
        return network


class Network(keras.Model, metaclass=_BuiltWhenMade):
    """A model that gives logits for each target, so that `compile` needs only an optimizer.

    `fit` and our training loop both call `compute_loss`. Override it for another loss. A new
    network has its weights at once, and a subclass may replace layers in its `__init__`.
    """

    def compute_loss(
        self,
        x: Any = None,
        y: Any = None,
        y_pred: Any = None,
        sample_weight: Any = None,
        training: bool = True,
    ) -> Any:
        """Returns the cross-entropies' weighted sum, or their mean if there are no weights.

        Losses that layers add are included. A loss that was given to `compile` takes its place.

        Args:
            x: The inputs.
            y: The right classes, `(batch, targets)`. With a teacher, each class's share instead:
                `(batch, targets, classes)`.
            y_pred: The logits, `(batch, targets, classes)`.
            sample_weight: Each target's weight, `(batch, targets)`.
            training: Whether this is a training step.
        """
        if self.loss is not None:
            return super().compute_loss(x, y, y_pred, sample_weight, training)
        logits = ops.cast(y_pred, "float32")
        if ops.ndim(y) == ops.ndim(logits) and keras.backend.is_float_dtype(y.dtype):
            entropies = ops.categorical_crossentropy(y, logits, from_logits=True)
        else:
            entropies = ops.sparse_categorical_crossentropy(y, logits, from_logits=True)
        loss = ops.mean(entropies) if sample_weight is None else ops.sum(sample_weight * entropies)
        return sum((ops.cast(added, "float32") for added in self.losses), loss)


def save_network(network: keras.Model, path: Path) -> None:
    """Writes a `.keras` file, in float32 and without an optimizer."""
    if network.compiled or network.compute_dtype != "float32":
        config, weights = network.get_config(), network.get_weights()
        config.pop("dtype", None)
        with precision("float32"):
            network = type(network).from_config(config)
        network.set_weights(weights)
    network.save(path)


@contextlib.contextmanager
def precision(policy: str) -> Iterator[None]:
    """Sets the precision of the layers that are made meanwhile."""
    before = keras.config.dtype_policy()
    keras.config.set_dtype_policy(policy)
    try:
        yield
    finally:
        keras.config.set_dtype_policy(before)
