"""SQuAD's official exact match and F1, and the report's token F1."""

import collections
import functools
import re
import string
from collections.abc import Mapping, Sequence

import numpy as np

from qa_models.answer import Answer
from qa_models.inputs.examples import Example, Reference
from qa_models.inputs.report import Part
from qa_models.squad.text.tokens import tokenize

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:an?|the)\b")


def exact_match(prediction: str, reference: str) -> float:
    """Returns 1 if the two are the same but for case, punctuation, articles and spacing, else 0."""
    return float(_words(prediction) == _words(reference))


def f1(prediction: str, reference: str) -> float:
    """Returns the F1 of the two bags of words, from 0 to 1."""
    predicted, right = (collections.Counter(_words(text)) for text in (prediction, reference))
    shared = (predicted & right).total()
    return 2 * shared / (predicted.total() + right.total()) if shared else 0.0


def score(examples: Sequence[Example], predictions: Mapping[str, str]) -> dict[str, float]:
    """Returns exact match and F1 in percent. A question with no prediction scores 0.

    Where some questions are unanswerable, SQuAD 2.0's rules hold for all. See `score_one`.
    """
    return _mean(examples, predictions, any(example.unanswerable for example in examples))


def score_parts(examples: Sequence[Example], predictions: Mapping[str, str]) -> list[Part]:
    """Scores the answerable and the unanswerable questions apart, where any are unanswerable."""
    parts = {
        "answerable": [example for example in examples if not example.unanswerable],
        "unanswerable": [example for example in examples if example.unanswerable],
    }
    if not parts["unanswerable"]:
        return []
    return [Part(name, len(own), _mean(own, predictions, True)) for name, own in parts.items()]


def score_one(example: Example, prediction: str, *, version_2: bool = True) -> tuple[float, float]:
    """Returns a prediction's exact match and F1, from 0 to 1, against its best reference.

    SQuAD 2.0's scorer ignores a reference that has no words, such as "the". Where none is left,
    a prediction is right only if it has no words either.
    """
    texts = [reference.text for reference in example.answers]
    if version_2:
        texts = list(filter(_words, texts))
    if not texts:
        abstained = float(not _words(prediction))
        return abstained, abstained
    return (
        max(exact_match(prediction, text) for text in texts),
        max(f1(prediction, text) for text in texts),
    )


def score_answers(examples: Sequence[Example], answers: Sequence[Answer]) -> dict[str, float]:
    """Returns exact match, F1 and token F1 in percent, for one answer to each example."""
    texts = {example.id: answer.text for example, answer in zip(examples, answers, strict=True)}
    return score(examples, texts) | {"token_f1": _token_f1(examples, answers)}


def _mean(
    examples: Sequence[Example], predictions: Mapping[str, str], version_2: bool
) -> dict[str, float]:
    pairs = [
        score_one(example, predictions[example.id], version_2=version_2)
        for example in examples
        if example.id in predictions
    ]
    return {
        name: 100 * sum(pair[index] for pair in pairs) / max(len(examples), 1)
        for index, name in enumerate(("exact_match", "f1"))
    }


def _words(text: str) -> list[str]:
    return _ARTICLE.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split()


def _token_f1(examples: Sequence[Example], answers: Sequence[Answer]) -> float:
    """Returns 2TP / (2TP + FP + FN) over all context tokens, against each first located answer."""
    tokens_of = functools.lru_cache(maxsize=1)(tokenize)  # A passage's questions come together.

    def inside(context: str, start: int | None, text: str) -> np.ndarray:
        tokens = tokens_of(context)
        if start is None:
            return np.zeros(len(tokens.words), bool)
        return (tokens.ends > start) & (tokens.starts < start + len(text))

    shared = total = 0
    for example, answer in zip(examples, answers, strict=True):
        reference = next((one for one in example.answers if one.start is not None), Reference(""))
        right = inside(example.context, reference.start, reference.text)
        predicted = inside(example.context, answer.start, answer.text)
        shared += int((right & predicted).sum())
        total += int(right.sum() + predicted.sum())
    return 200 * shared / max(total, 1)
