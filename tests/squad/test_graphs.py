"""Each network's ONNX graph against its Keras form, on random weights."""

import dataclasses

import keras
import numpy as np
import pytest

from qa_models.encoders.vectors import open_vectors
from qa_models.squad import PRESETS, MatchLSTMReader, Rereader
from qa_models.squad.config import SHAPE_FIELDS
from qa_models.squad.runtime import graph_cache, runner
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


@pytest.fixture
def made_backwards(monkeypatch):
    """Returns what has our layers hold their weights as if each `build` ran from its last line."""
    add_weight = keras.layers.Layer.add_weight

    def add_first(self, *args, **kwargs):
        weight = add_weight(self, *args, **kwargs)
        if type(self).__module__.startswith("qa_models"):
            self._trainable_variables.insert(0, self._trainable_variables.pop())
        return weight

    return lambda: monkeypatch.setattr(keras.layers.Layer, "add_weight", add_first)


@pytest.mark.parametrize("name", ["one way", "products", "rereader"])
def test_the_order_of_a_layers_build_changes_no_file(name, rereader, made_backwards, tmp_path):
    file = rereader[0]
    if name in NETWORKS:
        file = saved(MatchLSTMReader(config_of(name), VECTORS.width), tmp_path)
    usual = networks.load(file, keras.Model)
    made_backwards()
    network = networks.load(file, keras.Model)
    assert [one.name for one in network.weights] != [one.name for one in usual.weights]
    assert by_name(network) == by_name(usual)
    network.save(tmp_path / "again.keras")
    assert networks.weights_hash(tmp_path / "again.keras") == networks.weights_hash(file)
    if name == "rereader":  # As from a packed file, or a published encoder.
        network = Rereader.from_config(usual.get_config())
        weights.read_weights(file).assign_to(network)
        assert by_name(network) == by_name(usual)


def by_name(network):
    return {(weight.name, weight.numpy().tobytes()) for weight in network.weights}


def test_a_change_to_one_row_of_one_weight_is_seen(rereader):
    file, _, _ = rereader
    runtime = Runtime(file, graph_cache.build(file, 16))
    lengths = runtime.network.lengths.value
    assert not runtime.on_keras
    lengths.scatter_nd_add([[3]], [1.0])  # In place, as an optimizer does it.
    assert runtime.on_keras


def test_a_large_graph_gives_one_call_several_cores_and_each_of_many_one(rereader, monkeypatch):
    file, inputs, _ = rereader
    cores, open_session = [], runner.open_session

    def recording(*arguments):
        session = open_session(*arguments)
        run, threads = session.run, session.get_session_options().intra_op_num_threads
        session.run = lambda *given: cores.append(threads) or run(*given)
        return session

    for name, value in {"open_session": recording, "_CORES_A_CALL": 2, "_LARGE_BYTES": 0}.items():
        monkeypatch.setattr(runner, name, value)
    runtime = Runtime(file, graph_cache.build(file, 16))
    np.testing.assert_equal(runtime.map(runtime, [inputs] * 2), runtime.map(runtime, [inputs]) * 2)
    assert cores == [1, 1, 2]


def test_only_a_models_last_few_graphs_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(graph_cache, "cache_folder", lambda: tmp_path)
    for name, version in [("other", 0), *(("reader", version) for version in range(6))]:
        (file := tmp_path / "weights").write_text(str(version))
        graph_cache._cached(name, file, lambda: b"graph")
    kept = sorted(path.name.partition("-")[0] for path in (tmp_path / "graphs").glob("*.onnx"))
    assert kept == ["other", *["reader"] * 4]


def test_a_packed_network_is_far_smaller_and_nearly_the_same(rereader, tmp_path):
    file, inputs, expected = rereader
    weights.pack(file, packed := tmp_path / "model.npz")
    assert packed.stat().st_size < file.stat().st_size / 2.5
    np.testing.assert_allclose(networks.load(packed, Rereader)(inputs), expected, atol=0.02)
