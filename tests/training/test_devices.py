import os
import signal

import numpy as np
import pytest
import tensorflow as tf

from tests.training import toy
from tests.training.processes import cluster

pytestmark = pytest.mark.slow

# Clipping and L2 go wrong if a replica applies them to its own share. SGD shows any skew.
SETTINGS = {
    "epochs": 10,
    "dropout": 0.0,
    "optimizer": "sgd",
    "momentum": 0.5,
    "weight_decay": 0.01,
    "clip_value": 0.05,
    "average_decay": 0.5,
    "checkpoint_seconds": 0,
}


@pytest.mark.parametrize(
    ("changes", "tolerance"),
    [
        ({}, 1e-6),
        ({"optimizer": "adam", "xla": True, "batch_size": 25}, 1e-4),
        ({"optimizer": "adam", "mixed_precision": True, "epochs": 2}, 2e-2),
    ],
)
def test_two_replicas_match_one(tmp_path, start, changes, tolerance):
    two = start(toy.train, tmp_path / "two", cpus=2, accumulation=2, **SETTINGS | changes)
    assert two.metrics()["replicas"] == 2
    assert "on CPU:0, CPU:1" in two.log
    toy.train(tmp_path / "one", **SETTINGS | changes | {"xla": False})
    expected = toy.weights(tmp_path / "one")
    np.testing.assert_allclose(toy.weights(tmp_path / "two"), expected, atol=tolerance)


def test_two_workers_stop_together_resume_and_match_one(tmp_path, start):
    chief_run, other_run = runs = tmp_path / "chief", tmp_path / "other"

    def start_both(step):
        chief_config, other_config = cluster()
        return (
            start(toy.train_until, chief_run, step, tf_config=chief_config, **SETTINGS),
            start(toy.train, other_run, tf_config=other_config, **SETTINGS),
        )

    chief, other = start_both(5)
    chief.wait_for(lambda: toy.saved_step(chief_run) >= 5)
    os.kill(other.pid, signal.SIGTERM)
    assert (chief.exit_code(), other.exit_code()) == (143, 143), chief.log + other.log
    assert "Run the same command to resume" in chief.log

    chief, other = start_both(15)
    chief.wait_for(lambda: toy.saved_step(chief_run) >= 15)
    other.kill()
    assert chief.exit_code() == 1
    assert "Lost another worker" in chief.log

    chief, other = start_both(25)
    chief.wait_for(lambda: toy.saved_step(chief_run) >= 25)
    chief.kill()
    assert other.exit_code() != 0

    chief, other = start_both(1000)
    assert chief.metrics() == other.metrics()
    assert chief.metrics()["replicas"] == 2
    assert "Resuming from step" in other.log
    assert [run.exists() for run in runs] == [True, False]
    toy.train(tmp_path / "one", **SETTINGS)
    np.testing.assert_allclose(toy.weights(chief_run), toy.weights(tmp_path / "one"), atol=1e-6)


def test_compiled_steps_run_with_deterministic_ops(tmp_path, start):
    assert start(train_deterministically, tmp_path / "run").metrics()["steps_taken"] == 3


def train_deterministically(folder):
    tf.config.experimental.enable_op_determinism()  # What TF_DETERMINISTIC_OPS=1 does.
    return toy.train(folder, xla=True, batch_size=25)
