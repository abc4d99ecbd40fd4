import dataclasses
import json
import os
import shutil
import types
import zipfile

import keras
import numpy as np
import pytest

from qa_models.errors import InputError
from qa_models.storage import runs
from qa_models.storage.config import setting
from qa_models.training import checkpoints, identity
from tests.training import toy


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "moved")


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
        (lambda run: (run / "config.json").write_text('{"format_version": 2}'), "newer format"),
        (lambda run: os.truncate(run / "config.json", 50), "half-written"),
        (lambda run: os.truncate(run / "model.keras", 500), "half-written"),
        (lambda run: (run / "model.keras").unlink(), "half-written"),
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
    with pytest.raises(InputError, match="a Sequential, not a ToyNetwork"):
        runs.read_run(run).load_network(toy.ToyNetwork)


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
        runs.read_run(run).load_network(toy.ToyNetwork)
    assert "Lambda" in str(refusal.value.__cause__)


def test_no_flipped_bit_in_a_checkpoint_goes_unnoticed(tmp_path):
    arrays = [np.arange(3.0), np.ones((2, 2))]
    whole = checkpoints.Checkpoint(state=arrays, chosen=arrays[:1]).to_bytes()
    path = tmp_path / "checkpoints" / "step-1.npz"
    path.parent.mkdir()
    for place in range(len(whole)):
        flipped = bytearray(whole)
        flipped[place] ^= 1 << place % 8
        path.write_bytes(flipped)
        if content := checkpoints.latest(types.SimpleNamespace(path=tmp_path)):
            assert checkpoints.Checkpoint.from_bytes(content).to_bytes() == whole


def test_the_weights_hash_follows_the_values_and_not_the_file(run):
    saved = runs.read_run(run)
    before, network = saved.weights_hash(), saved.load_network(toy.ToyNetwork)
    network.name = "renamed"
    network.save(run / "model.keras")
    assert saved.weights_hash() == before
    network.classify.bias.assign(np.zeros(len(toy.WORDS)))
    network.save(run / "model.keras")
    assert saved.weights_hash() != before


def test_the_default_folder_follows_settings_and_data_alone():
    @dataclasses.dataclass(frozen=True, kw_only=True)
    class LaterConfig(toy.ToyConfig):
        added: int = setting(1, "")

    def folder(config, **changes):
        return identity.default_folder(toy.job(config, **changes), config)

    usual = folder(toy.ToyConfig())
    assert usual.match("runs/toy-custom-????????")
    assert usual == folder(LaterConfig(data_dir="elsewhere", plain=True, accumulation=2))
    others = {folder(LaterConfig(added=2)), folder(toy.ToyConfig(), hashes={"train": "1"})}
    assert len(others - {usual}) == 2


def test_a_finished_run_gives_its_metrics_and_prepares_nothing(run):
    config = toy.ToyConfig(plain=True)
    job = dataclasses.replace(toy.job(config), prepare=pytest.fail)
    assert toy._loop.run(job, config, run) == json.loads((run / "metrics.json").read_text())


def test_a_lost_model_is_written_again_from_the_checkpoint(run, finished):
    (run / "model.keras").unlink()
    toy.train(run)
    np.testing.assert_array_equal(toy.weights(run), toy.weights(finished))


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
