"""The report's decoder, with its converter."""

from typing import Any

import keras
from keras import KerasTensor as Tensor
from keras import ops

from qa_models.babi.layers.stack import Stack


@keras.saving.register_keras_serializable(package="qa_models")
class Decoder(Stack):
    """A stack of recurrent layers that starts from a context, and takes it in at every step.

    Args:
        units: The size of a state.
        depth: How many layers there are.
        unit: "gru" or "plain".
        plain: Whether the layers use their plain form.
        step_context: False drops `C c` from the steps, and leaves the converter alone.

    Call arguments:
        inputs: The previous tokens' vectors, `(batch, steps, width)`. No mask is needed, since
            padding comes last and no step reads a later one.
        context: `(batch, any width)`.
        state: Where an earlier call stopped. If left out, the converter gives it.

    Returns:
        The top layer's states, `(batch, steps, units)`, and the state to go on from,
        `(batch, depth, units)`.

    Example:
        >>> outputs, state = Decoder(8, depth=2)(np.ones((2, 5, 3)), np.ones((2, 8)))
    """

    def __init__(self, *args: Any, step_context: bool = True, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.step_context = step_context
        self.converter = keras.layers.Dense(self.depth * self.units, "tanh", name="converter")

    def build(self, inputs_shape: Any, context_shape: Any) -> None:
        self.converter.build(context_shape)
        self._build_stack(inputs_shape[-1], context_shape if self.step_context else None)

    def first_state(self, context: Tensor) -> Tensor:
        """Returns each layer's first state, `(batch, depth, units)`."""
        return ops.reshape(self.converter(context), (-1, self.depth, self.units))

    def call(
        self, inputs: Tensor, context: Tensor, state: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        if state is None:
            state = self.first_state(context)
        last = []
        for level, layer in enumerate(self.stack):
            inputs = layer(inputs, None, state[:, level], context if self.step_context else None)
            last.append(inputs[:, -1])
        return inputs, ops.stack(last, axis=1)

    def compute_output_shape(self, inputs_shape: Any) -> Any:
        batch, steps, _ = inputs_shape
        return (batch, steps, self.units), (batch, self.depth, self.units)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"step_context": self.step_context}
