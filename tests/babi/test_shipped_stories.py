"""The story model that comes with the package."""

import dataclasses

import pytest

import qa_models
from experiments.stories import lessons, score
from qa_models import babi
from qa_models.babi.answering.evaluation import score_answers
from qa_models.babi.data.sources import load_data
from qa_models.storage import shipped


@pytest.fixture(scope="module")
def model():
    return qa_models.load("stories")


def test_it_answers_the_examples_that_the_page_offers(model):
    answers = [answer.text for answer in model.answer_batch(model.examples)]
    assert answers == ["garden", "football", "cat", "n,e"]


@pytest.mark.parametrize(
    "story, question, answer",
    [
        ("Mary gave the milk to John. John went to the garden.", "Where is the milk?", "garden"),
        ("Mary went to the garden. Mary did not go to the office.", "Where is Mary?", "garden"),
        (
            "Jo got the pen. Jo got the cup. Jo got the hat.",
            "How many objects is Jo carrying?",
            "three",
        ),
        ("Priya took the keys. Priya went to the living room.", "Where is the key?", "living room"),
        ("Rabbits are afraid of foxes. Peter is a rabbit.", "What is Peter afraid of?", "foxes"),
        ("Mary got the milk.", "Where is Mary?", ""),
        ("John went to the garden.", "Where is Mary?", ""),
        ("John went to the garden. John left the garden.", "Is John in the garden?", ""),
        ("Noah flew to New York. Emma flew to Paris.", "Where is Noah?", ""),
    ],
)
def test_it_answers_rightly_or_says_why_it_does_not(model, story, question, answer):
    got = model.answer(question, story)
    assert (got.text, bool(got.notes)) == (answer, not answer)
    assert model.answer(question, story, min_score=0).text


def accuracy(model, examples):
    answers = model.answer_batch([(one.question, one.context) for one in examples])
    return score_answers(examples, answers)["accuracy"]


@pytest.mark.parametrize("lesson", lessons.LESSONS)
def test_it_answers_or_declines_new_generated_stories(model, lesson):
    assert accuracy(model, lessons.generate(lesson, "test", 100)) >= 95


@pytest.mark.slow
def test_it_solves_the_held_out_questions_of_each_of_babis_tasks(model, real_data):
    settings = {"data_dir": str(real_data("babi").parent), "score_test": False}
    tasks = load_data(dataclasses.replace(babi.PRESETS["joint"], **settings)).splits["validation"]
    assert len(tasks) == 20 and min(accuracy(model, task) for task in tasks.values()) >= 97


def test_few_typed_stories_get_a_wrong_answer_and_known_forms_the_right_one(model):
    rows = score.ask_typed(model, "choose")
    assert sum(row["outcome"] == "wrong" for row in rows) <= 4
    assert sum(row["outcome"] == "right" for row in rows if row["forms"] == "known") >= 46


def test_its_runners_up_are_of_the_answers_kind(model):
    where, load, _, _ = model.candidates_batch(model.examples, top_k=9, min_score=0)
    assert {one.text for one in where} <= {"garden", "office", "kitchen"}
    assert [one.text for one in load[:2]] == ["football", "nothing"]


def test_the_needed_sentences_stand_out(model):
    needed = [{2, 3}, {2, 4}, {1, 2}, {0, 2}]
    for pair, sentences in zip(model.examples, needed, strict=True):
        weights = model.explain(*pair).attention.max(axis=0)
        assert {index for index, weight in enumerate(weights) if weight > 0.3} == sentences


def test_it_is_the_joint_preset_in_under_a_megabyte():
    run = shipped.read(shipped.STORIES)
    assert run.settings(babi.BabiConfig).network == babi.PRESETS["joint"].network
    assert sum(path.stat().st_size for path in run.folder.iterdir()) < 10**6


def test_a_run_that_starts_from_it_keeps_its_words_and_its_licence(model, tmp_path):
    (tmp_path / "own.txt").write_text("1 Ada ran to the barn.\n2 Where is Ada?\tbarn\n")
    settings = {"init_from": "stories", "train_file": str(tmp_path / "own.txt")}
    job = babi.prepare(dataclasses.replace(babi.PRESETS["memory"], **settings))
    job.save_assets(tmp_path)
    assert set(job.vocabulary.listed) == {*model.known_words, "Ada", "ran", "barn"}
    assert "CC BY 3.0" in (tmp_path / shipped.NOTICE).read_text()
