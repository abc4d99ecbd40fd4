"""`predict`, `evaluate` and `score`: the commands that work through a file of questions."""

import errno
import json
import os
from pathlib import Path

import pytest

from qa_models import Answer
from tests.fakes import FakeReader

pytestmark = pytest.mark.usefixtures("loads")

# The fake reader is right on a, half right on b (F1 2/3), and refuses c. d has no question.
TABLE = """id,question,context,answer
a,Who sang?,The kingfisher sang,kingfisher
b,Where?,We met in São Bernardo,São Bernardo
c,refuse,Paris,Paris
d,,Paris,Paris
"""
ANSWERS = {"a": "kingfisher", "b": "Bernardo", "c": "", "d": ""}
SCORES = pytest.approx(
    {"exact_match": 25, "f1": 100 * (1 + 2 / 3) / 4, "questions": 4, "unread": 1}
)


@pytest.fixture(autouse=True)
def table(tmp_path):
    (tmp_path / "in.csv").write_text(TABLE, encoding="utf-8")


def test_predict_names_the_rows_that_it_cannot_answer_and_answers_the_rest(command):
    result = command("predict", "--input=in.csv")
    assert (result.status, json.loads(result.out)) == (0, ANSWERS)
    assert "id 'c'. That is not a question." in result.err
    assert "id 'd'" in result.err
    assert "2/2" in result.err


def test_predict_keeps_each_answer_with_its_id_across_chunks(command):
    rows = "".join(f"{number},Who?,word{number}\n" for number in range(1100))
    Path("many.csv").write_text(f"id,question,context\n{rows}")
    answers = json.loads(command("predict", "--input=many.csv").out)
    assert list(answers.items()) == [(str(number), f"word{number}") for number in range(1100)]


def test_predict_declines_with_an_empty_answer(command):
    result = command("predict", "--input=in.csv", "--min_score=0.6")
    assert json.loads(result.out) == dict.fromkeys("abcd", "")


def test_a_file_with_nothing_to_answer_is_an_error(command):
    Path("in.csv").write_text("question,context\nrefuse,Paris\n")
    command("predict", "--input=in.csv").assert_refused("That is not a question.")


def test_score_reads_what_predict_writes(command):
    assert command("predict", "--input=in.csv", "--output=new/out.json").out == ""
    assert [path.name for path in Path("new").iterdir()] == ["out.json"]
    assert json.loads(command("score", "--gold=in.csv", "--predictions=new/out.json").out) == SCORES


def test_evaluate_counts_refused_and_unread_questions_as_wrong(command):
    result = command("evaluate", "--input=in.csv", "--json", "--wrong_file=wrong.jsonl")
    report = json.loads(result.out)
    assert {name: report[name] for name in SCORES.expected} == SCORES
    who = {"exact_match": 100, "f1": 100, "token_f1": 100, "questions": 1}
    assert report["breakdowns"]["question_type"]["who"] == who
    wrong = map(json.loads, Path("wrong.jsonl").read_text().splitlines())
    assert [(row["id"], row["prediction"], row["answers"]) for row in wrong] == [
        ("b", "Bernardo", ["São Bernardo"]),
        ("c", "", ["Paris"]),
    ]


def test_evaluate_prints_a_table(command):
    rows = [line.split() for line in command("evaluate", "--input=in.csv").out.splitlines()]
    assert rows[0] == ["questions", "exact_match", "f1", "token_f1"]
    assert rows[1] == ["all", "4", "25.0", "41.7", "50.0"]
    assert rows[2] == ["unread,", "so", "wrong", "1"]
    assert ["where", "1", "0.0", "66.7", "66.7"] in rows


@pytest.fixture
def squad_2(command, monkeypatch):
    """A file with two answerable questions and one that is not, and a reader that can abstain."""
    rows = ["a,Who?,0.9,0.9,", "b,Who?,0.3,0.3,", "c,Who?,0.1,,true"]
    Path("in.csv").write_text("\n".join(["id,question,context,answer,is_impossible", *rows]))
    monkeypatch.setattr(FakeReader, "thresholds", {"auto": 0.2, "strict": 0.4})
    monkeypatch.setattr(FakeReader, "_answers", lambda _, __, c: [Answer(c, float(c), 0, 3)])


@pytest.mark.parametrize(
    ("flags", "abstained", "answerable", "unanswerable"),
    [([], 1, 100, 100), (["--min_score=strict"], 2, 50, 100), (["--min_score=0"], 0, 100, 0)],
)
def test_evaluate_and_score_agree_on_a_model_that_abstains(
    command, squad_2, flags, abstained, answerable, unanswerable
):
    report = json.loads(command("evaluate", "--input=in.csv", "--json", *flags).out)
    assert report["abstained"] == abstained
    assert report["always_answering"]["f1"] == pytest.approx(200 / 3)
    assert report["answerable"] == {"exact_match": answerable, "f1": answerable, "questions": 2}
    assert report["unanswerable"]["f1"] == unanswerable
    command("predict", "--input=in.csv", "--output=out.json", *flags)
    scores = json.loads(command("score", "--gold=in.csv", "--predictions=out.json").out)
    assert scores == {name: report[name] for name in scores}
    assert scores["f1"] == pytest.approx((2 * answerable + unanswerable) / 3)


def test_a_threshold_that_only_stands_for_zero_is_not_spelt_out(command, squad_2):
    lines = command("evaluate", "--input=in.csv", "--min_score=2.23e-308").out.splitlines()
    assert lines[4].split() == ["abstained", "0"]


def test_the_table_shows_both_parts_and_what_abstaining_changed(command, squad_2):
    lines = command("evaluate", "--input=in.csv").out.splitlines()
    assert [" ".join(line.split()) for line in lines[1:6]] == [
        "all 3 100.0 100.0 100.0",
        "answerable 2 100.0 100.0",
        "unanswerable 1 100.0 100.0",
        "abstained below 0.2 1",
        "all, if always answering 3 66.7 66.7 80.0",
    ]


@pytest.mark.parametrize(
    ("output", "cause"), [(".", "folder"), ("./in.csv", "the input"), ("in.csv/out", "in.csv/out")]
)
def test_an_output_that_cannot_be_written_is_named_before_the_work(command, loads, output, cause):
    result = command("predict", "--input=in.csv", f"--output={output}")
    assert (result.status, loads) == (1, [])
    assert cause in result.err.splitlines()[-1]
    assert Path("in.csv").read_text(encoding="utf-8") == TABLE


def test_a_full_disk_leaves_the_earlier_output_whole(command, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("out.json").write_text("earlier")
    monkeypatch.setattr(os, "fsync", full)
    result = command("predict", "--input=in.csv", "--output=out.json")
    assert result.status == 1
    assert result.err.endswith("Error: Cannot write out.json: No space left on device.\n")
    assert Path("out.json").read_text() == "earlier"
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "out.json"]


def test_a_link_and_a_pipe_are_written_through_and_not_replaced(command):
    Path("link").symlink_to("out.json")
    command("predict", "--input=in.csv", "--output=link")
    assert json.loads(Path("out.json").read_text()) == ANSWERS

    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        command("predict", "--input=in.csv", "--output=pipe")
        assert json.load(pipe) == ANSWERS
