import pytest

from qa_models.answer import Answer
from qa_models.babi.answering.evaluation import evaluate
from qa_models.babi.answering.metrics import precision_recall, score
from qa_models.inputs.examples import Example, Reference


def test_the_reports_worked_example_counts_eos():
    result = precision_recall(["bathroom", "Mary", "is"], ["bathroom"], count_eos=True)
    assert result == pytest.approx((2 / 5, 2 / 3))


def test_an_empty_answer_scores_as_the_last_row_of_table_1():
    assert precision_recall([], ["garden"]) == pytest.approx((1.0, 0.667), abs=1e-3)


def test_a_constant_answer_scores_as_the_reports_rows_that_learned_nothing():
    pairs = [(["garden"], ["garden"])] * 187 + [(["garden"], ["office"])] * 813
    expected = {"accuracy": 18.7, "precision": 0.594, "recall": 0.729}
    assert score(pairs) == pytest.approx(expected, abs=1e-3)


def test_order_matters():
    assert precision_recall(list("b,a"), list("a,b")) == pytest.approx((2 / 4, 3 / 5))


def test_evaluating_ignores_case_and_spacing_and_lists_the_wrong_answers():
    examples = [
        Example("a", "What has Ada?", "Ada ran.", (Reference("Lamp, kettle"),)),
        Example("b", "Where is Ada?", "Ada ran. Dev ran. Ada sat.", (Reference("barn"),)),
    ]
    report = evaluate(examples, [Answer("lamp,kettle", 0.9), Answer("", 0.0)])
    assert report.scores["accuracy"] == 50
    assert [wrong.id for wrong in report.wrong] == ["b"]
    parts = {
        name: [(part.label, part.scores["accuracy"]) for part in own]
        for name, own in report.breakdowns.items()
    }
    assert parts == {
        "question_type": [("what", 100), ("where", 0)],
        "story_sentences": [("1-2", 100), ("3-5", 0)],
    }


def test_reversing_is_scored_against_the_input_backwards():
    example = Example("a", "Who?", "Ada ran.", (Reference("Ada"),))
    report = evaluate([example] * 2, [Answer(". ran Ada ? Who", 1), Answer("Ada", 1)], "reverse")
    assert report.scores["accuracy"] == 50
    assert report.wrong[0].answers == (". ran Ada ? Who",)
