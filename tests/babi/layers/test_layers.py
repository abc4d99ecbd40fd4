import functools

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
WORDS = RNG.normal(size=(1, 2, 18, 4)).astype("float32")
OWNERS = np.eye(6, 5, dtype="float32")[RNG.integers(5, size=(1, 2, 18))]
OWNERS[0, 0, 3:] = 0  # A short question, and a statement longer than the table of positions.
SENTENCES = RNG.normal(size=(3, 5, 8)).astype("float32")
PICKS = (RNG.dirichlet(np.ones(6), size=(3, 5, 2)) * REAL[:, :, None, None]).astype("float32")
CELLS = RNG.normal(size=(3, 6, 3)).astype("float32")
STATEMENTS = REAL & (np.arange(5) > 0)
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


@pytest.mark.parametrize(
    "make, inputs, xla",
    [
        (functools.partial(layers.GatedRecurrence, 6), [X, REAL, STATE, CONTEXT], True),
        (functools.partial(layers.PlainRecurrence, 6), [X, REAL, STATE, CONTEXT], True),
        (functools.partial(layers.MemoryHops, 3, 2), [SENTENCES, PICKS, CELLS, STATEMENTS], True),
        (functools.partial(layers.MemoryHops, 3, 2), [SENTENCES, PICKS, CELLS, STATEMENTS], False),
    ],
    ids=["gru", "tanh", "hops under XLA", "hops in a graph"],
)
def test_tuned_form_equals_plain_in_outputs_and_gradients(make, inputs, xla):
    def results(plain):
        layer = randomised(make(plain=plain), *inputs)

        def run(*tensors):
            floats = [tensor for tensor in tensors if tensor.dtype.is_floating]
            with tf.GradientTape() as tape:
                tape.watch(floats)
                outputs = tf.nest.flatten(layer(*tensors, training=True))
                loss = sum(tf.reduce_sum(tf.sin(3 * output)) for output in outputs)
            return [*outputs, *tape.gradient(loss, [*floats, *layer.trainable_weights])]

        return (run if plain else tf.function(run, jit_compile=xla))(*map(tf.constant, inputs))

    for tuned, plain in zip(results(False), results(True), strict=True):
        np.testing.assert_allclose(tuned, plain, atol=1e-4 * np.abs(plain).max())


def apply(affine, *parts):
    kernel, bias = affine.get_weights()
    return np.concatenate(parts) @ kernel + bias


def rms(x, floor=0.01):
    return x / np.sqrt(np.mean(x**2) + floor)


def test_sentence_encoder_follows_its_equations():
    layer = randomised(layers.SentenceEncoder(8, 2, 3), WORDS, OWNERS)
    x, picks, cells = layer(WORDS, OWNERS)
    start, end = layer.from_start.numpy(), layer.from_end.numpy()
    for s, length in enumerate([3, 18]):
        places = [start[min(w, 15)] + end[min(length - 1 - w, 15)] for w in range(length)]
        v = WORDS[0, s, :length] + places + layer.asking.numpy() * (s == 0)
        e = [np.zeros(4), *WORDS[0, s, :length], np.zeros(4)]
        t = [np.tanh(apply(layer.T, e[w], v[w], e[w + 2])) for w in range(length)]
        owners = OWNERS[0, s, :length]
        odds = np.exp([3 * apply(layer.P, word) for word in t])
        np.testing.assert_allclose(x[0, s], rms(apply(layer.X, sum(t))), atol=1e-5)
        np.testing.assert_allclose(picks[0, s], (odds / odds.sum(axis=0)).T @ owners, atol=1e-5)
        if s == 0:
            first = np.tanh(2 * owners.T @ [apply(layer.M, word) for word in t])
            np.testing.assert_allclose(cells[0], first, atol=1e-5)


def test_plain_hops_follow_their_equations():
    inputs = SENTENCES, PICKS, CELLS, STATEMENTS
    layer = randomised(layers.MemoryHops(2, 2, plain=True), *inputs)
    x, picks, cells, story = SENTENCES[0], PICKS[0], CELLS[0], range(5)
    q, widest = [apply(layer.first_query, x[0])] * 5, []
    for _ in range(2):
        mixed = [apply(layer.mix, x[s], q[s], *(picks[s] @ cells)) for s in story]
        u = [both[:8] * np.tanh(both[8:]) for both in mixed]
        z = np.array([sigmoid(apply(layer.gate, u[s])).repeat(2) * (s > 0) for s in story])
        g = np.array([np.tanh(apply(layer.value, u[s])) for s in story])
        met, h = np.zeros((5, 8)), np.zeros(8)
        for half, order in ((slice(4), story), (slice(4, 8), reversed(story))):
            for s in order:
                met[s, half] = h[half]
                h[half] = (1 - z[s, half]) * h[half] + z[s, half] * g[s, half]
        q = [rms(q[s] + apply(layer.query, u[s], met[s])) for s in story]
        sent = sum(picks[s].T @ apply(layer.write, u[s], met[s]).reshape(2, 3) for s in story)
        both = np.array([apply(layer.update, cells[c], rms(sent[c], 1)) for c in range(6)])
        cells = (1 - sigmoid(both[:, :3])) * cells + sigmoid(both[:, :3]) * np.tanh(both[:, 3:])
        widest.append(z.max(axis=1))
    context = rms(apply(layer.context, h, q[0], x[0], *(picks[0] @ cells)))
    for ours, expected in zip(layer(*inputs), (context, cells, widest), strict=True):
        np.testing.assert_allclose(ours[0], expected, atol=1e-4)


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


