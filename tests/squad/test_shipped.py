"""The reader that comes with the package. Its word vectors come from the model hub."""

import dataclasses
import json

import pytest

import qa_models
from qa_models import squad
from qa_models.squad import shipped as _shipped
from qa_models.squad.files import read_examples
from qa_models.squad.metrics import score_answers

CONTEXT = (
    "The library at Port Ellis opened in 1911. It has 40,000 books and a roof garden. "
    "The bees on its roof are kept by Ines Varga."
)
EXPECTED = {
    "Who keeps the bees?": "Ines Varga",
    "When did the library open?": "1911",
    "How many books does the library have?": "40,000",
}


@pytest.fixture(scope="module")
def shipped():
    try:
        return qa_models.load()
    except ValueError as error:
        if "model hub" not in str(error):
            raise
        pytest.skip(f"needs the model hub: {error}")


def answers(model, context=CONTEXT):
    return {question: model.answer(question, context).text for question in EXPECTED}


def test_it_answers_plain_questions_with_or_without_capitals(shipped):
    assert answers(shipped) == EXPECTED
    assert answers(shipped, CONTEXT.lower()) == {q: a.lower() for q, a in EXPECTED.items()}


def test_it_declines_an_unrelated_passage(shipped):
    question = "Who keeps the bees?"
    assert shipped.candidates(question, CONTEXT, min_score=0.1)
    assert not shipped.candidates(question, "Boil the rice for ten minutes.", min_score=0.1)


def test_it_still_has_the_f1_that_it_was_saved_with(shipped, real_data):
    some = read_examples(real_data("squad/dev-v1.1.json"), need_answers=True)[::20]
    recorded = json.loads((_shipped.FOLDER / "shipped" / "metrics.json").read_text())["scores"]["dev"]["f1"]
    got = shipped.answer_batch([(one.question, one.context) for one in some])
    assert score_answers(some, got)["f1"] == pytest.approx(recorded, abs=4)  # A twentieth of dev.


def test_saved_as_a_run_folder_it_answers_alike_and_replaces_nothing(shipped, tmp_path):
    shipped.save(tmp_path / "run")
    assert answers(qa_models.load(tmp_path / "run")) == EXPECTED
    with pytest.raises(ValueError, match="not empty"):
        shipped.save(tmp_path / "run")


def test_fine_tuning_starts_from_its_weights(shipped, tmp_path):
    config = dataclasses.replace(
        squad.PRESETS["fine-tune"],
        init_from="shipped",
        train_file="data/samples/questions.csv",
        steps=1,
    )
    squad.train(config, tmp_path)
    assert answers(qa_models.load(tmp_path)) == EXPECTED


def test_other_vectors_are_refused_with_what_to_put_where():
    with pytest.raises(ValueError, match=r"all-MiniLM-L6-v2.*model\.safetensors"):
        qa_models.load(vectors="data/samples/vectors.txt")


def test_it_is_under_ten_megabytes():
    assert sum(path.stat().st_size for path in _shipped.FOLDER.iterdir()) < 10**7
