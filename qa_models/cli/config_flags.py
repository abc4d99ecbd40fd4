"""What both training commands share: a flag for each field of a config, over a preset."""

import dataclasses
import logging
import typing
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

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
# A preset's settings that would defeat a typed flag, and the values that turn them off.
_OVERRULED: dict[str, dict[str, Any]] = {
    "epochs": {"min_steps": 0, "steps": None},
    "score_every": {"score_steps": None},
}


def define(values: flags.FlagValues, presets: Mapping[str, TrainingConfig], default: str) -> None:
    """Declares the flags. Only those that are typed are read, so they have no defaults here."""
    help = "The named settings that the other flags override."
    add(values, "preset", str, default, help, choices=list(presets))
    help = "The run's folder. Else runs/DATASET-PRESET-HASH. The same command resumes it."
    add(values, "run_dir", str, None, help)
    for field in dataclasses.fields(presets[default]):
        if field.name != "preset":
            rules = field.metadata
            options = {"choices": rules["choices"], "optional": bool(typing.get_args(field.type))}
            add(values, field.name, field_type(field), None, rules["help"], **options)


def describe_groups(
    values: flags.FlagValues, presets: Mapping[str, TrainingConfig], **more: Sequence[str]
) -> str:
    """Returns the help of the flags that have an effect beside those typed, with their values."""
    config = resolve(values, presets)
    groups = {"commonest": [name for name in _COMMONEST if name in values]}
    groups |= {group: [] for group in typing.get_args(Group)}
    for field in dataclasses.fields(config):
        values[field.name].default = getattr(config, field.name)
        if field.name not in _COMMONEST:
            groups[field.metadata["group"]].append(field.name)
    groups |= {group: list(names) for group, names in more.items()}
    unused = _unused(config)
    sections = [
        f"{group.capitalize()} flags:\n{describe(values, [n for n in names if n not in unused])}"
        for group, names in groups.items()
    ]
    note = (
        f"These are the flags that the preset {config.preset} uses, with its values.\n"
        "To see others, add --help to another --preset, or to the flags that turn them on."
    )
    return "\n\n".join([*sections, note])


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
    cleared = {name: off for flag in typed for name, off in _OVERRULED.get(flag, {}).items()}
    config = dataclasses.replace(preset, **(cleared | typed))
    unused = _unused(config)
    for name in filter(unused.__contains__, typed):
        _logger.warning("--%s has no effect %s.", name, unused[name])
    return config


def _unused(config: TrainingConfig) -> dict[str, str]:
    return {name: when for names, when in config.unused() for name in names.split()}
