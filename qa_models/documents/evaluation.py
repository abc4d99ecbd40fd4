"""Scores a collection's answers, and its search apart from its reader."""

import dataclasses
import re
from collections.abc import Mapping, Sequence

from qa_models.answer import Answer, Passage
from qa_models.documents.blocks import tidy
from qa_models.documents.collection import HITS
from qa_models.inputs.examples import Example
from qa_models.inputs.report import Report, length_label
from qa_models.squad.answering import evaluation
from qa_models.squad.data import metrics


def evaluate(
    examples: Sequence[Example], answers: Sequence[Answer], ranks: Mapping[str, int | None]
) -> Report:
    """Scores one answer to each example. `ranks` has the `right_rank` of each id.

    The score `retrieved` is the percentage of answerable questions whose right passage was a hit.
    A wrong answer's context is the passage that it came from.
    """

    def scorer(examples: Sequence[Example], answers: Sequence[Answer]) -> dict[str, float]:
        texts = {e.id: answer.text for e, answer in zip(examples, answers, strict=True)}
        found = [bool(ranks.get(example.id)) for example in examples if example.answers]
        return metrics.score(examples, texts) | {"retrieved": 100 * sum(found) / max(len(found), 1)}

    def by_rank(example: Example) -> tuple[int, str]:
        if rank := ranks.get(example.id):
            return length_label(rank, (1, 3, HITS))
        return (HITS + 1, "not retrieved") if example.answers else (HITS + 2, "there is none")

    as_read = [
        dataclasses.replace(example, context=answer.passage if isinstance(answer, Passage) else "")
        for example, answer in zip(examples, answers, strict=True)
    ]
    return evaluation.evaluate(as_read, answers, scorer, {"right_passage_rank": by_rank})


def right_rank(example: Example, hits: Sequence[Passage]) -> int | None:
    """Returns the rank, from 1, of the first hit that is the right passage, or None.

    The right passage holds one of the answers whole. If the example has a context, the two must
    also share most of the shorter one's text, since passages need not be cut as the context was.
    """
    answers = "|".join(re.escape(_plain(answer.text)) for answer in example.answers)
    whole = re.compile(rf"(?<!\w)(?:{answers})(?!\w)")
    context = _word_runs(example.context) if example.context else None
    for rank, hit in enumerate(hits, 1):
        if example.answers and whole.search(_plain(hit.passage)):
            runs = _word_runs(hit.passage)
            if context is None or 2 * len(runs & context) >= min(len(runs), len(context)):
                return rank
    return None


def _word_runs(text: str) -> set[tuple[str, ...]]:
    """Returns each run of three words, which is the same whatever format a text was saved in."""
    words = re.findall(r"[^\W_]+", text.lower())
    return set(zip(words, words[1:], words[2:], strict=False)) or {tuple(words)}


def _plain(text: str) -> str:
    return " ".join(tidy(text).split()).casefold()
