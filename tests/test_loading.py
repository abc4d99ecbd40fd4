import json
import shutil

import pytest

import qa_models
from qa_models.storage import runs, shipped


def test_a_missing_folder_is_a_value_error(tmp_path):
    with pytest.raises(ValueError, match="absent is missing"):
        qa_models.load(tmp_path / "absent")


def test_vectors_are_not_silently_ignored_for_a_run_folder(tmp_path):
    with pytest.raises(ValueError, match="for a reader that ships"):
        qa_models.load("tests/formats/1/fast", vectors=tmp_path)


def test_a_run_folder_cannot_choose_what_is_imported(babi_run, tmp_path):
    config = shutil.copytree(babi_run, tmp_path / "run") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"dataset": "cli"}))
    with pytest.raises(ValueError, match="kind of model that this release lacks"):
        qa_models.load(config.parent)


def test_a_run_folder_wins_over_a_shipped_model_of_its_name(tmp_path, monkeypatch):
    shutil.copytree("tests/formats/1/report", tmp_path / "careful")
    monkeypatch.chdir(tmp_path)
    assert qa_models.load("careful").preset == "report"


def test_a_runtime_that_cannot_run_the_model_is_refused():
    with pytest.raises(ValueError, match="Keras alone"):
        qa_models.load("tests/formats/1/optimal", runtime="onnx")
    with pytest.raises(ValueError, match="one of auto, onnx, keras"):
        qa_models.load("tests/formats/1/fast", runtime="torch")


def test_a_run_folder_opens_without_its_notice(tmp_path):
    folder = shutil.copytree(shipped.FOLDER / "stories", tmp_path / "run")
    (folder / "NOTICE").unlink()
    assert runs.read_run(folder).dataset == "babi"
    (folder / "vocabulary.json").unlink()
    with pytest.raises(ValueError, match=r"changed: vocabulary\.json\."):
        runs.read_run(folder)
