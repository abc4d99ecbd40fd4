import keras
import numpy as np
import pytest

from qa_models.babi import BabiConfig, EncoderDecoder
from qa_models.babi.data.generator import generate
from qa_models.babi.text.layouts import Shape
from qa_models.babi.training import pipeline

EXAMPLES = generate(8, "train", 6)
VOCABULARY = pipeline.build_vocabulary(EXAMPLES)
SHAPES = {
    "report": {"layers": 2},
    "ablated": {"unit": "plain", "one_hot": True, "step_context": False},
    "words": {"attention": True},
    "sentences": {"encoder": "sentences", "attention": True, "normalize_attention": True},
    "memory": {"encoder": "memory", "hops": 2},
}


def make(name, **extra):
    keras.utils.set_random_seed(0)
    config = BabiConfig(hidden_size=8, **SHAPES[name])
    network = EncoderDecoder(len(VOCABULARY), stems=VOCABULARY.stems, **config.network, **extra)
    rng = np.random.default_rng(0)
    network.set_weights([rng.normal(scale=0.4, size=w.shape) for w in network.weights])
    training = pipeline.StoryBatches([EXAMPLES], VOCABULARY, config)
    return network, training.stories, training.collate(np.arange(6), rng)


@pytest.mark.parametrize("name", SHAPES)
def test_logits_are_the_same_alone_in_a_batch_with_more_padding_and_in_the_plain_form(name):
    network, stories, batch = make(name)
    together = network(batch.inputs)
    previous = {"previous": batch.inputs["previous"][:1]}
    steps, width, cells = network.layout.shape(stories[0])
    for shape in (None, Shape(steps + 7, width + 3, cells + 2)):
        alone = network(network.layout.inputs(stories[:1], shape) | previous)
        np.testing.assert_allclose(alone[0], together[0], atol=1e-4)
    np.testing.assert_allclose(make(name, plain=True)[0](batch.inputs), together, atol=1e-4)


@pytest.mark.slow
def test_network_fits_saves_and_loads_as_any_keras_model(tmp_path):
    network, _, batch = make("memory")
    network.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    history = network.fit(
        batch.inputs, batch.targets, sample_weight=batch.weights, epochs=3, verbose=0
    ).history
    assert history["loss"][-1] < history["loss"][0]
    network.save(tmp_path / "model.keras")
    loaded = keras.models.load_model(tmp_path / "model.keras")
    np.testing.assert_array_equal(loaded(batch.inputs), network(batch.inputs))


def test_optimal_is_built_from_its_config_with_the_weights_that_the_equations_name():
    made = EncoderDecoder(23, layers=2, embedding_size=40, hidden_size=80)
    stack = 3 * 80 * (40 + 80) + 160 + 3 * 80 * (80 + 80) + 160
    contexts, converter, output = 2 * 3 * 80 * 80, 2 * 81 * 80, 81 * 23
    expected = 23 * 40 + 2 * stack + contexts + converter + output
    assert EncoderDecoder.from_config(made.get_config()).count_params() == expected
