"""A training step of `match-lstm`: tuned, plain, and its matrix products alone."""

import contextlib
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


def _bounded_loops(xla: bool) -> contextlib.AbstractContextManager[object]:
    """XLA needs a bound on a loop to take its gradient, and `keras.ops.scan` gives it none."""
    import tensorflow as tf

    bounded = functools.partial(tf.while_loop, maximum_iterations=_CONTEXT)
    return mock.patch.object(tf, "while_loop", bounded) if xla else contextlib.nullcontext()


def _match_layer(plain: bool, xla: bool) -> Callable[[], object]:
    import tensorflow as tf

    from qa_models.squad.layers import MatchLSTM

    layer = MatchLSTM(_UNITS, plain=plain)
    texts = [_noise(_BATCH, length, 2 * _UNITS) for length in (_CONTEXT, _QUESTION)]
    masks = [tf.ones(text.shape[:2], bool) for text in texts]
    layer.build(*(text.shape for text in texts))

    @tf.function(jit_compile=xla)
    def gradients(texts: list[tf.Tensor]) -> Any:
        with _bounded_loops(xla), tf.GradientTape() as tape:
            tape.watch(texts)
            loss = tf.reduce_sum(layer(*texts, *masks)[0] ** 2)
        return tape.gradient(loss, texts + layer.trainable_weights)

    return lambda: gradients(texts)[0].numpy()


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

    @tf.function(jit_compile=xla)
    def step(inputs: dict[str, tf.Tensor]) -> tf.Tensor:
        with _bounded_loops(xla), tf.GradientTape() as tape:
            loss = -tf.reduce_mean(tf.nn.log_softmax(network(inputs, training=True))[:, :, 0])
        optimizer.apply(tape.gradient(loss, network.trainable_weights))
        return loss

    return lambda: step(inputs).numpy()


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
