"""The training examples, tokenised once, and varied each time that they are drawn."""

import collections
import dataclasses
import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qa_models.errors import InputError
from qa_models.inputs.examples import Example, Reference
from qa_models.squad.config import SquadConfig
from qa_models.squad.text import encoding
from qa_models.squad.text.features import Text, describe, join, names_and_numbers, trait
from qa_models.squad.text.tokens import Tokens, tokenize
from qa_models.squad.training.passage_search import PassageSearch
from qa_models.squad.training.restyle import as_query, restyle

TokenSpan = tuple[int, int]  # A first and a last token, inclusive.

_HITS = 6  # A distractor is one of this many passages that search finds.
_JOINED_HITS = 3  # A passage is joined to those of this many that lack the answer.


class Lesson(NamedTuple):
    """A teacher's logits for a passage's tokens, `(2, tokens)`, and their share of the target."""

    logits: np.ndarray
    weight: float


class Item(NamedTuple):
    """A question and a passage.

    Attributes:
        question: The question.
        context: The passage.
        span: The answer's first and last token, or None if the passage has no answer.
        example: Where both came from. None if the passage is a distractor.
        lesson: What a teacher made of just this text, if one has read it.
    """

    question: Text
    context: Text
    span: TokenSpan | None
    example: Example | None
    lesson: Lesson | None = None


class TrainingSet:
    """The questions to train on.

    Args:
        examples: The questions.
        config: Says how they are varied.
        whole: How many of the last ones are to keep their passages as they are.
        logits: A teacher's, for each question. Its best answer labels one that has no label.

    Attributes:
        items: Each question with its own passage.
        varied: How many of those, from the first, may be varied or left out of an epoch.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        config: SquadConfig,
        whole: int = 0,
        logits: Sequence[np.ndarray] = (),
    ) -> None:
        self._config = config
        self._articles: dict[str, list[Text]] = collections.defaultdict(list)
        self.items: list[Item] = []
        passages: dict[str, tuple[Tokens, Text]] = {}
        self.varied = 0
        for number, example in enumerate(examples):
            varies = number < len(examples) - whole
            if example.context not in passages:
                passages[example.context] = _read(example.context, config.cut_context)
                if varies:
                    self._articles[example.group].append(passages[example.context][1])
            (tokens, context), lesson = passages[example.context], None
            if logits:
                lesson = Lesson(logits[number][:, : len(context.words)], config.teacher_weight)
                if not (example.answers or example.unanswerable):
                    example = _labelled(example, tokens, lesson.logits, config)
                    lesson = lesson._replace(weight=1.0)
            if item := _item(example, tokens, context):
                self.items.append(item._replace(lesson=lesson))
                self.varied += varies
        if not self.items:
            cut = config.cut_context
            raise InputError(
                f"Every answer lies past the first {cut} tokens. Raise cut_context."
                if cut
                else "No answer is in its context."
            )

    def epoch(self, rng: np.random.Generator) -> np.ndarray:
        """Returns the indices of an epoch's items: as many each time, in their order."""
        unanswerable = [index for index in range(self.varied) if self.items[index].span is None]
        spare = round(len(unanswerable) * (1 - self._config.unanswerable_kept))
        every = np.arange(len(self.items))
        return np.delete(every, rng.choice(unanswerable, spare, replace=False)) if spare else every

    def draw(self, index: int, rng: np.random.Generator) -> Item:
        """Returns an item, which may be varied in its passage and in how its question is typed."""
        item, config = self.items[index], self._config
        if index >= self.varied:
            return item
        item = self._varied(item, rng)
        if config.query_share and rng.random() < config.query_share:
            query = as_query(_written(item.question.words, item.question), rng)
            return item._replace(question=encoding.read_question(query), lesson=None)
        return item

    def _varied(self, item: Item, rng: np.random.Generator) -> Item:
        """Returns it as it is, with a wrong passage, as a near miss, among others, or restyled."""
        config = self._config
        assert item.example is not None
        if rng.random() < config.distractors and (other := self._distractor(item, rng)):
            return Item(item.question, other, None, None)
        if config.near_misses and rng.random() < config.near_misses:
            return self._near_miss(item, rng)
        if config.joined_share and rng.random() < config.joined_share:
            return self._joined(item, rng)
        if config.restyle_share and rng.random() < config.restyle_share:
            example = restyle(item.example, rng)
            question = item.question if example.question == item.example.question else None
            return _item(example, *_read(example.context, config.cut_context), question) or item
        return item

    @functools.cached_property
    def _search(self) -> PassageSearch:
        return PassageSearch(
            [passage for article in self._articles.values() for passage in article]
        )

    def _distractor(self, item: Item, rng: np.random.Generator) -> Text | None:
        """Returns another passage, unless the one drawn might hold the answer."""
        if item.span is None or item.example is None:
            return None
        if self._config.search_distractors and rng.random() < self._config.search_distractors:
            passages = self._search.best(item.question, _HITS)
        else:
            passages = self._articles[item.example.group]
        if not passages:
            return None
        other = passages[rng.integers(len(passages))]
        return None if _may_hold(other, item.context, item.span) else other

    def _near_miss(self, item: Item, rng: np.random.Generator) -> Item:
        """Swaps a name or a number that the passage shares for a like one that it lacks."""
        assert item.example is not None
        passages = self._articles[item.example.group]
        other = passages[rng.integers(len(passages))]
        shared = _among(item.question.lowers, item.context.lowers)
        absent = ~_among(other.stems, item.context.stems)
        own, others = names_and_numbers(item.question) * shared, names_and_numbers(other) * absent
        if not (places := np.flatnonzero(_among(own, others[others > 0]))).size:
            return item
        words, place = list(item.question.words), rng.choice(places)
        words[place] = other.words[rng.choice(np.flatnonzero(others == own[place]))]
        question = encoding.read_question(_written(words, item.question))
        return Item(question, item.context, None, None)

    def _joined(self, item: Item, rng: np.random.Generator) -> Item:
        """Puts the passage among others that look as if they had the answer, as on a long page."""
        if item.span is None:
            return item
        hits = self._search.best(item.question, _JOINED_HITS)
        others = [hit for hit in hits if not _may_hold(hit, item.context, item.span)]
        place = rng.integers(len(others) + 1)
        shift = sum(len(other.words) for other in others[:place])
        context = join([*others[:place], item.context, *others[place:]])
        span = item.span[0] + shift, item.span[1] + shift
        return Item(item.question, context, span, item.example)


