"""Finds the names of two words that a task uses, such as "red square", from its stories alone."""

import collections
import functools
import itertools
from collections.abc import Iterator, Sequence

from qa_models.babi.text.tokens import sentence_spans, sentence_tokens, tokenize
from qa_models.inputs.examples import Example

_Words = tuple[str, ...]


def find_phrases(examples: Sequence[Example]) -> set[str]:
    """Returns the pairs of words that stand for one thing, in lower case.

    Questions use such a pair, but only ever when the story has it. Two statements differ in nothing
    but that pair and another pair or word of its kind, with which it shares no word. Its first word
    never stands alone. And no answer has one of its words, since the decoder copies single words.
    """

    @functools.cache
    def statement(text: str) -> tuple[_Words, set[_Words]]:
        words = tuple(sentence_tokens(text.casefold()))
        return words, {words[run] for run in _runs(words)}

    asked: set[_Words] = set()
    from_elsewhere: set[_Words] = set()
    answered: set[str] = set()
    statements: set[_Words] = set()
    for example in examples:
        told = [statement(example.context[a:b]) for a, b in sentence_spans(example.context)]
        question = tuple(tokenize(example.question.casefold()))
        wanted = {question[run] for run in _runs(question)}
        asked |= wanted
        from_elsewhere |= {one for one in wanted if not any(one in runs for _, runs in told)}
        answered.update(*(tokenize(answer.text.casefold()) for answer in example.answers))
        statements.update(words for words, _ in told)

    free = {run for run in asked - from_elsewhere if answered.isdisjoint(run)}
    fillers = collections.defaultdict(set)
    for words in statements:
        for run in _runs(words):
            if words[run] in free:
                fillers[words[: run.start], words[run.stop :]].add(words[run])
    pairs = {
        pair
        for others in fillers.values()
        for pair in others
        if len(pair) == 2 and any(map(set(pair).isdisjoint, others))
    }
    neighbours = {pair for words in statements for pair in itertools.pairwise(words)}
    alone = {first for first, _ in neighbours - pairs}
    return {" ".join(pair) for pair in pairs if pair[0] not in alone}


def _runs(words: _Words) -> Iterator[slice]:
    """Yields the place of each word, and of each pair of neighbours."""
    for length in 1, 2:
        for start in range(len(words) - length + 1):
            yield slice(start, start + length)
