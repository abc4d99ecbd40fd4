"""Fixtures that every test may use. Importing this does not import TensorFlow."""

import dataclasses
import os
from pathlib import Path

import pytest
from hypothesis import settings

from qa_models.inputs.hub import hub_file
from tests.mirror import Mirror

# Read before `isolated` hides it from the code under test.
REAL_DATA = os.environ.get("QA_MODELS_DATA")

# Set before any test imports TensorFlow, and passed on to the tests' own processes.
if not os.environ.get("QA_MODELS_TEST_GPU"):
    os.environ["CUDA_VISIBLE_DEVICES"] = "-1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SLOW_FIXTURES = {"babi_run", "squad_run"}  # Each trains a real model.


@pytest.hookimpl(tryfirst=True)  # Before `-m` chooses the tests.
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """Gives tests and their subprocesses an empty data folder, and a mirror on a closed port."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("QA_MODELS_DATA", str(tmp_path_factory.mktemp("no-data")))
        patch.setenv("QA_MODELS_MIRROR", "http://127.0.0.1:9")
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
        yield


@pytest.fixture
def mirror(monkeypatch):
    """An empty `Mirror`, from which every data set is downloaded."""
    with Mirror() as server:
        monkeypatch.setenv("QA_MODELS_MIRROR", f"http://127.0.0.1:{server.server_port}/copies/")
        yield server


@pytest.fixture(scope="session")
def real_data():
    """Gives the path of a part of the real data, as in `real_data("squad/dev-v1.1.json")`."""

    def find(part):
        if not REAL_DATA or not Path(REAL_DATA, part).exists():
            pytest.skip(f"needs the real data: $QA_MODELS_DATA has no {part}")
        return Path(REAL_DATA, part).resolve()

    return find


@pytest.fixture(scope="session")
def hub():
    """Skips a test that needs pretrained models where the model hub cannot be reached."""
    try:
        hub_file("sentence-transformers/all-MiniLM-L6-v2", "tokenizer.json")
    except ValueError as error:
        pytest.skip(f"needs the model hub: {error}")


@pytest.fixture(scope="session")
def babi_run(tmp_path_factory):
    """The folder of a finished, barely trained bAbI run. Copy it before changing it."""
    from qa_models import babi

    return _train(babi, tmp_path_factory.mktemp("babi") / "run")


@pytest.fixture(scope="session")
def squad_run(tmp_path_factory):
    """The folder of a finished, barely trained reader. Copy it before changing it."""
    from qa_models import squad

    return _train(squad, tmp_path_factory.mktemp("squad") / "run", max_train_examples=64)


def _train(package, folder, **settings):
    preset = package.PRESETS[package.DEFAULT_PRESET]
    config = dataclasses.replace(preset, source="sample", steps=4, restarts=1, **settings)
    package.train(config, folder)
    return folder
