"""One layer of MiniLM."""

from typing import Any

import keras
from keras import ops

from qa_models.squad.layers.elementwise import NORM_EPSILON, add_and_norm, gelu
from qa_models.squad.layers.functions import Shape, Tensor, masked_softmax


@keras.saving.register_keras_serializable(package="qa_models")
class TransformerBlock(keras.layers.Layer):
    """BERT's encoder layer (Devlin et al.):

        q, k, v = split(W1 x + b1)                  and each is split again, into heads
        y       = norm(x + W2 [softmax(q k' / sqrt(head size)) v for each head] + b2)
        x'      = norm(y + W4 gelu(W3 y + b3) + b4)

    Args:
        heads: The number of attention heads.
        inner_units: The height of `W3`.

    Call arguments:
        sequence: `(batch, pieces, width)`.
        piece_mask: `(batch, pieces)`, false at padding.

    Returns:
        `(batch, pieces, width)`.
    """

    def __init__(self, heads: int, inner_units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.heads = heads
        self.inner_units = inner_units

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "heads": self.heads, "inner_units": self.inner_units}

    def build(self, sequence_shape: Shape) -> None:
        width = sequence_shape[-1]

        def dense(inputs: int, units: int) -> keras.layers.Dense:
            layer = keras.layers.Dense(units, dtype=self.dtype_policy)
            layer.build((None, inputs))
            return layer

        def norm() -> keras.layers.LayerNormalization:
            layer = keras.layers.LayerNormalization(epsilon=NORM_EPSILON, dtype=self.dtype_policy)
            layer.build((None, width))
            return layer

        self.attention_input = dense(width, 3 * width)
        self.attention_output = dense(width, width)
        self.attention_norm = norm()
        self.inner = dense(width, self.inner_units)
        self.outer = dense(self.inner_units, width)
        self.outer_norm = norm()

    def call(self, sequence: Tensor, piece_mask: Tensor) -> Tensor:
        batch, pieces, width = ops.shape(sequence)
        size = width // self.heads
        x = ops.reshape(sequence, (-1, width))  # One matrix, whose products are the quickest.
        q, k, v = (
            ops.transpose(ops.reshape(part, (batch, pieces, self.heads, size)), (0, 2, 1, 3))
            for part in ops.split(self.attention_input(x), 3, axis=-1)
        )  # (batch, heads, pieces, size) each
        scores = ops.matmul(q * size**-0.5, ops.swapaxes(k, 2, 3))  # (batch, heads, pieces, pieces)
        attended = ops.matmul(masked_softmax(scores, piece_mask[:, None, None]), v)
        attended = ops.reshape(ops.transpose(attended, (0, 2, 1, 3)), (-1, width))
        y = add_and_norm(x, self.attention_output(attended), self.attention_norm)
        x = add_and_norm(y, self.outer(gelu(self.inner(y))), self.outer_norm)
        return ops.reshape(x, (batch, pieces, width))
