import pytest

from qa_models.documents import training_examples
from qa_models.errors import InputError
from qa_models.inputs.examples import Example, Reference
from qa_models.squad.data.files import read_examples

FILES = {
    "york/care.md": "# Filter\nThe filter is changed after 90 days.",
    "oven.txt": "The lamp is changed after 3 years.",
    "fan.txt": "A fan is changed when, after 90 days or more, it rattles and its maker says so.",
}


def asked(*answers):
    references = tuple(map(Reference, answers))
    return Example("1", "When is the filter changed?", "", references, unanswerable=not answers)


def test_an_answer_gets_its_passage_and_the_hits_that_lack_it_are_wrong(write, index, tmp_path):
    write(FILES)
    training_examples.write(
        training_examples.find(index(), [asked("90 days")]), tmp_path / "a.jsonl"
    )
    right, wrong = read_examples(tmp_path / "a.jsonl", need_answers=True)
    assert right.context == "york care > Filter\n\nFilter\n\nThe filter is changed after 90 days."
    assert right.answers == (Reference("90 days", right.context.index("90")),)
    assert wrong.unanswerable and wrong.context.endswith(FILES["oven.txt"])


def test_an_answer_that_is_nowhere_is_named(write, index, caplog):
    write(FILES)
    list(training_examples.find(index(), [asked("90 days"), asked("weekly")]))
    assert "no hit holds the answer" in caplog.text
    with pytest.raises(InputError, match="None of the file's answers"):
        list(training_examples.find(index(), [asked("weekly")]))
