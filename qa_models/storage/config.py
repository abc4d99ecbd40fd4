"""The settings that every run has. Importing this does not import TensorFlow."""

import dataclasses
import math
import os
import typing
from typing import Any

from qa_models.errors import InputError

_SCHEDULES = ("fixed", "linear", "log", "cosine")


def setting(
    default: Any,
    help: str,
    *,
    choices: tuple[str, ...] | None = None,
    low: float | None = None,
    high: float | None = None,
    identity: bool = True,
) -> Any:
    """Declares a config field, which is also a flag.

    A saved config that lacks a field gets its default, so a default never changes: presets do.

    Args:
        default: The value when neither a preset nor a flag gives one.
        help: The flag's help.
        choices: The values allowed.
        low: The smallest value allowed.
        high: The largest value allowed.
        identity: False for paths and for how a run uses the machine, which may differ on resuming.
    """
    metadata = {"help": help, "choices": choices, "low": low, "high": high, "identity": identity}
    return dataclasses.field(default=default, metadata=metadata)


@dataclasses.dataclass(frozen=True, kw_only=True)
class TrainingConfig:
    """The fields that `BabiConfig` and `SquadConfig` share."""

    preset: str = setting("custom", "The named settings that the other flags override.")
    source: str = setting(
        "auto",
        "The real data set, generated data, or the real one unless it is absent and unreachable.",
        choices=("auto", "official", "sample"),
        identity=False,
    )
    data_dir: str | None = setting(
        None, "The data folder. Else $QA_MODELS_DATA, else the user's cache.", identity=False
    )
    init_from: str | None = setting(None, "A run folder to start from.", identity=False)
    seed: int = setting(0, "Seeds the weights, dropout and data order.", low=0, high=2**31 - 1)

    epochs: int = setting(50, "Passes over the training data.", low=1)
    steps: int | None = setting(None, "Train for this many steps, in place of epochs.", low=1)
    max_minutes: float | None = setting(
        None, "Take no more steps than fit in this time, by measured speed.", low=0.001
    )
    restarts: int = setting(
        1, "Seeds to try at most. Validation chooses, and stops them once solved.", low=1, high=10
    )
    keep_best: bool = setting(False, "Keep the epoch that is best on validation, not the last.")
    score_every: int = setting(1, "Epochs between scorings. The last is always scored.", low=1)
    score_steps: int | None = setting(None, "Steps between scorings, in place of epochs.", low=1)

    batch_size: int = setting(32, "Examples a step, over all devices.", low=1)
    optimizer: str = setting("adam", "The optimizer.", choices=("sgd", "adam", "adamax"))
    learning_rate: float = setting(0.001, "The learning rate at its peak.", low=0)
    final_learning_rate: float = setting(0.0, "The learning rate at the end.", low=0)
    schedule: str = setting("fixed", "The path between the two rates.", choices=_SCHEDULES)
    warmup: float = setting(0.0, "The share of steps over which the rate rises.", low=0, high=1)
    momentum: float = setting(0.0, "SGD's momentum at the start.", low=0, high=1)
    final_momentum: float = setting(0.0, "SGD's momentum at the end.", low=0, high=1)
    momentum_schedule: str = setting("fixed", "The path between the two.", choices=_SCHEDULES)
    schedule_by_epoch: bool = setting(False, "Hold the rate and momentum through each epoch.")
    beta_2: float = setting(0.999, "Adam's and Adamax's second decay rate.", low=0, high=0.999999)
    weight_decay: float = setting(0.0, "L2 in SGD's gradient; decoupled for the others.", low=0)
    clip_value: float = setting(0.0, "Clip each gradient element to this. 0 is off.", low=0)
    clip_norm: float = setting(0.0, "Clip the whole gradient's norm to this. 0 is off.", low=0)
    average_decay: float = setting(
        0.0, "Score and save a moving average of the weights. 0 is off.", low=0, high=0.999999
    )
    mixed_precision: bool = setting(False, "Compute in float16, with loss scaling. For GPUs.")

    plain: bool = setting(False, "Use each layer's plain form, not its tuned one.", identity=False)
    accumulation: int = setting(
        1, "Take each batch in this many parts, to use less memory.", low=1, identity=False
    )
    checkpoint_seconds: float = setting(60.0, "Time between checkpoints.", low=0, identity=False)
    profile: bool = setting(False, "Record a few steps for TensorBoard's profiler.", identity=False)

    def __post_init__(self) -> None:
        """Raises `InputError` for a field of the wrong type or outside its range."""
        for field in dataclasses.fields(self):
            value, rules = getattr(self, field.name), field.metadata
            kinds = typing.get_args(field.type) or (field.type,)
            if float in kinds and type(value) is int:
                value = float(value)
            elif str in kinds and isinstance(value, os.PathLike):
                value = os.fspath(value)
            object.__setattr__(self, field.name, value)
            if type(value) not in kinds:
                raise InputError(f"{field.name} must be {field_type(field).__name__}: {value!r}.")
            if value is None:
                continue
            if isinstance(value, float) and not math.isfinite(value):
                raise InputError(f"{field.name} must be finite, not {value}.")
            if rules["choices"] and value not in rules["choices"]:
                choices = ", ".join(rules["choices"])
                raise InputError(f"{field.name} must be one of {choices}, not {value!r}.")
            if rules["low"] is not None and value < rules["low"]:
                raise InputError(f"{field.name} must be at least {rules['low']}, not {value}.")
            if rules["high"] is not None and value > rules["high"]:
                raise InputError(f"{field.name} must be at most {rules['high']}, not {value}.")
        for schedule, name in (
            (self.schedule, "learning_rate"),
            (self.momentum_schedule, "momentum"),
        ):
            if schedule == "log" and 0 in (getattr(self, name), getattr(self, f"final_{name}")):
                raise InputError(f"A log schedule needs {name} and final_{name} above 0.")


def field_type(field: dataclasses.Field[Any]) -> type:
    """Returns a field's type without its `| None`."""
    return typing.cast(type, (typing.get_args(field.type) or (field.type,))[0])
