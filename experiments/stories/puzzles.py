"""Stories in the forms of bAbI's tasks 4 and 14 to 20, of any length and not always settled."""

import itertools
import random

from experiments.stories.words import ANIMALS, COLORS, GOES, PEOPLE, PLACES, SHAPES, SIZED, THINGS
from experiments.stories.world import Told

_COMPASS = {"north": (0, 1), "south": (0, -1), "east": (1, 0), "west": (-1, 0)}
_SIDES = {"above": (0, 1), "below": (0, -1), "to the right of": (1, 0), "to the left of": (-1, 0)}
_TIMES = ("yesterday", "this morning", "this afternoon", "this evening")
_MOTIVES = {"tired": "bedroom", "hungry": "kitchen", "thirsty": "kitchen", "bored": "garden"}

_Steps = dict[tuple[str, str], str]  # Which way the second lies from the first.


def _grid(
    rng: random.Random, names: list[str], ways: dict[str, tuple[int, int]], link: str
) -> tuple[list[str], _Steps]:
    """Sets each name beside an earlier one, and tells of it from either side."""
    opposite = {a: b for a in ways for b in ways if ways[a] == (-ways[b][0], -ways[b][1])}
    spots, steps, statements = {names[0]: (0, 0)}, {}, []
    for name in names[1:]:
        free = [
            (old, way, spot)
            for old, (x, y) in spots.items()
            for way, (dx, dy) in ways.items()
            if (spot := (x + dx, y + dy)) not in spots.values()
        ]
        old, way, spots[name] = rng.choice(free)
        steps[old, name], steps[name, old] = way, opposite[way]
        start, end = rng.sample([old, name], 2)
        statements.append(f"The {end} is {steps[start, end]}{link} the {start}.")
    rng.shuffle(statements)
    return statements, steps


def _routes(steps: _Steps) -> dict[tuple[str, str], list[str]]:
    """Returns the ways of one step or two."""
    pairs = itertools.permutations(steps, 2)
    two = {(a, d): [steps[a, b], steps[c, d]] for (a, b), (c, d) in pairs if b == c and a != d}
    return {ends: [way] for ends, way in steps.items()} | two


def maps(rng: random.Random) -> Told:
    places = rng.sample(PLACES, rng.choice((2, 3, 3, 4, 5, 6)))
    statements, steps = _grid(rng, places, _COMPASS, " of")
    if rng.random() < 0.5:
        return statements, [
            (f"How do you go from the {start} to the {end}?", ",".join(way[0] for way in route))
            for (start, end), route in _routes(steps).items()
            for _ in range(len(route) ** 2)
        ]
    answers = {}
    for place, way in itertools.product(places, _COMPASS):
        answers[f"What is {way} of the {place}?"] = answers[f"What is the {place} {way} of?"] = ""
    for (start, end), way in steps.items():
        answers[f"What is {way} of the {start}?"] = end
        answers[f"What is the {end} {way} of?"] = start
    return statements, list(answers.items())


def positions(rng: random.Random) -> Told:
    statements, steps = _grid(rng, rng.sample(SHAPES, rng.choice((2, 3, 3, 3, 4, 5))), _SIDES, "")
    return statements, [
        (f"Is the {end} {side} the {start}?", "yes" if side in route else "no")
        for (start, end), route in _routes(steps).items()
        for side in (*_SIDES, *route, *route)
    ]


def sizes(rng: random.Random) -> Told:
    things = rng.sample(SIZED, rng.choice((2, 3, 3, 4, 4, 5)))  # The biggest is first.
    pairs = [*itertools.combinations(things, 2), *itertools.pairwise(things)]
    facts = list(dict.fromkeys(rng.choices(pairs, k=len(things) + rng.randint(-1, 1))))
    statements = [
        rng.choice(
            (f"The {big} is bigger than the {small}.", f"The {small} fits inside the {big}.")
        )
        for big, small in facts
    ]
    bigger = set(facts)
    for _ in things:
        bigger |= {(a, d) for a, b in bigger for c, d in bigger if b == c}
    questions = []
    for a, b in itertools.permutations(things, 2):
        answer = "yes" if (a, b) in bigger else "no" if (b, a) in bigger else ""
        questions += [(f"Is the {a} bigger than the {b}?", answer)]
        questions += [(f"Does the {b} fit in the {a}?", answer)]
    return statements, questions


