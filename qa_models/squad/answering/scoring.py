"""Turns the evidence for an answer into the chance that it is right as it is given."""

import dataclasses
import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from qa_models.errors import InputError
from qa_models.storage import runs

FILE = "calibration.json"
# What a fit keeps for evidence that it never saw, such as that of hits in a run on passages.
PRIOR = {"pointers": 1.0, "unanswerable": 1.0, "hit_rank": 0.5, "hit_share": 0.5}


@dataclasses.dataclass(frozen=True)
class Calibration:
    """What was fitted for a run's weights. The default gives the pointers' own probability.

    Attributes:
        weights: A logistic regression's, by the names in `evidence`.
        thresholds: What "auto" and "strict" stand for in one passage.
        hit_thresholds: The same among the hits of a search, which are more chances to be wrong.
        skim_weight: The skimmer's share in the log-probabilities of `careful`.
        answerable: From format 2, which had no `weights`: a regression on 1 and each network's
            log-odds, for the chance that there is an answer.
        right: Its second regression, on those and the span's log-odds.
    """

    weights: dict[str, float] = dataclasses.field(default_factory=dict)
    thresholds: dict[str, float] = dataclasses.field(default_factory=dict)
    hit_thresholds: dict[str, float] = dataclasses.field(default_factory=dict)
    skim_weight: float = 0.4
    answerable: tuple[float, ...] = ()
    right: tuple[float, ...] = ()

    def score(self, evidence: Mapping[str, float]) -> float:
        """Returns the regression's probability."""
        logit = sum(weight * evidence.get(name, 0) for name, weight in self.weights.items())
        return 1 / (1 + math.exp(-logit))

    def unfitted(self, probability: float, odds: np.ndarray) -> float:
        """Returns a score without `weights`, given the pointers' probability and the odds."""
        row = [1.0, *odds.mean(axis=1)]
        if self.right:
            own = np.log(probability + 1e-30) - np.log(1.001 - probability)
            probability = sigmoid(np.dot(self.right, [*row, own]))
        if self.answerable:
            return float(probability * sigmoid(np.dot(self.answerable, row)))
        return float(probability * (sigmoid(odds.mean(axis=0)).prod() if len(odds) else 1))

    def save(self, folder: Path, name: str = FILE) -> None:
        """Writes the file that `load` reads."""
        own = {name: value for name, value in vars(self).items() if value != ()}
        (folder / name).write_text(json.dumps(own, indent=2) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path, name: str = FILE) -> "Calibration":
        """Returns a run's calibration, or the default if it has none."""
        if not (folder / name).exists():
            return cls()
        match runs.read_json(folder / name):
            case {"thresholds": dict(), "skim_weight": float()} as stored if (
                stored.keys() <= vars(cls()).keys()
            ):
                older = {name: tuple(stored.pop(name, ())) for name in ("answerable", "right")}
                return cls(**stored | older)
        raise InputError(f"{folder / name} is damaged. Copy the folder again.")


def sigmoid(x: Any) -> Any:
    """Returns the logistic function of a number or an array, without overflow."""
    return np.exp(-np.logaddexp(0, -x))