def _written(words: Sequence[str], like: Text) -> str:
    """Returns words as one string, spaced as a text's are."""
    spaces = np.where(trait(like, "spaced"), " ", "")
    return "".join(map(str.__add__, spaces, words)).lstrip()


def _among(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Is `np.isin`, which is several times slower on arrays as short as these."""
    return (values[:, None] == others).any(axis=1)


def _may_hold(other: Text, context: Text, span: TokenSpan) -> bool:
    """Whether another passage has every word of an answer."""
    return bool(_among(context.lowers[span[0] : span[1] + 1], other.lowers).all())


def _read(context: str, cut: int | None) -> tuple[Tokens, Text]:
    tokens = tokenize(context)
    text = describe(tokens, slice(cut))
    return dataclasses.replace(tokens, words=text.words), text  # Keeps one copy of the words.


def _labelled(example: Example, tokens: Tokens, logits: np.ndarray, config: SquadConfig) -> Example:
    """Gives an example the likeliest span as its answer, or none if that is likelier."""
    start, end = logits.astype(np.float32)
    longest = config.max_answer_tokens
    ends = np.append(end, np.full(longest - 1, -np.inf))
    scores = start[:, None] + np.lib.stride_tricks.sliding_window_view(ends, longest)
    first, more = np.unravel_index(scores.argmax(), scores.shape)
    if config.no_answer and scores.max() < 0:
        return dataclasses.replace(example, unanswerable=True)
    begin, stop = int(tokens.starts[first]), int(tokens.ends[first + more])
    return dataclasses.replace(example, answers=(Reference(example.context[begin:stop], begin),))


def _item(
    example: Example, tokens: Tokens, context: Text, question: Text | None = None
) -> Item | None:
    """Returns None if the answer has no token among those that are read."""
    span = None
    if not example.unanswerable:
        text, start = example.answers[0].text, example.answers[0].start
        assert start is not None
        span = tokens.covering(start, start + len(text))
        if not span[0] <= span[1] < len(context.words):
            return None
    return Item(question or encoding.read_question(example.question), context, span, example)
