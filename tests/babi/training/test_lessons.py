"""Forms and kinds of names are learned from the stories alone."""

import dataclasses
import itertools

import pytest

from qa_models import babi
from qa_models.babi.answering.screening import Screening
from qa_models.babi.data.generator import generate
from qa_models.babi.data.sources import load_data
from qa_models.babi.text.tokens import tokenize
from qa_models.babi.training.lessons import learn_forms
from qa_models.inputs.examples import Example, Reference

PEOPLE, THINGS = {"Ada", "Bruno", "Carla", "Dev"}, {"kettle", "lamp", "violin"}
PLACES = {"attic", "barn", "cellar", "library", "orchard", "studio"}


@pytest.mark.parametrize(
    "task, kinds",
    [
        (1, [PEOPLE, PLACES]),
        (2, [PEOPLE, PLACES, THINGS]),  # No question or answer has a person.
        (4, [PLACES]),  # The directions swap and are asked about, but which one it is matters.
        (6, [PEOPLE, PLACES]),  # Questions have places that their stories lack.
        (7, [PEOPLE, PLACES, THINGS]),  # Only people are asked about.
    ],
)
def test_names_are_told_from_verbs_and_directions(task, kinds):
    found = learn_forms([generate(task, "train", 900)]).kinds
    assert sorted(map(sorted, found)) == sorted(map(sorted, kinds))


def test_a_name_that_answers_spell_otherwise_is_one_name():
    animals = {"mice": "mouse", "geese": "goose", "oxen": "ox", "sheep": "sheep"}
    examples = [
        Example(
            "",
            "Who lost?",
            f"Then {a} beat {b}. It is a {animals[a]}. " * 2,
            (Reference(animals[b]),),
            group,
        )
        for a, b in itertools.permutations(animals, 2)
        for group in "abcdefg"
    ]
    assert learn_forms([examples]).answered_as == {"mice": "mouse", "geese": "goose", "oxen": "ox"}


def test_an_underscore_is_a_word_like_any_other():
    blanks = [
        dataclasses.replace(one, question="Ada is in the _?") for one in generate(1, "train", 50)
    ]
    assert not Screening(learn_forms([blanks]), "Ada is in the _?", "Ada ran to the barn.").doubt


def test_free_text_has_no_forms():
    stories = [f"We had rain {'and more ' * count}today." for count in range(30)]
    assert learn_forms([[Example("", "What?", s, (Reference("rain"),)) for s in stories]]) is None


def test_a_run_keeps_the_forms_of_the_one_that_it_starts_from():
    own = [
        Example("", "Where is Ada?", "Ada swam to the barn.", (Reference("barn"),), g) for g in "ab"
    ]
    forms = learn_forms([own], learn_forms([generate(1, "train", 100)]))
    for verb in "ran", "swam":
        assert not Screening(forms, "Where is Zed?", f"Zed {verb} to the moon.").doubt


def test_only_our_own_presets_keep_forms():
    keeping = [name for name, config in babi.PRESETS.items() if config.forms]
    assert keeping == ["attention", "memory", "joint"]


@pytest.mark.slow
def test_each_of_babis_tasks_admits_its_own_held_out_questions(real_data):
    settings = {"data_dir": str(real_data("babi").parent), "score_test": False}
    splits = load_data(dataclasses.replace(babi.PRESETS["joint"], **settings)).splits
    for task, examples in splits["train"].items():
        forms = learn_forms([examples])
        for one in splits["validation"][task]:
            assert Screening(forms, one.question, one.context).fits(tokenize(one.answers[0].text))
