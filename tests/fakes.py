"""Stand-ins for trained models, with answers that can be worked out by eye and no TensorFlow."""

import dataclasses
import re
import threading

import numpy as np

from qa_models import Answer, Explanation
from qa_models.answerer import Answerer
from qa_models.errors import InputError
from qa_models.squad.answering.choosing import located


class ReadsHits(Answerer):
    """Ranks a search's hits by their own answers' scores, and then by their order."""

    @property
    def hit_thresholds(self):
        return self.thresholds

    def rank_hits(self, question, hits, top_k):
        ranked = self.rank([(question, hit.passage) for hit in hits], top_k) if hits else []
        found = [located(one, hit, 0) for hit, own in zip(hits, ranked, strict=True) for one in own]
        different = {}
        for answer in sorted(found, key=lambda answer: -answer.score):
            different.setdefault(answer.text, answer)
        return list(different.values())[:top_k]


class FakeReader(ReadsHits):
    """Answers with the context's longest words, which score 1/2, 1/4 and so on.

    It refuses the question "refuse", crashes on one that starts with "crash", and scores a
    hundredth as much on "doubt". The question "wait" sets `started`, and waits for `go`.
    """

    dataset = "squad"

    def __init__(self, **attributes):
        vars(self).update(attributes)
        self.batches = []
        self.started, self.go = threading.Event(), threading.Event()

    def check(self, question, context):
        super().check(question, context)
        if question == "refuse":
            raise InputError("That is not a question.")

    def _rank(self, pairs, top_k):
        questions = [question for question, _ in pairs]
        self.batches.append(questions)
        if "wait" in questions:
            self.started.set()
            assert self.go.wait(60)
        return [self._answers(*pair)[:top_k] for pair in pairs]

    def _answers(self, question, context):
        if question.startswith("crash"):
            raise RuntimeError(f"Cannot read {question}")
        best = 0.005 if question == "doubt" else 0.5
        words = sorted(re.finditer(r"\S+", context), key=lambda word: -len(word[0]))[:10]
        return [Answer(w[0], best / 2**rank, *w.span()) for rank, w in enumerate(words)]

    def _explain(self, question, context):
        words, labels = list(re.finditer(r"\S+", context)), tuple(question.split())
        start = np.eye(1, len(words), np.argmax([len(word[0]) for word in words]))[0]
        attention = np.random.default_rng(0).dirichlet([0.3] * len(labels), len(words)).T
        tokens, spans = tuple(w[0] for w in words), tuple(w.span() for w in words)
        return Explanation(labels, tokens, spans, labels, attention, start, start)


class FakeCarefulReader(FakeReader):
    """Has a second view, of even weights, and rereads each line that has "kingfisher"."""

    def _explain(self, question, context):
        seen = super()._explain(question, context)
        return dataclasses.replace(
            seen,
            view="Word alignment",
            other_views={"Match-LSTM attention": np.full_like(seen.attention, 0.25)},
            reread=tuple(line.span() for line in re.finditer(r".*kingfisher.*", context)),
        )


class FakeStoryModel(FakeReader):
    """Answers "garden". Each of its hops attends to the first line that has that word.

    It has a note for a story with Priya in it.
    """

    dataset = "babi"

    def __init__(self, hops=2, **attributes):
        super().__init__(**attributes)
        self.labels = tuple(f"hop {hop + 1}" for hop in range(hops))

    def _answers(self, question, context):
        notes = ("The model does not know 'priya'.",) * ("Priya" in context)
        return [Answer("garden", 0.75, notes=notes), Answer("milk,football", 0.125, notes=notes)]

    def _explain(self, question, context):
        lines = list(re.finditer(r".+", context))
        attention = np.zeros((len(self.labels), len(lines)), np.float32)
        attention[:, np.argmax(["garden" in line[0] for line in lines])] = 1
        tokens, spans = tuple(line[0] for line in lines), tuple(line.span() for line in lines)
        return Explanation(tuple(question.split()), tokens, spans, self.labels, attention)
