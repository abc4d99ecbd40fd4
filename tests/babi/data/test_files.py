import os
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa_models.babi.config import BabiConfig
from qa_models.babi.data.files import read_examples, read_stories
from qa_models.babi.data.sources import load_data
from qa_models.errors import InputError
from qa_models.inputs.examples import Example, Reference

CLEAN = (
    "1 Ada ran to the barn.\n"
    "2 Where is Ada? \tbarn\t1\n"
    "3 Ada took the lamp and the kettle.\n"
    "4 What does Ada have?\tlamp,kettle\t1 3\n"
    "1 Dev billi hai ?.\n"
    "2 Dev kahan hai?\tbada kamra\t1\n"
)
STORY = "Ada ran to the barn.\nAda took the lamp and the kettle."
EXPECTED = [
    Example("1-2", "Where is Ada?", "Ada ran to the barn.", (Reference("barn"),), "1"),
    Example("1-4", "What does Ada have?", STORY, (Reference("lamp,kettle"),), "1"),
    Example("2-2", "Dev kahan hai?", "Dev billi hai ?.", (Reference("bada kamra"),), "2"),
]


@pytest.fixture
def write(tmp_path):
    def write(text, name="stories.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "\n" + CLEAN.replace("\n", "\n \n"),
        CLEAN.rstrip(),
        CLEAN.replace("\t", "    "),
        CLEAN.replace("\t", "\t\t"),
        CLEAN.replace("\n", "\t\t\n"),
        re.sub(r"\t[\d ]+\n", "\n", CLEAN),
        re.sub(r"\t[\d ]+\n", "\n", CLEAN).replace("\t", " "),
        re.sub(r"(?m)^(\d) ", r"\1\t", CLEAN),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_examples(write, text):
    assert read_examples(write(text), need_answers=True) == EXPECTED


@pytest.mark.parametrize(
    "line, cause",
    [
        ("Ada sat.", "expected a number and a sentence"),
        ("3", "expected a number and a sentence"),
        ("2 Ada sat.", "number 2 follows 2"),
        ("1 Where is Ada?\tbarn", "no statement"),
        ("3 Where is Ada?", "no answer"),
        ("3 Where is Ada?\t\t1", "no answer"),
        ("3 Where is Ada?\tbarn\tone", "numbers of supporting lines"),
        ("3 Where is Ada\tbarn", "no question mark"),
        ("3 How many? 2 1", "an answer or a line number"),
        ("3 Which room? room 12", "an answer or a line number"),
        ("3 Where is Ada? barn.", "may be a statement"),
    ],
)
def test_a_malformed_line_is_refused_with_its_file_and_line(write, line, cause):
    path = write(f"1 Ada ran.\n\n2 Dev ran.\n{line}\n")
    with pytest.raises(InputError, match=rf"stories\.txt, line 4: .*{cause}"):
        read_stories(path)


def test_a_file_without_questions_is_refused(write):
    with pytest.raises(InputError, match="has no questions"):
        read_stories(write("1 Ada ran.\n"))


def test_questions_need_no_answers_to_be_answered(write):
    (example,) = read_examples(write("1 Ada ran.\n2 Who ran?\n"), need_answers=False)
    assert (example.question, example.answers) == ("Who ran?", ())


def test_a_table_of_questions_may_have_answers_that_are_not_in_the_story(write):
    path = write("question,context,answer\nDid Ada run?,Ada ran.,yes\n", "questions.csv")
    (example,) = read_examples(path, need_answers=True)
    assert (example.context, example.answers[0].text) == ("Ada ran.", "yes")


def test_a_pipe_is_read_whole():
    reading, writing = os.pipe()
    with os.fdopen(writing, "w") as pipe:
        pipe.write(CLEAN * 100)  # More than a buffer's worth, and more lines than are peeked at.
    with os.fdopen(reading):
        assert len(read_examples(f"/dev/fd/{reading}", need_answers=True)) == 300


def test_a_question_past_the_limit_is_named_and_left_out(write, caplog):
    assert read_stories(write(f"{CLEAN}3 {'Who ' * 600}ran?\tAda\n")) == EXPECTED
    assert "longer than the limit of 2,000 characters: 1 question, at line 7" in caplog.text


def test_training_leaves_out_a_context_with_no_statement(write, caplog):
    path = write("question,context,answer\nWho?,1 Who ran?,Ada\nWho?,Ada ran.,Ada\n", "own.csv")
    assert [e.id for e in load_data(BabiConfig(train_file=path)).examples("train")] == ["2"]
    assert "has no statement: 1 question, at id '1'" in caplog.text


def test_one_endless_story_is_refused_within_4_gib(write):
    pairs = (f"{n} Ada ran to the barn.\n{n + 1} Who ran?\tAda\n" for n in range(1, 100_000, 2))
    script = f"""
import resource
resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))
from qa_models.babi.data.files import read_stories
read_stories({str(write("".join(pairs)))!r})
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "the limit of 250,000,000 characters" in result.stderr


PHRASES = st.lists(st.text("ab\u00e9\u0939", min_size=1), min_size=1, max_size=4).map(" ".join)
TURNS = st.tuples(st.lists(PHRASES, min_size=1, max_size=3), PHRASES, PHRASES)


@given(st.lists(st.lists(TURNS, min_size=1, max_size=3), min_size=1, max_size=3), st.booleans())
def test_any_stories_are_read_back_as_written(tmp_path_factory, stories, tabs):
    lines, expected, gap = [], [], "\t" if tabs else " "
    for turns in stories:
        told, own = [], []
        for statements, question, answer in turns:
            told += [f"{text}." for text in statements]
            own += [*told[-len(statements) :], f"{question}?{gap}{answer}{gap}1"]
            expected.append((f"{question}?", "\n".join(told), answer))
        lines += [f"{number} {text}" for number, text in enumerate(own, 1)]
    path = tmp_path_factory.getbasetemp() / "any-stories.txt"
    path.write_text("\n".join(lines), encoding="utf-8")
    assert [(e.question, e.context, e.answers[0].text) for e in read_stories(path)] == expected
