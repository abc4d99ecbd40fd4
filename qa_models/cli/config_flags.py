"""What both training commands share: a flag for each field of a config, over a preset."""

import dataclasses
import logging
import typing
from collections.abc import Mapping
from typing import TypeVar

from absl import flags

from qa_models.cli.flags import add, describe
from qa_models.storage.config import Group, TrainingConfig, field_type
from qa_models.storage.shipped import find_run

_logger = logging.getLogger(__name__)

Config = TypeVar("Config", bound=TrainingConfig)

_COMMONEST = (
    *("preset", "run_dir", "task", "train_file", "test_file", "dev_file", "init_from"),
    *("epochs", "max_minutes", "seed"),
)


def define(values: flags.FlagValues, presets: Mapping[str, TrainingConfig], default: str) -> None:
    """Declares the flags. Their defaults, which only `--help` shows, are the default preset's."""
    help = "The named settings that the other flags override. The defaults below are this one's."
    add(values, "preset", str, default, help, choices=list(presets))
    help = "The run's folder. Else runs/DATASET-PRESET-HASH. The same command resumes it."
    add(values, "run_dir", str, None, help)
    for field in dataclasses.fields(presets[default]):
        if field.name != "preset":
            value, rules = getattr(presets[default], field.name), field.metadata
            options = {"choices": rules["choices"], "optional": bool(typing.get_args(field.type))}
            add(values, field.name, field_type(field), value, rules["help"], **options)


def describe_groups(values: flags.FlagValues, kind: type[TrainingConfig]) -> str:
    """Returns the flags' help: the commonest flags, and then the others by their fields' groups."""
    groups = {"commonest": [name for name in _COMMONEST if name in values]}
    groups |= {group: [] for group in typing.get_args(Group)}
    for field in dataclasses.fields(kind):
        if field.name not in _COMMONEST:
            groups[field.metadata["group"]].append(field.name)
    sections = []
    for group, names in groups.items():
        own = flags.FlagValues()
        for name in names:
            own[name] = values[name]
        sections.append(f"{group.capitalize()} flags:\n{describe(own)}")
    return "\n\n".join(sections)


def resolve(values: flags.FlagValues, presets: Mapping[str, Config]) -> Config:
    """Returns the preset, with the flags that were typed in place of its own values."""
    name = values.preset
    if values.init_from and not values["preset"].present:
        tunes = "fine-tune" in presets
        name = "fine-tune" if tunes else find_run(values.init_from).config.get("preset", "")
    # A config that was written in Python need not have started from a preset.
    preset = presets.get(name, presets[values.preset])
    typed = {
        field.name: getattr(values, field.name)
        for field in dataclasses.fields(preset)
        if values[field.name].present
    }
    config = dataclasses.replace(preset, **typed)
    unused = {name: when for names, when in config.unused() for name in names.split()}
    for name in filter(unused.__contains__, typed):
        _logger.warning("--%s has no effect %s.", name, unused[name])
    return config
