"""The joint model that comes with the package."""

import dataclasses

import pytest

import qa_models
from qa_models import babi
from qa_models.storage import shipped


@pytest.fixture(scope="module")
def model():
    return qa_models.load("stories")


def test_it_answers_the_examples_that_the_page_offers(model):
    answers = [answer.text for answer in model.answer_batch(model.examples)]
    assert answers == ["garden", "football", "cat", "n,e"]


def test_it_follows_a_new_name_and_abstains_on_a_stranger(model):
    story = "Priya went to the library. John went to the garden."
    assert model.answer("Where is Priya?", story).text == "library"
    assert model.answer("Where is Mary?", story).text == ""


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
