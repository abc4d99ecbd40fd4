"""Stories in which people move, take, drop and give things, and are said not to be somewhere.

The world holds only what a reader of the story knows. A question that the story does not settle has
the empty answer. One whose answer is a matter of opinion is not asked.
"""

import dataclasses
import itertools
import random
from collections.abc import Callable, Iterator

from experiments.stories.words import GOES, PEOPLE, PLACES, THINGS

Question = tuple[str, str]
Told = tuple[list[str], list[Question]]  # Statements, and what can be asked after them.

_GOES = (*GOES, "went to", "walked to", "ran to")
_TAKES = ("got", "grabbed", "took", "picked up")
_DROPS = ("dropped", "discarded", "left", "put down")
_GIVES = ("gave", "handed", "passed")
_THEN = ("Then", "After that", "Afterwards", "Following that")
_DENIALS = ("is not in", "is no longer in", "did not go to", "never went to")
_COUNTS = ("none", "one", "two", "three", "four", "five")
_LENGTHS = (1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 8, 9, 10, 12, 15)


@dataclasses.dataclass(eq=False)
class _Spot:
    """Where someone or something is. It is `vague` if only a far-fetched inference would tell."""

    among: tuple[str, ...] = ()
    not_in: tuple[str, ...] = ()
    vague: bool = False

    @property
    def place(self) -> str:
        return self.among[0] if len(self.among) == 1 else ""


