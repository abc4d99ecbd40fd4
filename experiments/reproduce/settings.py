"""A setting is a preset with some flags, and a run is a setting with a seed."""

import dataclasses
import re
from typing import Any

from qa_models import babi, squad
from qa_models.inputs.sources import data_folder

DATA = "$QA_MODELS_DATA"  # Stands for the data folder, in a flag's value.

_PRESETS: dict[str, dict[str, Any]] = {"babi": babi.PRESETS, "squad": squad.PRESETS}
_TOY = {
    "babi": {"batch_size": 500, "epochs": 2, "layers": 1, "hidden_size": 8, "embedding_size": 4},
    "squad": {"max_train_examples": 60, "units": 4, "vector_size": 8, "score_steps": 4, "steps": 6},
}


@dataclasses.dataclass(frozen=True)
class Setting:
    """What to train.

    Attributes:
        dataset: "babi" or "squad".
        preset: The preset that `flags` override.
        flags: Config fields and their values.
        label: A name to go by, where the flags would make too long a one.
        reading: The name of one of `readings.READINGS`, for a change that no flag makes.
        seeds: How many runs it gets, from seed 0.
        seconds: About how long a run takes.
        cores: How many cores a run has.
        inspect: Whether the record gets what the figures need, which costs another scoring.
    """

    dataset: str
    preset: str
    flags: tuple[tuple[str, Any], ...] = ()
    label: str | None = None
    reading: str | None = None
    seeds: int = 3
    seconds: float = 0
    cores: int = 1
    inspect: bool = False

    def but(self, seconds: float | None = None, **flags: Any) -> "Setting":
        """Returns this setting with other flags. Those that equal the preset's are left out."""
        preset = _PRESETS[self.dataset][self.preset]
        merged = sorted((dict(self.flags) | flags).items())
        changed = tuple((name, value) for name, value in merged if value != getattr(preset, name))
        return dataclasses.replace(self, flags=changed, seconds=seconds or self.seconds)

    @property
    def arguments(self) -> list[str]:
        """The preset and the flags, as they are typed."""
        typed = [f"--preset={self.preset}"]
        for name, value in self.flags:
            switch = f"--{name}" if value else f"--no{name}"
            typed.append(switch if isinstance(value, bool) else f"--{name}={value}")
        return typed

    @property
    def name(self) -> str:
        """What its records and run folders are called."""
        words = " ".join([*self.arguments, self.reading or ""]).removeprefix("--preset=")
        return self.label or "-".join(re.findall(r"[\w.]+", re.sub(r"\S*/", "", words)))

    @property
    def runs(self) -> list["Run"]:
        return [Run(self, seed) for seed in range(self.seeds)]


@dataclasses.dataclass(frozen=True)
class Run:
    """One training."""

    setting: Setting
    seed: int

    @property
    def name(self) -> str:
        return f"{self.setting.name}-seed-{self.seed}"

    @property
    def command(self) -> str:
        """The command that trains the same model."""
        if self.setting.reading:
            return f"python -m experiments.reproduce --parts={self.setting.name}"
        words = ["qa-models", f"train-{self.setting.dataset}", *self.setting.arguments]
        return " ".join([*words, f"--seed={self.seed}"])

    def config(self) -> Any:
        """Returns the config. It takes the real data or none, unless the run is a toy."""
        folder = str(data_folder(None))
        flags = {"source": "official", "seed": self.seed} | {
            name: value.replace(DATA, folder) if isinstance(value, str) else value
            for name, value in self.setting.flags
        }
        return dataclasses.replace(_PRESETS[self.setting.dataset][self.setting.preset], **flags)

    def toy(self) -> "Run":
        """Returns a few steps on generated data. Runs that are measured in one way share a toy."""
        own = self.setting
        preset = "optimal" if own.dataset == "babi" else "match-lstm"
        toy = Setting(own.dataset, preset, reading=own.reading, seconds=10, inspect=True)
        if ("objective", "reverse") in own.flags and not own.reading:
            toy = toy.but(objective="reverse")
        return Run(toy.but(**_TOY[own.dataset], source="sample", plain=True), seed=0)
