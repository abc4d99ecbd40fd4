"""Examples to a vocabulary, targets and training batches of a few shapes."""

import dataclasses
import functools
import itertools
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from qa_models.babi.config import BabiConfig
from qa_models.babi.text.layouts import LAYOUTS, pad
from qa_models.babi.text.names import asked_untold, find_names
from qa_models.babi.text.stories import StoryEncoder, target_tokens
from qa_models.babi.text.tokens import BOS, EOS, Vocabulary, sentence_spans, sentence_tokens
from qa_models.inputs.examples import Example
from qa_models.training.batches import Batch

# XLA takes seconds to compile a shape: as long as some 300,000 encoder steps of one example.
_STEPS_A_SHAPE = 300_000
_MOST_SHAPES = 4
_MOST_BUCKETS = 12  # Where nothing is compiled, and a bucket only keeps like lengths together.


def build_vocabulary(examples: Iterable[Example], start: Vocabulary | None = None) -> Vocabulary:
    """Returns the examples' tokens, after those of the vocabulary to start from."""
    questions: set[str] = set()
    statements: set[str] = set()
    answers: set[str] = set()
    for example in examples:
        questions.add(example.question)
        statements.update(example.context[a:b] for a, b in sentence_spans(example.context))
        answers.update(answer.text for answer in example.answers[:1])
    words = itertools.chain(
        *(sentence_tokens(question, "?") for question in questions),
        *map(sentence_tokens, statements),
    )
    return (start or Vocabulary()).extended(words, answers)


def bucket_edges(lengths: np.ndarray, epochs: int, compiled: bool = True) -> np.ndarray:
    """Returns a few lengths to pad to, in rising order. Each saves more time than it costs."""
    values, counts = np.unique(lengths, return_counts=True)

    def work(edges: np.ndarray) -> int:
        return int(edges[np.searchsorted(edges, values)] @ counts)

    edges = values[-1:]
    most, cost = (_MOST_SHAPES, _STEPS_A_SHAPE) if compiled else (_MOST_BUCKETS, 0)
    while len(edges) < most:
        best = min((np.union1d(edges, [value]) for value in values), key=work)
        if epochs * (work(edges) - work(best)) <= cost:
            break
        edges = best
    return edges


class StoryBatches:
    """The training examples, encoded once, and dealt into batches with one shape a bucket.

    Attributes:
        stories: The examples' stories, task after task.
        hidden: Whether each stem is hidden as a name in each task, `(tasks, stems)`.
    """

    def __init__(
        self, tasks: Collection[Sequence[Example]], vocabulary: Vocabulary, config: BabiConfig
    ) -> None:
        examples = [example for task in tasks for example in task]
        encode = StoryEncoder(vocabulary)
        self.stories = [encode(example.question, example.context) for example in examples]
        self._targets = [
            np.array([BOS, *map(vocabulary.id, target_tokens(example, config.objective)), EOS])
            for example in examples
        ]
        self._config = config
        self._batch_size = min(config.batch_size, len(examples))
        self._layout = layout = LAYOUTS[config.reads]
        steps = np.array([layout.shape(story).steps for story in self.stories])
        edges = bucket_edges(steps, config.epochs, layout.compiled)
        self._padded_steps = edges[np.searchsorted(edges, steps)]
        self._shape = layout.largest_shape(self.stories)
        self._longest_target = max(map(len, self._targets))

        self._tasks = np.repeat(np.arange(len(tasks)), [len(task) for task in tasks])
        self._vocabulary = vocabulary
        self.hidden = np.zeros((len(tasks), len(vocabulary.stem_ids)), bool)
        if config.hide_names and layout.has_cells:
            self.hidden = self._names

    def vocabulary_with_names(self) -> Vocabulary:
        """Returns the vocabulary, with what these stories show of its names."""
        vocabulary, texts = self._vocabulary, np.array(list(self._vocabulary.stem_ids), object)
        if self._config.reads == "words":
            return vocabulary  # The report's networks always answer.
        names = {*vocabulary.names, *texts[self.hidden.any(axis=0)]}
        subjects = {*vocabulary.subjects, *texts[self._names.any(axis=0)]}
        subjects.difference_update(texts[list(asked_untold(self.stories))])
        return dataclasses.replace(
            vocabulary, names=tuple(sorted(names)), subjects=tuple(sorted(subjects))
        )

    @functools.cached_property
    def _names(self) -> np.ndarray:
        stems, found = np.array(self._vocabulary.stems), np.zeros_like(self.hidden)
        for task, names in enumerate(found):
            own = np.flatnonzero(self._tasks == task)
            answers = [stems[self._targets[index]] for index in own]
            names[list(find_names([self.stories[index] for index in own], answers))] = True
        return found

    def plan(self, rng: np.random.Generator) -> list[np.ndarray]:
        """Deals an epoch. A short batch would be one more shape, so a few rows are fillers.

        A filler is the copy of an example, with no weight. Its index is past the last example's.
        """
        count = len(self.stories)
        order = rng.permutation(count)
        order = np.concatenate([order, count + order[: -count % self._batch_size]])
        order = order[np.argsort(self._padded_steps[order % count], kind="stable")]
        return list(rng.permutation(order.reshape(-1, self._batch_size)))

    def collate(self, indices: np.ndarray, rng: np.random.Generator) -> Batch:
        """Returns a teacher-forced batch, whose loss is the mean over its target tokens."""
        filler, indices = np.divmod(indices, len(self.stories))
        config, steps = self._config, int(self._padded_steps[indices].max())
        stories = [self.stories[index] for index in indices]
        for row in np.flatnonzero(rng.random(len(indices)) < config.hide_names):
            stories[row] = stories[row].without(self.hidden[self._tasks[indices[row]]])
        shape = self._shape._replace(steps=steps) if self._layout.compiled else None
        inputs = self._layout.inputs(stories, shape)
        length = steps if config.objective == "reverse" else self._longest_target
        targets = pad([self._targets[index] for index in indices], length)
        unwritten = targets < 0  # Padding, or a held-out answer's unknown word.
        weights = (~unwritten & (filler == 0)[:, None]).astype(np.float32)
        targets[unwritten] = EOS
        # The decoder's first input is the input's last token.
        inputs["previous"] = np.pad(targets[:, :-1], ((0, 0), (1, 0)), constant_values=EOS)
        return Batch(inputs, targets, weights / weights.sum())
