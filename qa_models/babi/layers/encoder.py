"""The report's encoder."""

from collections.abc import Callable
from typing import Any

import keras
from keras import KerasTensor as Tensor

from qa_models.babi.layers.stack import Stack
from qa_models.babi.text.tokens import PAD


@keras.saving.register_keras_serializable(package="qa_models")
class Encoder(Stack):
    """Reads word vectors through a stack of recurrent layers.

    Args:
        units: The size of a state.
        depth: How many layers there are.
        unit: "gru" or "plain".
        plain: Whether the layers use their plain form.

    Call arguments:
        inputs: `(batch, steps, width)`.
        real: An optional mask, `(batch, steps)`.

    Returns:
        The top layer's states, `(batch, steps, units)`. Padding repeats the state before it, so
        the last step holds the context.

    Example:
        >>> Encoder(8, depth=2)(np.ones((2, 5, 3)))[:, -1].shape
        TensorShape([2, 8])
    """

    def build(self, inputs_shape: Any) -> None:
        self._build_stack(inputs_shape[-1])

    def call(self, inputs: Tensor, real: Tensor | None = None) -> Tensor:
        for layer in self.stack:
            inputs = layer(inputs, real)
        return inputs

    def read(
        self, inputs: dict[str, Tensor], embed: Callable[[Tensor], Tensor]
    ) -> dict[str, Tensor]:
        """Reads `words`, the question and the story as one sequence, with a state for each."""
        real = inputs["words"] != PAD
        states = self(embed(inputs["words"]), real)
        return {"context": states[:, -1], "states": states, "real": real}

    def compute_output_shape(self, inputs_shape: Any) -> Any:
        return (*inputs_shape[:2], self.units)
