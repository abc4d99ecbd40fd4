"""Fits a reader's `Calibration` on its validation questions."""

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np

from qa_models.inputs.examples import Example
from qa_models.squad.answering.reading import Reading
from qa_models.squad.answering.scoring import Calibration, evidence, sigmoid
from qa_models.squad.answering.spans import Span
from qa_models.squad.data.metrics import score_one

FEWEST_QUESTIONS = 200  # Of each kind. Fewer would fit their own noise.
_AUTO_COST = 0.005  # The share of F1 on answerable questions that "auto" may give up.
_NEWTON_STEPS = 25
_RIDGE = 1.0

BestSpan = Callable[[Reading], Span]


def can_fit(examples: Sequence[Example], inherited: Calibration) -> bool:
    """Whether there are enough questions to replace all that a run has inherited."""
    unanswerable = sum(example.unanswerable for example in examples)
    enough = len(examples) - unanswerable >= FEWEST_QUESTIONS
    return enough and (unanswerable >= FEWEST_QUESTIONS or not inherited.answerable)


def fit(
    examples: Sequence[Example],
    readings: Sequence[Reading],
    best_span: BestSpan,
    start: Calibration,
) -> Calibration:
    """Returns `start` with new weights and thresholds.

    The weights are fitted on the readings that `start` scores. The others, which `careful` left
    to its skimmer, keep their scores, and count toward the thresholds.
    """
    spans = [best_span(reading) for reading in readings]
    exact, f1 = np.array(list(map(marks, examples, readings, spans))).T
    answerable = np.array([not example.unanswerable for example in examples])
    both_kinds = (~answerable).sum() >= FEWEST_QUESTIONS
    # Half of SQuAD 2.0's dev questions have no answer, and a third of its training questions.
    weights = 0.5 / np.where(answerable, answerable.mean(), 1 - answerable.mean() or 1)
    # A lone reference is one of several spans that people would accept. Partial credit stands in
    # for the others, or scores would be too low wherever there are several.
    lone = np.array([len(example.answers) == 1 for example in examples])
    right = lone * f1 + ~lone * exact

    own = np.array([reading.calibration is start for reading in readings])
    rows = np.flatnonzero(own & answerable).tolist()
    if len(rows) >= FEWEST_QUESTIONS // 2:
        seen = [evidence(readings[row].odds, spans[row].probability) for row in rows]
        fitted = dataclasses.replace(start, right=_regression(seen, right[rows], weights[rows]))
    else:
        fitted = start
    if both_kinds and own.any():
        seen = [evidence(readings[row].odds) for row in np.flatnonzero(own).tolist()]
        fitted = dataclasses.replace(
            fitted, answerable=_regression(seen, answerable[own], weights[own])
        )

    scores = np.array(
        [
            (fitted if is_own else reading.calibration).score(span.probability, reading.odds)
            for is_own, reading, span in zip(own, readings, spans, strict=True)
        ]
    )
    thresholds = {"auto": _cautious(scores[answerable], f1[answerable])}
    if both_kinds:
        thresholds["strict"] = _best(scores, weights * np.where(answerable, f1, -1))
    return dataclasses.replace(fitted, thresholds=thresholds)


def marks(example: Example, reading: Reading, span: Span) -> tuple[float, float]:
    """Returns a span's exact match and F1."""
    return score_one(example, reading.passage.context[span.start : span.end])


def _regression(
    rows: list[list[float]], truth: np.ndarray, weights: np.ndarray
) -> tuple[float, ...]:
    """Returns a weighted logistic regression's coefficients, by Newton's method."""
    x = np.array(rows)
    fitted, ridge = np.zeros(x.shape[1]), _RIDGE * np.eye(x.shape[1])
    for _ in range(_NEWTON_STEPS):
        p = sigmoid(x @ fitted)
        slope = x.T @ (weights * (p - truth)) + ridge @ fitted
        curvature = (x.T * weights * p * (1 - p)) @ x + ridge
        fitted -= np.linalg.solve(curvature, slope)
    return tuple(fitted.tolist())


def _cautious(scores: np.ndarray, f1: np.ndarray) -> float:
    """Returns the highest threshold that gives up no more than `_AUTO_COST` of the F1."""
    order = np.argsort(scores)
    return float(scores[order][np.cumsum(f1[order]).searchsorted(_AUTO_COST * f1.sum())])


def _best(scores: np.ndarray, gains: np.ndarray) -> float:
    """Returns the threshold at which the questions that are answered gain the most in all."""
    order = np.argsort(-scores)
    return float(scores[order][np.cumsum(gains[order]).argmax()])
