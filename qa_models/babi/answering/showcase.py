"""The few questions that a run keeps, to show what its model can do."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from qa_models.answerer import Answerer, Pair
from qa_models.babi.answering.evaluation import compared
from qa_models.inputs.examples import Example
from qa_models.storage.runs import read_json

_T = TypeVar("_T")

FILE = "examples.json"

_KEPT = 4
_TRIED = 200
_SURE = 0.5  # A right answer with a lower score may be a lucky guess.


def choose(model: Answerer, examples: Sequence[Example], objective: str) -> tuple[Pair, ...]:
    """Returns a few examples that the model gets right, with different questions."""
    tried = _spread(examples, _TRIED)
    ranked = model.rank([(example.question, example.context) for example in tried])
    right: dict[str, list[str]] = {}
    for example, (answer,) in zip(tried, ranked, strict=True):
        predicted, true = compared(example, answer, objective)
        if predicted == true and answer.score > _SURE:
            right.setdefault(example.question, []).append(example.context)
    # The story of middle length, since the shortest hardly needs reading.
    pairs = [(asked, sorted(told, key=len)[len(told) // 2]) for asked, told in right.items()]
    return tuple(_spread(pairs, _KEPT))


def save(pairs: Sequence[Pair], folder: Path) -> None:
    """Writes the examples into a run folder."""
    rows = [{"question": question, "context": context} for question, context in pairs]
    (folder / FILE).write_text(json.dumps(rows, indent=1), encoding="utf-8")


def load(folder: Path) -> tuple[Pair, ...]:
    """Reads a run folder's examples."""
    return tuple((row["question"], row["context"]) for row in read_json(folder / FILE))


def _spread(items: Sequence[_T], count: int) -> list[_T]:
    """Returns up to `count` items, evenly spaced, so that a joint model's cover its tasks."""
    count = min(count, len(items))
    return [items[index * len(items) // count] for index in range(count)]
