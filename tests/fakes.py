"""Stand-ins for trained models, with answers that can be worked out by eye and no TensorFlow."""

import re
import threading

import numpy as np

from qa_models import Answer, Explanation
from qa_models.answerer import Answerer
from qa_models.errors import InputError


class FakeReader(Answerer):
    """Answers with the context's longest words, which score 1/2, 1/4 and so on.

    It refuses the question "refuse" and crashes on "crash". It waits while `go` is cleared.
    """

    dataset = "squad"

    def __init__(self):
        self.batches = []
        self.started, self.go = threading.Event(), threading.Event()
        self.go.set()

    def check(self, question, context):
        super().check(question, context)
        if question == "refuse":
            raise InputError("That is not a question.")

    def _rank(self, pairs, top_k):
        self.batches.append([question for question, _ in pairs])
        self.started.set()
        assert self.go.wait(60)
        if "crash" in self.batches[-1]:
            raise RuntimeError("a secret detail")
        return [self._answers(context)[:top_k] for _, context in pairs]

    def _answers(self, context):
        words = sorted(re.finditer(r"\S+", context), key=lambda word: -len(word[0]))[:10]
        return [Answer(w[0], 0.5 ** (rank + 1), *w.span()) for rank, w in enumerate(words)]

    def _explain(self, question, context):
        words, labels = list(re.finditer(r"\S+", context)), tuple(question.split())
        start = np.eye(1, len(words), np.argmax([len(word[0]) for word in words]))[0]
        attention = np.random.default_rng(0).dirichlet([0.3] * len(labels), len(words)).T
        tokens, spans = tuple(w[0] for w in words), tuple(w.span() for w in words)
        return Explanation(labels, tokens, spans, labels, attention, start, start)


class FakeStoryModel(FakeReader):
    """Answers "garden". Each of its hops attends to the first line that has that word."""

    dataset = "babi"

    def __init__(self, hops=2):
        super().__init__()
        self.labels = tuple(f"hop {hop + 1}" for hop in range(hops))

    def _answers(self, context):
        return [Answer("garden", 0.75), Answer("milk,football", 0.125)]

    def _explain(self, question, context):
        lines = list(re.finditer(r".+", context))
        attention = np.zeros((len(self.labels), len(lines)), np.float32)
        attention[:, np.argmax(["garden" in line[0] for line in lines])] = 1
        tokens, spans = tuple(line[0] for line in lines), tuple(line.span() for line in lines)
        return Explanation(tuple(question.split()), tokens, spans, self.labels, attention)
