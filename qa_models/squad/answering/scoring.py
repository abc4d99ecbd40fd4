"""Turns a reader's raw probabilities into scores that mean what they say."""

import dataclasses
import json
from pathlib import Path
from typing import Any

import numpy as np

from qa_models.errors import InputError
from qa_models.storage import runs

FILE = "calibration.json"


@dataclasses.dataclass(frozen=True)
class Calibration:
    """What was fitted on a run's validation questions. The default changes nothing.

    A score is the chance that there is an answer, times the chance that the span is then right.
    Each is a logistic regression.

    Attributes:
        answerable: The first one's weights: for 1, and for each network's log-odds of an answer.
            Empty where validation had no unanswerable questions.
        right: The second one's: for the same, and for the span's own log-odds.
        thresholds: What "auto" and "strict" stand for.
        skim_weight: The skimmer's share in the log-probabilities of `careful`.
    """

    answerable: tuple[float, ...] = ()
    right: tuple[float, ...] = ()
    thresholds: dict[str, float] = dataclasses.field(default_factory=dict)
    skim_weight: float = 0.4

    def score(self, probability: float, odds: np.ndarray) -> float:
        """Returns a span's score, given its probability and its `Reading`'s odds."""
        if self.right:
            probability = sigmoid(np.dot(self.right, evidence(odds, probability)))
        if self.answerable:
            probability *= sigmoid(np.dot(self.answerable, evidence(odds)))
        elif len(odds):
            probability *= sigmoid(odds.mean(axis=0)).prod()  # Both pointers must point somewhere.
        return float(probability)

    def save(self, folder: Path, name: str = FILE) -> None:
        """Writes the file that `load` reads."""
        text = json.dumps(dataclasses.asdict(self), indent=2) + "\n"
        (folder / name).write_text(text, encoding="utf-8")

    @classmethod
    def load(cls, folder: Path, name: str = FILE) -> "Calibration":
        """Returns a run's calibration, or the default if it has none."""
        if not (folder / name).exists():
            return cls()
        match runs.read_json(folder / name):
            case {
                "answerable": list(answerable),
                "right": list(right),
                "thresholds": dict(thresholds),
                "skim_weight": float(skim_weight),
            }:
                return cls(tuple(answerable), tuple(right), thresholds, skim_weight)
        raise InputError(f"{folder / name} is damaged. Copy the folder again.")


def evidence(odds: np.ndarray, probability: float | None = None) -> list[float]:
    """Returns what a regression reads: 1, each network's log-odds, and then the span's."""
    row = [1.0, *odds.mean(axis=1).tolist()]
    if probability is not None:
        row.append(float(np.log(probability + 1e-30) - np.log(1.001 - probability)))
    return row


def sigmoid(x: Any) -> Any:
    """Returns the logistic function of a number or an array, without overflow."""
    return np.exp(-np.logaddexp(0, -x))
