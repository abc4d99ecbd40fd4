import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa_models.errors import InputError
from qa_models.inputs.examples import Example, Reference
from qa_models.squad.files import align_answers, read_examples, read_predictions

SAMPLES = Path(__file__).parents[2] / "data" / "samples"


def align(context, text, start):
    (example,) = align_answers("f", [Example("q", "Q?", context, (Reference(text, start),))])
    return example.answers[0]


@pytest.mark.parametrize("suffix", ["json", "jsonl", "csv", "tsv"])
def test_the_samples_hold_the_same_questions(suffix, caplog):
    examples = read_examples(SAMPLES / f"questions.{suffix}", need_answers=True)
    assert [example.id for example in examples] == [f"q{number}" for number in range(1, 8)]
    assert examples[5].question == "Which code goes on the label?"
    assert examples[5].answers == (Reference("007", 59),)
    assert not caplog.text


@pytest.mark.parametrize(
    ("context", "text", "start", "expected"),
    [
        ("Oslo, then on to Oslo", "Oslo", 14, Reference("Oslo", 17)),
        ("Oslo, then on to Oslo", "Oslo", 2, Reference("Oslo", 0)),
        ("Oslo, then on to Oslo", "Oslo", 900, Reference("Oslo", 17)),
        ("to Oslo", "Oslo", -4, Reference("Oslo", 3)),
        ("within in", "in", 5, Reference("in", 7)),
        ("In New\u00a0 York.", "new york", 0, Reference("New\u00a0 York", 3)),
        ("北京。" + "山" * 20 + "在北京住", "北京", 22, Reference("北京", 24)),
    ],
)
def test_a_wrong_start_moves_to_the_nearest_match_and_is_counted(
    caplog, context, text, start, expected
):
    assert align(context, text, start) == expected
    assert "Aligned answer_start to the nearest match: 1 question, at id 'q'" in caplog.text


@pytest.mark.parametrize(
    ("context", "text", "expected"),
    [
        ("A party about art, and art.", "art", Reference("art", 14)),
        ("A party about Art.", "art", Reference("Art", 14)),
        ("It costs $5 (net).", "$5 (net)", Reference("$5 (net)", 9)),
        ("It weighs 12kg.", "12", Reference("12", 10)),
    ],
)
def test_with_no_start_the_first_whole_word_match_is_taken(caplog, context, text, expected):
    assert align(context, text, None) == expected
    assert not caplog.text


def test_an_answer_that_is_not_in_the_context_is_kept_for_scoring_and_named(caplog):
    assert align("In Oslo.", "Bergen", 3) == Reference("Bergen", None)
    assert "not in the context, so the reader cannot learn or give it: 1 question" in caplog.text


@given(st.text("abİß *.\n😀", min_size=1), st.data())
def test_an_aligned_answer_is_always_a_slice_of_its_context(context, data):
    first = data.draw(st.integers(0, len(context) - 1))
    text = context[first : data.draw(st.integers(first + 1, len(context)))].strip() or "?"
    answer = align(context + "?", text, data.draw(st.none() | st.integers(-3, 40)))
    assert (context + "?")[answer.start : answer.start + len(answer.text)] == answer.text
    assert len(answer.text.split()) == len(text.split())


def test_ids_that_only_one_side_has_are_named(tmp_path, caplog):
    (tmp_path / "p.json").write_text('{"a": 1871, "z": "Oslo"}')
    examples = [Example(id_, "Q?", "C") for id_ in "ab"]
    assert read_predictions(tmp_path / "p.json", examples) == {"a": "1871", "z": "Oslo"}
    assert "No prediction, so scored 0: 1 question, at id 'b'" in caplog.text
    assert "Not among the questions scored: 1 question, at id 'z'" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"), [(["Oslo"], "one JSON object"), ({"a": None}, "id 'a' is not text")]
)
def test_predictions_of_another_shape_are_refused(tmp_path, content, message):
    (tmp_path / "p.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=message):
        read_predictions(tmp_path / "p.json", [])
