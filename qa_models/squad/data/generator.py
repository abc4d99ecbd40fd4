"""Invented passages with questions, to train on where SQuAD cannot be had.

A passage states five facts about one subject, in any order, and each fact has a question. So a
reader that ignores the question gets one answer in five at best. Two more facts go unstated, and
their questions are the unanswerable ones.
"""

import random
from collections.abc import Callable

from qa_models.inputs.examples import Example, Reference

_TRAIN_PASSAGES = 800
_DEV_PASSAGES = 100
_FACTS_A_PASSAGE = 5

_SYLLABLES = "ba bel cor da dun el fen gal hal is jor ka lin mar nor ol pel ras sel tor ul ven yar"
_GOODS = "amber barley cheese copper flax glass honey leather paper rope salt silk timber wool"
_GRADES = "cheap coarse dark fine pale rare"

# For each kind of subject: the kind of answer, the ways to state the fact, and the ways to ask.
_FACTS = {
    "town": [
        ("person", "{s} was founded by {a}.|{a} founded the town.",
         "Who founded {s}?|By whom was {s} founded?"),
        ("person", "The mayor is {a}.|{a} serves as its mayor.",
         "Who is the mayor of {s}?|Who serves as mayor in {s}?"),
        ("year", "Its bridge was built in {a}.|In {a} the town built a bridge.",
         "When was the bridge of {s} built?|In what year did {s} build a bridge?"),
        ("year", "A fire destroyed the market in {a}.|In {a} there was a great fire.",
         "When was the fire in {s}?|In what year did {s} have a fire?"),
        ("number", "{s} has {a} houses.|There are {a} houses in the town.",
         "How many houses does {s} have?|How many houses are in {s}?"),
        ("goods", "The town exports {a}.|{s} exports {a} to its neighbours.",
         "What does {s} export?|Which goods are the exports of {s}?"),
        ("place", "A road leads north to {a}.|{a} lies at the end of the north road.",
         "Where does the north road from {s} lead?|Which place is north of {s}?"),
    ],
    "ship": [
        ("person", "The {s} was designed by {a}.|{a} designed the ship.",
         "Who designed the {s}?|By whom was the {s} designed?"),
        ("person", "Her captain was {a}.|{a} sailed as her captain.",
         "Who was the captain of the {s}?|Which captain sailed the {s}?"),
        ("year", "She was launched in {a}.|In {a} the {s} was launched.",
         "When was the {s} launched?|In what year was the {s} launched?"),
        ("number", "The ship had a crew of {a}.|A crew of {a} worked on board.",
         "How large was the crew of the {s}?|How many were in the crew of the {s}?"),
        ("goods", "She carried {a}.|The {s} carried {a} on most voyages.",
         "What did the {s} carry?|Which goods were carried by the {s}?"),
        ("place", "Her home port was {a}.|{a} was the home port of the {s}.",
         "Where was the home port of the {s}?|Which port was home to the {s}?"),
        ("place", "The ship sank near {a}.|A storm near {a} sank her.",
         "Where did the {s} sink?|Near which place did the {s} sink?"),
    ],
    "painter": [
        ("place", "{s} was born in {a}.|The painter was born at {a}.",
         "Where was {s} born?|In which town was {s} born?"),
        ("place", "{s} retired to {a}.|{a} is where the painter retired.",
         "Where did {s} retire?|To which town did {s} retire?"),
        ("person", "{s} married {a}.|{a} married the painter.",
         "Whom did {s} marry?|Who married {s}?"),
        ("person", "The painter was taught by {a}.|{a} taught {s} to draw.",
         "Who taught {s}?|By whom was {s} taught?"),
        ("year", "The first exhibition opened in {a}.|In {a} {s} held an exhibition.",
         "When was the exhibition of {s}?|In what year did {s} hold an exhibition?"),
        ("year", "{s} won a medal in {a}.|A medal followed in {a}.",
         "When did {s} win a medal?|In what year was {s} given a medal?"),
        ("number", "{s} left {a} portraits.|In all, {a} portraits survive.",
         "How many portraits did {s} paint?|How many portraits by {s} are there?"),
    ],
}  # fmt: skip


def generate(*, unanswerable: bool = False) -> tuple[list[Example], list[Example]]:
    """Returns `(train, dev)`, the same at every call. They share no passage."""
    rng = random.Random(0)
    passages = [
        [example for example in _passage(number, rng) if unanswerable or example.answers]
        for number in range(_TRAIN_PASSAGES + _DEV_PASSAGES)
    ]
    return (
        [example for passage in passages[:_TRAIN_PASSAGES] for example in passage],
        [example for passage in passages[_TRAIN_PASSAGES:] for example in passage],
    )


def _passage(number: int, rng: random.Random) -> list[Example]:
    def name() -> str:
        return "".join(rng.choices(_SYLLABLES.split(), k=3)).capitalize()

    invent: dict[str, Callable[[], str]] = {
        "person": lambda: f"{name()} {name()}",
        "place": name,
        "year": lambda: str(rng.randint(1600, 1950)),
        "number": lambda: str(rng.randint(12, 900)),
        "goods": lambda: f"{rng.choice(_GRADES.split())} {rng.choice(_GOODS.split())}",
    }
    kind, subject = rng.choice(list(_FACTS)), name()
    context = f"{subject} is the name of a {kind}."
    asked: list[tuple[str, tuple[Reference, ...]]] = []
    stated = rng.sample(_FACTS[kind], _FACTS_A_PASSAGE)
    for answer_kind, statements, questions in stated:
        answer = invent[answer_kind]()
        before, after = rng.choice(statements.split("|")).replace("{s}", subject).split("{a}")
        context += f" {before}"
        question = rng.choice(questions.split("|")).replace("{s}", subject)
        asked.append((question, (Reference(answer, len(context)),)))
        context += answer + after
    for *_, questions in (fact for fact in _FACTS[kind] if fact not in stated):
        asked.append((questions.split("|")[number % 2].replace("{s}", subject), ()))
    return [
        Example(f"{number}-{index}", question, context, answers, subject, not answers)
        for index, (question, answers) in enumerate(asked)
    ]
