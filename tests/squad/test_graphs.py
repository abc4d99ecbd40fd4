"""Each network's ONNX graph against its Keras form, on random weights."""

import dataclasses

import numpy as np
import pytest

from qa_models.encoders.vectors import open_vectors
from qa_models.squad import PRESETS, MatchLSTMReader, Rereader
from qa_models.squad.config import SHAPE_FIELDS
from qa_models.squad.runtime import graph_cache
from qa_models.squad.runtime.runner import Runtime
from qa_models.squad.text import encoding
from qa_models.squad.text.features import FEATURES
from qa_models.storage import networks, weights

VECTORS = open_vectors("random", 6)
TEXTS = [
    ("Who sang?", "Mara sang on the pier, and then the gulls did."),
    ("What did the gulls do after Mara?", "They sang."),
]
NETWORKS = {
    "fast": ("fast", {}),
    "match-lstm": ("match-lstm", {}),
    "one way": ("match-lstm", {"two_way": False, "top_layers": 2, "share_pointer": True}),
    "unshared": ("match-lstm", {"share_match": False, "conditioned": False, "top_layers": 1}),
    "products": ("fast", {"product_attention": True, "projection": None, "attention_units": 3}),
}


def config_of(name):
    preset, settings = NETWORKS[name]
    return dataclasses.replace(PRESETS[preset], units=4, plain=True, **settings)


def saved(network, folder):
    rng = np.random.default_rng(0)
    network.set_weights([rng.normal(0, 0.3, weight.shape) for weight in network.weights])
    network.save(folder / "model.keras")
    return folder / "model.keras"


def test_every_setting_that_changes_the_network_is_tried_both_ways():
    fixed = {f for f in SHAPE_FIELDS if len({getattr(config_of(n), f) for n in NETWORKS}) == 1}
    assert fixed == {"units", "reread"}


@pytest.mark.parametrize("name", NETWORKS)
def test_the_readers_graph_gives_its_logits_and_views(name, tmp_path):
    network = MatchLSTMReader(config_of(name), VECTORS.width)
    file, read = saved(network, tmp_path), encoding.read_question
    inputs = encoding.to_inputs([encoding.pair(read(c), read(q)) for q, c in TEXTS], VECTORS)
    got = Runtime(file, graph_cache.build(file, VECTORS.width))(inputs, views=True)
    expected = {"logits": network(inputs), **network.views(inputs)}
    assert got.keys() == expected.keys()
    for output in got:
        np.testing.assert_allclose(got[output], expected[output], rtol=1e-4, atol=1e-4)


@pytest.fixture(scope="module")
def rereader(tmp_path_factory):
    sizes = {"depth": 2, "heads": 2, "inner_units": 2048, "max_pieces": 12}
    network, rng = Rereader((20, 16), sizes, units=3), np.random.default_rng(1)
    inputs = {
        "pieces": rng.normal(size=(2, 9, 16)).astype("float32"),
        "piece_ids": rng.integers(20, size=(2, 9), dtype="int32"),
        "piece_features": rng.random((2, 9, FEATURES), "float32"),
        "segments": (np.arange(9) > np.array([[3], [2]])).astype("int32"),
        "piece_mask": np.arange(9) < np.array([[9], [6]]),
        "first_pieces": np.array([[4, 5, 7], [3, 0, 0]], "int32"),
        "last_pieces": np.array([[4, 6, 7], [4, 0, 0]], "int32"),
        "context_mask": np.array([[True, True, True], [True, False, False]]),
    }
    return saved(network, tmp_path_factory.mktemp("rereader")), inputs, network(inputs)


@pytest.mark.parametrize(("int8", "tolerance"), [(False, 1e-4), (True, 0.02)])
def test_the_rereaders_graph_gives_its_logits(rereader, int8, tolerance):
    file, inputs, expected = rereader
    got = Runtime(file, graph_cache.build(file, 16, int8))(inputs)["logits"]
    np.testing.assert_allclose(got, expected, rtol=1e-6, atol=tolerance)


def test_a_packed_network_is_far_smaller_and_nearly_the_same(rereader, tmp_path):
    file, inputs, expected = rereader
    weights.pack(file, packed := tmp_path / "model.npz")
    assert packed.stat().st_size < file.stat().st_size / 2.5
    np.testing.assert_allclose(networks.load(packed, Rereader)(inputs), expected, atol=0.02)
