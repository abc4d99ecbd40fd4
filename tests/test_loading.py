import json
import shutil

import pytest

import qa_models


def test_a_missing_folder_is_a_value_error(tmp_path):
    with pytest.raises(ValueError, match="absent is missing"):
        qa_models.load(tmp_path / "absent")


def test_vectors_are_not_silently_ignored_for_a_run_folder(tmp_path):
    with pytest.raises(ValueError, match="shipped reader alone"):
        qa_models.load(tmp_path, vectors=tmp_path)


def test_a_run_folder_cannot_choose_what_is_imported(babi_run, tmp_path):
    config = shutil.copytree(babi_run, tmp_path / "run") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"dataset": "cli"}))
    with pytest.raises(ValueError, match="kind of model that this release lacks"):
        qa_models.load(config.parent)
