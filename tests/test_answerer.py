import numpy as np
import pytest

from qa_models import Answer
from tests.fakes import FakeReader

PAIR = "Who?", "A kingfisher sang"  # Its words score 1/2, 1/4 and 1/8, longest first.


@pytest.fixture
def model():
    model = FakeReader()
    model.thresholds = {"auto": 0.2, "strict": 0.6}
    return model


@pytest.mark.parametrize(
    ("options", "texts"),
    [
        ({}, ["kingfisher", "sang"]),
        ({"min_score": "strict"}, []),
        ({"min_score": 0}, ["kingfisher", "sang", "A"]),
        ({"min_score": np.float32(0.5)}, ["kingfisher"]),
        ({"min_score": np.int64(0), "top_k": np.int64(2)}, ["kingfisher", "sang"]),
    ],
)
def test_min_score_and_top_k_choose_the_candidates(model, options, texts):
    found = model.candidates(*PAIR, **options)
    assert [answer.text for answer in found] == texts
    assert model.candidates_batch(iter([PAIR, PAIR]), **options) == [found, found]


def test_an_abstaining_answer_is_empty_and_keeps_the_score_and_notes_of_the_best_guess(model):
    assert model.answer(*PAIR).text == "kingfisher"
    assert model.answer(*PAIR, min_score="strict") == Answer("", 0.5, 0, 0)
    assert model.answer_batch([PAIR], min_score=0.51) == [Answer("", 0.5, 0, 0)]
    assert Answer("barn", 0.1, notes=("New.",)).or_abstain(0.2).notes == ("New.",)


def test_a_model_without_thresholds_always_answers_and_refuses_strict():
    assert FakeReader().threshold("auto") == 0
    with pytest.raises(ValueError, match="no strict threshold"):
        FakeReader().answer(*PAIR, min_score="strict")


@pytest.mark.parametrize("value", [-0.1, 50, np.nan, "0.5", None, True, np.ones(2)])
def test_any_other_min_score_is_refused(model, value):
    with pytest.raises(ValueError, match="min_score must be auto, strict or a number"):
        model.answer(*PAIR, min_score=value)


@pytest.mark.parametrize("value", [0, 1.0, True, "2"])
def test_top_k_must_be_a_whole_number_above_zero(model, value):
    with pytest.raises(ValueError, match="top_k"):
        model.candidates(*PAIR, top_k=value)


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [(None, "not None"), (PAIR, "Item 0"), ([PAIR, ("Who?", " ")], "Pair 1: The context is empty")],
)
def test_a_bad_batch_is_refused_before_the_model_runs(model, pairs, cause):
    for call in (model.answer_batch, model.candidates_batch):
        with pytest.raises(ValueError, match=cause):
            call(pairs)
    assert model.batches == []


def test_check_runs_nothing_and_rank_checks_nothing(model):
    long = "Who? " * 500, "Paris"
    model.check(*PAIR)
    with pytest.raises(ValueError, match="limit is 2,000"):
        model.check(*long)
    assert model.batches == []
    assert model.rank([long]) == [[Answer("Paris", 0.5, 0, 5)]]
