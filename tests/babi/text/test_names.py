"""What a model does with names: those of two words, those it never saw, and those left untold."""

import dataclasses
import itertools

import pytest

import qa_models
from qa_models import babi
from qa_models.babi import BabiConfig
from qa_models.babi.data.generator import generate
from qa_models.babi.text.phrases import find_phrases
from qa_models.babi.text.stories import StoryEncoder
from qa_models.babi.training import pipeline
from qa_models.inputs.examples import Example, Reference

THINGS = "red ball", "red cube", "green cone", "ring"


def shelves(answer="yes"):
    return [
        Example("", f"Is the {b} below the {a}?", f"The {a} is on the {b}.", (Reference(answer),))
        for a, b in itertools.permutations(THINGS, 2)
    ]


def vocabulary_of(tasks, **settings):
    vocabulary = pipeline.build_vocabulary(itertools.chain(*tasks))
    return pipeline.StoryBatches(tasks, vocabulary, BabiConfig(**settings)).vocabulary_with_names()


def test_a_pair_that_stands_for_one_thing_is_a_phrase():
    assert find_phrases(shelves()) == {"red ball", "red cube", "green cone"}
    assert find_phrases(shelves(answer="cone")) == {"red ball", "red cube"}
    assert not any(find_phrases(generate(task, "train", 100)) for task in range(1, 9))


def test_a_pair_whose_first_word_also_stands_alone_is_no_phrase():
    alone = Example("", "Who won?", "Green won.", (Reference("yes"),))
    assert find_phrases([*shelves(), alone]) == {"red ball", "red cube"}


def test_a_phrase_is_one_token_with_one_cell_in_any_case():
    vocabulary = pipeline.build_vocabulary(shelves()).extended(find_phrases(shelves()), [])
    story = StoryEncoder(vocabulary)("Green cone?", "Red ball, red cube, green cone.")
    words = [vocabulary.words[index] for index in story.words[::2]]
    assert words == ["red ball", "red cube", "green cone"]
    assert story.cells[0] == story.cells[6] and len(set(story.cells[2::2])) == 3


@pytest.mark.parametrize(
    ("question", "untold"),
    [
        ("Where is Ada?", ()),
        ("Where is Dev?", ("Dev",)),
        ("where is dev", ("dev",)),
        ("Where is Priya?", ()),
        ("Where is Omar?", ("Omar",)),
        ("where is omar", ("omar",)),
        ("Where's Ada now?", ()),
        ("Tell me where Priya is.", ()),
        ("Is Omar with Ada?", ("Omar",)),
        ("Is Ada in the cellar?", ()),  # Training asked about places that its stories lacked.
    ],
)
def test_whom_a_question_is_about_must_be_in_the_story(question, untold):
    tasks = [generate(1, "train", 100), generate(6, "train", 100)]
    vocabulary = vocabulary_of(tasks, encoder="sentences", attention=True)
    story = StoryEncoder(vocabulary)(question, "Ada went to the barn. Priya went to the attic.")
    assert story.untold == untold


def test_new_names_that_begin_alike_are_different_people():
    encode = StoryEncoder(vocabulary_of([generate(1, "train", 100)], encoder="memory"))
    story = encode("Where is Christina?", "Christopher went to the barn. Tigers met a tiger.")
    assert story.untold == ("Christina",)
    assert {"Christina", "Christopher", "Tigers"} <= {*story.unseen}
    assert "tiger" not in story.unseen


def test_the_reports_networks_learn_no_names_and_so_always_answer():
    vocabulary = vocabulary_of([generate(1, "train", 100)])
    assert (vocabulary.names, vocabulary.subjects) == ((), ())
    assert StoryEncoder(vocabulary)("Where is Omar?", "Ada went to the barn.").untold == ()


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["memory", "attention"])
def test_a_saved_model_follows_new_names_and_abstains_on_a_stranger(preset, tmp_path):
    config = dataclasses.replace(babi.PRESETS[preset], source="sample", score_test=False)
    babi.train(config, tmp_path)
    model, story = qa_models.load(tmp_path), "Priya ran to the Art Museum. Omar ran to the barn."
    pairs = [(f"Where is {name}?", story) for name in ("Priya", "Omar", "Ada")]
    new, known, stranger = model.answer_batch(pairs)
    assert (new.text, known.text, stranger.text) == ("Art Museum", "barn", "")
    assert stranger.notes[0] == "The story cannot answer this, since it never mentions 'Ada'."
    assert model.candidates(*pairs[2]) == []
    assert model.answer(*pairs[2], min_score=0).text
    untaught = model.answer("Where is Omar?", "Omar flew to Paris.")
    assert not untaught.text and "'Omar flew to Paris.'" in untaught.notes[0]
