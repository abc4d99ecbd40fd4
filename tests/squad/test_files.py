import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa_models.errors import InputError
from qa_models.inputs.examples import Example, Reference
from qa_models.squad.data.files import align_answers, read_examples, read_predictions

SAMPLES = Path(__file__).parents[2] / "data" / "samples"


def align(context, text, start, question="Q?"):
    (example,) = align_answers("f", [Example("q", question, context, (Reference(text, start),))])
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
        ("Take 2.5 mg a day for 5 days", "5", Reference("5", 22)),
        ("At -5, .5, 5,000, 12:5, 5th or 3-5", "5", Reference("5", 33)),
        ("The o\ufb03ce.", "office", Reference("o\ufb03ce", 4)),
        ("Of card\xad\nbo\u200bard.", "cardboard", Reference("card\xad\nbo\u200bard", 3)),
        ("A cafe\u0301 or a cafe", "Café", Reference("cafe\u0301", 2)),
        ("Ann\u2019s, 1932¹", "Ann's, 1932", Reference("Ann\u2019s, 1932", 0)),
        ("他在北京住", "北京", Reference("北京", 2)),
    ],
)
def test_with_no_start_a_whole_value_is_found_however_it_is_spelt(caplog, context, text, expected):
    assert align(context, text, None) == expected
    assert not caplog.text


@pytest.mark.parametrize("start", [None, -1, 40])
@pytest.mark.parametrize(
    ("context", "text"),
    [("In Norway.", "No"), ("In No\xadrway.", "No"), ("Take 2.5 mg", "5"), ("A café", "cafe")],
)
def test_part_of_a_word_or_number_is_no_match(context, text, start):
    assert align(context, text, start) == Reference(text, None)


@pytest.mark.parametrize(
    ("question", "start"), [("When was the mill built?", 22), ("When did the mill burn?", 64)]
)
def test_among_repeats_the_sentence_that_fits_the_question_is_taken(question, start):
    context = "The mill was built in 1932. A flood came. The mill did burn, in 1932 too."
    assert align(context, "1932", None, question) == Reference("1932", start)


def test_an_answer_typed_plainly_stays_right_beside_the_passages_spelling():
    (example,) = align_answers("f", [Example("q", "Q?", "O\ufb03ce", (Reference("office"),))])
    assert example.answers == (Reference("O\ufb03ce", 0), Reference("office"))


def test_an_answer_that_is_not_in_the_context_is_kept_for_scoring_and_named(caplog):
    assert align("In Oslo.", "Bergen", 3) == Reference("Bergen", None)
    assert "not in the context, so the reader cannot learn or give it: 1 question" in caplog.text


@given(st.text("abİß *.\n😀", min_size=1), st.data())
def test_an_aligned_answer_is_always_a_slice_of_its_context(context, data):
    first = data.draw(st.integers(0, len(context) - 1))
    text = context[first : data.draw(st.integers(first + 1, len(context)))].strip() or "?"
    context += f" {text}"
    answer = align(context, text, data.draw(st.none() | st.integers(-3, 40)))
    assert context[answer.start : answer.start + len(answer.text)] == answer.text
    assert len(answer.text.split()) == len(text.split())


def test_ids_that_only_one_side_has_are_named(tmp_path, caplog):
    (tmp_path / "p.json").write_text('{"a": 1871, "z": "Oslo"}')
    assert read_predictions(tmp_path / "p.json", ["a", "b"]) == {"a": "1871", "z": "Oslo"}
    assert "No prediction, so scored 0: 1 question, at id 'b'" in caplog.text
    assert "Not among the questions scored: 1 question, at id 'z'" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"), [(["Oslo"], "one JSON object"), ({"a": None}, "id 'a' is not text")]
)
def test_predictions_of_another_shape_are_refused(tmp_path, content, message):
    (tmp_path / "p.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=message):
        read_predictions(tmp_path / "p.json", [])
