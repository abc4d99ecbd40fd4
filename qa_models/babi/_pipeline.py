"""Examples to ids, and ids to padded batches of a few shapes. Training and answering share it."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from qa_models.babi import _tokens
from qa_models.babi._tokens import BOS, EOS, PAD, UNKNOWN, Vocabulary
from qa_models.inputs._examples import Example
from qa_models.training._job import Batch

# XLA takes seconds to compile a shape, so a bucket has to save this share of the work.
_WORTH_A_BUCKET = 0.12
_MOST_BUCKETS = 4


@dataclasses.dataclass(frozen=True, slots=True, eq=False)
class Story:
    """A question with its statements, as ids.

    Attributes:
        question: The question's tokens.
        words: The statements' tokens, end to end.
        lengths: How many tokens each statement has.
    """

    question: np.ndarray
    words: np.ndarray
    lengths: np.ndarray

    @property
    def tokens(self) -> np.ndarray:
        """The report's input, without its markers."""
        return np.concatenate([self.question, self.words])

    def shape(self, encoder: str) -> tuple[int, int]:
        """Returns the steps that an encoder takes over the story, and the tokens in a step."""
        if encoder == "words":
            return len(self.question) + len(self.words) + 2, 1
        return len(self.lengths), max(len(self.question), int(self.lengths.max()))


class StoryEncoder:
    """Turns text into `Story`s. Make one for each lot of texts: it remembers their sentences.

    Attributes:
        unknown: The words met so far that the vocabulary lacks, in order.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._seen: dict[tuple[str, str], list[int]] = {}
        self.unknown: dict[str, None] = {}

    def __call__(self, question: str, context: str) -> Story:
        statements = [self._ids(context[a:b], ".") for a, b in _tokens.sentence_spans(context)]
        return Story(
            question=np.array(self._ids(question, "?"), np.int32),
            words=np.fromiter(itertools.chain.from_iterable(statements), np.int32),
            lengths=np.fromiter(map(len, statements), np.int32),
        )

    def _ids(self, text: str, stop: str) -> list[int]:
        if (text, stop) not in self._seen:
            words = _tokens.sentence_tokens(text, stop)
            ids = self._seen[text, stop] = [self._vocabulary.id(word) for word in words]
            self.unknown.update((w, None) for w, i in zip(words, ids, strict=True) if i == UNKNOWN)
        return self._seen[text, stop]


def input_tokens(question: str, context: str) -> list[str]:
    """Returns the question's tokens and then the statements', as the encoder reads them."""
    tokens = _tokens.sentence_tokens(question, "?")
    for start, end in _tokens.sentence_spans(context):
        tokens += _tokens.sentence_tokens(context[start:end])
    return tokens


def target_tokens(example: Example, objective: str) -> list[str]:
    """Returns what the decoder should write between BOS and EOS."""
    if objective == "reverse":
        return input_tokens(example.question, example.context)[::-1]
    return _tokens.tokenize(example.answers[0].text)


def build_vocabulary(examples: Iterable[Example], start: Vocabulary | None = None) -> Vocabulary:
    """Returns the examples' tokens, after those of the vocabulary to start from."""
    questions, statements, answers = set(), set(), set()
    for example in examples:
        questions.add(example.question)
        statements.update(example.context[a:b] for a, b in _tokens.sentence_spans(example.context))
        answers.update(answer.text for answer in example.answers[:1])
    written = [_tokens.tokenize(answer) for answer in answers]
    words = itertools.chain(
        *(_tokens.sentence_tokens(question, "?") for question in questions),
        *map(_tokens.sentence_tokens, statements),
        *written,
    )
    return (start or Vocabulary()).extended(words, max(map(len, written), default=1))


