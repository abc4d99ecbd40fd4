import pytest

from qa_models.answer import Answer
from qa_models.inputs.examples import Example, Reference
from qa_models.squad.data.files import read_examples, read_predictions
from qa_models.squad.data.metrics import exact_match, f1, score, score_answers, score_parts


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
    predictions = read_predictions(real_data(f"squad/leaderboard/{name}.json"), [])
    assert [round(value, 3) for value in score(examples, predictions).values()] == expected


def test_squad_2_rewards_an_empty_answer_only_where_there_is_none():
    examples = [Example(id_, "Q?", "C", unanswerable=True) for id_ in "abc"]
    examples.append(Example("d", "Q?", "C", (Reference("boat"), Reference("the"))))
    predictions = {"a": "", "b": "boat", "d": ""}
    assert score(examples, predictions) == {"exact_match": 25, "f1": 25}
    parts = [(p.label, p.questions, p.scores["f1"]) for p in score_parts(examples, predictions)]
    assert parts == [("answerable", 1, 0), ("unanswerable", 3, pytest.approx(100 / 3))]


def test_published_squad_2_predictions_get_the_official_scorers_figures(real_data):
    examples = read_examples(real_data("squad/dev-v2.0.json"), need_answers=True)
    predictions = read_predictions(real_data("squad/leaderboard/v2.0-bidaf-elmo.json"), [])
    scores = [score(examples, predictions), *(p.scores for p in score_parts(examples, predictions))]
    assert [[round(value, 3) for value in own.values()] for own in scores] == [
        [65.704, 67.876],
        [61.420, 65.772],
        [69.975, 69.975],
    ]
