"""Finds the words that a task uses as arbitrary names, from its training stories alone."""

import collections
from collections.abc import Sequence

import numpy as np

from qa_models.babi.text.stories import Story


def find_names(stories: Sequence[Story], answers: Sequence[np.ndarray]) -> set[int]:
    """Returns the stems that can be swapped for one another without changing what a story shows.

    Such a stem turns up in questions or answers, but only ever when the story has it. Two
    statements differ in nothing but that stem and another of its kind. And no two stories show that
    swapping it changes the answer.

    Args:
        stories: One task's training stories.
        answers: The stems of each one's answer.
    """
    asked: set[int] = set()
    from_elsewhere: set[int] = set()
    statements: set[tuple[int, ...]] = set()
    for story, answer in zip(stories, answers, strict=True):
        stems = story.stems[story.cells].tolist()
        question, told = stems[: len(story.question)], stems[len(story.question) :]
        wanted = {*question, *answer.tolist()}
        asked |= wanted
        from_elsewhere |= wanted.difference(told)
        ends = story.lengths.cumsum().tolist()
        statements.update(tuple(told[a:b]) for a, b in zip([0, *ends], ends, strict=False))

    free = asked - from_elsewhere
    free -= _deciding(free, stories, answers)
    fillers = collections.defaultdict(set)
    for statement in statements:
        for place, stem in enumerate(statement):
            if stem in free:
                fillers[statement[:place], statement[place + 1 :]].add(stem)
    return {stem for stems in fillers.values() if len(stems) > 1 for stem in stems}


def asked_untold(stories: Sequence[Story]) -> set[int]:
    """Returns the stems that some question has and its story lacks."""
    found: set[int] = set()
    for story in stories:
        stems, asked = story.stems[story.cells].tolist(), len(story.question)
        found |= set(stems[:asked]).difference(stems[asked:])
    return found


def _deciding(stems: set[int], stories: Sequence[Story], answers: Sequence[np.ndarray]) -> set[int]:
    """Returns those stems for which a story with another in their place has another answer."""

    def blanked(sequence: np.ndarray, stem: int) -> int:
        return hash(np.where(sequence == stem, -1, sequence).tobytes())

    alike: dict[int, dict[int, int]] = collections.defaultdict(dict)
    for story, answer in zip(stories, answers, strict=True):
        text = story.stems[story.cells]
        for stem in stems.intersection(story.stems.tolist()):
            alike[blanked(text, stem)][stem] = blanked(answer, stem)
    return {
        stem for outcomes in alike.values() if len(set(outcomes.values())) > 1 for stem in outcomes
    }
