"""What both training commands share: a flag for each field of a config, over a preset."""

import dataclasses
from collections.abc import Mapping
from typing import TypeVar

from absl import flags

from qa_models.cli import _flags
from qa_models.training._config import TrainingConfig, field_type
from qa_models.training._runs import read_run

Config = TypeVar("Config", bound=TrainingConfig)


def define(values: flags.FlagValues, presets: Mapping[str, TrainingConfig], default: str) -> None:
    """Declares the flags. Their defaults, which only `--help` shows, are the default preset's."""
    help = "The named settings that the other flags override. The defaults below are this one's."
    _flags.add(values, "preset", str, default, help, choices=list(presets))
    help = "The run's folder. Else runs/DATASET-PRESET-HASH. The same command resumes it."
    _flags.add(values, "run_dir", str, None, help)
    for field in dataclasses.fields(presets[default]):
        if field.name != "preset":
            value, rules = getattr(presets[default], field.name), field.metadata
            kind = field_type(field)
            _flags.add(values, field.name, kind, value, rules["help"], choices=rules["choices"])


def resolve(values: flags.FlagValues, presets: Mapping[str, Config]) -> Config:
    """Returns the preset, with the flags that were typed in place of its own values."""
    name = values.preset
    if values.init_from and not values["preset"].present:
        name = _preset_of(values.init_from)
    # A config that was written in Python need not have started from a preset.
    preset = presets.get(name, presets[values.preset])
    typed = {
        field.name: getattr(values, field.name)
        for field in dataclasses.fields(preset)
        if values[field.name].present
    }
    if "epochs" in typed:
        typed.setdefault("steps", None)  # A preset's steps would otherwise win over them.
    return dataclasses.replace(preset, **typed)


def _preset_of(init_from: str) -> str:
    if init_from == "shipped":
        return "fine-tune"
    return read_run(init_from).config.get("preset", "")
