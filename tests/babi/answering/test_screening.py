"""What a model with forms reads, and what it turns away. Each holds in swapped letters too."""

import dataclasses
import functools
import types

import pytest

from experiments.babi_tasks import swap_letters
from qa_models.babi.answering.screening import UNSETTLED, Screening
from qa_models.babi.data.generator import generate
from qa_models.babi.training.lessons import learn_forms
from qa_models.inputs.examples import Reference


@functools.cache
def forms_in(spell):
    def respelled(one):
        texts = {"question": spell(one.question), "context": spell(one.context)}
        return dataclasses.replace(one, **texts, answers=(Reference(spell(one.answers[0].text)),))

    tasks = [generate(task, "train", 300) for task in (1, 2, 6, 8)]
    plural = {"context": "Ada took the lamps.", "question": "What does Ada have?"}
    tasks[-1].append(dataclasses.replace(tasks[-1][0], **plural, answers=(Reference("lamps"),)))
    return learn_forms([list(map(respelled, task)) for task in tasks])


@pytest.fixture(params=[str, swap_letters], ids=["English", "swapped"])
def language(request):
    spell = request.param
    return types.SimpleNamespace(
        spell=spell, screen=lambda *pair: Screening(forms_in(spell), *map(spell, pair))
    )


@pytest.mark.parametrize(
    "story, question, quoted",
    [
        ("Ada ran to the barn. Noah flew to Paris.", "Where is Ada?", "Noah flew to Paris."),
        ("Ada ran to the barn.", "Who is in the barn?", "Who is in the barn?"),
        ("Ada, Dev ran to the barn.", "Where is Dev?", "Ada, Dev ran to the barn."),
        ("Ada ran to the barn. Ada took the lamp.", "Where is Ada?", "Ada took the lamp."),
        ("Ada ran to the shop. Ada left the shop.", "Where is the shop?", "Ada left the shop."),
        ("tom ran to the gym. tom never ran to the spa.", "Where is tom?", "tom never"),
        ("Tom never ran to the spa. Ada ran to the gym.", "Where is Ada?", "Tom never"),
        ("Ada ran to the barn quickly.", "Where is Ada?", "barn quickly"),
        ("Ada ran to the shop at noon.", "Where is Ada?", "shop at noon"),
        ("Christopher ran to the barn.", "Where is Christina?", "Christina"),
        ("Ada ran to the barn. Ada took the card.", "Where is the car?", "car"),
    ],
)
def test_the_note_quotes_what_it_was_not_taught(language, story, question, quoted):
    screening = language.screen(question, story)
    assert repr(language.spell(quoted)) in screening.doubt
    assert not screening.fits([language.spell("barn")])


def test_the_note_shows_the_nearest_form(language):
    doubt = language.screen("Where is Ada?", "Ada hurried into the barn.").doubt
    assert language.spell("hurried to the") in doubt.partition("The nearest form")[2]


def test_an_answer_must_be_of_the_kind_and_as_near_as_in_training(language):
    story = "Ada ran to the barn. Ada took the lamp. Dev ran to the attic."
    screening = language.screen("Where is the lamp?", story)
    answers = "barn", "attic", "cellar", "Ada", "barn barn", ",", "yes", ""
    assert [one for one in answers if screening.fits(language.spell(one).split())] == ["barn"]


def test_a_question_may_name_a_new_place_only_where_training_did(language):
    assert not language.screen("Is Ada in the spa?", "Ada ran to the barn.").doubt
    doubt = language.screen("Is Zed in the barn?", "Ada ran to the barn.").doubt
    assert doubt.startswith("The story cannot answer this") and doubt != UNSETTLED


@pytest.mark.parametrize(
    "first, second",
    [("living room", "dining room"), ("playground", "playgroup"), ("King's Arms", "tool-shed")],
)
def test_known_names_stand_in_for_new_ones_which_come_back_whole(language, first, second):
    story = f"christina ran to the {first}\nchristopher ran to the {second}!"
    screening = language.screen("where is christina", story)
    question, *statements = screening.sentences
    people, places = ([words[place] for words in statements] for place in (0, 4))
    assert not screening.doubt and question[2] == people[0] != people[1]
    assert {word.casefold() for word in people + places} <= set(forms_in(language.spell).kind_of)
    assert screening.restored(places) == [language.spell(first), language.spell(second)]


def test_a_name_is_the_same_with_an_ending_that_training_showed(language):
    screening = language.screen("Where is the key?", "Ada ran to the barn. Ada took the keys.")
    assert not screening.doubt and screening.sentences[0][3] == screening.sentences[2][3]


def test_a_long_name_is_taken_whole_if_it_comes_up_twice(language):
    story = "Ada ran to the barn. Ada took the big red ball."
    assert not language.screen("Where is the big red ball?", story).doubt


def test_more_new_names_than_known_ones_stay_apart():
    names = [f"Guest{number}" for number in range(9)]
    story = " ".join(f"{name} ran to the barn." for name in names)
    screening = Screening(forms_in(str), "Where is Guest8?", story)
    assert screening.restored(words[0] for words in screening.sentences[1:]) == names
