from qa_models import Answer
from qa_models.babi.answering import showcase
from qa_models.inputs.examples import Example, Reference
from tests.fakes import FakeStoryModel


def example(question, sentences, answer="garden"):
    return Example("", question, "Ada ran. " * sentences, (Reference(answer),))


def test_it_keeps_a_story_of_middle_length_for_each_question_that_is_answered_rightly(tmp_path):
    examples = [example("Where?", count) for count in (9, 1, 3)] + [example("Who?", 2, "Ada")]
    chosen = showcase.choose(FakeStoryModel(), examples, "answer")
    assert chosen == (("Where?", "Ada ran. " * 3),)
    showcase.save(chosen, tmp_path)
    assert showcase.load(tmp_path) == chosen


def test_four_are_taken_from_all_through_the_split():
    examples = [example(f"{number}?", 1) for number in range(1000)]
    chosen = showcase.choose(FakeStoryModel(), examples, "answer")
    assert [question for question, _ in chosen] == ["0?", "250?", "500?", "750?"]


def test_a_lucky_guess_is_no_example(monkeypatch):
    monkeypatch.setattr(FakeStoryModel, "_rank", lambda *_: [[Answer("garden", 0.3)]])
    assert showcase.choose(FakeStoryModel(), [example("Where?", 1)], "answer") == ()