def pad_stories(
    stories: Sequence[Story], encoder: str, shape: tuple[int, int] | None = None
) -> dict[str, np.ndarray]:
    """Returns the encoder's inputs, padded to `shape` or else to the largest story's."""
    steps, width = shape or np.max([story.shape(encoder) for story in stories], axis=0)
    if encoder == "words":
        return {"words": _pad([np.r_[BOS, story.tokens, EOS] for story in stories], steps)}
    sentences = np.full((len(stories), steps, width), PAD, np.int32)
    for rows, story in zip(sentences, stories, strict=True):
        rows[: len(story.lengths)][np.arange(width) < story.lengths[:, None]] = story.words
    return {"question": _pad([story.question for story in stories], width), "sentences": sentences}


def batches_by_size(stories: Sequence[Story], encoder: str, tokens: int) -> Iterator[list[int]]:
    """Yields the stories' indices in batches that pad to at most `tokens`, or hold one story."""
    shapes = [story.shape(encoder) for story in stories]
    batch: list[int] = []
    widest = 0
    for index in sorted(range(len(stories)), key=shapes.__getitem__):
        steps, width = shapes[index]
        if batch and (len(batch) + 1) * steps * max(widest, width) > tokens:
            yield batch
            batch, widest = [], 0
        batch.append(index)
        widest = max(widest, width)
    if batch:
        yield batch


def bucket_edges(lengths: np.ndarray) -> np.ndarray:
    """Returns a few lengths to pad to, in rising order. Each is added for the padding it saves."""
    values, counts = np.unique(lengths, return_counts=True)

    def work(edges: np.ndarray) -> int:
        return int(edges[np.searchsorted(edges, values)] @ counts)

    edges = values[-1:]
    while len(edges) < _MOST_BUCKETS:
        best = min((np.union1d(edges, [value]) for value in values), key=work)
        if work(best) > (1 - _WORTH_A_BUCKET) * work(edges):
            break
        edges = best
    return edges


class TrainingSet:
    """The training examples, encoded once, and dealt into batches with one shape a bucket."""

    def __init__(
        self,
        examples: Sequence[Example],
        vocabulary: Vocabulary,
        *,
        encoder: str,
        objective: str,
        batch_size: int,
    ) -> None:
        encode = StoryEncoder(vocabulary)
        self.stories = [encode(example.question, example.context) for example in examples]
        self._targets = [
            np.array([BOS, *map(vocabulary.id, target_tokens(example, objective)), EOS], np.int32)
            for example in examples
        ]
        self._encoder = encoder
        self._batch_size = min(batch_size, len(examples))
        steps, widths = np.array([story.shape(encoder) for story in self.stories]).T
        self._edges = bucket_edges(steps)
        self._buckets = np.searchsorted(self._edges, steps)
        self._width = int(widths.max())
        self._target_steps = None if objective == "reverse" else max(map(len, self._targets))

    def plan(self, rng: np.random.Generator) -> list[np.ndarray]:
        """Deals an epoch. A few examples come twice, as a short batch is one more shape."""
        count = len(self.stories)
        order = np.resize(rng.permutation(count), count + -count % self._batch_size)
        order = order[np.argsort(self._buckets[order], kind="stable")]
        return list(rng.permutation(order.reshape(-1, self._batch_size)))

    def collate(self, indices: np.ndarray, rng: np.random.Generator) -> Batch:
        """Returns a teacher-forced batch, whose loss is the mean over its target tokens."""
        steps = int(self._edges[self._buckets[indices].max()])
        inputs = pad_stories(
            [self.stories[i] for i in indices], self._encoder, (steps, self._width)
        )
        targets = _pad([self._targets[i] for i in indices], self._target_steps or steps)
        weights = (targets != PAD).astype(np.float32)
        targets[targets == PAD] = EOS
        # The decoder's first input is the input's last token.
        inputs["previous"] = np.pad(targets[:, :-1], ((0, 0), (1, 0)), constant_values=EOS)
        return Batch(inputs, targets, weights / weights.sum())


def _pad(rows: Sequence[np.ndarray], length: int) -> np.ndarray:
    padded = np.full((len(rows), length), PAD, np.int32)
    for into, row in zip(padded, rows, strict=True):
        into[: len(row)] = row
    return padded
