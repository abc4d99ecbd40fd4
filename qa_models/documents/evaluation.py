"""Judges the search apart from the reader: did it find the right passage?"""

import re
from collections.abc import Sequence

from qa_models.answer import Passage
from qa_models.documents.blocks import tidy
from qa_models.documents.search import word_runs
from qa_models.inputs.examples import Example


def right_rank(example: Example, hits: Sequence[Passage]) -> int | None:
    """Returns the rank, from 1, of the first hit that is the right passage, or None.

    The right passage holds one of the answers whole. If the example has a context, the two must
    also share most of the shorter one's text, since passages need not be cut as the context was.
    """
    answers = "|".join(re.escape(_plain(answer.text)) for answer in example.answers)
    whole = re.compile(rf"(?<!\w)(?:{answers})(?!\w)")
    context = word_runs(example.context) if example.context else None
    for rank, hit in enumerate(hits, 1):
        if example.answers and whole.search(_plain(hit.passage)):
            runs = word_runs(hit.passage)
            if context is None or 2 * len(runs & context) >= min(len(runs), len(context)):
                return rank
    return None


def _plain(text: str) -> str:
    return " ".join(tidy(text).split()).casefold()
