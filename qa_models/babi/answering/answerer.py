"""A trained bAbI model, from text to answers. Importing this does not import TensorFlow."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from qa_models.answer import Answer, Explanation
from qa_models.answerer import Answerer, Pair
from qa_models.babi.answering import showcase
from qa_models.babi.answering.screening import UNSETTLED, Screening
from qa_models.babi.answering.search import Hypothesis, beam_search
from qa_models.babi.config import BabiConfig
from qa_models.babi.text import tokens
from qa_models.babi.text.forms import Forms
from qa_models.babi.text.limits import check_size
from qa_models.babi.text.stories import Story, StoryEncoder
from qa_models.babi.text.tokens import BOS, EOS, MARKERS, Vocabulary
from qa_models.errors import InputError
from qa_models.storage.runs import SavedRun

if TYPE_CHECKING:
    from qa_models.babi.model import EncoderDecoder

_REPORT_CAPS = {"answer": 5, "reverse": 50}
_BATCH_TOKENS = 20_000
_WIDEST_BEAM = 32
_SURELY_SHORT = 1_000  # Characters, too few for `check_size` to refuse.
_MOST_WORDS_NAMED = 20
_SURE = 0.5  # The least probability at which a model with forms answers.
_LEAST_SCORE = 0.001  # What "auto" stands for: an answer that is in doubt scores 0.
_GUESSES = 8  # The narrowest beam in which to look for an answer of the right kind.
_MOST_LEFT_OUT = 100  # Statements. `explain` reads the story once more without each.


class BabiAnswerer(Answerer):
    """Answers questions about stories. `start` and `end` are None in its answers.

    Attributes:
        vocabulary: The tokens that it knows.
        forms: What its training stories were like, if it gives no answer to others.
        objective: "answer", or "reverse" for a model that writes its input backwards.
    """

    dataset = "babi"
    max_context_characters = 1_000_000

    def __init__(
        self,
        network: EncoderDecoder,
        vocabulary: Vocabulary,
        forms: Forms | None = None,
        *,
        objective: str,
        capped: bool,
    ) -> None:
        from qa_models.babi.answering.forward import StoryForward

        self.network = network
        self.vocabulary = vocabulary
        self.forms = forms
        self.known_words = vocabulary.listed
        self.objective = objective
        self._capped = capped
        self._layout = network.layout
        names = set(vocabulary.names)
        self._forward = StoryForward(
            network, [tokens.stem(word) in names for word in vocabulary.words]
        )
        if forms or vocabulary.subjects:
            self.thresholds = {"auto": _LEAST_SCORE}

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
        """Returns the greedy decoder's answer to each story, whatever its forms."""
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
            labels = self._words(best, story) or [MARKERS[EOS]]
        return Explanation(
            question_tokens=tuple(tokens.sentence_tokens(question, "?")),
            context_tokens=tuple(context[start:end] or "." for start, end in spans),
            context_spans=tuple(spans),
            attention_labels=tuple(labels),
            attention=weights,
            view="Memory gates" if "gates" in encoded else "Attention",
        )

    def _rank(self, pairs: Sequence[Pair], top_k: int) -> list[list[Answer]]:
        if self.forms:
            return self._rank_screened(*self._screen(self.forms, pairs), top_k)
        stories = self.encode(pairs)
        ranked = [[answer] for answer in self.answer_stories(stories)]
        if top_k > 1:
            beams = self._decode(stories, width=min(2 * top_k, _WIDEST_BEAM))
            for answers, beam, story in zip(ranked, beams, stories, strict=True):
                answers += _runners_up(answers[0], [self._spell(one, story) for one in beam], top_k)
        return ranked

    def _screen(self, forms: Forms, pairs: Sequence[Pair]) -> tuple[list[Screening], list[Story]]:
        encode, screenings = StoryEncoder(self.vocabulary), [Screening(forms, *p) for p in pairs]
        return screenings, [
            encode.from_tokens(screening.sentences) if screening.sentences else encode(*pair)
            for screening, pair in zip(screenings, pairs, strict=True)
        ]

    def _rank_screened(
        self, screenings: Sequence[Screening], stories: Sequence[Story], top_k: int
    ) -> list[list[Answer]]:
        """A network that was taught to give up writes nothing, so its guess is searched for."""
        greedy = [best for (best,) in self._decode(stories, width=1)]
        wanted = [index for index, best in enumerate(greedy) if top_k > 1 or not best.ids]
        width = min(max(2 * top_k, _GUESSES), _WIDEST_BEAM)
        found = self._decode([stories[index] for index in wanted], width, guessing=True)
        beams, ranked = dict(zip(wanted, found, strict=True)), []
        for index, (screening, story) in enumerate(zip(screenings, stories, strict=True)):
            best, beam = greedy[index], beams.get(index, [])
            fitting = [one for one in beam if screening.fits(self._words(one, story))]
            doubt = screening.doubt or (
                "" if screening.fits(self._words(best, story)) else UNSETTLED
            )
            if not doubt and best.probability < _SURE:
                doubt = f"The model is not sure: it gives its best guess {best.probability:.0%}."
            first, *others = (
                Answer(
                    self.vocabulary.write(screening.restored(self._words(one, story))),
                    0.0 if doubt else one.probability,
                    notes=(doubt,) if doubt else (),
                )
                for one in (best if best.ids else (fitting or beam)[0], *fitting)
            )
            ranked.append([first, *_runners_up(first, others, top_k)])
        return ranked

    def _explain(self, question: str, context: str) -> Explanation:
        """With forms, a sentence's widest gate is scaled to the score that is lost without it."""
        if not self.forms:
            return self.explain_story(self.encode([(question, context)])[0], question, context)
        (screening,), (story,) = self._screen(self.forms, [(question, context)])
        seen = self.explain_story(story, question, context)
        if not self._layout.has_cells:
            labels = screening.restored(seen.attention_labels)
            return dataclasses.replace(seen, attention_labels=tuple(labels))
        if screening.doubt or not 1 < len(seen.context_spans) <= _MOST_LEFT_OUT:
            return seen
        stories = [context[:a] + " " * (b - a) + context[b:] for a, b in seen.context_spans]
        (whole,), *shorter = self._rank([(question, one) for one in (context, *stories)], top_k=1)
        if not whole.score:
            return seen
        kept = np.array([one.score * (one.text == whole.text) for (one,) in shorter], np.float32)
        shares = seen.attention / np.maximum(seen.attention.max(axis=0), 1e-9)
        needed = shares * np.clip(1 - kept / whole.score, 0, 1)
        gates = {seen.view: seen.attention}
        return dataclasses.replace(
            seen, attention=needed, view="Needed sentences", other_views=gates
        )

    def _decode(
        self, stories: Sequence[Story], width: int, guessing: bool = False
    ) -> list[list[Hypothesis]]:
        """A guess, which `min_score=0` shows, is never empty."""
        beams: dict[int, list[Hypothesis]] = {}
        for indices in self._layout.batches(stories, _BATCH_TOKENS // width):
            batch = [stories[index] for index in indices]
            limits = np.array([self._limit(story) for story in batch])
            must_write = np.array(
                [guessing or bool(story.untold and not self.forms) for story in batch]
            )
            found = beam_search(
                self._forward, self._layout.inputs(batch), limits, width, must_write
            )
            beams.update(zip(indices, found, strict=True))
        return [beams[index] for index in range(len(stories))]

    def _limit(self, story: Story) -> int:
        if self._capped:
            return _REPORT_CAPS[self.objective]
        return len(story.tokens) if self.objective == "reverse" else self.vocabulary.longest_answer

    def _words(self, hypothesis: Hypothesis, story: Story) -> list[str]:
        words = (*self.vocabulary.words, *story.unseen)  # A copied word's id follows the others.
        return [words[index] for index in hypothesis.ids]

    def _spell(self, hypothesis: Hypothesis, story: Story) -> Answer:
        text = self.vocabulary.write(self._words(hypothesis, story))
        return Answer(text, 0.0 if story.untold else hypothesis.probability, notes=_notes(story))


def _runners_up(first: Answer, found: Sequence[Answer], top_k: int) -> list[Answer]:
    """The model's answer is the greedy one, so a likelier sequence is left out."""
    return [one for one in found if one.text != first.text and one.score <= first.score][
        : top_k - 1
    ]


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


def open_run(run: SavedRun) -> BabiAnswerer:
    """Returns the model in a finished run's folder."""
    from qa_models.babi.model import EncoderDecoder

    config, vocabulary = run.settings(BabiConfig), Vocabulary.load(run.folder)
    network = run.load_network(EncoderDecoder)
    if len(vocabulary) != network.classifier.units:
        raise InputError(f"{run.folder} is damaged: its vocabulary does not fit its network.")
    model = BabiAnswerer(
        network, vocabulary, Forms.load(run), objective=config.objective, capped=config.capped
    )
    model.preset = config.preset
    if showcase.FILE in run.files:
        model.examples = showcase.load(run.folder)
    # A run on a user's own file has no such file, and records the default task all the same.
    if showcase.FILE in run.files or (run.source, config.task) != ("files", BabiConfig.task):
        model.task = config.task
    return model
