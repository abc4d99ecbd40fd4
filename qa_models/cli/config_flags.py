"""What both training commands share: a flag for each field of a config, over a preset."""

import dataclasses
import typing
from collections.abc import Mapping
from typing import TypeVar

from absl import flags

from qa_models.cli import flags as _flags
from qa_models.storage.config import TrainingConfig, field_type
from qa_models.storage.runs import read_run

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
            options = {"choices": rules["choices"], "optional": bool(typing.get_args(field.type))}
            _flags.add(values, field.name, field_type(field), value, rules["help"], **options)


def resolve(values: flags.FlagValues, presets: Mapping[str, Config]) -> Config:
    """Returns the preset, with the flags that were typed in place of its own values."""
    name = values.preset
    if values.init_from and not values["preset"].present:
        tunes = "fine-tune" in presets
        name = "fine-tune" if tunes else read_run(values.init_from).config.get("preset", "")
    # A config that was written in Python need not have started from a preset.
    preset = presets.get(name, presets[values.preset])
    typed = {
        field.name: getattr(values, field.name)
        for field in dataclasses.fields(preset)
        if values[field.name].present
    }
    return dataclasses.replace(preset, **typed)
