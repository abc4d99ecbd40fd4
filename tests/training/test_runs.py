import dataclasses
import json
import os
import shutil
import types
import zipfile
from pathlib import Path

import keras
import numpy as np
import pytest

from qa_models.errors import InputError
from qa_models.storage import identity, runs
from qa_models.training.job import Evaluation
from tests.training import toy


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "moved")


def zero_the_tail(path):
    path.write_bytes(path.read_bytes()[:-4] + bytes(4))


def test_a_run_folder_holds_its_parts_and_no_path(run):
    names = {path.name for path in run.iterdir()} - {".lock"}
    assert names == {
        *("config.json", "model.keras", "metrics.json", "words.json", "checkpoints", "tensorboard")
    }
    saved = runs.read_run(run)
    assert (saved.dataset, saved.hashes, saved.steps) == ("toy", {"train": "0"}, 12)
    assert saved.settings(toy.ToyConfig) == toy.ToyConfig()
    assert "secret" not in (run / "config.json").read_text()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (shutil.rmtree, "is missing"),
        (lambda run: (run / "config.json").unlink(), "not a run folder"),
        (lambda run: (run / "config.json").write_text('{"vocab_size": 3}'), "not a run folder"),
        (lambda run: (run / "config.json").write_text('{"format_version": 99}'), "newer format"),
        (lambda run: os.truncate(run / "config.json", 50), "half-written"),
        (lambda run: os.truncate(run / "model.keras", 500), "half-written"),
        (lambda run: (run / "model.keras").unlink(), "half-written"),
        (lambda run: (run / "words.json").unlink(), "damaged.*words.json"),
        (lambda run: zero_the_tail(run / "words.json"), "damaged.*words.json"),
    ],
)
def test_a_bad_folder_says_what_is_wrong(run, spoil, message):
    spoil(run)
    with pytest.raises(InputError, match=message):
        runs.read_run(run)


@pytest.mark.parametrize(
    ("config", "message"),
    [({"added": 1}, "newer format.*lacks: added"), ({"seed": -1}, "config.json: seed must")],
)
def test_settings_that_this_release_cannot_take_are_named(finished, config, message):
    saved = dataclasses.replace(runs.read_run(finished), config=config)
    with pytest.raises(InputError, match=message):
        saved.settings(toy.ToyConfig)


def test_a_network_of_another_class_is_refused_before_it_is_built(run):
    layers = [keras.Input((1,)), keras.layers.Lambda(lambda x: x)]
    keras.Sequential(layers).save(run / "model.keras")
    with pytest.raises(InputError, match="a Sequential, which is of another kind"):
        runs.read_config(run).load_network(toy.ToyNetwork)


def test_loading_runs_no_code_from_the_folder(run):
    with zipfile.ZipFile(run / "model.keras") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    config = json.loads(files["config.json"])
    code = keras.layers.Lambda(lambda x: x)
    config["config"]["dtype"] = keras.saving.serialize_keras_object(code)
    with zipfile.ZipFile(run / "model.keras", "w") as archive:
        for name, content in (files | {"config.json": json.dumps(config)}).items():
            archive.writestr(name, content)
    with pytest.raises(InputError, match="not a qa-models network") as refusal:
        runs.read_config(run).load_network(toy.ToyNetwork)
    assert "Lambda" in str(refusal.value.__cause__)


def test_the_weights_hash_follows_the_values_and_not_the_file(run):
    saved = runs.read_run(run)
    before, network = saved.weights_hash(), saved.load_network(toy.ToyNetwork)
    network.name = "renamed"
    network.save(run / "model.keras")
    assert saved.weights_hash() == before
    network.classify.bias.assign(np.zeros(len(toy.WORDS)))
    network.save(run / "model.keras")
    assert saved.weights_hash() != before


def test_the_default_folder_is_found_again_whatever_digest_names_it(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    earlier = shutil.copytree(run, Path("runs/toy-custom-0123abcd"))

    def folder(config, **changes):
        return identity.default_folder(toy.ToyJob(config, **changes).record(None), toy.ToyConfig)

    assert folder(toy.ToyConfig(data_dir="elsewhere", plain=True, accumulation=2)) == earlier
    assert folder(toy.ToyConfig(), hashes={"train": "0", "dev": "1"}) == earlier
    others = {folder(toy.ToyConfig(seed=1)), folder(toy.ToyConfig(), hashes={"train": "1"})}
    assert len(others - {earlier}) == 2
    assert all(other.match("runs/toy-custom-????????") for other in others)


def test_a_finished_run_gives_its_metrics_and_builds_nothing(run):
    metrics = toy.train(run, {"build": pytest.fail, "encode": pytest.fail}, plain=True)
    assert metrics == json.loads((run / "metrics.json").read_text())


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: os.truncate(path, 9)])
def test_a_lost_model_is_written_again_from_the_checkpoint(run, finished, spoil):
    spoil(run / "model.keras")
    toy.train(run)
    np.testing.assert_array_equal(toy.weights(run), toy.weights(finished))


@pytest.mark.parametrize("spoil", [Path.unlink, zero_the_tail])
def test_a_lost_asset_is_written_again_and_the_network_is_left_alone(run, finished, spoil):
    shutil.rmtree(run / "checkpoints")
    spoil(run / "words.json")
    toy.train(run, {"encode": pytest.fail})
    for name in ("words.json", "model.keras", "config.json", "metrics.json"):
        assert (run / name).read_bytes() == (finished / name).read_bytes()


def test_a_finished_run_scores_other_test_questions_once(run, finished):
    other = {"hashes": {"train": "0", "test": "new"}, "encode": pytest.fail}
    metrics = toy.train(run, other | {"score": lambda network, split: Evaluation({"mark": 7})})
    assert metrics["scores"]["test"] == metrics["first_seed_scores"]["test"] == {"mark": 7}
    assert (run / "model.keras").read_bytes() == (finished / "model.keras").read_bytes()
    assert toy.train(run, other | {"score": pytest.fail}) == metrics


def test_real_data_cannot_start_from_generated_data(tmp_path):
    toy.train(tmp_path, {"source": "sample"}, steps=1)
    start = runs.read_run(tmp_path)
    assert toy.ToyJob(toy.ToyConfig(), source="sample", start=start).start == start
    with pytest.raises(InputError, match="trained on generated sample data"):
        toy.ToyJob(toy.ToyConfig(), source="files", start=start)


def test_other_settings_are_refused_with_the_flags_that_go_on(run):
    with pytest.raises(InputError, match="same command with --seed=0 --min_steps=0"):
        toy.train(run, seed=4, min_steps=60)


def test_another_run_is_refused_with_what_differs(run):
    with pytest.raises(InputError, match=r"seed is 0 there and 4 here; .* other data for 'train'"):
        toy.train(run, {"hashes": {"train": "1"}}, seed=4)


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(InputError, match="holds files and no run"):
        toy.train(tmp_path)
    with pytest.raises(InputError, match="is a file"):
        toy.train(tmp_path / "notes.txt")
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_timed_run_says_beforehand_how_long_scoring_will_take(tmp_path, monkeypatch, caplog):
    scorings = []

    def score(network, split):
        scorings.append(split)
        return toy.evaluate(network, split)

    clock = types.SimpleNamespace(monotonic=lambda: 30 * len(scorings))
    monkeypatch.setattr("qa_models.training.run.time", clock)
    caplog.set_level("INFO", "qa_models")
    toy.train(tmp_path, {"score": score}, max_minutes=600)
    # Half a minute each: the last epoch, the calibration, and then validation and test.
    assert "about 2.0 minutes more" in caplog.text.partition("Saved the model")[0]