def fears(rng: random.Random) -> Told:
    animals = rng.sample(list(ANIMALS), rng.randint(2, 5))
    if rng.random() < 0.4:  # These are the hard ones, whose plural is another word.
        animals = rng.sample(["cat", "mouse", "wolf", "sheep"], 4)
    feared = {
        animal: rng.choice([other for other in animals if other != animal])
        for animal in rng.sample(animals, rng.randint(1, len(animals)))
    }
    kinds = {name: rng.choice(animals) for name in rng.sample(PEOPLE, rng.randint(1, 4))}
    statements = [f"{ANIMALS[a].title()} are afraid of {ANIMALS[b]}." for a, b in feared.items()]
    statements += [_is_a(name, kind) for name, kind in kinds.items()]
    rng.shuffle(statements)
    return statements, [(f"What is {n} afraid of?", feared.get(k, "")) for n, k in kinds.items()]


def colors(rng: random.Random) -> Told:
    animals = rng.sample([*ANIMALS, "frog", "lion", "rhino", "swan"], rng.randint(1, 4))
    color = {animal: rng.choice(COLORS) for animal in animals}
    kinds = {name: rng.choice(animals) for name in rng.sample(PEOPLE, rng.randint(1, 5))}
    seen = rng.sample(list(kinds), rng.randint(1, max(1, len(kinds) - 1)))
    statements = [_is_a(name, kind) for name, kind in kinds.items() if rng.random() < 0.95]
    told = {name: kind for name, kind in kinds.items() if _is_a(name, kind) in statements}
    statements += [f"{name} is {color[kinds[name]]}." for name in seen]
    rng.shuffle(statements)
    known = {told[name] for name in seen if name in told}
    return statements, [
        (f"What color is {name}?", color[kind] if name in seen or told.get(name) in known else "")
        for name, kind in kinds.items()
        for _ in range(1 if name in seen else 3)
    ]


def times(rng: random.Random) -> Told:
    statements, questions = [], []
    clock = rng.choice((_TIMES, _TIMES, _TIMES, ("yesterday", "today")))
    for person in rng.sample(PEOPLE, rng.choice((1, 1, 2, 3))):
        hours = sorted(rng.sample(clock, rng.randint(1, len(clock))), key=clock.index)
        places = rng.sample(PLACES, len(hours))
        for time, place in zip(hours, places, strict=True):
            went = f"{person} {rng.choice(GOES)} the {place}"
            statements.append(rng.choice((f"{time.capitalize()} {went}.", f"{went} {time}.")))
        questions.append((f"Where is {person}?", places[-1]))
        for last, place in itertools.pairwise(["", *places]):
            questions.append((f"Where was {person} before the {place}?", last))
    rng.shuffle(statements)
    return statements, questions


def motives(rng: random.Random) -> Told:
    people, threads, questions = rng.sample(PEOPLE, rng.randint(1, 3)), [], []
    for person in people:
        motive = rng.choice([*_MOTIVES, ""])
        place, thing = rng.choice(PLACES), rng.choice(THINGS)
        took = f"{rng.choice(('got', 'grabbed', 'took', 'picked up'))} the {thing}"
        deeds = {
            f"{person} {rng.choice(GOES)} the {place}.": f"Why did {person} go to the {place}?",
            f"{person} {took}{rng.choice(('', ' there'))}.": f"Why did {person} get the {thing}?",
        }
        done = [deed for deed in deeds if rng.random() < 0.6]
        threads.append([f"{person} is {motive}."] * bool(motive) + done)
        questions += [(deeds[deed], motive) for deed in done]
        if not done or not motive:
            questions.append((f"Where will {person} go?", _MOTIVES.get(motive, "")))
    turns = [thread for thread in threads for _ in thread]
    rng.shuffle(turns)
    return [thread.pop(0) for thread in turns], questions


def _is_a(name: str, animal: str) -> str:
    return f"{name} is {'an' if animal[0] in 'aeiou' else 'a'} {animal}."
