"""What the package's modules may import."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "qa_models"
# A part may import itself, and the parts on later lines.
LAYERS = [
    {"__main__"},
    {"cli"},
    {"serving"},
    {"__init__"},
    {"documents"},
    {"loading"},
    {"babi", "squad"},
    {"training", "encoders"},
    {"storage", "inputs"},
    {"answerer", "backend"},
    {"answer", "atomic", "english", "errors", "network", "paths", "shallow_json"},
]
# The same within `babi` and `squad`.
STAGES = [
    "__init__",
    "training exporting",
    "opening",
    "careful",
    "answering",
    "runtime",
    "model rereader",
    "layers",
    "data",
    "text",
    "config",
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                yield f"{prefix}{alias.name}.".split(".")


def imported_parts(path):
    for package, part, *_ in imported_names(path):
        if package in ("experiments", "tests"):
            yield "__main__"
        elif package == "qa_models":
            yield part if part in DEPTH else "__init__"


def test_imports_run_one_way():
    backwards = []
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        others = set(imported_parts(path)) - {own}
        backwards += [f"{path} imports {part}" for part in others if DEPTH[part] <= DEPTH[own]]
    assert backwards == []


@pytest.mark.parametrize("package", ["babi", "squad"])
def test_imports_run_one_way_between_a_packages_stages(package):
    depth = {stage: depth for depth, stages in enumerate(STAGES) for stage in stages.split()}
    backwards = []
    for path in (PACKAGE / package).rglob("*.py"):
        own = path.relative_to(PACKAGE / package).parts[0].removesuffix(".py")
        others = {name[2] for name in imported_names(path) if name[:2] == ["qa_models", package]}
        backwards += [f"{path} imports {s}" for s in others - {own} if depth[s] <= depth[own]]
    assert backwards == []


def test_importing_help_and_score_load_no_tensorflow():
    script = """
import sys
import qa_models, qa_models.babi, qa_models.squad
from qa_models.cli.main import COMMANDS, main

assert not any(main([name, "--help"]) for name in COMMANDS)
assert not main(["score", "--gold=questions.json", "--predictions=predictions.json"])
sys.exit(" ".join({"tensorflow", "keras", "tensorflow_datasets"} & set(sys.modules)) or None)
"""
    samples = PACKAGE.parent / "data/samples"
    result = subprocess.run([sys.executable, "-c", script], cwd=samples, capture_output=True)
    assert result.returncode == 0, result.stderr


def test_a_reader_answers_without_tensorflow_or_the_training_package():
    script = """
import os, sys
import qa_models

model = qa_models.load("tests/formats/1/fast")
assert model.answer("Who?", "Ines keeps bees.").text and model.explain("Who?", "Ines").view
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
sys.exit(" ".join({"tensorflow", "keras", "qa_models.training"} & set(sys.modules)) or None)
"""
    environment = {name: value for name, value in os.environ.items() if "ORT_" not in name}
    command = [sys.executable, "-c", script]
    result = subprocess.run(command, cwd=PACKAGE.parent, env=environment, capture_output=True)
    assert result.returncode == 0, result.stderr
