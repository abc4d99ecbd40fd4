"""The two real models on several devices. The other tests here use a toy."""

import dataclasses

import numpy as np
import pytest

import qa_models
from qa_models import babi, squad
from tests.training.processes import cluster

pytestmark = pytest.mark.slow

# SGD shows any skew in the gradient, where Adam would scale it away. Seven rows split unevenly.
COMMON = {
    "source": "sample",
    "steps": 2,
    "batch_size": 7,
    "optimizer": "sgd",
    "learning_rate": 0.1,
    "schedule": "fixed",
    "warmup": 0.0,
}
SMALL = {
    "babi": (babi, "attention", {"embedding_size": 6, "hidden_size": 6}),
    "memory": (babi, "memory", {"hidden_size": 8, "hops": 2}),
    "squad": (squad, "fast", {"units": 4, "attention_units": 4, "projection": 4, "dropout": 0.0}),
}


def train(dataset, folder, **changes):
    package, preset, sizes = SMALL[dataset]
    config = dataclasses.replace(package.PRESETS[preset], **COMMON | sizes | changes)
    return package.train(config, folder)


@pytest.mark.parametrize("dataset", SMALL)
def test_two_replicas_and_two_workers_match_one(tmp_path, start, dataset):
    replicas = start(train, dataset, tmp_path / "replicas", cpus=2)
    workers = [start(train, dataset, tmp_path / "workers", tf_config=each) for each in cluster()]
    one = train(dataset, tmp_path / "one")
    expected = qa_models.load(tmp_path / "one").network.get_weights()
    for process, name in ((replicas, "replicas"), (workers[0], "workers")):
        metrics = process.metrics()
        assert metrics["replicas"] == 2
        for split, scores in one["scores"].items():
            assert metrics["scores"][split] == pytest.approx(scores, abs=0.01)
        weights = qa_models.load(tmp_path / name).network.get_weights()
        for weight, value in zip(weights, expected, strict=True):
            np.testing.assert_allclose(weight, value, atol=1e-5)
    assert workers[1].exit_code() == 0


@pytest.mark.parametrize("dataset", SMALL)
def test_mixed_precision_trains_and_saves_a_float32_network(tmp_path, dataset):
    # A loss that is not finite would stop the run.
    assert train(dataset, tmp_path, mixed_precision=True)["steps_taken"] == 2
    network = qa_models.load(tmp_path).network
    assert {layer.compute_dtype for layer in network._flatten_layers()} == {"float32"}
