"""Run folders of each released format. Every later release must open them as they are.

Add a folder under `formats/` for a new version, and never write an old one again. The runs were
trained on the generated files beside them. `answers.json` has what each answered when it was saved.
`unfinished/` has runs that were stopped half-way, each beside the network that it went on to give.
"""

import dataclasses
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import qa_models
from qa_models import babi, squad
from qa_models.storage import formats, runs

FORMATS = Path(__file__).with_name("formats")
RUNS = sorted(path.parent for path in FORMATS.glob("*/*/config.json"))
UNFINISHED = sorted(path.parent for path in FORMATS.glob("*/unfinished/*/config.json"))
KINDS = {
    "babi": (babi, babi.BabiConfig, "stories.txt"),
    "squad": (squad, squad.SquadConfig, "questions.jsonl"),
}
# ", ZOË" only repeated a word of "Who paid 1,250.50 to Zoë?". The next span takes its place.
CORRECTED = {", ZOË": {"text": "1911", "score": 0.002635, "start": 5, "end": 9}}


def name(run):
    return f"{run.parent.name}/{run.name}"


def assert_answers_as_saved(folder, run):
    model = qa_models.load(folder)
    for case in json.loads((run.parent / "answers.json").read_bytes())[run.name]:
        answer = dataclasses.asdict(model.answer(case["question"], case["context"]))
        del answer["notes"], answer["kind"], answer["heading"]
        rounding = 0.05 if model.skimmer else 1e-3  # Processors round differently into int8.
        right = CORRECTED.get(case["answer"]["text"], case["answer"])
        assert answer == right | {"score": pytest.approx(right["score"], rel=rounding)}


def train_again(run, folder):
    """Gives the command that trained `run`, with `folder` as its run folder."""
    saved, version = runs.read_config(run), FORMATS / run.relative_to(FORMATS).parts[0]
    package, kind, file = KINDS[saved.dataset]
    config = dataclasses.replace(saved.settings(kind), train_file=version / file, vectors="random")
    return package.train(config, folder)


def test_every_version_has_a_run_of_each_kind():
    saved = {(run.parent.name, runs.read_run(run).dataset) for run in RUNS}
    versions = range(1, formats.VERSION + 1)
    assert saved == {(str(version), kind) for version in versions for kind in KINDS}


@pytest.mark.parametrize("run", RUNS, ids=name)
def test_it_gives_the_answers_that_it_was_saved_with(run):
    assert_answers_as_saved(run, run)


@pytest.mark.slow
@pytest.mark.parametrize("run", [run for run in RUNS if (run / "checkpoints").exists()], ids=name)
def test_its_command_finishes_it_from_its_checkpoint(run, tmp_path):
    copy = shutil.copytree(run, tmp_path / "run")
    (copy / "model.keras").unlink()
    (copy / "metrics.json").unlink()
    metrics, recorded = train_again(run, copy), json.loads((run / "metrics.json").read_bytes())
    assert metrics["train_seconds"] == pytest.approx(recorded["train_seconds"], abs=0.01)
    assert_answers_as_saved(copy, run)


@pytest.mark.slow
@pytest.mark.parametrize("run", UNFINISHED, ids=name)
def test_a_half_finished_run_ends_with_the_weights_that_its_release_gave(run, tmp_path, caplog):
    import keras

    caplog.set_level("INFO", "qa_models")
    train_again(run, shutil.copytree(run, tmp_path / "run"))
    assert "Resuming from step 5." in caplog.text
    weights = qa_models.load(tmp_path / "run").network.weights
    expected = keras.models.load_model(run.with_suffix(".keras")).get_weights()
    for weight, value in zip(weights, expected, strict=True):
        # The roles' bias cancels in their softmax, so Adam has only rounding to follow there.
        drifts = weight.path.endswith("P/bias")
        np.testing.assert_allclose(weight.numpy(), value, atol=2e-3 if drifts else 1e-4)


def test_format_1_is_upgraded_with_its_source_and_its_logit_for_no_answer(tmp_path):
    run = shutil.copytree(FORMATS / "1/fast", tmp_path / "run")
    (run / "metrics.json").write_text('{"source": "sample"}')
    assert runs.read_run(run).source == "sample"
    assert runs.read_run(run).config["no_answer"]
    assert not runs.read_run(FORMATS / "1/match-lstm").config["no_answer"]


@pytest.mark.slow
def test_a_finished_run_of_format_1_gets_its_lost_vocabulary_back(tmp_path):
    run = FORMATS / "1/optimal"
    copy = shutil.copytree(run, tmp_path / "run")
    (copy / "vocabulary.json").unlink()
    train_again(run, copy)
    assert (copy / "model.keras").read_bytes() == (run / "model.keras").read_bytes()
    assert_answers_as_saved(copy, run)
