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
        x=tf.transpose(sequence, (1, 0, 2)),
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
    return tf.transpose(states, (1, 0, 2))
