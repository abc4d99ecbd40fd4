import pytest

from qa_models.answer import Answer
from qa_models.inputs.examples import Example, Reference
from qa_models.squad.files import read_examples, read_predictions
from qa_models.squad.metrics import exact_match, f1, score, score_answers


@pytest.mark.parametrize(
    ("prediction", "reference", "expected"),
    [
        ("The  U.S. Navy!", "us navy", (1, 1)),
        ("red red boat", "a red boat", (0, 0.8)),
        ("theory", "ory", (0, 0)),
        ("", "boat", (0, 0)),
        ("the", ".", (1, 0)),  # As the v1.1 scorer has it.
    ],
)
def test_hand_worked_pairs(prediction, reference, expected):
    assert (exact_match(prediction, reference), f1(prediction, reference)) == expected


def test_the_best_reference_counts_and_a_missing_prediction_scores_nothing():
    answers = (Reference("old red boat"), Reference("boat"))
    examples = [Example("a", "Q?", "C", answers), Example("b", "Q?", "C", (Reference("the"),))]
    assert score(examples, {"a": "boat"}) == {"exact_match": 50, "f1": 50}


def test_token_f1_pools_positions_over_all_examples():
    context = "one two three four one"
    examples = [
        Example("a", "Q?", context, (Reference("five"), Reference("two three four", 4))),
        Example("b", "Q?", context, (Reference("one", 0),)),
    ]
    answers = [Answer("two three", 1, 4, 13), Answer("one", 1, 19, 22)]
    # TP 2 (two, three), FP 1 (the last one), FN 2 (four, the first one).
    assert score_answers(examples, answers) == pytest.approx(
        {"exact_match": 50, "f1": 90, "token_f1": 100 * 4 / 7}
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("match-lstm-ensemble", [67.635, 76.756]),
        ("bert-ensemble", [86.206, 92.196]),
        ("logistic-regression", [40.142, 50.982]),
    ],
)
def test_published_predictions_get_their_leaderboard_scores(real_data, name, expected):
    examples = read_examples(real_data("squad/dev-v1.1.json"), need_answers=True)
    predictions = read_predictions(real_data(f"squad/leaderboard/{name}.json"), examples)
    assert [round(value, 3) for value in score(examples, predictions).values()] == expected
