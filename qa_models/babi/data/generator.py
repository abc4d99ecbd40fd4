"""Stories in the manner of bAbI's first eight tasks, for when the real ones cannot be had."""

import dataclasses
import random
from collections.abc import Callable, Iterator

from qa_models.inputs.examples import Example, Reference

_PEOPLE = ("Ada", "Bruno", "Carla", "Dev")
_PLACES = ("attic", "barn", "cellar", "library", "orchard", "studio")
_THINGS = ("kettle", "lamp", "violin")
_COUNTS = ("none", "one", "two", "three")
_OPPOSITES = (("north", "south"), ("south", "north"), ("east", "west"), ("west", "east"))
_QUESTIONS_A_STORY = 5

Question = tuple[str, str]


@dataclasses.dataclass
class _World:
    """People who walk about and carry things, and what a reader of their story knows."""

    rng: random.Random
    places: dict[str, str] = dataclasses.field(default_factory=dict)
    carriers: dict[str, str] = dataclasses.field(default_factory=dict)
    trails: dict[str, list[str]] = dataclasses.field(default_factory=dict)  # By thing.
    receivers: dict[str, str] = dataclasses.field(default_factory=dict)  # By thing.
    handlers: list[str] = dataclasses.field(default_factory=list)

    def load(self, person: str) -> list[str]:
        """Returns what someone carries, in the order of taking it."""
        return [thing for thing, carrier in self.carriers.items() if carrier == person]

    def walk(self) -> str:
        """Moves someone, and tells of it."""
        person = self.rng.choice(_PEOPLE)
        place = self.rng.choice([place for place in _PLACES if place != self.places.get(person)])
        self.places[person] = place
        for thing in self.load(person):
            self.trails[thing].append(place)
        return f"{person} {self.rng.choice(('walked', 'ran', 'hurried'))} to the {place}."

    def act(self) -> str:
        """Has someone take, leave or hand over a thing where that can be, else walk."""
        person, thing = self.rng.choice(_PEOPLE), self.rng.choice(_THINGS)
        here = self.places.get(person)
        if here is None or self.rng.random() < 0.2:
            return self.walk()
        if thing not in self.carriers and self.trails.setdefault(thing, [here])[-1] == here:
            self.carriers[thing] = person
            self.handlers.append(person)
            return f"{person} {self.rng.choice(('took', 'lifted'))} the {thing}."
        if self.carriers.get(thing) != person:
            return self.walk()
        del self.carriers[thing]
        others = [
            other for other, place in self.places.items() if place == here and other != person
        ]
        if not others:
            return f"{person} left the {thing}."
        other = self.carriers[thing] = self.receivers[thing] = self.rng.choice(others)
        self.handlers.append(other)
        return f"{person} handed the {thing} to {other}."


def _where_is_someone(world: _World) -> Iterator[Question]:
    return ((f"Where is {person}?", place) for person, place in world.places.items())


def _where_is_something(world: _World) -> Iterator[Question]:
    return ((f"Where is the {thing}?", trail[-1]) for thing, trail in world.trails.items())


def _where_was_it_before(world: _World) -> Iterator[Question]:
    for thing, trail in world.trails.items():
        if len(trail) > 1:
            yield f"Where was the {thing} before the {trail[-1]}?", trail[-2]


def _who_received_it(world: _World) -> Iterator[Question]:
    return ((f"Who last received the {thing}?", who) for thing, who in world.receivers.items())


def _is_someone_there(world: _World) -> Iterator[Question]:
    for person, place in world.places.items():
        elsewhere = world.rng.choice([other for other in _PLACES if other != place])
        yield f"Is {person} in the {place}?", "yes"
        yield f"Is {person} in the {elsewhere}?", "no"


def _how_many_things(world: _World) -> Iterator[Question]:
    for person in world.handlers:
        yield f"How many things does {person} have?", _COUNTS[len(world.load(person))]


def _which_things(world: _World) -> Iterator[Question]:
    for person in world.handlers:
        yield f"What does {person} have?", ",".join(world.load(person)) or "nothing"


Story = Iterator[tuple[list[str], Question]]


def _events(
    event: Callable[[_World], str], ask: Callable[[_World], Iterator[Question]]
) -> Callable[[random.Random], Story]:
    """Returns a teller of stories that asks, when it can, after every second event."""

    def tell(rng: random.Random) -> Story:
        world, statements, asked = _World(rng), [], 0
        while asked < _QUESTIONS_A_STORY:
            statements += [event(world), event(world)]
            if questions := list(ask(world)):
                asked += 1
                yield statements, rng.choice(questions)

    return tell


def _map(rng: random.Random) -> Story:
    middle, *ends = rng.sample(_PLACES, 3)
    facts = list(zip(ends, rng.sample(_OPPOSITES, 2), strict=True))
    end, (side, opposite) = rng.choice(facts)
    questions = [
        (f"What lies {side} of the {middle}?", end),
        (f"What lies {opposite} of the {end}?", middle),
    ]
    statements = [f"The {place} lies {way} of the {middle}." for place, (way, _) in facts]
    yield statements, rng.choice(questions)


_TELLERS = {
    1: _events(_World.walk, _where_is_someone),
    2: _events(_World.act, _where_is_something),
    3: _events(_World.act, _where_was_it_before),
    4: _map,
    5: _events(_World.act, _who_received_it),
    6: _events(_World.walk, _is_someone_there),
    7: _events(_World.act, _how_many_things),
    8: _events(_World.act, _which_things),
}
TASKS = tuple(_TELLERS)


def generate(task: int, split: str, questions: int) -> list[Example]:
    """Returns a task's questions, which are the same every time and differ between splits."""
    rng = random.Random(f"{task} {split}")
    examples: list[Example] = []
    story = 0
    while len(examples) < questions:
        story += 1
        for number, (statements, (question, answer)) in enumerate(_TELLERS[task](rng), 1):
            context = "\n".join(statements)
            answers = (Reference(answer),)
            examples.append(Example(f"{story}-{number}", question, context, answers, str(story)))
    return examples[:questions]
