"""A whole LSTM as one TensorFlow kernel, for the CPU. On a GPU, Keras's own layer calls cuDNN."""

from typing import Any

import tensorflow as tf


def wins(dtype: str) -> bool:
    """Whether this kernel is the quicker one for the present device and precision."""
    return dtype == "float32" and not tf.config.get_visible_devices("GPU")


def fused_lstm(sequence: tf.Tensor, weights: Any) -> tf.Tensor:
    """Returns the states for `(batch, tokens, width)`. `weights` is a `keras.layers.LSTMCell`."""

    def reorder(x: tf.Tensor) -> tf.Tensor:
        i, f, g, o = tf.split(x, 4, axis=-1)
        return tf.concat([i, g, f, o], axis=-1)

    zero = tf.zeros((tf.shape(sequence)[0], weights.units))
    no_peephole = tf.zeros(weights.units)
    # BlockLSTMV2 has Keras's gate order, but its gradient is wrong.
    states = tf.raw_ops.BlockLSTM(
        seq_len_max=tf.shape(sequence, tf.int64)[1],
        x=_swap_axes(sequence),
        cs_prev=zero,
        h_prev=zero,
        w=reorder(tf.concat([weights.kernel, weights.recurrent_kernel], axis=0)),
        b=reorder(weights.bias),
        wci=no_peephole,
        wcf=no_peephole,
        wco=no_peephole,
        forget_bias=0.0,
        cell_clip=-1.0,
    ).h
    return _swap_axes(states)


@tf.custom_gradient
def _swap_axes(x: tf.Tensor) -> tuple[tf.Tensor, Any]:
    """Swaps the first two axes by copying whole rows, which is far quicker than `tf.transpose`."""

    def swap(y: tf.Tensor) -> tf.Tensor:
        first, second = tf.shape(y)[0], tf.shape(y)[1]
        rows = tf.range(first) * second + tf.range(second)[:, None]
        return tf.gather(tf.reshape(y, (-1, x.shape[2])), rows)

    return swap(x), swap
