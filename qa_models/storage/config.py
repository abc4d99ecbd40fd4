"""The settings that every run has. Importing this does not import TensorFlow."""

import dataclasses
import math
import os
import typing
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from qa_models.errors import InputError

Group = Literal["data", "network", "optimizer", "run"]

_SCHEDULES = ("fixed", "linear", "log", "cosine")


def setting(
    group: Group,
    default: Any,
    help: str,
    *,
    choices: tuple[str, ...] | None = None,
    low: float | None = None,
    high: float | None = None,
    identity: bool = True,
) -> Any:
    """Declares a config field, which is also a flag.

    A saved config that lacks a field gets its default. Where a new field's default is not what
    earlier runs did, `formats.upgrade` must fill in the value that was.

    Args:
        group: Where `--help` lists it.
        default: The value when neither a preset nor a flag gives one.
        help: The flag's help.
        choices: The values allowed.
        low: The smallest value allowed.
        high: The largest value allowed.
        identity: False for paths and for how a run uses the machine, which may differ on resuming.
    """
    metadata = {"help": help, "choices": choices, "low": low, "high": high, "identity": identity}
    return dataclasses.field(default=default, metadata=metadata | {"group": group})


@dataclasses.dataclass(frozen=True, kw_only=True)
class TrainingConfig:
    """The fields that `BabiConfig` and `SquadConfig` share."""

    preset: str = setting("run", "custom", "The named settings that the other flags override.")
    source: str = setting(
        "data",
        "auto",
        "The real data set, generated data, or the real one unless it is absent and unreachable.",
        choices=("auto", "official", "sample"),
        identity=False,
    )
    data_dir: str | None = setting(
        "data",
        None,
        "The data folder. Else $QA_MODELS_DATA, else the user's cache.",
        identity=False,
    )
    init_from: str | None = setting(
        "network", None, "A run folder to start from, or a shipped model's name.", identity=False
    )
    seed: int = setting(
        "run", 0, "Seeds the weights, dropout and data order.", low=0, high=2**31 - 1
    )

    epochs: int = setting("run", 50, "Passes over the training data.", low=1)
    steps: int | None = setting(
        "run", None, "Train for this many steps, in place of epochs.", low=1
    )
    min_steps: int = setting(
        "run", 0, "Add epochs to a small file, to reach this many steps.", low=0
    )
    max_minutes: float | None = setting(
        "run", None, "Take no more steps than fit in this time, by measured speed.", low=0.001
    )
    restarts: int = setting(
        "run",
        1,
        "Seeds to try at most. Validation chooses, and stops them once solved.",
        low=1,
        high=10,
    )
    keep_best: bool = setting(
        "run", False, "Keep the epoch that is best on validation, not the last."
    )
    score_every: int = setting(
        "run", 1, "Epochs between scorings. The last is always scored.", low=1
    )
    score_steps: int | None = setting(
        "run", None, "Steps between scorings, in place of epochs.", low=1
    )

    batch_size: int = setting("optimizer", 32, "Examples a step, over all devices.", low=1)
    optimizer: str = setting(
        "optimizer", "adam", "The optimizer.", choices=("sgd", "adam", "adamax", "muon")
    )
    learning_rate: float = setting("optimizer", 0.001, "The learning rate at its peak.", low=0)
    final_learning_rate: float = setting("optimizer", 0.0, "The learning rate at the end.", low=0)
    schedule: str = setting(
        "optimizer", "fixed", "The path between the two rates.", choices=_SCHEDULES
    )
    warmup: float = setting(
        "optimizer", 0.0, "The share of steps over which the rate rises.", low=0, high=1
    )
    momentum: float = setting("optimizer", 0.0, "SGD's momentum at the start.", low=0, high=1)
    final_momentum: float = setting("optimizer", 0.0, "SGD's momentum at the end.", low=0, high=1)
    momentum_schedule: str = setting(
        "optimizer", "fixed", "The path between the two.", choices=_SCHEDULES
    )
    schedule_by_epoch: bool = setting(
        "optimizer", False, "Hold the rate and momentum through each epoch."
    )
    beta_2: float = setting(
        "optimizer", 0.999, "Adam's and Adamax's second decay rate.", low=0, high=0.999999
    )
    weight_decay: float = setting(
        "optimizer", 0.0, "L2 in SGD's gradient; decoupled for the others.", low=0
    )
    clip_value: float = setting(
        "optimizer", 0.0, "Clip each gradient element to this. 0 is off.", low=0
    )
    clip_norm: float = setting(
        "optimizer", 0.0, "Clip the whole gradient's norm to this. 0 is off.", low=0
    )
    average_decay: float = setting(
        "optimizer",
        0.0,
        "Score and save a moving average of the weights. 0 is off.",
        low=0,
        high=0.999999,
    )
    mixed_precision: bool = setting(
        "run", False, "Compute in float16 on a GPU, or in bfloat16 on a CPU that has it."
    )

    plain: bool = setting(
        "network", False, "Use each layer's plain form, not its tuned one.", identity=False
    )
    accumulation: int = setting(
        "run", 1, "Take each batch in this many parts, to use less memory.", low=1, identity=False
    )
    feed_workers: int | None = setting(
        "run",
        None,
        "Processes that make batches. Unset: up to four with a GPU, and otherwise none.",
        low=0,
        identity=False,
    )
    checkpoint_seconds: float = setting(
        "run", 60.0, "Time between checkpoints.", low=0, identity=False
    )
    profile: bool = setting(
        "run", False, "Record a few steps for TensorBoard's profiler.", identity=False
    )
    log_examples: bool = setting(
        "run", False, "Let TensorBoard show text from your own files.", identity=False
    )

    def __post_init__(self) -> None:
        """Raises `InputError` for a field of the wrong type or outside its range."""
        for field in dataclasses.fields(self):
            value, rules = getattr(self, field.name), field.metadata
            kinds = typing.get_args(field.type) or (field.type,)
            value = _plain(value, kinds)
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

    def identity(self) -> dict[str, Any]:
        """Returns the fields that define a run: no paths, and nothing about the machine."""
        fields = dataclasses.fields(self)
        return {f.name: getattr(self, f.name) for f in fields if f.metadata["identity"]}

    def unused(self) -> Iterator[tuple[str, str]]:
        """Yields the names of fields that have no effect in this run, and when that is so."""
        if self.optimizer == "sgd":
            yield "beta_2", "with --optimizer=sgd"
        else:
            yield "momentum final_momentum momentum_schedule", f"with --optimizer={self.optimizer}"
        if self.schedule == "fixed":
            yield "final_learning_rate", "with --schedule=fixed"
        if self.momentum_schedule == "fixed":
            yield "final_momentum", "with --momentum_schedule=fixed"
        if self.schedule == self.momentum_schedule == "fixed":
            yield "schedule_by_epoch", "with --schedule=fixed"
        if self.steps:
            yield "epochs min_steps", "with --steps"
        if self.score_steps:
            yield "score_every", "with --score_steps"


def _plain(value: Any, kinds: tuple[type, ...]) -> Any:
    """Returns a path or one of NumPy's scalars as the Python value that a field holds."""
    if isinstance(value, np.generic):
        value = value.item()
    if float in kinds and type(value) is int:
        return float(value)
    if str in kinds and isinstance(value, os.PathLike):
        return os.fspath(value)
    return value


def field_type(field: dataclasses.Field[Any]) -> type:
    """Returns a field's type without its `| None`."""
    return typing.cast(type, (typing.get_args(field.type) or (field.type,))[0])
