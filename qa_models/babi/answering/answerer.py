"""A trained bAbI model, from text to answers. Importing this does not import TensorFlow."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from qa_models.answer import Answer, Explanation
from qa_models.answerer import Answerer, Pair
from qa_models.babi.answering import showcase
from qa_models.babi.answering.search import Hypothesis, beam_search
from qa_models.babi.config import BabiConfig
from qa_models.babi.text import tokens
from qa_models.babi.text.limits import check_size
from qa_models.babi.text.stories import Story, StoryEncoder
from qa_models.babi.text.tokens import BOS, EOS, MARKERS, Vocabulary
from qa_models.errors import InputError
from qa_models.storage.runs import read_run

if TYPE_CHECKING:
    from qa_models.babi.model import EncoderDecoder

_REPORT_CAPS = {"answer": 5, "reverse": 50}
_BATCH_TOKENS = 20_000
_WIDEST_BEAM = 32
_SURELY_SHORT = 1_000  # Characters, too few for `check_size` to refuse.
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
        from qa_models.babi.answering.forward import StoryForward

        self.network = network
        self.vocabulary = vocabulary
        self.known_words = vocabulary.listed
        self.objective = objective
        self._capped = capped
        self._layout = network.layout
        names = set(vocabulary.names)
        self._forward = StoryForward(
            network, [tokens.stem(word) in names for word in vocabulary.words]
        )
        if vocabulary.subjects:  # So that it abstains on a score of 0, and on no other.
            self.thresholds = {"auto": sys.float_info.min}

    def check(self, question: str, context: str) -> None:
        """Also refuses a story with no statement, or one too large for the network."""
        super().check(question, context)
        if not tokens.sentence_spans(context):
            raise InputError("The context has no statement: only line numbers or questions.")
        if len(question) + len(context) >= _SURELY_SHORT:
            (story,) = self.encode([(question, context)])
            check_size(story, self._layout, self.objective)

    def encode(self, pairs: Sequence[Pair]) -> list[Story]:
        """Returns the pairs as ids. Training encodes a split once, and scores it many times."""
        encoder = StoryEncoder(self.vocabulary)
        return [encoder(*pair) for pair in pairs]

    def answer_stories(self, stories: Sequence[Story]) -> list[Answer]:
        """Returns the greedy decoder's answer to each story."""
        beams = self._decode(stories, width=1)
        return [self._spell(best, story) for (best,), story in zip(beams, stories, strict=True)]

    def explain_story(self, story: Story, question: str, context: str) -> Explanation:
        """`explain`, for a pair that is encoded already."""
        spans, columns = self._layout.pieces(story, context)
        encoded, state = self._forward.start(self._layout.inputs([story]))
        labels, weights = [], np.zeros((0, len(spans)), np.float32)
        if "gates" in encoded:
            weights = encoded["gates"][0]
            labels = [f"hop {number}" for number in range(1, len(weights) + 1)]
        elif "states" in encoded:
            ((best,),) = self._decode([story], width=1)
            previous = np.array([[EOS, BOS, *best.ids[:-1]]], np.int32)
            _, _, attention = self._forward.decode(encoded, previous, state, 0)
            assert attention is not None
            weights = attention[0, 1:, columns]  # The first step writes BOS.
            labels = [self.vocabulary.words[index] for index in best.ids] or [MARKERS[EOS]]
        return Explanation(
            question_tokens=tuple(tokens.sentence_tokens(question, "?")),
            context_tokens=tuple(context[start:end] or "." for start, end in spans),
            context_spans=tuple(spans),
            attention_labels=tuple(labels),
            attention=weights,
            view="Memory gates" if "gates" in encoded else "Attention",
        )

    def _rank(self, pairs: Sequence[Pair], top_k: int) -> list[list[Answer]]:
        stories = self.encode(pairs)
        ranked = [[answer] for answer in self.answer_stories(stories)]
        if top_k > 1:
            beams = self._decode(stories, width=min(2 * top_k, _WIDEST_BEAM))
            for answers, beam, story in zip(ranked, beams, stories, strict=True):
                # The model's answer is the greedy one, and the rest are the runners-up to it.
                (first,) = answers
                found = (self._spell(hypothesis, story) for hypothesis in beam)
                others = [one for one in found if one.text != first.text]
                answers += [one for one in others if one.score <= first.score][: top_k - 1]
        return ranked

    def _explain(self, question: str, context: str) -> Explanation:
        (story,) = self.encode([(question, context)])
        return self.explain_story(story, question, context)

    def _decode(self, stories: Sequence[Story], width: int) -> list[list[Hypothesis]]:
        beams: dict[int, list[Hypothesis]] = {}
        for indices in self._layout.batches(stories, _BATCH_TOKENS // width):
            batch = [stories[index] for index in indices]
            limits = np.array([self._limit(story) for story in batch])
            guessing = np.array([bool(story.untold) for story in batch])  # For `min_score=0`.
            found = beam_search(self._forward, self._layout.inputs(batch), limits, width, guessing)
            beams.update(zip(indices, found, strict=True))
        return [beams[index] for index in range(len(stories))]

    def _limit(self, story: Story) -> int:
        if self._capped:
            return _REPORT_CAPS[self.objective]
        return len(story.tokens) if self.objective == "reverse" else self.vocabulary.longest_answer

    def _spell(self, hypothesis: Hypothesis, story: Story) -> Answer:
        text = self.vocabulary.write(hypothesis.ids, story.unseen)
        return Answer(text, 0.0 if story.untold else hypothesis.probability, notes=_notes(story))


def _notes(story: Story) -> tuple[str, ...]:
    notes = {
        "The story cannot answer this, since it never mentions": story.untold,
        "The model never saw these words, and reads them as blanks:": story.unknown,
    }
    return tuple(f"{opening} {_named(words)}." for opening, words in notes.items() if words)


def _named(words: Sequence[str]) -> str:
    named = ", ".join(repr(word[:40]) for word in words[:_MOST_WORDS_NAMED])
    more = len(words) - _MOST_WORDS_NAMED
    return f"{named} and {more:,} more" if more > 0 else named


def open_run(folder: Path) -> BabiAnswerer:
    """Returns the model in a finished run's folder."""
    from qa_models.babi.model import EncoderDecoder

    run = read_run(folder)
    config, vocabulary = run.settings(BabiConfig), Vocabulary.load(run.folder)
    network = run.load_network(EncoderDecoder)
    if len(vocabulary) != network.classifier.units:
        raise InputError(f"{folder} is damaged: its vocabulary does not fit its network.")
    model = BabiAnswerer(network, vocabulary, objective=config.objective, capped=config.capped)
    model.preset = config.preset
    if showcase.FILE in run.files:
        model.examples = showcase.load(run.folder)
    # A run on a user's own file has no such file, and records the default task all the same.
    if showcase.FILE in run.files or (run.source, config.task) != ("files", BabiConfig.task):
        model.task = config.task
    return model
