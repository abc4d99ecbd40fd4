import dataclasses

import keras
import numpy as np
import pytest

from qa_models.encoders.vectors import open_vectors
from qa_models.squad import PRESETS, MatchLSTMReader
from qa_models.squad.text import encoding

VECTORS = open_vectors("random", 6)
TEXTS = [
    ("Who sang?", "Mara sang on the pier, and then the gulls did."),
    ("What did the gulls do after Mara?", "They sang."),
]


def inputs_for(texts, question_length=8):
    read = encoding.read_question
    pairs = [encoding.pair(read(context), read(question)) for question, context in texts]
    return encoding.to_inputs(pairs, VECTORS, question_length)


def network_for(preset, **settings):
    keras.utils.set_random_seed(0)
    config = dataclasses.replace(PRESETS[preset], units=4, attention_units=3, **settings)
    return MatchLSTMReader(config, VECTORS.width)


@pytest.mark.parametrize("preset", ["match-lstm", "fast"])
def test_padding_and_batch_mates_do_not_change_the_logits(preset):
    network = network_for(preset, plain=True)
    alone = network(inputs_for(TEXTS[1:]))[0, :, :3]
    together = network(inputs_for(TEXTS, question_length=12))
    np.testing.assert_allclose(together[1, :, :3], alone, atol=1e-5)
    assert not np.any(keras.ops.softmax(together)[1, :, 3:12])


def test_match_lstm_has_the_weights_of_its_equations_and_no_others():
    def lstm(inputs):
        return 4 * size * (inputs + size + 1)

    size, width = 150, 100
    question = 2 * lstm(width)
    context = 2 * (lstm(width) + lstm(3 * size))
    match = (2 + 2 + 1) * size * size + 2 * size + lstm(4 * size)
    pointer = 2 * ((2 + 1) * size * size + 2 * size) + lstm(2 * size)
    network = MatchLSTMReader(PRESETS["match-lstm"], width)
    assert network.count_params() == question + context + match + pointer


@pytest.mark.parametrize("conditioned", [True, False])
@pytest.mark.parametrize("twin_start", [True, False])
def test_a_twin_start_gives_both_texts_equal_weights_of_their_own(conditioned, twin_start):
    network = network_for("match-lstm", conditioned=conditioned, twin_start=twin_start)
    question = network.question_encoder.weights
    context = network.context_encoder.weights[: len(question)]
    assert all(map(np.array_equal, question, context)) == twin_start
    assert not set(map(id, question)) & set(map(id, context))


def test_it_compiles_fits_saves_and_loads_as_any_keras_model(tmp_path):
    network, inputs = network_for("fast", dropout=0.0), inputs_for(TEXTS)
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    network.compile(keras.optimizers.Adam(0.05), loss)
    spans = np.array([[0, 0], [1, 1]])
    network.fit(inputs, spans, epochs=25, verbose=0)
    logits = network.predict(inputs, verbose=0)
    np.testing.assert_array_equal(logits.argmax(axis=-1), spans)
    network.save(tmp_path / "reader.keras")
    loaded = keras.models.load_model(tmp_path / "reader.keras")
    np.testing.assert_allclose(loaded(inputs), logits, atol=1e-4)


def test_float16_stays_finite_and_near_float32():
    exact, inputs = network_for("fast"), inputs_for(TEXTS)
    half = MatchLSTMReader(exact.config, VECTORS.width, dtype="mixed_float16")
    half.set_weights(exact.get_weights())
    assert np.isfinite(half(inputs)).all()
    np.testing.assert_allclose(
        keras.ops.softmax(half(inputs)), keras.ops.softmax(exact(inputs)), atol=0.01
    )
