"""Finds the kinds of names in training stories, such as people and places, with no word list."""

import collections
from collections.abc import Iterable, Sequence
from typing import NamedTuple

Words = tuple[str, ...]

_FEWEST = 3  # Two words that swap, such as "left" and "right", are seldom names.
_SHORT = 3  # Statements. Longer stories are hardly ever told twice.


class WordedExample(NamedTuple):
    """A training example as tokens. Those of its answer are in lower case."""

    question: Words
    statements: Sequence[Words]
    answer: Words


def find_kinds(
    tasks: Iterable[Sequence[WordedExample]], known: Iterable[Iterable[str]] = ()
) -> list[set[str]]:
    """Returns the sets of names that can take each other's places, in lower case.

    Words are of a class if two statements differ in nothing else. A class is one of names if
    questions or answers use it, and which of its words they use does not matter. Names that are
    never asked about are told by their capitals, or by an article that goes before two classes.
    """
    classes, names, capitalized = [], [set(kind) for kind in known], []
    for examples in tasks:
        statements = {words for example in examples for words in example.statements}
        own = _classes(statements)
        classes += own
        swapping = set().union(*own)
        names += [words for words in own if _is_arbitrary(words, swapping, examples)]
        names += _after_articles(own, statements)
        common = {word for words in statements for word in words if not word[0].isupper()}
        capitalized += [words for words in own if common.isdisjoint(words)]
    found = set().union(*names)
    if all(map(found.isdisjoint, capitalized)):
        found.update(*capitalized)
    return [kind for kind in _merged([*names, *classes]) if kind & found]


def _classes(statements: Iterable[Words]) -> list[set[str]]:
    fillers = collections.defaultdict(set)
    for words in statements:
        for place, word in enumerate(words):
            if word[0].isalnum():
                fillers[words[:place], word[0].isupper(), words[place + 1 :]].add(word.casefold())
    swapping = (words for words in fillers.values() if len(words) > 1)
    return [words for words in _merged(swapping) if len(words) >= _FEWEST]


def _is_arbitrary(words: set[str], swapping: set[str], examples: Sequence[WordedExample]) -> bool:
    """Whether the words are asked about, and few of them mean anything by themselves.

    One does if a story with another in its place has another answer. So does "south", which picks
    an answer out of a story that has only "north".
    """
    asked = words & {word.casefold() for one in examples for word in (*one.question, *one.answer)}
    if len(asked) < _FEWEST:
        return False
    meaningful: set[str] = set()
    outcomes: dict[Words, dict[str, Words]] = collections.defaultdict(dict)
    for question, statements, answer in examples:
        text = [word.casefold() for one in (question, *statements) for word in one]
        told = set(text[len(question) :])
        if swapping.intersection(answer, told):
            meaningful |= words.intersection(text) - told
        for word in words.intersection(text) if len(statements) <= _SHORT else ():
            outcomes[_without(word, text)][word] = _without(word, answer)
    meaningful.update(*(seen for seen in outcomes.values() if len(set(seen.values())) > 1))
    return len(meaningful) <= len(asked) / 2


def _without(word: str, words: Iterable[str]) -> Words:
    return tuple("" if one == word else one for one in words)


def _after_articles(classes: list[set[str]], statements: Iterable[Words]) -> list[set[str]]:
    numbers = {word: number for number, words in enumerate(classes) for word in words}
    following = collections.defaultdict(set)
    for words in statements:
        for first, second in zip(map(str.casefold, words), words[1:], strict=False):
            if first not in numbers and second in numbers:
                following[first].add(numbers[second])
    return [classes[number] for seen in following.values() if len(seen) > 1 for number in seen]


def _merged(groups: Iterable[Iterable[str]]) -> list[set[str]]:
    """Joins the groups that share a word."""
    owners: dict[str, set[str]] = {}
    for group in map(set, groups):
        met = {id(owners[word]): owners[word] for word in group if word in owners}
        whole = max(met.values(), key=len, default=set())
        new = group.union(*(one for one in met.values() if one is not whole))
        whole |= new
        owners |= dict.fromkeys(new, whole)
    return list({id(whole): whole for whole in owners.values()}.values())
