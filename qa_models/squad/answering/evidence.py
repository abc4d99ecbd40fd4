"""What is known of an answer, as the numbers that its score is a regression on."""

import math
from collections.abc import Sequence

import numpy as np

from qa_models.squad.answering import tables
from qa_models.squad.answering.reading import Reading, Shape
from qa_models.squad.text import questions
from qa_models.squad.text.features import names_and_numbers

Evidence = dict[str, float]

_LONG = math.log(40)  # Words
_SUREST = 8.0  # Log-odds beyond these say no more.


def of_answer(reading: Reading, shape: Shape, search: Evidence) -> Evidence:
    """Returns the evidence for one answer. `search` is from `of_hits`, or empty for one passage."""
    passage, question, telling = reading.passage, reading.question, reading.telling
    odds = np.clip(reading.odds.mean(axis=1), -_SUREST, _SUREST).tolist() or [_SUREST]
    statement = passage.outline.statements[shape.statement]
    first, last = passage.tokens.covering(statement.start, max(statement.end, shape.end))
    places = question.stems[:, None] == passage.text.stems  # (question, passage)
    absent, far = ~places.any(axis=1), ~places[:, first : last + 1].any(axis=1)
    names, count = names_and_numbers(question) > 0, max(int(telling.sum()), 1)
    log, long = math.log(shape.probability + 1e-6), shape.kind != "phrase"
    start, end = reading.pointer @ np.arange(reading.pointer.shape[1])  # As the pointers expect.
    length = math.log(len(passage.context[shape.start : shape.end].split()) + 2)
    need, row = questions.need(reading.asked), statement.role == "row"
    return {
        "bias": 1.0,
        "pointers": log,
        "pointers_sure": -math.log(1.01 - shape.probability),
        "answerable": odds[-1],
        "unanswerable": -math.log1p(math.exp(-odds[-1])),
        "skim_answerable": odds[0] * (len(odds) > 1),
        "long": long,
        "long_pointers": long * log,
        "long_words": long * max(length - _LONG, 0),
        "too_short": max(math.log(max(end - start, 0) + 2) - length, 0),
        "list": shape.kind == "list",
        "row": row,
        "yes_no": need == "yes_no",
        "list_wanted": (need == "list") * (1 if shape.kind == "list" else -1),
        "words_absent": (absent & telling).sum() / count,
        "words_elsewhere": (far & telling).sum() / count,
        "name_absent": bool((absent & names).any()),
        "name_not_in_row": row and bool((far & names).any()),
        "row_not_named": row and not tables.row_matches(reading).get(statement, 1),
        **search,
        "hit_answerable": odds[-1] * bool(search),
        "hit_long": long * bool(search),
    }


def of_hits(readings: Sequence[Reading]) -> list[Evidence]:
    """Returns what the search and the other hits say of each one.

    It takes only their order from the search, so one fit serves every engine and embedder.
    """
    ranks = -np.log1p(np.arange(len(readings)))
    odds = np.array([one.odds[-1].mean() if len(one.odds) else 0 for one in readings]) + ranks
    shares = np.maximum(odds - np.logaddexp.reduce(odds), -_SUREST)
    return [
        {"hit": 1.0, "hit_rank": float(rank), "hit_share": float(share)}
        for rank, share in zip(ranks, shares, strict=True)
    ]
