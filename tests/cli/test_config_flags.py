import dataclasses
import json
import types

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
    monkeypatch.setattr(config_flags, "read_run", {"old": run}.get)
    config = config_of(babi, "--init_from=old", *flags)
    assert config == dataclasses.replace(babi.PRESETS[expected], init_from="old")


@pytest.mark.parametrize("start", ["shipped", "runs/a-copy-of-it"])
def test_starting_from_a_reader_fine_tunes(config_of, start):
    assert config_of(squad, f"--init_from={start}").preset == "fine-tune"
