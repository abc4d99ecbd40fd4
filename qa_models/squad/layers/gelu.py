"""BERT's activation, with a quick form for training in bfloat16."""

import functools
from collections.abc import Callable
from typing import Any

import keras
from keras import ops

from qa_models.squad.layers.functions import Tensor, needs_plain


def gelu(x: Tensor) -> Tensor:
    """Returns `x` times the chance that a standard normal number is below it."""
    if needs_plain(keras.backend.standardize_dtype(x.dtype) != "bfloat16"):
        return ops.gelu(x, approximate=False)
    return _fused()(x)


@functools.cache
def _fused() -> Callable[[Tensor], Tensor]:
    """On a CPU each op converts bfloat16 to float32 and back. Compiled, they do it once in all."""
    import tensorflow as tf

    def plain(x: Tensor) -> Tensor:
        wide = tf.cast(x, tf.float32)
        return tf.cast(0.5 * wide * (1 + tf.math.erf(wide * 0.5**0.5)), x.dtype)

    def gradient(x: Tensor, upstream: Tensor) -> Tensor:
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = plain(x)
        return tape.gradient(y, x, upstream)

    forward, backward = (
        tf.function(function, jit_compile=True, autograph=False) for function in (plain, gradient)
    )

    @tf.custom_gradient
    def fused(x: Tensor) -> tuple[Tensor, Any]:
        return forward(x), lambda upstream: backward(x, upstream)

    return fused
