import numpy as np
import pytest

from qa_models.inputs.examples import Example, Reference
from qa_models.squad.answering.reading import Reading
from qa_models.squad.answering.scoring import Calibration, sigmoid
from qa_models.squad.answering.spans import Span
from qa_models.squad.text.passages import PreparedPassage
from qa_models.squad.training import fitting

PASSAGE, START = PreparedPassage("right wrong"), Calibration()


def overconfident(count, seed):
    """Returns questions and readings by a reader whose log-odds are three times too large."""
    rng, examples, readings = np.random.default_rng(seed), [], []
    for has_answer, is_right in rng.normal(0, 2, (count, 2)):
        answerable, right = rng.random(2) < sigmoid(np.array([has_answer, is_right]))
        answers = (Reference("right" if right else "wrong"),) * int(answerable)
        examples.append(Example("", "?", PASSAGE.context, answers, unanswerable=not answerable))
        probability, odds = sigmoid(3 * is_right), np.full((1, 2), 3 * has_answer)
        readings.append(Reading(PASSAGE, PASSAGE.text, probability, odds, START))
    return examples, readings


@pytest.fixture(scope="module")
def held_out():
    fitted = fitting.fit(*overconfident(3000, 0), lambda one: Span(0, 5, one.pointer), START)
    examples, readings = overconfident(6000, 1)
    scores = np.array([fitted.score(one.pointer, one.odds) for one in readings])
    right = np.array([Reference("right") in example.answers for example in examples])
    return fitted, scores, right, np.array([example.unanswerable for example in examples])


def test_a_fitted_score_is_the_chance_of_being_right(held_out):
    _, scores, right, _ = held_out
    for low in 0, 0.25, 0.5, 0.75:
        inside = (low <= scores) & (scores < low + 0.25)
        assert right[inside].mean() == pytest.approx(scores[inside].mean(), abs=0.05)


def test_auto_gives_up_few_right_answers_and_strict_beats_other_thresholds(held_out):
    fitted, scores, right, unanswerable = held_out

    def accuracy(threshold):
        return np.where(scores >= threshold, right, unanswerable).mean()

    assert 0 < (scores[right] < fitted.thresholds["auto"]).mean() < 0.015
    assert accuracy(fitted.thresholds["strict"]) > max(accuracy(0.05), accuracy(0.8))


def test_too_few_questions_of_either_kind_leave_the_inherited_calibration():
    examples, _ = overconfident(1000, 0)
    answerable, inherited = [one for one in examples if one.answers], Calibration((0.0, 1.0))
    assert fitting.can_fit(examples, inherited)
    assert fitting.can_fit(answerable, START)
    assert not fitting.can_fit(answerable, inherited)
    assert not fitting.can_fit(examples[:100], START)
