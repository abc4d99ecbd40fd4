import dataclasses
import json
import re
import types

import numpy as np
import pytest

from qa_models import babi, squad
from qa_models.cli import config_flags


@pytest.fixture
def config_of(command, monkeypatch):
    """Returns the config that a command line would train with."""

    def run(package, *arguments):
        configs = []
        monkeypatch.setattr(package, "train", lambda config, _: configs.append(config) or {"a": 1})
        result = command("train-babi" if package is babi else "train-squad", *arguments)
        assert json.loads(result.out) == {"a": 1}
        return configs[0]

    return run


@pytest.mark.parametrize("package", [babi, squad])
def test_with_no_other_flag_a_preset_is_unchanged(config_of, package):
    assert config_of(package) == package.PRESETS[package.DEFAULT_PRESET]
    for name, preset in package.PRESETS.items():
        assert config_of(package, f"--preset={name}") == preset


@pytest.mark.parametrize("package", [babi, squad])
def test_every_setting_can_be_typed(config_of, package):
    config = dataclasses.replace(package.PRESETS[package.DEFAULT_PRESET], source="sample")
    flags = [f"--{name}={value}" for name, value in vars(config).items() if value not in (None, "")]
    assert config_of(package, *flags) == config


@pytest.mark.parametrize("name", ["ask", "predict", "evaluate", "serve", "train-squad"])
def test_a_flag_about_documents_is_refused_without_them(command, name):
    command(name, "--exclude=*.md").assert_refused("--exclude goes with --documents.")


def test_flags_of_every_type_override_the_preset(config_of):
    flags = "--seed 7 --learning_rate=1 --nostep_context --plain --task=2,1 --preset=optimal"
    assert config_of(babi, *flags.split()) == dataclasses.replace(
        babi.PRESETS["optimal"],
        seed=7,
        learning_rate=1.0,
        step_context=False,
        plain=True,
        task="1,2",
    )


def test_none_unsets_an_optional_number(config_of):
    assert config_of(squad, "--projection=none").projection is None
    assert config_of(squad, "--projection=8").projection == 8


@pytest.mark.parametrize(
    ("saved", "flags", "expected"),
    [("bow", [], "bow"), ("bow", ["--preset=memory"], "memory"), ("custom", [], "attention")],
)
def test_init_from_starts_from_that_runs_preset(config_of, monkeypatch, saved, flags, expected):
    run = types.SimpleNamespace(config={"preset": saved})
    monkeypatch.setattr(config_flags, "find_run", {"old": run}.get)
    config = config_of(babi, "--init_from=old", *flags)
    assert config == dataclasses.replace(babi.PRESETS[expected], init_from="old")


def test_starting_from_the_shipped_stories_takes_their_preset(config_of):
    assert config_of(babi, "--init_from=stories").preset == "joint"


@pytest.mark.parametrize("start", ["shipped", "runs/a-copy-of-it"])
def test_starting_from_a_reader_fine_tunes(config_of, start):
    assert config_of(squad, f"--init_from={start}").preset == "fine-tune"


@pytest.mark.parametrize(
    ("flags", "idle"),
    [
        ("--momentum=0.9 --seed=1", ["--momentum has no effect with --optimizer=adam."]),
        ("--preset=baseline --hops=2", ["--hops has no effect without --encoder=memory."]),
        ("--preset=baseline --momentum=0.9", []),
        ("--preset=memory --hops=2", []),
    ],
)
def test_a_flag_that_does_nothing_gets_a_warning(command, monkeypatch, flags, idle):
    monkeypatch.setattr(babi, "train", lambda *_: {})
    assert command("train-babi", *flags.split()).err.splitlines() == [f"Warning: {w}" for w in idle]


@pytest.mark.parametrize("package", [babi, squad])
def test_every_field_that_can_go_unused_exists(package):
    for preset in package.PRESETS.values():
        config = dataclasses.replace(preset, train_file="a", init_from="b", steps=1, score_steps=1)
        assert {name for names, _ in config.unused() for name in names.split()} <= set(vars(config))


def test_help_lists_each_flag_once_with_the_commonest_first(command):
    text = command("train-squad", "--help").out
    listed = re.findall(r"^(?:  --)?(\w+)(?: flags:|=|,|$)", text, re.MULTILINE)
    headings = [word for word in listed if word.istitle()]
    assert headings == ["Commonest", "Data", "Network", "Optimizer", "Run", "Documents"]
    assert len(listed) == len(set(listed))
    assert listed.index("train_file") < listed.index("Data") < listed.index("Network")
    assert listed.index("Optimizer") < listed.index("beta_2") < listed.index("Run")


@pytest.mark.parametrize(
    ("arguments", "shown", "hidden"),
    [
        ("train-squad --help", "--self_attention, --noself_attention (on)", "--encoder="),
        ("train-squad --help --preset=careful", "--encoder=", "--self_attention"),
        ("train-squad --preset report -h", "--units=10\n", "--momentum="),
        ("train-squad --optimizer=sgd --help", "--momentum=", "--beta_2="),
        ("train-babi --preset=baseline --epoch=3 --help", "--preset=baseline", "--hops="),
    ],
)
def test_help_shows_the_flags_that_the_preset_uses(command, arguments, shown, hidden):
    text = command(*arguments.split()).out
    assert shown in text
    assert hidden not in text


@pytest.mark.parametrize(
    ("flags", "least"), [("", 100), ("--epochs=12", 0), ("--epochs=12 --min_steps=50", 50)]
)
def test_typed_epochs_win_over_the_presets_least_steps(config_of, flags, least):
    assert config_of(squad, "--preset=fine-tune", *flags.split()).min_steps == least


def test_on_a_terminal_a_run_ends_with_a_few_lines(command, monkeypatch):
    metrics = {
        **{"preset": "fine-tune", "parameters": 1500, "steps_taken": 60, "train_seconds": 71.2},
        **{"seeds_tried": 1, "questions": {"dev": 1200}, "scores": {"dev": {"f1": 80.0}}},
        "change": {"dev": {"f1": {"before": 75.0, "after": 80.0, "low": -0.5, "high": 9.0}}},
    }
    monkeypatch.setattr(squad, "train", lambda *_: metrics)
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert [" ".join(line.split()) for line in command("train-squad").out.strip().splitlines()] == [
        "Trained fine-tune (1,500 parameters) for 60 steps, in 1 min 11 s.",
        "dev (1,200 questions) f1 80.00",
        "Before and after this run, on dev:",
        "f1 75.0 -> 80.0: +5.0 (95% interval -0.5 to +9.0)",
    ]


def test_a_config_takes_numpys_scalars():
    config = babi.BabiConfig(
        task=np.int64(2), seed=np.int32(3), learning_rate=np.float32(0.5), plain=np.True_
    )
    assert config == babi.BabiConfig(task="2", seed=3, learning_rate=0.5, plain=True)
    assert json.loads(json.dumps(config.identity()))["seed"] == 3
