"""The install without TensorFlow, made in a new environment as the README says."""

import os
import re
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

PROJECT = Path(__file__).parents[1]
SAMPLES = PROJECT / "data" / "samples"


@pytest.fixture(scope="module")
def environment(tmp_path_factory, hub):
    folder, source = tmp_path_factory.mktemp("venv"), tmp_path_factory.mktemp("source") / "clone"
    # Building writes beside the source, so it gets a copy.
    shutil.copytree(PROJECT / "qa_models", source / "qa_models")
    for file in filter(Path.is_file, PROJECT.iterdir()):
        shutil.copy(file, source)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    pip = [sys.executable, "-m", "pip", "--python", folder, "install", "--quiet", "--no-compile"]
    for arguments in "-r requirements-answer.txt -c requirements.lock", "--no-deps .":
        subprocess.run([*pip, *arguments.split()], cwd=source, env=outside(), check=True)
    return folder


def outside():
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(environment, *arguments):
    command = [environment / "bin" / "qa-models", *arguments]
    return subprocess.run(command, cwd=SAMPLES, env=outside(), capture_output=True, text=True)


@pytest.mark.parametrize("model", ["shipped", "careful"])
def test_it_asks(environment, model):
    asked = "--question=Who keeps the bees?", "--context=The bees are kept by Ines Varga."
    result = run(environment, "ask", f"--model={model}", *asked)
    assert "Ines Varga" in result.stdout, result.stderr


def test_it_predicts_scores_and_evaluates(environment, tmp_path):
    table = tmp_path / "answers.xlsx"
    for command in (
        ["predict", "--input=questions.csv", f"--output={table}"],
        ["score", "--gold=questions.csv", f"--predictions={table}"],
        ["evaluate", "--input=questions.json"],
    ):
        result = run(environment, *command)
        assert result.returncode == 0, result.stderr
    assert "f1" in result.stdout


def test_it_serves(environment):
    command = [environment / "bin" / "qa-models", "serve", "--port=0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=outside(), **pipes) as server:
        try:
            address = next(
                re.search(r"http://[\d.:]+\d", line) for line in server.stdout if "http://" in line
            )
            with urllib.request.urlopen(f"{address[0]}/health", timeout=60) as response:
                assert response.status == 200
        finally:
            server.terminate()


@pytest.mark.parametrize(
    "command",
    [
        ["train-squad"],
        ["train-babi"],
        ["export", "--output=exported"],
        ["ask", "--documents=.", "--question=Who?"],
        ["ask", f"--model={PROJECT}/tests/formats/1/optimal", "--question=Who?", "--context=Ada."],
    ],
)
def test_what_needs_more_says_so_in_one_line(environment, command):
    result = run(environment, *command)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert "pip install" in line
