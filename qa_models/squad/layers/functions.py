"""Masking and the LSTM's equations, which several layers share."""

from typing import Any

import keras
from keras import ops

Tensor = Any  # A tensor of whichever back end Keras runs on.
Shape = tuple[Any, ...]  # None on an axis of any length.

MASKED = -1e4  # Added to a score, it leaves no probability, and is finite in float16.


def penalty(mask: Tensor, dtype: str) -> Tensor:
    """Returns 0 where `mask` is true, and `MASKED` elsewhere."""
    return ops.cast(ops.logical_not(mask), dtype) * MASKED


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Returns the softmax over the last axis of the places where `mask` is true."""
    return ops.softmax(scores + penalty(mask, scores.dtype))


def project(sequence: Tensor, matrix: Tensor) -> Tensor:
    """Returns `sequence @ matrix`. `ops.matmul` would take a gradient for each row of the batch."""
    rows = ops.matmul(ops.reshape(sequence, (-1, matrix.shape[0])), matrix)
    return ops.reshape(rows, (*ops.shape(sequence)[:-1], matrix.shape[1]))


def zero_padding(sequence: Tensor, mask: Tensor) -> Tensor:
    """Zeroes the vectors of `(batch, tokens, width)` where `mask` is false."""
    return sequence * ops.cast(mask, sequence.dtype)[:, :, None]


def reverse_tokens(sequence: Tensor, mask: Tensor, plain: bool) -> Tensor:
    """Reverses the tokens of `(batch, tokens, width)`, and leaves the padding on the right."""
    lengths = ops.sum(ops.cast(mask, "int32"), axis=1)
    places = ops.arange(ops.shape(mask)[1], dtype="int32")[None]
    mirrored = ops.where(mask, lengths[:, None] - 1 - places, places)
    if plain:
        # Not `take_along_axis`, whose int64 shapes make oneDNN log an error.
        batch, tokens, width = ops.shape(sequence)
        rows = mirrored + tokens * ops.arange(batch, dtype="int32")[:, None]
        return ops.take(ops.reshape(sequence, (-1, width)), rows, axis=0)
    import tensorflow as tf

    rows = mirrored + tf.range(tf.shape(mask)[0])[:, None] * tf.shape(mask)[1]

    def take(x: Tensor) -> Tensor:
        return tf.gather(tf.reshape(x, (-1, sequence.shape[2] or tf.shape(x)[2])), rows)

    @tf.custom_gradient
    def reverse(x: Tensor) -> tuple[Tensor, Any]:
        """Reversing undoes itself, so its gradient needs no scatter."""
        return take(x), take

    return reverse(sequence)


def lstm_step(inputs: Tensor, state: Tensor, cell: Tensor, weights: Any) -> tuple[Tensor, Tensor]:
    """Returns an LSTM's next state and cell. `weights` is a built `keras.layers.LSTMCell`."""
    gates = (
        ops.matmul(inputs, weights.kernel)
        + ops.matmul(state, weights.recurrent_kernel)
        + weights.bias
    )
    i, f, g, o = ops.split(gates, 4, axis=-1)
    cell = ops.sigmoid(f) * cell + ops.sigmoid(i) * ops.tanh(g)
    return ops.sigmoid(o) * ops.tanh(cell), cell


def needs_plain(plain: bool) -> bool:
    """Whether a layer runs its plain form: when asked to, or on another back end."""
    return plain or keras.backend.backend() != "tensorflow"
