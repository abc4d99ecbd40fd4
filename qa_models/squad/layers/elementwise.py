"""A transformer's steps between its products, each with a quick form for training in bfloat16."""

import functools
from collections.abc import Callable
from typing import Any

import keras
from keras import ops

from qa_models.squad.layers.functions import Tensor, needs_plain

NORM_EPSILON = 1e-12


def gelu(x: Tensor) -> Tensor:
    """Returns `x` times the chance that a standard normal number is below it."""
    return _gelu(x) if _is_plain(x) else _fused(_gelu)(x)


def add_and_norm(x: Tensor, change: Tensor, norm: keras.layers.LayerNormalization) -> Tensor:
    """Returns `norm(x + change)`."""
    if _is_plain(x):
        return norm(x + change)
    gamma, beta = (ops.convert_to_tensor(weight.value) for weight in (norm.gamma, norm.beta))
    return _fused(_add_and_norm)(x, change, gamma, beta)


def _gelu(x: Tensor) -> Tensor:
    return ops.gelu(x, approximate=False)


def _add_and_norm(x: Tensor, change: Tensor, gamma: Tensor, beta: Tensor) -> Tensor:
    x = x + change
    x = x - ops.mean(x, axis=-1, keepdims=True)
    return x * ops.rsqrt(ops.mean(x * x, axis=-1, keepdims=True) + NORM_EPSILON) * gamma + beta


def _is_plain(x: Tensor) -> bool:
    return needs_plain(keras.backend.standardize_dtype(x.dtype) != "bfloat16")


@functools.cache
def _fused(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """On a CPU each op converts bfloat16 to float32 and back. Compiled, they do it once in all."""
    import tensorflow as tf

    def widened(*inputs: Tensor) -> Tensor:
        return tf.cast(function(*(tf.cast(one, tf.float32) for one in inputs)), tf.bfloat16)

    def gradients(inputs: tuple[Tensor, ...], upstream: Tensor) -> Tensor:
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            output = widened(*inputs)
        return tape.gradient(output, inputs, upstream)

    forward, backward = (
        tf.function(one, jit_compile=True, autograph=False) for one in (widened, gradients)
    )

    @tf.custom_gradient
    def fused(*inputs: Tensor) -> tuple[Tensor, Any]:
        return forward(*inputs), lambda upstream: backward(inputs, upstream)

    return fused
