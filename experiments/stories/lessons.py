"""The generated questions that `stories` learns from, beside bAbI's."""

import random
from collections.abc import Callable

from experiments.stories import puzzles, world
from experiments.stories.words import PEOPLE, SHAPES, SIZED, THINGS
from qa_models.inputs.examples import Example, Reference

_UNSETTLED = 0.15  # The share of questions that have no answer, at most.
_SUBJECTS = (*PEOPLE, *THINGS, *SIZED, *SHAPES)

# Each is numbered as a task, after bAbI's, and has a teller and a number of training questions.
LESSONS: dict[int, tuple[Callable[[random.Random], world.Told], int]] = {
    21: (world.teller(world.whereabouts, 1.0), 36_000),
    22: (world.teller(world.presence, 0.4), 18_000),
    23: (world.teller(world.loads, 3.0, hoarders=0.4), 20_000),
    24: (world.teller(world.gifts, 3.0), 11_000),
    25: (world.teller(world.trails, 0.8), 14_000),
    26: (puzzles.maps, 9_000),
    27: (puzzles.positions, 4_000),
    28: (puzzles.sizes, 6_000),
    29: (puzzles.fears, 8_000),
    30: (puzzles.colors, 4_000),
    31: (puzzles.times, 4_000),
    32: (puzzles.motives, 2_000),
}


def generate(lesson: int, split: str, count: int) -> list[Example]:
    """Returns a lesson's questions, one a story. They are the same every time."""
    rng, (tell, _) = random.Random(f"{lesson} {split}"), LESSONS[lesson]
    examples: list[Example] = []
    unsettled = 0
    while len(examples) < count:
        statements, questions = tell(rng)
        if not statements or not questions:
            continue
        (question, answer), story = rng.choice(questions), "\n".join(statements)
        # The forms turn away a question about a stranger, so the network need not learn to.
        stranger = any(name in question and name not in story for name in _SUBJECTS)
        if stranger or (not answer and unsettled >= _UNSETTLED * len(examples)):
            continue
        unsettled += not answer
        name = f"{lesson}-{len(examples)}"
        examples.append(Example(name, question, story, (Reference(answer),), name))
    return examples
