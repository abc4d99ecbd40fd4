"""Rewrites a training example as a manual or a forum post would have it."""

import dataclasses
import re
from collections.abc import Iterator

import numpy as np

from qa_models.english import SENTENCE_END
from qa_models.inputs.examples import Example, Reference

_Edit = tuple[int, int, str]  # A slice of the text, and what takes its place.

_LONG_WORD = re.compile(r"\b[A-Za-z]{5,}\b")
_SMALL_MARK = re.compile(r"[,;](?= )|(?<=\w)'(?=\w)")
_BREAKS = ".\n\n", "\n\n", ".\n- ", "\n- ", "\n* ", ":\n\n", ".\n\n## ", ".\n1. ", " |\n| "
_KEYWORDS = 0.35  # Of queries.
_FILLERS = frozenset(
    re.findall(r"\w+", "a an the of is are was were do does did has have had what which to in for")
)
_MARKUP = "**", "`", "*", "_"


def restyle(example: Example, rng: np.random.Generator) -> Example:
    """Returns the example in another style, with its first answer still in place."""
    if rng.random() < 0.5:
        return _edit(example, list(_as_manual(example.context, rng)))
    question = _apply(example.question, list(_as_post(example.question, rng, typos=0.15)))
    question = question.rstrip("? ") if rng.random() < 0.5 else question
    example = dataclasses.replace(example, question=question or example.question)
    return _edit(example, list(_as_post(example.context, rng, typos=0.04)))


def as_query(question: str, rng: np.random.Generator) -> str:
    """Returns a question as people type into a search box: in lower case, or as bare keywords."""
    words = question.lower().rstrip("? ").split()
    if rng.random() < _KEYWORDS:
        # The word that asks stays where nothing else would say what is wanted.
        words = [word for word in words if word not in _FILLERS] or words
    return " ".join(words) or question


def _as_manual(text: str, rng: np.random.Generator) -> Iterator[_Edit]:
    """Gives a heading with no full stop, lists, and words in bold or in code."""
    words = list(_LONG_WORD.finditer(text))
    if words:
        yield 0, 0, f"{'#' * rng.integers(4)} {words[rng.integers(len(words))][0].title()}\n\n"
    for end in SENTENCE_END.finditer(text):
        if text.startswith(". ", end.start()) and rng.random() < 0.6:
            yield end.start(), end.end() + 1, _BREAKS[rng.integers(len(_BREAKS))]
    for word in words:
        if rng.random() < 0.08:
            mark = _MARKUP[rng.integers(len(_MARKUP))]
            yield word.start(), word.start(), mark
            yield word.end(), word.end(), mark


def _as_post(text: str, rng: np.random.Generator, typos: float) -> Iterator[_Edit]:
    """Drops small marks, and swaps, doubles or drops a letter in this share of the long words."""
    for mark in _SMALL_MARK.finditer(text):
        if rng.random() < 0.5:
            yield *mark.span(), ""
    for word in _LONG_WORD.finditer(text):
        if rng.random() < typos:
            at = int(rng.integers(word.start() + 1, word.end() - 1))
            a, b = text[at], text[at + 1]
            yield at, at + 2, (b + a, a + a + b, b)[rng.integers(3)]


def _edit(example: Example, edits: list[_Edit]) -> Example:
    """Makes the edits that leave the answer as it is."""
    if example.unanswerable:
        return dataclasses.replace(example, context=_apply(example.context, edits))
    text, start = example.answers[0].text, example.answers[0].start or 0
    before = [edit for edit in edits if edit[1] <= start]
    after = [edit for edit in edits if edit[0] >= start + len(text)]
    moved = Reference(text, len(_apply(example.context[:start], before)))
    context = _apply(example.context, before + after)
    return dataclasses.replace(example, context=context, answers=(moved,))


def _apply(text: str, edits: list[_Edit]) -> str:
    for start, end, new in sorted(edits, key=lambda edit: edit[:2], reverse=True):
        text = text[:start] + new + text[end:]
    return text
