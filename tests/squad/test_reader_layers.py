"""Each plain form against its equations in NumPy, and each tuned form against the plain one."""

import keras
import numpy as np
import pytest
import tensorflow as tf

from qa_models.squad import layers
from qa_models.squad.layers import fused_lstm

UNITS = 3
CONTEXT_LENGTHS, QUESTION_LENGTHS = (7, 4, 1), (2, 5, 3)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x) / np.exp(x).sum(axis=-1, keepdims=True)


def lstm_step(cell, x, h, c):
    kernel, recurrent, bias = cell.get_weights()
    i, f, g, o = np.split(x @ kernel + h @ recurrent + bias, 4)
    c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
    return sigmoid(o) * np.tanh(c), c


def lstm(layer, sequence):
    states, h, c = [], np.zeros(UNITS), np.zeros(UNITS)
    for x in sequence:
        h, c = lstm_step(layer.cell, x, h, c)
        states.append(h)
    return np.array(states)


@pytest.fixture
def inputs():
    """Padding holds noise, not zeros, so that a leak through a mask shows."""
    rng = np.random.default_rng(0)
    context = rng.normal(size=(3, 7, 2 * UNITS)).astype("float32")
    question = rng.normal(size=(3, 5, 2 * UNITS)).astype("float32")
    context_mask = np.arange(7) < np.array(CONTEXT_LENGTHS)[:, None]
    question_mask = np.arange(5) < np.array(QUESTION_LENGTHS)[:, None]
    return context, question, context_mask, question_mask


def rows(inputs):
    """Yields each example's number, context and question, without padding."""
    for row, (c, q) in enumerate(zip(CONTEXT_LENGTHS, QUESTION_LENGTHS, strict=True)):
        yield row, inputs[0][row, :c], inputs[1][row, :q]


def randomised(layer, *arguments):
    layer(*arguments)
    rng = np.random.default_rng(1)
    layer.set_weights([rng.normal(0, 0.5, weight.shape) for weight in layer.weights])
    return layer


def assert_rows(got, row, expected):
    np.testing.assert_allclose(got[row, : len(expected)], expected, atol=1e-5)
    assert not np.any(got[row, len(expected) :])


def test_the_bilstm_follows_its_equations(inputs):
    layer = randomised(layers.BiLSTM(UNITS, plain=True), inputs[0], inputs[2])
    got = layer(inputs[0], inputs[2])
    for row, context, _ in rows(inputs):
        both = lstm(layer.forward, context), lstm(layer.backward, context[::-1])[::-1]
        assert_rows(got, row, np.hstack(both))


def test_the_conditioned_encoder_follows_its_equations(inputs):
    layer = randomised(layers.ConditionedEncoder(UNITS, plain=True), *inputs)
    got = layer(*inputs)
    for row, context, question in rows(inputs):
        halves = []
        for k, step in enumerate((1, -1)):
            hp = lstm(layer.first[k], context[::step])
            a = softmax(hp @ np.hsplit(question, 2)[k].T)
            halves.append(lstm(layer.second[k], np.hstack([hp, a @ question]))[::step])
        assert_rows(got, row, np.hstack(halves))


@pytest.mark.parametrize("shared", [True, False])
def test_the_match_lstm_follows_its_equations(inputs, shared):
    def one_way(weights, context, question):
        wq, wp, wr, bp, w = weights.get_weights()[:5]
        states, alphas, h, c = [], [], np.zeros(UNITS), np.zeros(UNITS)
        for hc in context:
            alphas.append(softmax(np.tanh(question @ wq + hc @ wp + h @ wr + bp) @ w))
            h, c = lstm_step(weights.lstm, np.append(hc, alphas[-1] @ question), h, c)
            states.append(h)
        return np.array(states), np.array(alphas)

    layer = randomised(layers.MatchLSTM(UNITS, 4, shared=shared, plain=True), *inputs)
    states, attention = layer(*inputs)
    assert len(layer.directions) == (1 if shared else 2)
    for row, context, question in rows(inputs):
        forward = one_way(layer.directions[0], context, question)
        backward = one_way(layer.directions[-1], context[::-1], question)
        assert_rows(states, row, np.hstack([forward[0], backward[0][::-1]]))
        assert_rows(attention[:, :, : len(question)], row, (forward[1] + backward[1][::-1]) / 2)


@pytest.mark.parametrize("shared", [True, False])
def test_the_pointer_follows_its_equations(inputs, shared):
    layer = randomised(layers.AnswerPointer(UNITS, shared), inputs[0], inputs[2])
    got = np.asarray(tf.nn.softmax(layer(inputs[0], inputs[2])))
    for row, matched, _ in rows(inputs):
        h = c = np.zeros(UNITS)
        for step, k in enumerate((0, 0 if shared else 1)):
            big_v, wa, ba, v = (w[k].numpy() for w in (layer.big_v, layer.wa, layer.ba, layer.v))
            beta = softmax(np.tanh(matched @ big_v + h @ wa + ba) @ v)
            h, c = lstm_step(layer.lstm, beta @ matched, h, c)
            assert_rows(got[:, step], row, beta)


