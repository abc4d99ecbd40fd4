"""A trained bAbI model, from text to answers."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from qa_models.answer import Answer, Explanation
from qa_models.answerer import Answerer
from qa_models.babi import stories as _stories
from qa_models.babi import tokens
from qa_models.babi.config import BabiConfig
from qa_models.babi.model import EncoderDecoder
from qa_models.babi.search import Hypothesis, Search
from qa_models.babi.stories import Story
from qa_models.babi.tokens import EOS, MARKERS, Vocabulary
from qa_models.errors import InputError
from qa_models.storage.runs import read_run

_logger = logging.getLogger(__name__)

_REPORT_CAPS = {"answer": 5, "reverse": 50}
_BATCH_TOKENS = 20_000
_WIDEST_BEAM = 32
_SURELY_SHORT = 1_000  # Characters, too few to reach the three limits below.
_MOST_PADDED_TOKENS = 1_000_000
_MOST_TOKEN_CELLS = 200_000_000
_MOST_TOKENS_TO_REVERSE = 5_000  # Each step attends over them all.
_MOST_WORDS_NAMED = 20


class BabiAnswerer(Answerer):
    """Answers questions about stories. `start` and `end` are None in its answers.

    Attributes:
        vocabulary: The tokens that it knows.
        objective: "answer", or "reverse" for a model that writes its input backwards.
    """

    dataset = "babi"
    max_context_characters = 1_000_000

    def __init__(
        self, network: EncoderDecoder, vocabulary: Vocabulary, *, objective: str, capped: bool
    ) -> None:
        self.network = network
        self.vocabulary = vocabulary
        self.objective = objective
        self._capped = capped
        self._search = Search(network)

    def _encode(self, pairs: Sequence[tuple[str, str]]) -> list[Story]:
        """Returns the pairs as ids, and warns of the words that the model never saw."""
        encoder = _stories.StoryEncoder(self.vocabulary)
        stories = [encoder(*pair) for pair in pairs]
        if unknown := list(encoder.unknown):
            named = ", ".join(repr(word[:40]) for word in unknown[:_MOST_WORDS_NAMED])
            if len(unknown) > _MOST_WORDS_NAMED:
                named += f" and {len(unknown) - _MOST_WORDS_NAMED:,} more"
            _logger.warning("The model never saw these words, and reads them as blanks: %s.", named)
        return stories

    def _answer_stories(self, stories: Sequence[Story]) -> list[Answer]:
        """Returns the greedy decoder's answer to each story."""
        return [self._spell(best) for (best,) in self._decode(stories, width=1)]

    def _explain_story(self, story: Story, question: str, context: str) -> Explanation:
        """`explain`, for a pair that is encoded already."""
        spans = tokens.sentence_spans(context)
        if self.network.reads == "words":
            spans = [span for whole in spans for span in tokens.token_spans(context, whole)]
        labels: Sequence[str] = ()
        weights = np.zeros((0, len(spans)), np.float32)
        inputs = _stories.pad_stories([story], self.network.reads)
        if self.network.reads == "memory":
            weights = self._search.gates(inputs)
            labels = [f"hop {number}" for number in range(1, len(weights) + 1)]
        elif self.network.attention is not None:
            ((best,),) = self._decode([story], width=1)
            labels = [self.vocabulary.words[index] for index in best.ids] or [MARKERS[EOS]]
            weights = self._search.attention(inputs, best.ids)
            if self.network.reads == "words":
                weights = weights[:, 1 + len(story.question) : -1]
        return Explanation(
            question_tokens=tuple(tokens.sentence_tokens(question, "?")),
            context_tokens=tuple(context[start:end] or "." for start, end in spans),
            context_spans=tuple(spans),
            attention_labels=tuple(labels),
            attention=weights,
        )

    def check(self, question: str, context: str) -> None:
        """Also refuses a story with no statement, or one too large for the network."""
        super().check(question, context)
        if not tokens.sentence_spans(context):
            raise InputError("The context has no statement: only line numbers or questions.")
        if len(question) + len(context) < _SURELY_SHORT:
            return
        story = _stories.StoryEncoder(self.vocabulary)(question, context)
        steps, width, cells = story.shape(self.network.reads)
        if self.objective == "reverse" and len(story.tokens) > _MOST_TOKENS_TO_REVERSE:
            raise InputError(
                f"The input has {len(story.tokens):,} tokens, and the limit for reversing is "
                f"{_MOST_TOKENS_TO_REVERSE:,}."
            )
        if steps * width > _MOST_PADDED_TOKENS or steps * width * cells > _MOST_TOKEN_CELLS:
            raise InputError(
                f"The context is too large for this model: it has {len(story.lengths):,} "
                f"sentences, of up to {story.lengths.max():,} tokens, and {len(story.stems):,} "
                "different words."
            )

    def _rank(self, pairs: Sequence[tuple[str, str]], top_k: int) -> list[list[Answer]]:
        stories = self._encode(pairs)
        ranked = [[answer] for answer in self._answer_stories(stories)]
        if top_k > 1:
            beams = self._decode(stories, width=min(2 * top_k, _WIDEST_BEAM))
            for answers, beam in zip(ranked, beams, strict=True):
                # The model's answer is the greedy one, and the rest are the runners-up to it.
                (first,) = answers
                others = (other for other in map(self._spell, beam) if other.text != first.text)
                answers += [other for other in others if other.score <= first.score][: top_k - 1]
        return ranked

    def _explain(self, question: str, context: str) -> Explanation:
        (story,) = self._encode([(question, context)])
        return self._explain_story(story, question, context)

    def _decode(self, stories: Sequence[Story], width: int) -> list[list[Hypothesis]]:
        beams: dict[int, list[Hypothesis]] = {}
        reads = self.network.reads
        for indices in _stories.batches_by_size(stories, reads, _BATCH_TOKENS // width):
            batch = [stories[index] for index in indices]
            limits = np.array([self._limit(story) for story in batch])
            found = self._search.best(_stories.pad_stories(batch, reads), limits, width)
            beams.update(zip(indices, found, strict=True))
        return [beams[index] for index in range(len(stories))]

    def _limit(self, story: Story) -> int:
        if self._capped:
            return _REPORT_CAPS[self.objective]
        return len(story.tokens) if self.objective == "reverse" else self.vocabulary.longest_answer

    def _spell(self, hypothesis: Hypothesis) -> Answer:
        return Answer(self.vocabulary.write(hypothesis.ids), hypothesis.probability)


def open_run(folder: Path) -> BabiAnswerer:
    """Returns the model in a finished run's folder."""
    run = read_run(folder)
    config, vocabulary = run.settings(BabiConfig), Vocabulary.load(run.folder)
    network = run.load_network(EncoderDecoder)
    if len(vocabulary) != network.classifier.units:
        raise InputError(f"{folder} is damaged: its vocabulary does not fit its network.")
    return BabiAnswerer(network, vocabulary, objective=config.objective, capped=config.capped)
