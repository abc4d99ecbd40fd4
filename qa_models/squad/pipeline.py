"""The training examples, tokenised once and dealt into batches."""

import collections
import dataclasses
import logging
from collections.abc import Sequence

import numpy as np

from qa_models.errors import InputError
from qa_models.inputs.examples import Example
from qa_models.inputs.vectors import WordVectors
from qa_models.squad import encoding
from qa_models.squad.config import SquadConfig
from qa_models.squad.features import CASE, OVERLAP, Text, describe
from qa_models.squad.tokens import Tokens, tokenize
from qa_models.training import batches
from qa_models.training.batches import Batch

_logger = logging.getLogger(__name__)

_MAX_CONTEXT_TOKENS = 766  # Longer passages are always cropped to this, which bounds memory.


@dataclasses.dataclass(frozen=True, slots=True)
class _Item:
    """One question. `span` is its answer's first and last token, inclusive."""

    question: Text
    context: Text
    span: tuple[int, int]
    neighbours: list[Text]  # The passages of its article, its own among them.


class TrainingSet:
    """Makes an epoch's batches."""

    def __init__(self, examples: Sequence[Example], vectors: WordVectors, config: SquadConfig):
        self._vectors, self._config = vectors, config
        self._items = _tokenize_all(examples, config.cut_context)
        contexts = [min(len(item.context.words), _MAX_CONTEXT_TOKENS) for item in self._items]
        questions = [len(item.question.words) for item in self._items]
        self._lengths = np.array([contexts, questions])

    def plan(self, rng: np.random.Generator) -> list[np.ndarray]:
        """Deals examples whose passages and questions are both of like length into batches."""
        return batches.plan(self._lengths, self._config.batch_size, rng, per_doubling=4)

    def collate(self, indices: np.ndarray, rng: np.random.Generator) -> Batch:
        """Returns the batch of these examples. Each adds its two cross-entropies to the mean."""
        config = self._config
        length = config.crop_tokens if rng.random() < config.crop_share else _MAX_CONTEXT_TOKENS
        length = min(length, self._lengths[0, indices].max())
        pairs, spans = zip(*(self._draw(self._items[i], length, rng) for i in indices), strict=True)
        question_length = batches.padded_length(self._lengths[1, indices].max())
        inputs = encoding.to_inputs(pairs, self._vectors, question_length)
        caseless = rng.random(len(pairs)) < config.caseless_share
        inputs["context_features"][caseless, :, CASE] = 0
        inputs["question_features"][caseless, :, CASE] = 0
        nowhere = (inputs["context"].shape[1],) * 2
        targets = np.array([span or nowhere for span in spans], np.int32)
        return Batch(inputs, targets, np.full(targets.shape, 1 / len(pairs), np.float32))

    def _draw(
        self, item: _Item, length: int, rng: np.random.Generator
    ) -> tuple[encoding.Pair, tuple[int, int] | None]:
        """Returns an example cropped to `length`, and its span, which is None for a distractor."""
        context, span = item.context, item.span
        distractor = _distractor(item, rng) if rng.random() < self._config.distractors else None
        pair = encoding.pair(distractor or context, item.question)
        overlap = pair.context_features[:, OVERLAP]
        kept = crop(distractor or context, overlap, None if distractor else span, length, rng)
        pair = pair._replace(
            context=[pair.context[i] for i in kept], context_features=pair.context_features[kept]
        )
        first, last = np.searchsorted(kept, span, side="right") - 1
        return pair, None if distractor else (first, last)


def crop(
    context: Text,
    overlap: np.ndarray,
    span: tuple[int, int] | None,
    length: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Returns the places of at most `length` tokens, in order.

    The answer's sentences come first, and then, by chance, those that look most like the question.
    Sentences that no reader would mistake for the answer cost time and teach little.
    """
    places, sentences = np.arange(len(context.words)), context.sentences
    if len(places) <= length:
        return places
    priority = overlap + rng.gumbel(scale=0.5, size=sentences[-1] + 1)[sentences]
    if span:
        first, last = sentences[list(span)]
        priority[sentences == first - 1] += 0.7  # Pronouns point back to it.
        own = (first <= sentences) & (sentences <= last)
        distance = np.maximum(span[0] - places, places - span[1]).clip(0)
        priority[own] = 1e9 - distance[own]
    return np.sort(np.argsort(-priority, kind="stable")[:length])


def _distractor(item: _Item, rng: np.random.Generator) -> Text | None:
    """Returns another passage of the article, unless the one drawn might hold the answer."""
    other = item.neighbours[rng.integers(len(item.neighbours))]
    answer = item.context.keys[0, item.span[0] : item.span[1] + 1]
    return None if np.isin(answer, other.keys[0]).all() else other


def _tokenize_all(examples: Sequence[Example], cut: int | None) -> list[_Item]:
    passages: dict[str, tuple[Tokens, Text]] = {}
    articles: dict[str, list[Text]] = collections.defaultdict(list)
    items, widened = [], 0
    for example in examples:
        if example.context not in passages:
            tokens = tokenize(example.context)
            text = describe(tokens, slice(cut))
            passages[example.context] = dataclasses.replace(tokens, words=text.words), text
            articles[example.group].append(text)
        tokens, text = passages[example.context]
        answer = example.answers[0]
        assert answer.start is not None
        start = answer.start + len(answer.text) - len(answer.text.lstrip())
        end = answer.start + len(answer.text.rstrip())
        first, last = tokens.covering(start, end)
        if (tokens.starts[first], tokens.ends[last]) != (start, end):
            widened += 1
        if last < len(text.words):
            question = encoding.read_question(example.question)
            items.append(_Item(question, text, (first, last), articles[example.group] or [text]))
    if widened:
        _logger.info("Answers widened to whole words: %d.", widened)
    if not items:
        raise InputError(f"Every answer lies past the first {cut} tokens. Raise cut_context.")
    if left_out := len(examples) - len(items):
        _logger.warning("Left out of training, as the answer lies past the cut: %d.", left_out)
    return items
