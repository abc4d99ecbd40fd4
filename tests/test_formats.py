"""Run folders of each released format. Every later release must open them as they are.

Add a folder under `formats/` for a new version, and never write an old one again. The runs were
trained on the generated files beside them. `answers.json` has what each answered when it was saved.
"""

import dataclasses
import json
import shutil
from pathlib import Path

import pytest

import qa_models
from qa_models import babi, squad
from qa_models.storage import runs

FORMATS = Path(__file__).with_name("formats")
RUNS = sorted(path.parent for path in FORMATS.glob("*/*/config.json"))
KINDS = {
    "babi": (babi, babi.BabiConfig, "stories.txt"),
    "squad": (squad, squad.SquadConfig, "questions.jsonl"),
}


def name(run):
    return f"{run.parent.name}/{run.name}"


def assert_answers_as_saved(folder, run):
    model = qa_models.load(folder)
    for case in json.loads((run.parent / "answers.json").read_bytes())[run.name]:
        answer = dataclasses.asdict(model.answer(case["question"], case["context"]))
        del answer["notes"]
        assert answer == case["answer"] | {
            "score": pytest.approx(case["answer"]["score"], rel=1e-3)
        }


def test_every_version_has_a_run_of_each_kind():
    saved = {(run.parent.name, runs.read_run(run).dataset) for run in RUNS}
    versions = range(1, runs.FORMAT_VERSION + 1)
    assert saved == {(str(version), kind) for version in versions for kind in KINDS}


@pytest.mark.parametrize("run", RUNS, ids=name)
def test_it_gives_the_answers_that_it_was_saved_with(run):
    assert_answers_as_saved(run, run)


@pytest.mark.parametrize("run", [run for run in RUNS if (run / "checkpoints").exists()], ids=name)
def test_its_command_finishes_it_from_its_checkpoint(run, tmp_path):
    saved = runs.read_run(run)
    package, kind, file = KINDS[saved.dataset]
    config = dataclasses.replace(
        saved.settings(kind), train_file=run.parent / file, vectors="random"
    )
    copy = shutil.copytree(run, tmp_path / "run")
    (copy / "model.keras").unlink()
    (copy / "metrics.json").unlink()
    metrics, recorded = package.train(config, copy), json.loads((run / "metrics.json").read_bytes())
    assert metrics["train_seconds"] == pytest.approx(recorded["train_seconds"], abs=0.01)
    assert_answers_as_saved(copy, run)
