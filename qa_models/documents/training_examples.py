"""Turns questions about a collection into a reader's examples: right passages, and wrong ones."""

import dataclasses
import itertools
import json
import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from qa_models.answer import Passage
from qa_models.documents.collection import Documents
from qa_models.documents.evaluation import right_rank
from qa_models.errors import InputError
from qa_models.inputs.examples import Example, Reference
from qa_models.inputs.rows import name_rows
from qa_models.squad.data.alignment import locate
from qa_models.squad.text.titles import titled

_logger = logging.getLogger(__name__)

_DEPTH = 100  # The hits among which an answer is looked for.
_WRONG_HITS = 2
_RESTATED = 0.7  # A hit with this share of an answer's words may give it too, so it is not wrong.


def find(documents: Documents, questions: Iterable[Example]) -> Iterator[Example]:
    """Yields each question with the best hit that holds its answer, and with the best others."""
    absent, found = [], False
    for question in questions:
        # Validation takes groups whole, so a question's passages stay together.
        question = dataclasses.replace(question, group=question.group or question.question)
        hits = documents.search(question.question, _DEPTH, source=question.source)
        if not question.unanswerable:
            rank = right_rank(question, hits)
            if not (rank and (right := _right(question, hits[rank - 1]))):
                absent.append(f"id {question.id!r:.80}")
                continue
            found = True
            yield right
        yield from itertools.islice(wrong(question, hits), _WRONG_HITS)
    if not found:
        raise InputError("None of the file's answers is in the documents.")
    if absent:
        _logger.warning("Left out, as no hit holds the answer: %s.", name_rows(absent))


def placed(question: Example, passage: Passage, span: tuple[int, int] | None) -> Example:
    """Returns a question with a passage as a reader is given it, and with a slice as its answer."""
    context = titled(passage)
    answers: tuple[Reference, ...] = ()
    if span:
        start = len(context) - len(passage.passage) + span[0]
        answers = (Reference(passage.passage[slice(*span)], start),)
    return dataclasses.replace(question, context=context, answers=answers, unanswerable=not span)


def wrong(question: Example, hits: Iterable[Passage]) -> Iterator[Example]:
    """Yields the question, unanswerable, with each hit that does not give its answer."""
    answers = [_words(answer.text) for answer in question.answers]
    for hit in hits:
        words = _words(hit.passage)
        if all(len(answer & words) < _RESTATED * len(answer) for answer in answers):
            yield placed(question, hit, None)


def write(examples: Iterable[Example], path: Path) -> None:
    """Writes a JSON Lines file that `--train_file` and `--extra_file` read."""
    with path.open("w", encoding="utf-8") as file:
        for one in examples:
            row = {"title": one.group, "question": one.question, "context": one.context}
            answers = [
                {"text": answer.text, "answer_start": answer.start} for answer in one.answers
            ]
            print(json.dumps(row | {"answers": answers, "is_impossible": not answers}), file=file)


def _right(question: Example, hit: Passage) -> Example | None:
    for answer in question.answers:
        found = locate(Reference(answer.text), question.question, hit.passage)
        if found.start is not None:
            return placed(question, hit, (found.start, found.start + len(found.text)))
    return None


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
