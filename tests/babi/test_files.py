import re

import pytest

from qa_models._errors import InputError
from qa_models.babi._files import read_examples, read_stories
from qa_models.inputs._examples import Example, Reference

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
