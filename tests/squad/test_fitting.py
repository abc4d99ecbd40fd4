import numpy as np
import pytest

from qa_models.inputs.examples import Example, Reference
from qa_models.squad.answering.choosing import in_passage
from qa_models.squad.answering.reading import Reading
from qa_models.squad.answering.scoring import Calibration, sigmoid
from qa_models.squad.config import SquadConfig
from qa_models.squad.text.encoding import read_question
from qa_models.squad.text.passages import PreparedPassage
from qa_models.squad.training import fitting

PASSAGE, START = PreparedPassage("Ines or Otto"), Calibration()
CONFIG = SquadConfig(no_answer=True)


def overconfident(count, seed):
    """Returns questions and readings by a reader whose log-odds are three times too large."""
    rng, examples, readings = np.random.default_rng(seed), [], []
    for has_answer, is_right in rng.normal(0, 2, (count, 2)):
        answerable, right = rng.random(2) < sigmoid(np.array([has_answer, is_right]))
        answers = (Reference("Ines" if right else "Otto"),) * int(answerable)
        examples.append(Example("", "Who?", PASSAGE.context, answers, unanswerable=not answerable))
        chance, odds = sigmoid(3 * is_right), np.full((1, 2), 3 * has_answer)
        pointer = np.array([[chance, 0, 1 - chance]] * 2)
        readings.append(Reading(PASSAGE, "Who?", read_question("Who?"), pointer, odds))
    return examples, readings


@pytest.fixture(scope="module")
def held_out():
    fitted = fitting.fit(*overconfident(3000, 0), CONFIG, START)
    examples, readings = overconfident(3000, 1)
    answers = [in_passage(reading, CONFIG, fitted, 1)[0] for reading in readings]
    scores = np.array([answer.score for answer in answers])
    asked = zip(examples, answers, strict=True)
    right = np.array([any(one.text in a.text for one in e.answers) for e, a in asked])
    return fitted, scores, right, np.array([example.unanswerable for example in examples])


def test_a_fitted_score_is_the_chance_of_being_right(held_out):
    _, scores, right, _ = held_out
    for low in 0, 0.25, 0.5, 0.75:
        inside = (low <= scores) & (scores < low + 0.25)
        assert right[inside].mean() == pytest.approx(scores[inside].mean(), abs=0.07)


def test_auto_gives_up_few_right_answers_and_strict_beats_other_thresholds(held_out):
    fitted, scores, right, unanswerable = held_out

    def accuracy(threshold):
        return np.where(scores >= threshold, right, unanswerable).mean()

    assert 0 < (scores[right] < fitted.thresholds["auto"]).mean() < 0.015
    assert accuracy(fitted.thresholds["strict"]) > max(accuracy(0.05), accuracy(0.8))


def test_too_few_questions_of_either_kind_leave_the_inherited_calibration():
    examples, _ = overconfident(1000, 0)
    answerable, inherited = (
        [one for one in examples if one.answers],
        Calibration(thresholds={"strict": 0.4}),
    )
    assert fitting.can_fit(examples, inherited)
    assert fitting.can_fit(answerable, START)
    assert not fitting.can_fit(answerable, inherited)
    assert not fitting.can_fit(examples[:100], START)