def test_the_word_aligner_follows_its_equations(inputs):
    layer = randomised(layers.WordAligner(), *inputs)
    got = layer(*inputs)
    for row, context, question in rows(inputs):
        for side, (words, other) in enumerate([(context, question), (question, context)]):
            dots = (words * layer.scale.numpy()) @ other.T
            expected = np.c_[words, softmax(dots / 6**0.5) @ other, dots.max(axis=1) / 6]
            np.testing.assert_allclose(got[side][row, : len(words)], expected, atol=1e-5)


def test_product_attention_follows_its_equations(inputs):
    arguments = inputs[0], inputs[1], inputs[3]
    layer = randomised(layers.ProductAttention(), *arguments)
    w, u, b = layer.get_weights()
    for row, context, question in rows(inputs):
        a = softmax(context @ (question @ w).T) @ question
        expected = context + np.maximum(np.c_[a, context * a] @ u + b, 0)
        np.testing.assert_allclose(layer(*arguments)[row, : len(context)], expected, atol=1e-5)


def outputs_and_gradients(layer, arguments):
    @tf.function(
        input_signature=[[tf.TensorSpec((None, None, *a.shape[2:]), a.dtype) for a in arguments]]
    )
    def run(tensors):
        floats = [tensor for tensor in tensors if tensor.dtype.is_floating]
        with tf.GradientTape() as tape:
            tape.watch(floats)
            outputs = tf.nest.flatten(layer(*tensors))
            loss = tf.reduce_sum(tf.sin(3 * outputs[0]))
        return outputs + tape.gradient(loss, floats + layer.trainable_weights)

    return [tf.convert_to_tensor(value) for value in run(list(arguments))]


RECURRENT = {
    "bilstm": (lambda **form: layers.BiLSTM(UNITS, **form), (0, 2)),
    "conditioned": (lambda **form: layers.ConditionedEncoder(UNITS, **form), (0, 1, 2, 3)),
    "match": (lambda **form: layers.MatchLSTM(UNITS, 4, **form), (0, 1, 2, 3)),
    "one-way": (lambda **form: layers.MatchLSTM(UNITS, two_way=False, **form), (0, 1, 2, 3)),
}


@pytest.mark.parametrize(
    ("name", "device"), [*((name, "cpu") for name in RECURRENT), ("conditioned", "gpu")]
)
def test_the_tuned_form_equals_the_plain_one(inputs, name, device, monkeypatch):
    if device == "gpu":  # The GPU's form, run on the CPU.
        monkeypatch.setattr(fused_lstm, "wins", lambda dtype: False)
    make, taken = RECURRENT[name]
    arguments = [inputs[index] for index in taken]
    plain, tuned = (randomised(make(plain=plain), *arguments) for plain in (True, False))
    pairs = zip(*(outputs_and_gradients(one, arguments) for one in (plain, tuned)), strict=True)
    for expected, got in pairs:
        assert np.any(expected)
        np.testing.assert_allclose(got, expected, atol=2e-5, rtol=1e-4)


@pytest.mark.parametrize("name", layers.__all__)
def test_a_layer_is_remade_from_its_config(name):
    arguments = {
        "AnswerPointer": {"units": 2, "shared": True},
        "BiLSTM": {"units": 2, "plain": True},
        "ConditionedEncoder": {"units": 2, "plain": True},
        "MatchLSTM": {"units": 2, "attention_units": 5, "two_way": False, "shared": False},
        "MiniLM": {"depth": 2, "heads": 3, "inner_units": 5, "max_pieces": 7},
        "ParallelMatch": {"units": 2, "attention_units": 5},
        "SelfAttention": {"units": 2},
        "TransformerBlock": {"heads": 3, "inner_units": 5},
    }.get(name, {})
    layer = getattr(layers, name)(**arguments)
    again = keras.saving.deserialize_keras_object(keras.saving.serialize_keras_object(layer))
    assert type(again) is type(layer)
    assert {key: getattr(again, key) for key in arguments} == arguments


def test_the_parallel_match_follows_its_equations(inputs):
    layer = randomised(layers.ParallelMatch(UNITS, 4, plain=True), *inputs)
    states, attention = layer(*inputs)
    wp, wq, u, b = layer.get_weights()[:4]
    for row, context, question in rows(inputs):
        alpha = softmax(context @ wp @ (question @ wq).T / 2)
        a = alpha @ question
        x = context + np.maximum(np.hstack([context, a, context * a]) @ u + b, 0)
        both = lstm(layer.lstm.forward, x), lstm(layer.lstm.backward, x[::-1])[::-1]
        assert_rows(states, row, x + np.hstack(both))
        assert_rows(attention[:, :, : len(question)], row, alpha)


def test_self_attention_follows_its_equations(inputs):
    layer = randomised(layers.SelfAttention(4), inputs[0], inputs[2])
    got, (wq, wk, u, b) = layer(inputs[0], inputs[2]), layer.get_weights()
    for row, h, _ in rows(inputs):
        a = softmax(h @ wq @ (h @ wk).T / 2) @ h
        expected = h + np.maximum(np.hstack([a, h * a]) @ u + b, 0)
        np.testing.assert_allclose(got[row, : len(h)], expected, atol=1e-5)