def gates_only(**options):
    """An attention whose gate at each state has that state's first number as its logit."""
    layer = layers.RecencyAttention(**options)
    layer.build((None, None, 1))
    layer.Q.assign([[1.0]])
    layer.b.assign(0.0)
    return lambda logits, real: layer(
        np.ones((1, 1, 1), "float32"), logits[None, :, None], real[None]
    )[1][0, 0]


def test_normalized_attention_follows_its_equations_and_passes_over_padding():
    logits, real = RNG.normal(size=105).astype("float32") - 2, np.arange(105) < 100
    p = sigmoid(2 * logits[:100])  # log10 of 100 is 2.
    a = np.array([p[j] * np.prod(1 - p[j + 1 :]) for j in range(100)])
    expected = np.pad(a / a.sum(), (0, 5))
    np.testing.assert_allclose(gates_only(normalize=True)(logits, real), expected, atol=1e-5)


def test_normalized_attention_keeps_a_gradient_when_every_gate_is_shut():
    logits = tf.constant([-30.0, -30.0])
    with tf.GradientTape() as tape:
        tape.watch(logits)
        first = gates_only(normalize=True)(logits, np.ones(2, bool))[0]
    np.testing.assert_allclose(tape.gradient(first, logits), [0.25, -0.25], atol=1e-4)


def test_normalized_attention_finds_the_latest_match_behind_ten_thousand_others():
    logits = np.array([3, 3] + [-4] * 10_000, "float32")
    assert gates_only(normalize=True)(logits, np.ones(len(logits), bool))[1] > 0.99


@pytest.mark.parametrize("advancing", [False, True])
def test_attention_follows_its_equations(advancing):
    queries = np.random.default_rng(3).normal(size=(3, 4, 4)).astype("float32")
    layer = randomised(layers.RecencyAttention(advancing), queries, X, REAL)
    Q, b, out, bo = layer.get_weights()
    outputs, weights = layer(queries, X, REAL, first_step=1)
    for i, t in np.ndindex(3, 4):
        left, expected = 1.0, np.zeros(5)
        for j in reversed(range(REAL[i].sum() - advancing * (t + 1))):
            expected[j] = left * sigmoid(queries[i, t] @ Q @ X[i, j] / 2 + b)
            left -= expected[j]
        np.testing.assert_allclose(weights[i, t], expected, atol=1e-5)
        output = np.tanh(np.r_[queries[i, t], expected @ X[i]] @ out + bo)
        np.testing.assert_allclose(outputs[i, t], output, atol=1e-5)


def test_summing_encoder_gives_each_sentence_the_normalised_sum_of_its_own_states():
    embed, encoder = randomised(layers.TokenEmbedding(6, 4), np.arange(2)), layers.SummingEncoder(5)
    read = encoder.read({"sentences": np.array([[[4, 2, -1], [5, 1, 3], [-1, -1, -1]]])}, embed)
    for ours, ids in ((read["context"][0], [4, 2]), (read["states"][0, 0], [5, 1, 3])):
        states = np.asarray(encoder(embed(np.array([ids]))))[0]
        np.testing.assert_allclose(ours, rms(states.sum(axis=0)), atol=1e-5)
    np.testing.assert_array_equal(read["real"], [[True, False]])


def test_copier_scores_a_token_by_the_cell_of_its_stem_and_an_absent_one_at_zero():
    copier = randomised(layers.Copier(3, stems=[7, 9, 9, 8]), X, CELLS)
    cells = copier.cells_by_token(CELLS[:1, :2], np.array([[9, 7]]))
    nine, seven = CELLS[0, :2] @ (3 * apply(copier, X[0, 0]))
    np.testing.assert_allclose(copier(X[:1], cells)[0, 0], [seven, nine, nine, 0], atol=1e-5)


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
        (lambda: layers.SummingEncoder(6), [X, REAL]),
        (lambda: layers.Copier(3, [0, 1, 2, 2, 3, 4]), [X, CELLS]),
        (lambda: layers.Decoder(6, 2, step_context=False), [X, CONTEXT]),
        (lambda: layers.RecencyAttention(advancing=True, normalize=True), [X, X, REAL]),
        (lambda: layers.SentenceEncoder(8, 2, 3), [WORDS, OWNERS]),
        (lambda: layers.MemoryHops(2, 2), [SENTENCES, PICKS, CELLS, STATEMENTS]),
    ],
)
def test_layer_survives_saving_inside_a_functional_model(make, inputs, tmp_path):
    symbols = [keras.Input(x.shape[1:], dtype=x.dtype.name) for x in inputs]
    model = keras.Model(symbols, keras.tree.flatten(make()(*symbols))[0])
    model.save(tmp_path / "model.keras")
    loaded = keras.models.load_model(tmp_path / "model.keras")
    np.testing.assert_array_equal(loaded(inputs), model(inputs))
