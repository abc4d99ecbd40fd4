"""What our networks have in common: they bring their own loss."""

from typing import Any

import keras
from keras import ops


class Network(keras.Model):
    """A model that gives logits for each target, so that `compile` needs only an optimizer.

    `fit` and our training loop both call `compute_loss`. Override it for another loss.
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
            y: The right classes, `(batch, targets)`.
            y_pred: The logits, `(batch, targets, classes)`.
            sample_weight: Each target's weight, `(batch, targets)`.
            training: Whether this is a training step.
        """
        if self.loss is not None:
            return super().compute_loss(x, y, y_pred, sample_weight, training)
        logits = ops.cast(y_pred, "float32")
        entropies = ops.sparse_categorical_crossentropy(y, logits, from_logits=True)
        loss = ops.mean(entropies) if sample_weight is None else ops.sum(sample_weight * entropies)
        return sum((ops.cast(added, "float32") for added in self.losses), loss)
