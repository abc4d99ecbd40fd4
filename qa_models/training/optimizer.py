"""Turns a whole batch's gradient into new weights."""

from collections.abc import Iterable, Mapping
from typing import Any

import keras
import tensorflow as tf

from qa_models.storage.config import TrainingConfig

_RULES = {
    "adam": lambda beta_2: keras.optimizers.Adam(beta_2=beta_2),
    "adamax": lambda beta_2: keras.optimizers.Adamax(beta_2=beta_2),
    # It makes each matrix's update orthogonal, and is Adam for the other weights.
    "muon": lambda beta_2: keras.optimizers.Muon(adam_beta_2=beta_2, momentum=0.9),
}
_FIRST_LOSS_SCALE = 2.0**15
_LOSS_SCALE_GROWTH = 2.0 ** (1 / 1000)  # It doubles in a thousand steps without an overflow.


class Optimizer:
    """Weight decay, clipping, the update rule, weight averaging and loss scaling, in that order.

    Only the update rule is Keras's. The rest comes with its `Optimizer.apply`, which clips each
    replica's gradient before it sums them, so that the result depends on the number of devices.
    Here every replica is given the sum, and updates its own copy.

    Args:
        weights: The weights to train, by name.
        config: The settings.

    Attributes:
        variables: All of its state, by name.
        averages: The moving average of each weight. Empty without `average_decay`.
        loss_scale: What the loss is multiplied by, so that float16 gradients do not vanish.
    """

    def __init__(self, weights: Mapping[str, keras.Variable], config: TrainingConfig) -> None:
        self._weights = list(weights.values())
        self._config = config
        self._rule: keras.optimizers.Optimizer | None = None
        self._velocities = []
        if config.optimizer == "sgd":  # Keras's SGD cannot change its momentum.
            self._velocities = [_variable(tf.zeros(weight.shape)) for weight in self._weights]
            self.variables = _named("velocity", weights, self._velocities)
        else:
            self._rule = _RULES[config.optimizer](config.beta_2)
            self._rule.build(self._weights)
            self.variables = _rule_variables(self._rule, weights)
        self.averages = [_variable(weight) for weight in self._weights if config.average_decay]
        self.loss_scale = _variable(_FIRST_LOSS_SCALE if config.mixed_precision else 1.0)
        self.variables |= _named("average", weights, self.averages)
        self.variables["loss_scale"] = self.loss_scale

    def reset(self) -> None:
        """Starts afresh from the present weights."""
        for variable in self.variables.values():
            variable.assign(tf.zeros(variable.shape, variable.dtype))
        self.loss_scale.assign(_FIRST_LOSS_SCALE if self._config.mixed_precision else 1.0)
        for average, weight in zip(self.averages, self._weights, strict=False):
            average.assign(weight.numpy())

    def apply(
        self, loss: tf.Tensor, gradients: list[tf.Tensor], rates: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """Takes one step, given the gradients of the scaled loss and the step's `Rates`.

        Returns:
            The loss with any L2 term, the gradient's norm before clipping, and whether all is well.
        """
        config = self._config
        if config.mixed_precision:
            gradients = [gradient / self.loss_scale for gradient in gradients]
        if config.optimizer == "sgd" and config.weight_decay:
            values = [tf.convert_to_tensor(weight) for weight in self._weights]
            loss += config.weight_decay * tf.add_n([tf.nn.l2_loss(value) for value in values])
            gradients = [
                g + config.weight_decay * w for g, w in zip(gradients, values, strict=True)
            ]
        norm = tf.linalg.global_norm(gradients)
        finite = tf.math.is_finite(norm)
        if config.clip_value:
            gradients = [
                tf.clip_by_value(g, -config.clip_value, config.clip_value) for g in gradients
            ]
        if config.clip_norm:
            gradients, _ = tf.clip_by_global_norm(gradients, config.clip_norm)

        if config.mixed_precision:
            # An overflow skips the step and lowers the scale. It is a fault once that cannot fall.
            tf.cond(finite, lambda: self._update(gradients, rates), lambda: None)
            scale = self.loss_scale * tf.where(finite, _LOSS_SCALE_GROWTH, 0.5)
            self.loss_scale.assign(scale)
            updates, finite = tf.cast(finite, tf.int32), finite | (scale >= 1)
        else:
            self._update(gradients, rates)
            updates = 1
        if self._rule:
            self._rule.iterations.assign_add(updates)
        return loss, norm, finite & tf.math.is_finite(loss)

    def _update(self, gradients: list[tf.Tensor], rates: tf.Tensor) -> None:
        rate, momentum, average_decay = tf.unstack(rates, 3)
        for index, (weight, gradient) in enumerate(zip(self._weights, gradients, strict=True)):
            if self._rule:
                if self._config.weight_decay and weight.ndim > 1:
                    weight.assign_sub(rate * self._config.weight_decay * weight.value)
                self._rule.update_step(gradient, weight, rate)
            else:
                velocity = momentum * self._velocities[index] - rate * gradient
                self._velocities[index].assign(velocity)
                weight.assign_add(velocity)
            if self.averages:
                average = self.averages[index]
                average.assign_add((1 - average_decay) * (weight.value - average))


def _named(kind: str, names: Iterable[str], variables: list[tf.Variable]) -> dict[str, Any]:
    return {f"{kind}/{name}": variable for name, variable in zip(names, variables, strict=False)}


def _rule_variables(rule: keras.optimizers.Optimizer, names: Iterable[str]) -> dict[str, Any]:
    """Names a rule's variables. Keras makes them weight after weight, with the momentum first."""
    iterations, learning_rate, *slots = rule.variables
    variables, owners = {"iterations": iterations, "learning_rate": learning_rate}, iter(names)
    for slot in slots:
        kind = slot.name.rpartition("_")[2]
        if kind == "momentum":
            owner = next(owners)
        variables[f"{kind}/{owner}"] = slot
    return variables


def _variable(value: object) -> tf.Variable:
    return tf.Variable(tf.convert_to_tensor(value), trainable=False)
