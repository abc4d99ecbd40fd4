"""Fits a reader's `Calibration` on questions that it was not trained on."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from qa_models.inputs.examples import Example
from qa_models.squad.answering import choosing, evidence
from qa_models.squad.answering.reading import Reading, Shape
from qa_models.squad.answering.scoring import PRIOR, Calibration, sigmoid
from qa_models.squad.answering.shapes import Shaper
from qa_models.squad.config import SquadConfig
from qa_models.squad.data.metrics import score_one

FEWEST_QUESTIONS = 200  # Of each kind. Fewer would fit their own noise.
_AUTO_COST = 0.005  # The share of F1 on answerable questions that "auto" may give up.
_NEWTON_STEPS = 30
_RIDGE = 2.0


class Trial(NamedTuple):
    """An answer that could have been given, how right it was from 0 to 1, and what it counts."""

    evidence: evidence.Evidence
    right: float
    weight: float = 1.0


def can_fit(examples: Sequence[Example], inherited: Calibration) -> bool:
    """Whether there are enough questions to replace all that a run has inherited."""
    unanswerable = sum(example.unanswerable for example in examples)
    enough = len(examples) - unanswerable >= FEWEST_QUESTIONS
    return enough and (unanswerable >= FEWEST_QUESTIONS or "strict" not in inherited.thresholds)


def fit(
    examples: Sequence[Example],
    readings: Sequence[Reading],
    config: SquadConfig,
    start: Calibration,
    more: Sequence[Trial] = (),
) -> Calibration:
    """Returns `start` with new weights and thresholds, from these questions and `more` trials."""
    answerable = np.array([not example.unanswerable for example in examples])
    # Half of SQuAD 2.0's dev questions have no answer, and a third of its training questions.
    counts = 0.5 / np.where(answerable, answerable.mean(), 1 - answerable.mean() or 1)
    trials = [
        Trial(evidence.of_answer(reading, shape, {}), _right(example, reading, shape), count)
        for example, reading, count in zip(examples, readings, counts, strict=True)
        for shape in options(reading, config)
    ]
    weights = regression([*trials, *more], start.weights or PRIOR)
    fitted = dataclasses.replace(start, weights=weights, answerable=(), right=())

    answers = [choosing.in_passage(reading, config, fitted, 1)[0] for reading in readings]
    scores = np.array([answer.score for answer in answers])
    f1 = np.array([score_one(e, a.text)[1] for e, a in zip(examples, answers, strict=True)])
    thresholds = {"auto": cautious(scores[answerable], f1[answerable], _AUTO_COST)}
    if (~answerable).sum() >= FEWEST_QUESTIONS:
        thresholds["strict"] = best_threshold(scores, counts * np.where(answerable, f1, -1))
    return dataclasses.replace(fitted, thresholds=thresholds)


def options(reading: Reading, config: SquadConfig) -> Iterator[Shape]:
    """Yields the best answer in a passage and the wider ones that hold it."""
    shaper = Shaper(reading, config.max_answer_tokens)
    if best := next(shaper.shapes(), None):
        yield from (best, *shaper.long.wider(best))


def regression(trials: Sequence[Trial], prior: dict[str, float]) -> dict[str, float]:
    """Returns a logistic regression's weights by Newton's method, drawn toward `prior`."""
    names = list(dict.fromkeys([*(name for trial in trials for name in trial.evidence), *prior]))
    x = np.array([[trial.evidence.get(name, 0) for name in names] for trial in trials], float)
    truth, counts = np.array([trial[1:] for trial in trials]).T
    centre, ridge = np.array([prior.get(name, 0.0) for name in names]), _RIDGE * np.eye(len(names))
    fitted = np.zeros(len(names))
    for _ in range(_NEWTON_STEPS):
        p = sigmoid(x @ fitted)
        slope = x.T @ (counts * (p - truth)) + ridge @ (fitted - centre)
        fitted -= np.linalg.solve((x.T * counts * p * (1 - p)) @ x + ridge, slope)
    return dict(zip(names, fitted.round(4).tolist(), strict=True))


def cautious(scores: np.ndarray, gains: np.ndarray, cost: float) -> float:
    """Returns the highest threshold that gives up no more than this share of the gains."""
    order = np.argsort(scores)
    return float(scores[order][np.cumsum(gains[order]).searchsorted(cost * gains.sum())])


def best_threshold(scores: np.ndarray, gains: np.ndarray) -> float:
    """Returns the threshold at which the questions that are answered gain the most in all."""
    order = np.argsort(-scores)
    return float(scores[order][np.cumsum(gains[order]).argmax()])


def _right(example: Example, reading: Reading, shape: Shape) -> float:
    """A sentence or a list is right if it holds an answer, and a phrase if it is one."""
    text = reading.passage.context[shape.start : shape.end]
    if example.unanswerable:
        return 0.0
    exact, f1 = score_one(example, text)
    if shape.kind != "phrase":
        return max(f1, *(float(answer.text in text) for answer in example.answers))
    # A lone reference is one of several spans that people would accept. Partial credit stands in
    # for the others, or scores would be too low wherever there are several.
    return f1 if len(example.answers) == 1 else exact