class World:
    """A story, told as it is made. `handling` says how often things change hands."""

    def __init__(self, rng: random.Random, handling: float, hoarding: bool) -> None:
        self.rng, length = rng, rng.choice(_LENGTHS)
        self.people = rng.sample(PEOPLE, rng.randint(1, 2 + length // 2))
        self.places = rng.sample(PLACES, rng.randint(3, 4 + length // 2))
        self.things = rng.sample(THINGS, rng.randint(1, min(2 + length // 2, len(THINGS))))
        self.pronouns = {person: rng.choice(("he", "she")) for person in self.people}
        self.spots: dict[str, _Spot] = {}  # Of people, and of things that no one holds.
        self.holders: dict[str, str] = {}  # By thing, in the order of taking.
        self.trails: dict[str, list[str]] = {}  # An empty place is a gap in the trail.
        self.gifts: list[tuple[str, str, str]] = []
        self.subjects: list[str] = []  # Whom a pronoun may stand for.
        self.together = False
        self.statements: list[str] = []
        weights = {self.move: 3.0, self.take: 2 * handling, self.drop: handling}
        weights |= {self.give: handling, self.lie: 0.2, self.deny: 0.7, self.hedge: 0.2}
        weights |= {self.move_two: 0.4, self.follow: 1.0}
        if hoarding:  # Or else hardly anyone would come to hold more than two things.
            self.people, self.things = self.people[: rng.randint(1, 2)], list(THINGS)
            weights[self.take] *= 4
        for event in weights:  # Most stories have only a few kinds of event.
            weights[event] *= rng.choice((0.05, 1, 1, 2))
        while len(self.statements) < length:
            (event,) = rng.choices(list(weights), list(weights.values()))
            if statement := event():
                self.statements.append(f"{statement}.")

    def load(self, person: str) -> list[str]:
        return [thing for thing, holder in self.holders.items() if holder == person]

    def spot(self, name: str) -> _Spot:
        return self.spots.setdefault(self.holders.get(name, name), _Spot())

    def _put(self, name: str, spot: _Spot) -> None:
        self.spots[name] = spot
        for moved in (name, *self.load(name)):
            self._track(moved)

    def _track(self, name: str) -> None:
        trail, place = self.trails.setdefault(name, []), self.spot(name).place
        if trail[-1:] != [place]:
            trail.append(place)

    def _said(self, person: str, predicate: str) -> str:
        self.subjects, self.together = [person], False
        then = bool(self.statements) and self.rng.random() < 0.1
        opening = self.rng.choice(("Then ", "Then ", "Later ")) if then else ""
        return f"{opening}{person} {predicate}"

    def _go(self, *people: str) -> str:
        here = self.spot(people[0]).place
        place = self.rng.choice([place for place in self.places if place != here])
        for person in people:
            self._put(person, _Spot((place,)))
        return place

    def move(self) -> str:
        person, roll = self.rng.choice(self.people), self.rng.random()
        place = self._go(person)
        if roll < 0.2:
            return self._said(person, f"is in the {place}" + " now" * (roll < 0.03))
        again = " again" * (roll > 0.8 and self.trails[person].count(place) > 1)
        return self._said(person, f"{self.rng.choice(_GOES)} the {place}{again}")

    def move_two(self) -> str | None:
        if len(self.people) < 2:
            return None
        self.subjects, self.together = self.rng.sample(self.people, 2), True
        place = self._go(*self.subjects)
        return f"{' and '.join(self.subjects)} {self.rng.choice(_GOES)} the {place}"

    def follow(self) -> str | None:
        """After a gift, "he" may be either of the two, so neither's place is known."""
        if not self.subjects:
            return None
        pronoun = "they" if self.together else self.pronouns[self.subjects[0]]
        place = self._go(*self.subjects)
        if len(self.subjects) > 1 and not self.together:
            for person in self.subjects:
                self._put(person, _Spot())
                for name in (person, *self.load(person)):
                    self.trails[name] = [""]
        return f"{self.rng.choice(_THEN)} {pronoun} {self.rng.choice(_GOES)} the {place}"

    def deny(self) -> str | None:
        person, denial = self.rng.choice(self.people), self.rng.choice(_DENIALS)
        spot = self.spot(person)
        place = self.rng.choice(
            spot.among if spot.among and self.rng.random() < 0.5 else self.places
        )
        if spot.vague or (place == spot.place and not denial.startswith("is")):
            return None
        if place == spot.place:
            self._put(person, _Spot(not_in=(place,)))
        elif not spot.place:
            among = tuple(other for other in spot.among if other != place)
            spot.vague = True  # What was dropped there may or may not share the news.
            self._put(person, _Spot(among, (*spot.not_in, place)))
        return self._said(person, f"{denial} the {place}")

    def hedge(self) -> str:
        person, among = self.rng.choice(self.people), tuple(self.rng.sample(self.places, 2))
        self._put(person, _Spot(among))
        return self._said(person, "is either in the {} or the {}".format(*among))

    def lie(self) -> str | None:
        thing, place = self.rng.choice(self.things), self.rng.choice(self.places)
        if thing in self.holders:
            return None
        self._put(thing, _Spot((place,)))
        self.subjects = []
        return f"The {thing} is in the {place}"

    def take(self) -> str | None:
        person, thing = self.rng.choice(self.people), self.rng.choice(self.things)
        if self.holders.get(thing) == person or (thing in self.holders and self.rng.random() < 0.9):
            return None
        if thing in self.trails:
            self._meet(self.spot(person), self.spot(thing))
        return self._said(person, f"{self.rng.choice(_TAKES)} {self._hand(thing, person, 0.3)}")

    def drop(self) -> str | None:
        person, thing = self.rng.choice(self.people), self.rng.choice(self.things)
        if not (person := self._owner(thing, person)):
            return None
        self.holders.pop(thing, None)
        self._put(thing, self.spot(person))
        there = " there" * (self.rng.random() < 0.25)
        return self._said(person, f"{self.rng.choice(_DROPS)} the {thing}{there}")

    def give(self) -> str | None:
        receiver, thing = self.rng.choice(self.people), self.rng.choice(self.things)
        giver = self._owner(thing, self.rng.choice(self.people))
        if not giver or giver == receiver:
            return None
        if receiver not in self.spots and self.spot(giver).place:
            self._put(receiver, _Spot(self.spot(giver).among))
        self._meet(self.spot(giver), self.spot(receiver))
        self.gifts.append((giver, thing, receiver))
        given = f"{self.rng.choice(_GIVES)} {self._hand(thing, receiver, 0)} to {receiver}"
        statement = self._said(giver, given)
        self.subjects.append(receiver)
        return statement

    def _owner(self, thing: str, anyone: str) -> str:
        """Someone may have had a thing since before the story began."""
        unheard_of = thing not in self.trails and self.rng.random() < 0.4
        return self.holders.get(thing, anyone if unheard_of else "")

    def _hand(self, thing: str, person: str, there: float) -> str:
        self.holders.pop(thing, None)
        self.holders[thing] = person
        self._track(thing)
        return f"the {thing}" + " there" * (self.rng.random() < there)

    def _meet(self, first: _Spot, second: _Spot) -> None:
        for one, other in (first, second), (second, first):
            one.vague |= not one.place and bool(other.among or other.vague)


def whereabouts(world: World) -> Iterator[Question]:
    for name in {**world.spots, **world.holders}:
        if not world.spot(name).vague:
            yield f"Where is {_called(name)}?", world.spot(name).place


def presence(world: World) -> Iterator[Question]:
    for person, spot in world.spots.items():
        if person in world.people and not spot.vague:
            been = [place for place in world.trails.get(person, ()) if place]
            for place in (*spot.among, *spot.not_in, *been[-2:], world.rng.choice(world.places)):
                answer = "no" if spot.among or place in spot.not_in else ""
                if place in spot.among:
                    answer = "yes" if spot.place else "maybe"
                yield f"Is {person} in the {place}?", answer


def loads(world: World) -> Iterator[Question]:
    for person in world.people:
        load = world.load(person)
        for _ in range(1 + len(load) ** 2):  # Large loads are rare.
            count, listed = "", ""  # It is taught to give up where it has not learned to count.
            if len(load) < len(_COUNTS):
                count, listed = _COUNTS[len(load)], ",".join(load) or "nothing"
            yield f"How many objects is {person} carrying?", count
            yield f"What is {person} carrying?", listed


def gifts(world: World) -> Iterator[Question]:
    answers = {f"Who has the {thing}?": world.holders.get(thing, "") for thing in world.things}
    anyone, anything = world.rng.choice, world.rng.choice(world.things)
    unmade = anyone(world.people), anything, anyone(world.people)
    for gift in (unmade, *world.gifts):
        giver, thing, receiver = gift
        asked = {
            f"Who gave the {thing}?": giver,
            f"Who gave the {thing} to {receiver}?": giver,
            f"Who received the {thing}?": receiver,
            f"Who did {giver} give the {thing} to?": receiver,
            f"What did {giver} give to {receiver}?": thing,
        }
        if giver != receiver:
            answers |= dict.fromkeys(asked, "") if gift is unmade else asked
    yield from answers.items()


def trails(world: World) -> Iterator[Question]:
    for name, trail in world.trails.items():
        before = {place: last for last, place in itertools.pairwise(["", *trail]) if place}
        for place, last in before.items():
            if last or not any(trail[: len(trail) - 1 - trail[::-1].index(place)]):
                yield f"Where was {_called(name)} before the {place}?", last


def teller(
    ask: Callable[[World], Iterator[Question]], handling: float, hoarders: float = 0.02
) -> Callable[[random.Random], Told]:
    """Returns a teller of stories with one family of questions."""

    def tell(rng: random.Random) -> Told:
        world = World(rng, handling * rng.choice((0.3, 1, 2)), rng.random() < hoarders)
        return world.statements, list(ask(world))

    return tell


def _called(name: str) -> str:
    return name if name in PEOPLE else f"the {name}"
