import re
from pathlib import Path

import pytest

from experiments.reproduce import __main__ as reproduce
from qa_models.cli.main import COMMANDS

BOTH = "preset run_dir data_dir source seed epochs steps max_minutes init_from plain train_file"
PROMISED = {
    "train-babi": f"{BOTH} task variant objective test_file",
    "train-squad": f"{BOTH} dev_file vectors max_train_examples",
    "ask": "model question context context_file top_k min_score json",
    "predict": "model input output",
    "evaluate": "model input json",
    "score": "gold predictions",
    "serve": "model host port runtime",
    "export": "model format output",
}


def flags_of(command, name):
    result = command(name, "--help")
    assert (result.status, result.err) == (0, "")
    return set(re.findall(r"^  --(\w+)", result.out, re.MULTILINE))


def test_help_lists_every_command(command):
    assert re.findall(r"^  (\S+)", command("--help").out, re.MULTILINE) == list(PROMISED)


@pytest.mark.parametrize("name", PROMISED)
def test_a_commands_help_lists_its_own_flags_alone(command, name):
    listed = flags_of(command, name)
    assert listed >= set(PROMISED[name].split())
    assert listed & {"task", "dev_file", "question", "gold", "port"} <= set(PROMISED[name].split())


def test_the_manual_names_only_flags_that_exist(command):
    manual = (Path(__file__).parents[2] / "docs/commands.md").read_text(encoding="utf-8")
    known = {"help", "version", *reproduce._parse([])}.union(
        *(flags_of(command, name) for name in COMMANDS)
    )
    assert set(re.findall(r"(?<!-)--(?:no)?([a-z_]+)", manual)) <= known


def test_the_version_is_printed(command):
    assert re.fullmatch(r"qa-models \d+\.\d+\.\d+\n", command("--version").out)


def test_the_server_listens_on_loopback_by_default(command):
    assert "--host=127.0.0.1" in command("serve", "--help").out


@pytest.mark.parametrize(
    ("line", "causes"),
    [
        ("train_babi", ["no command", "Did you mean train-babi?"]),
        ("train-babi --epoch=3", ["--epoch", "Did you mean --epochs?"]),
        ("train-babi --epochs=many", ["--epochs=many", "whole number"]),
        ("train-babi --epochs=0", ["epochs", "at least 1"]),
        ("train-babi --learning_rate=nan", ["learning_rate", "finite"]),
        ("train-babi --epochs", ["--epochs", "Missing value"]),
        ("train-babi --task=21", ["task", "21"]),
        ("train-babi --noplain=1", ["--noplain"]),
        ("train-squad --preset=optimal", ["--preset", "match-lstm"]),
        ("train-squad --init_from=absent", ["absent", "missing"]),
        ("ask --question=Who is it", ["'is'", "quotes"]),
        ("ask --min_score=nan", ["--min_score"]),
        ("ask --min_score=50", ["--min_score"]),
        ("ask --top_k=0", ["--top_k"]),
        ("ask --model=absent --question=Who --context=Me", ["absent", "missing"]),
        ("predict", ["--input is needed"]),
        ("predict --input=a.csv --input=b.csv", ["--input", "more than once"]),
        ("predict --input=a.csv --model=", ["--model is empty"]),
        ("train-squad --train_file=", ["--train_file is empty"]),
        ("evaluate --input=absent.csv", ["absent.csv"]),
        ("score --gold=gold.json", ["--predictions is needed"]),
        ("serve --port=70000", ["--port"]),
    ],
)
def test_a_mistake_gets_one_message_that_names_it(command, line, causes):
    command(*line.split()).assert_refused(*causes)
