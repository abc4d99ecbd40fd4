"""What the report's two recurrent units share: their weights, and the loop over steps."""

from typing import Any, ClassVar

import keras
from keras import KerasTensor as Tensor
from keras import ops


class Recurrence(keras.layers.Layer):
    """One recurrent layer. A subclass gives `step`, the plain form, and `scan`, the tuned one.

    `W`, `U`, `C` and `b` hold the matrices and biases of a unit's nonlinearities side by side.
    """

    nonlinearities: ClassVar[int]
    biases: ClassVar[int]

    def __init__(self, units: int, plain: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.plain = plain

    def build(self, inputs_shape: Any, context_shape: Any = None) -> None:
        width = self.nonlinearities * self.units
        self.W = self.add_weight((inputs_shape[-1], width), "glorot_uniform", name="W")
        self.U = self.add_weight((self.units, width), "orthogonal", name="U")
        self.b = self.add_weight((self.biases * self.units,), "zeros", name="b")
        if context_shape is not None:
            self.C = self.add_weight((context_shape[-1], width), "glorot_uniform", name="C")

    def call(
        self,
        inputs: Tensor,
        real: Tensor | None = None,
        state: Tensor | None = None,
        context: Tensor | None = None,
    ) -> Tensor:
        inputs = ops.transpose(inputs, (1, 0, 2))  # (steps, batch, width)
        if real is None:
            keep = ops.ones_like(inputs[:, :, :1])
        else:
            # TensorFlow moves a transpose ahead of a cast next to it, and oneDNN then logs an
            # error about booleans. The new axis keeps the two apart.
            keep = ops.cast(real, inputs.dtype)[:, :, None]
            keep = ops.transpose(keep, (1, 0, 2))  # (steps, batch, 1)
        if state is None:
            state = ops.zeros((ops.shape(inputs)[1], self.units), inputs.dtype)

        def advance(previous: Tensor, step: Tensor) -> tuple[Tensor, Tensor]:
            x, kept = step[:, :-1], step[:, -1:]
            h = ops.where(kept > 0, self.step(x, previous, context), previous)
            return h, h

        if self.plain:
            # One array, because `ops.scan` fails on several when their length is not static.
            _, states = ops.scan(advance, state, ops.concatenate([inputs, keep], axis=-1))
        else:
            states = self.scan(self._project(inputs, context), keep, state)
        return ops.transpose(states, (1, 0, 2))  # (batch, steps, units)

    def step(self, x: Tensor, previous: Tensor, context: Tensor | None) -> Tensor:
        """Returns the next state."""
        raise NotImplementedError

    def scan(self, projected: Tensor, keep: Tensor, state: Tensor) -> Tensor:
        """Returns every state from `W x + C c + b`, with steps as the first axis."""
        raise NotImplementedError

    def _project(self, inputs: Tensor, context: Tensor | None) -> Tensor:
        """Computes all that does not depend on the state, for every step in one product."""
        constant = ops.pad(self.b, [(0, (self.nonlinearities - self.biases) * self.units)])
        if context is not None:
            constant += context @ self.C
        return ops.tensordot(inputs, self.W, 1) + constant

    def compute_output_shape(self, inputs_shape: Any) -> Any:
        return (*inputs_shape[:2], self.units)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"units": self.units, "plain": self.plain}
