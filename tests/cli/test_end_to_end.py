"""The commands with real models."""

import concurrent.futures
import dataclasses
import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

import qa_models
from qa_models.answerer import SAMPLE_NOTE

SAMPLES = Path(__file__).parents[2] / "data/samples"
PASSAGE = "Who keeps the bees?", "  The 🐝 on the roof\r\nare kept by Ines Varga"
STORY = "Where is Ada?", "Ada walked to the barn.\nBruno ran to the attic."


@pytest.fixture(autouse=True)
def with_onednn(monkeypatch):
    """Only some CPUs have it on by default, and it has complaints of its own."""
    monkeypatch.setenv("TF_ENABLE_ONEDNN_OPTS", "1")


def same_as(answers):
    return [
        dataclasses.asdict(one)
        | {"score": pytest.approx(one.score, abs=1e-5), "notes": [*one.notes]}
        for one in answers
    ]


def test_a_moved_babi_run_gives_the_same_answers_in_a_new_process(babi_run, tmp_path):
    shutil.copytree(babi_run, tmp_path / "moved")
    flags = ["--model=moved", f"--question={STORY[0]}", "--top_k=3", "--min_score=0", "--json"]
    line = [sys.executable, "-m", "qa_models", "ask", *flags]
    result = subprocess.run(line, input=STORY[1], cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, f"Warning: {SAMPLE_NOTE}\n")
    expected = qa_models.load(babi_run).candidates(*STORY, top_k=3, min_score=0)
    assert json.loads(result.stdout)["answers"] == same_as(expected)


def test_a_moved_reader_gives_the_same_answers_from_a_server_process(squad_run, tmp_path):
    shutil.copytree(squad_run, tmp_path / "moved")
    line = [sys.executable, "-m", "qa_models", "serve", "--model=moved", "--port=0"]
    query = {"question": PASSAGE[0], "context": PASSAGE[1], "top_k": 3, "explain": True}
    with subprocess.Popen(line, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert SAMPLE_NOTE in server.stderr.readline()
            first = server.stderr.readline()
            url = re.match(r"Serving on (http://127\.0\.0\.1:\d+)", first)
            assert url, first
            with (
                httpx.Client(base_url=url[1], trust_env=False, timeout=300) as client,
                concurrent.futures.ThreadPoolExecutor(4) as threads,
            ):
                replies = list(threads.map(lambda q: client.post("/answer", json=q), [query] * 4))
            server.send_signal(signal.SIGTERM)
            assert server.communicate(timeout=60)[1] == ""
        finally:
            server.kill()

    expected = same_as(qa_models.load(squad_run).candidates(*PASSAGE, top_k=3))
    assert [reply.json()["answers"] for reply in replies] == [expected] * 4
    seen = replies[0].json()["explanation"]
    assert [PASSAGE[1][start:end] for start, end in seen["context_spans"]] == seen["context_tokens"]


def test_a_finished_run_prints_its_metrics_and_says_that_its_data_was_generated(command, babi_run):
    result = command("train-babi", "--source=sample", "--steps=4", f"--run_dir={babi_run}")
    assert json.loads(result.out) == json.loads((babi_run / "metrics.json").read_text())
    assert "not benchmark scores" in result.err.splitlines()[-1]


def test_evaluate_agrees_with_scoring_a_readers_predictions(command, squad_run):
    flags = f"--model={squad_run}", f"--input={SAMPLES / 'questions.csv'}"
    assert command("predict", *flags, "--output=out.json").status == 0
    scored = command("score", f"--gold={SAMPLES / 'questions.json'}", "--predictions=out.json")
    assert scored.err == ""  # No id is missing or unknown.
    report = json.loads(command("evaluate", *flags, "--json").out)
    shared = "exact_match", "f1", "questions", "unread"
    assert json.loads(scored.out) == {name: report[name] for name in shared}


def test_evaluate_writes_out_each_story_that_a_babi_model_gets_wrong(command, babi_run):
    stories = SAMPLES / "stories.txt"
    flags = f"--model={babi_run}", f"--input={stories}", "--wrong_file=wrong.jsonl", "--json"
    report = json.loads(command("evaluate", *flags).out)
    questions, wrong = stories.read_text().count("?"), Path("wrong.jsonl").read_text().count("\n")
    assert report["questions"] == questions
    assert report["accuracy"] == pytest.approx(100 * (questions - wrong) / questions)
