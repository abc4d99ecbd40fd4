"""A training step of `match-lstm`: tuned, plain, and its matrix products alone."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any
from unittest import mock

import numpy as np

from experiments.meters import median_seconds, watch_memory
from qa_models import backend
from qa_models.squad.config import PRESETS

_BATCH, _CONTEXT, _QUESTION, _WIDTH = 32, 140, 14, 384  # About SQuAD's mean lengths.
_UNITS = PRESETS["match-lstm"].units
_FORMS = {"graph": (True, False), "xla": (True, True), "tuned": (False, False)}  # plain, XLA

# Each product as (rows, inputs, outputs), in the tuned form. A product is there once a direction.
_C, _Q = _BATCH * _CONTEXT, _BATCH * _QUESTION
_MATCH_PRODUCTS = [(_C, 3 * _UNITS, 5 * _UNITS), (_Q, 2 * _UNITS, 5 * _UNITS)] * 2
_OTHER_PRODUCTS = [
    (_Q, _WIDTH + _UNITS, 4 * _UNITS),
    (_C, _WIDTH + _UNITS, 4 * _UNITS),
    (_C, 4 * _UNITS, 4 * _UNITS),
    (_C, 2 * _UNITS, _UNITS),
] * 2


def measure() -> dict[str, dict[str, float]]:
    """Returns milliseconds by form, for the match layer's two passes and for the whole step."""
    backend.start()
    results = {}
    for name, make, products in (
        ("Match layer", _match_layer, _MATCH_PRODUCTS),
        ("Training step", _step, _MATCH_PRODUCTS + _OTHER_PRODUCTS),
    ):
        calls = {form: make(*how) for form, how in _FORMS.items()} | {"products": _only(products)}
        results[name] = {form: 1000 * median_seconds(call, 3) for form, call in calls.items()}
    return results


def peak_memory() -> float:
    """Returns the GiB that tuned steps take at the report's padded lengths."""
    peak = watch_memory()
    backend.start()
    step = _step(plain=False, xla=False, context=766, question=100)
    step()
    step()
    return peak()


def _noise(*shape: int) -> Any:
    import tensorflow as tf

    return tf.constant(np.random.default_rng(0).standard_normal(shape, np.float32))


def _traced(function: Callable[[Any], Any], xla: bool) -> Callable[[Any], Any]:
    """Returns the function as a graph, or compiled by XLA.

    XLA takes the gradient of a loop only if it knows the most iterations that the loop can make.
    The plain form's `keras.ops.scan` has no way to say, so the bound is slipped into the
    `tf.while_loop` that it calls, while the function is traced.
    """
    import tensorflow as tf

    if not xla:
        return tf.function(function)
    bounded_while_loop = functools.partial(tf.while_loop, maximum_iterations=_CONTEXT)

    def with_bounded_loops(inputs: Any) -> Any:
        with mock.patch.object(tf, "while_loop", bounded_while_loop):
            return function(inputs)

    return tf.function(with_bounded_loops, jit_compile=True)


def _match_layer(plain: bool, xla: bool) -> Callable[[], object]:
    import tensorflow as tf

    from qa_models.squad.layers import MatchLSTM

    layer = MatchLSTM(_UNITS, plain=plain)
    texts = [_noise(_BATCH, length, 2 * _UNITS) for length in (_CONTEXT, _QUESTION)]
    masks = [tf.ones(text.shape[:2], bool) for text in texts]
    layer.build(*(text.shape for text in texts))

    def gradients(texts: list[tf.Tensor]) -> Any:
        with tf.GradientTape() as tape:
            tape.watch(texts)
            loss = tf.reduce_sum(layer(*texts, *masks)[0] ** 2)
        return tape.gradient(loss, texts + layer.trainable_weights)

    traced = _traced(gradients, xla)
    return lambda: traced(texts)[0].numpy()


def _step(
    plain: bool, xla: bool, context: int = _CONTEXT, question: int = _QUESTION
) -> Callable[[], object]:
    import keras
    import tensorflow as tf

    from qa_models.squad.model import MatchLSTMReader

    network = MatchLSTMReader(dataclasses.replace(PRESETS["match-lstm"], plain=plain), _WIDTH)
    optimizer = keras.optimizers.Adamax()
    optimizer.build(network.trainable_weights)
    inputs = {}
    for name, length in (("context", context), ("question", question)):
        inputs[name] = _noise(_BATCH, length, _WIDTH)
        inputs[f"{name}_mask"] = tf.ones((_BATCH, length), bool)

    def step(inputs: dict[str, tf.Tensor]) -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss = -tf.reduce_mean(tf.nn.log_softmax(network(inputs, training=True))[:, :, 0])
        optimizer.apply(tape.gradient(loss, network.trainable_weights))
        return loss

    traced = _traced(step, xla)
    return lambda: traced(inputs).numpy()


def _only(products: list[tuple[int, int, int]]) -> Callable[[], object]:
    """Each product and its two gradients, over all tokens at once, as no recurrence can."""
    import tensorflow as tf

    operands = [(_noise(r, i), _noise(i, o), _noise(r, o)) for r, i, o in products]

    @tf.function
    def multiply(operands: list[tuple[tf.Tensor, ...]]) -> Any:
        return [
            (x @ w, tf.matmul(d, w, transpose_b=True), tf.matmul(x, d, transpose_a=True))
            for x, w, d in operands
        ]

    return lambda: multiply(operands)[0][0].numpy()
