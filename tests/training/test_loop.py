import gc
import itertools
import signal
import types
import weakref

import keras
import numpy as np
import pytest

from qa_models.errors import InputError
from qa_models.storage import runs
from qa_models.training import loop
from qa_models.training.job import Evaluation
from tests.training import toy


def test_the_toy_is_learned_and_nothing_is_left_behind(tmp_path, monkeypatch, caplog):
    networks = []

    def score(network, split):
        networks.append(weakref.ref(network))
        return toy.evaluate(network, split)

    monkeypatch.chdir(tmp_path)
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    metrics = toy.train(None, {"score": score, "source": "sample"}, epochs=15, score_every=5)
    assert metrics["scores"]["test"]["accuracy"] == 100
    assert (metrics["parameters"], metrics["steps"], metrics["replicas"]) == (54, 60, 1)
    assert metrics["examples_per_second"] * metrics["train_seconds"] == pytest.approx(375, rel=0.02)
    assert len(networks) == 3 + 2  # Three epochs, and the two splits at the end.
    assert len(list(tmp_path.glob("runs/toy-custom-*/metrics.json"))) == 1
    assert "not benchmark scores" in caplog.text
    assert handlers == [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    gc.collect()
    assert networks[0]() is None


def scripted(merits, seen):
    """Returns a scorer that gives validation these merits in turn, of which 100 is solved."""
    merits = iter(merits)

    def score(network, split):
        mark = {"mark": float(network.classify.bias.numpy()[0])}
        if split == "test":
            return Evaluation(mark, merit=(-len(seen),), solved=True, parts={"1": mark})
        seen.append(mark)
        merit = next(merits, 0)
        return Evaluation(mark, merit=(merit,), solved=merit == 100)

    return {"score": score}


@pytest.mark.parametrize(
    ("keep_best", "merits", "chosen", "first", "tried"),
    [
        (True, [1, 5, 2, 3, 9, 4, 9, 1, 1], 4, 1, 3),
        (True, [1, 5, 2, 100], 3, 1, 2),
        (False, [1, 100, 2, 3, 9, 4, 9, 1, 1], 5, 2, 3),
    ],
)
def test_validation_alone_chooses_the_seed_and_epoch(
    tmp_path, keep_best, merits, chosen, first, tried
):
    seen = []
    metrics = toy.train(tmp_path, scripted(merits, seen), seed=7, restarts=3, keep_best=keep_best)
    assert metrics["steps_taken"] == 4 * len(merits)
    assert (metrics["seeds_tried"], metrics["chosen_seed"]) == (tried, 7 + chosen // 3)
    assert metrics["chosen_step"] == 4 * (chosen % 3 + 1)
    assert metrics["scores"] == {"validation": seen[chosen], "test": seen[chosen]}
    assert metrics["first_seed_scores"]["test"] == seen[first]
    assert metrics["scores_by_task"] == {"test": {"1": seen[chosen]}}
    assert (
        runs.read_run(tmp_path).load_network(toy.ToyNetwork).classify.bias.numpy()[0]
        == seen[chosen]["mark"]
    )


def test_a_restart_is_the_run_that_its_seed_would_give_alone(tmp_path):
    toy.train(tmp_path / "both", scripted(range(6), []), restarts=2, average_decay=0.9)
    toy.train(tmp_path / "second", seed=1, average_decay=0.9)
    np.testing.assert_array_equal(toy.weights(tmp_path / "both"), toy.weights(tmp_path / "second"))


def test_compiled_steps_match_plain_ones_and_stop_for_each_scoring(tmp_path):
    settings = {"steps": 500, "batch_size": 25, "score_every": 123, "dropout": 0.0}
    seen = {True: [], False: []}
    for xla, marks in seen.items():
        toy.train(tmp_path / str(xla), scripted([], marks), xla=xla, optimizer="sgd", **settings)
    assert len(seen[True]) == 5 + 1  # The last is the saved model's.
    assert seen[True] == [pytest.approx(mark, abs=1e-4) for mark in seen[False]]


def test_choosing_needs_validation(tmp_path):
    with pytest.raises(InputError, match="choose by validation"):
        toy.train(tmp_path, {"watched": ["test"]}, keep_best=True)


def test_the_average_is_scored_and_saved_but_never_trained_on(tmp_path, finished):
    scores = toy.train(tmp_path / "often", average_decay=0.9)["scores"]
    toy.train(tmp_path / "once", average_decay=0.9, score_every=3)
    np.testing.assert_array_equal(toy.weights(tmp_path / "often"), toy.weights(tmp_path / "once"))
    assert not np.allclose(toy.weights(tmp_path / "often"), toy.weights(finished))
    network = runs.read_run(tmp_path / "often").load_network(toy.ToyNetwork)
    assert toy.evaluate(network, "test").scores == scores["test"] == scores["validation"]


def test_max_minutes_becomes_steps_that_replay(tmp_path, monkeypatch):
    ticks = itertools.count(step=0.125)  # The budget's clock is read about once a step.
    monkeypatch.setattr(loop, "time", types.SimpleNamespace(monotonic=lambda: next(ticks)))
    settings = {"schedule": "cosine", "score_every": 100}
    timed = toy.train(tmp_path / "timed", epochs=1000, max_minutes=0.2, **settings)
    assert 48 <= timed["steps"] <= 96  # Twelve seconds hold 96 steps.
    replay = toy.train(tmp_path / "replay", steps=timed["steps"], **settings)
    assert toy.outcome(tmp_path / "replay", replay) == toy.outcome(tmp_path / "timed", timed)

    (tmp_path / "timed/metrics.json").unlink()
    monkeypatch.setattr(loop, "fit_into", pytest.fail)
    resumed = toy.train(tmp_path / "timed", epochs=1000, max_minutes=0.2, **settings)
    assert resumed["steps"] == timed["steps"]


def test_max_minutes_never_lengthens_a_run(tmp_path, finished):
    assert toy.train(tmp_path, max_minutes=600)["steps"] == 12
    np.testing.assert_array_equal(toy.weights(tmp_path), toy.weights(finished))


def test_mixed_precision_computes_in_bfloat16_on_a_cpu_and_saves_float32(tmp_path):
    computed = set()

    def score(network, split):
        computed.add(network.classify.compute_dtype)
        return toy.evaluate(network, split)

    metrics = toy.train(tmp_path, {"score": score}, mixed_precision=True, epochs=30, score_every=30)
    assert computed == {"bfloat16"}
    assert metrics["scores"]["test"]["accuracy"] == 100
    network = runs.read_run(tmp_path).load_network(toy.ToyNetwork)
    assert {layer.compute_dtype for layer in (network, *network.layers)} == {"float32"}
    assert toy.evaluate(network, "test").scores["accuracy"] == 100


def test_fine_tuning_reports_the_gain_with_a_paired_interval(tmp_path):
    hard = np.arange(400) % 2 * 50.0  # How much questions differ must not widen the interval.
    gains = iter([0, np.repeat([0, 20], 200)])

    def score(network, split):
        each = hard + (next(gains) if split == "test" else 0)
        return Evaluation({"f1": each.mean()}, each={"f1": each})

    change = toy.train(tmp_path, {"score": score, "compared": ["test"]}, steps=1)["change"]
    # The gains have a mean of 10 and a deviation of 10, so 1.96 standard errors are 0.98.
    expected = {"before": 25, "after": 35, "low": 9.02, "high": 10.98}
    assert change == {"test": {"f1": pytest.approx(expected, abs=0.1)}}


def test_calibration_sees_the_saved_weights_before_the_assets_and_scores(tmp_path):
    events = []
    changes = {
        "calibrate": lambda network: events.append(network.classify.bias.numpy().tolist()),
        "save_assets": lambda folder: events.append("assets"),
        "score": lambda network, split: events.append(split) or Evaluation({}),
        "watched": [],
    }
    toy.train(tmp_path, changes, average_decay=0.9)
    assert events == [toy.weights(tmp_path)[-6:].tolist(), "assets", "validation", "test"]


@keras.saving.register_keras_serializable("tests")
class FrozenWordsAndTwoTargets(toy.ToyNetwork):
    def __init__(self, dropout, **kwargs):
        super().__init__(dropout, **kwargs)
        self.embed.trainable = False

    def compute_loss(self, x, y, y_pred, sample_weight, training=True):
        y = y["sum"] - y["offset"] if isinstance(y, dict) else y
        return super().compute_loss(x, y, y_pred, sample_weight, training)


def test_a_subclass_brings_its_loss_and_its_frozen_weights_stay(tmp_path):
    def collate(indices, rng):
        batch = toy.collate(indices, rng)
        return batch._replace(targets={"sum": batch.targets + 3, "offset": batch.targets * 0 + 3})

    settings = {"kind": FrozenWordsAndTwoTargets, "average_decay": 0.9, "weight_decay": 0.1}
    toy.train(tmp_path / "dict", {"collate": collate, "watched": []}, **settings)
    toy.train(tmp_path / "array", **settings)
    np.testing.assert_array_equal(toy.weights(tmp_path / "dict"), toy.weights(tmp_path / "array"))
    start = toy.ToyJob(toy.ToyConfig()).network().embed.embeddings.numpy().ravel()
    np.testing.assert_array_equal(toy.weights(tmp_path / "dict")[:24], start)
    with pytest.raises(InputError, match="its network is tests>FrozenWordsAndTwoTargets"):
        toy.train(tmp_path / "dict", **settings | {"kind": None})
