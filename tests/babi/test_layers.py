import keras
import numpy as np
import pytest
import tensorflow as tf

from qa_models.babi import layers

RNG = np.random.default_rng(0)
X = RNG.normal(size=(3, 5, 4)).astype("float32")
REAL = np.arange(5) < np.array([[5], [2], [1]])
STATE = RNG.normal(size=(3, 6)).astype("float32")
CONTEXT = RNG.normal(size=(3, 7)).astype("float32")
RECURRENCES = [layers.GatedRecurrence, layers.PlainRecurrence]


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def randomised(layer, *inputs):
    """Builds a layer, with the same weights every time and none of them zero."""
    layer(*inputs)
    rng = np.random.default_rng(1)
    layer.set_weights([rng.normal(scale=0.5, size=w.shape) for w in layer.weights])
    return layer


def gru(x, h, c, W, U, b, C):
    (Wz, Wr, Wg), (Uz, Ur, Ug), (Cz, Cr, Cg) = (np.split(m, 3, axis=1) for m in (W, U, C))
    z = sigmoid(x @ Wz + h @ Uz + c @ Cz + b[: len(h)])
    r = sigmoid(x @ Wr + h @ Ur + c @ Cr + b[len(h) :])
    return (1 - z) * h + z * np.tanh(x @ Wg + (r * h) @ Ug + c @ Cg)


def tanh_unit(x, h, c, W, U, b, C):
    return np.tanh(x @ W + h @ U + c @ C + b)


@pytest.mark.parametrize("kind, unit", [(RECURRENCES[0], gru), (RECURRENCES[1], tanh_unit)])
def test_plain_recurrence_follows_its_equations(kind, unit):
    layer = randomised(kind(6, plain=True), X, REAL, STATE, CONTEXT)
    expected = np.zeros((3, 5, 6))
    for i, h in enumerate(STATE):
        for t in range(5):
            if REAL[i, t]:
                h = unit(X[i, t], h, CONTEXT[i], *layer.get_weights())
            expected[i, t] = h
    np.testing.assert_allclose(layer(X, REAL, STATE, CONTEXT), expected, atol=1e-5)


@pytest.mark.parametrize("kind", RECURRENCES)
def test_tuned_recurrence_under_xla_equals_plain_in_outputs_and_gradients(kind):
    probe = np.random.default_rng(2).normal(size=(3, 5, 6)).astype("float32")

    def results(plain):
        layer = randomised(kind(6, plain=plain), X, REAL, STATE, CONTEXT)

        @tf.function(jit_compile=not plain)
        def run(x, state, context):
            with tf.GradientTape() as tape:
                tape.watch([x, state, context])
                states = layer(x, tf.constant(REAL), state, context)
                loss = tf.reduce_sum(states * probe)
            return [states, *tape.gradient(loss, [x, state, context, *layer.trainable_weights])]

        return run(X, STATE, CONTEXT)

    for tuned, plain in zip(results(False), results(True), strict=True):
        np.testing.assert_allclose(tuned, plain, atol=2e-5)


def test_decoder_starts_each_layer_from_the_converter_and_feeds_it_the_layer_below():
    decoder = randomised(layers.Decoder(6, depth=2, plain=True), X, CONTEXT)
    kernel, bias = decoder.converter.get_weights()
    lower, upper = np.split(np.tanh(CONTEXT[0] @ kernel + bias), 2)
    for x in X[0]:
        lower = gru(x, lower, CONTEXT[0], *decoder.stack[0].get_weights())
        upper = gru(lower, upper, CONTEXT[0], *decoder.stack[1].get_weights())
    outputs, state = decoder(X, CONTEXT)
    np.testing.assert_allclose(outputs[0, -1], upper, atol=1e-5)
    np.testing.assert_allclose(state[0], [lower, upper], atol=1e-5)


def test_decoder_without_step_context_sees_the_context_through_its_first_state_alone():
    decoder = randomised(layers.Decoder(6, step_context=False), X, CONTEXT)
    state = decoder.first_state(CONTEXT)
    np.testing.assert_array_equal(decoder(X, CONTEXT)[0], decoder(X, 0 * CONTEXT, state)[0])


def test_attention_follows_its_equations():
    queries = np.random.default_rng(3).normal(size=(3, 4, 4)).astype("float32")
    layer = randomised(layers.RecencyAttention(reach=2), queries, X, REAL)
    Q, R, b, out, bo = layer.get_weights()
    outputs, weights = layer(queries, X, REAL, first_step=1)
    for i, t in np.ndindex(3, 4):
        left, expected = 1.0, np.zeros(5)
        for age, j in enumerate(reversed(range(REAL[i].sum()))):
            key = X[i, j] + R[np.clip(age - (t + 1), -2, 2) + 2]
            expected[j] = left * sigmoid(queries[i, t] @ Q @ key / 2 + b)
            left -= expected[j]
        np.testing.assert_allclose(weights[i, t], expected, atol=1e-5)
        output = np.tanh(np.r_[queries[i, t], expected @ X[i]] @ out + bo)
        np.testing.assert_allclose(outputs[i, t], output, atol=1e-5)


def test_one_hot_embedding_has_no_weights_and_blanks_padding_and_unknown_words():
    layer = layers.TokenEmbedding(3, None)
    vectors = layer(np.array([2, 0, -1, -2]))
    np.testing.assert_array_equal(vectors, [[0, 0, 1], [1, 0, 0], [0, 0, 0], [0, 0, 0]])
    assert not layer.weights


@pytest.mark.parametrize(
    "make, inputs",
    [
        (lambda: layers.TokenEmbedding(5, 3), [np.array([[4, 0, -1]])]),
        (lambda: layers.GatedRecurrence(6), [X, REAL, STATE, CONTEXT]),
        (lambda: layers.PlainRecurrence(6, plain=True), [X]),
        (lambda: layers.Encoder(6, 2, "plain"), [X, REAL]),
        (lambda: layers.Decoder(6, 2, step_context=False), [X, CONTEXT]),
        (lambda: layers.RecencyAttention(1), [X, X, REAL]),
    ],
)
def test_layer_survives_saving_inside_a_functional_model(make, inputs, tmp_path):
    symbols = [keras.Input(x.shape[1:], dtype=x.dtype.name) for x in inputs]
    model = keras.Model(symbols, keras.tree.flatten(make()(*symbols))[0])
    model.save(tmp_path / "model.keras")
    loaded = keras.models.load_model(tmp_path / "model.keras")
    np.testing.assert_array_equal(loaded(inputs), model(inputs))
