"""The reader's files: questions, with each answer located in its passage, and predictions."""

import dataclasses
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from qa_models.errors import InputError
from qa_models.inputs.examples import Example, Reference
from qa_models.inputs.questions import read_questions
from qa_models.inputs.rows import name_rows
from qa_models.inputs.text import parse_json, read_lines

_logger = logging.getLogger(__name__)

# A match of whole words beats one inside a word, unless that is this many characters nearer.
_WHOLE_WORD_LEAD = 10


def read_examples(path: str | Path, *, need_answers: bool) -> list[Example]:
    """Reads SQuAD JSON, JSON Lines, CSV or TSV. Rows that cannot be used are named in a warning."""
    return align_answers(path, read_questions(path, need_answers=need_answers))


def read_predictions(path: str | Path, examples: Sequence[Example]) -> dict[str, str]:
    """Reads a JSON object of id to answer text. Warns of ids that only one side has."""
    predictions = parse_json("".join(read_lines(path)), path)
    if not isinstance(predictions, dict):
        raise InputError(f"{path} must hold one JSON object, from each id to its answer's text.")
    for id_, text in predictions.items():
        if not isinstance(text, str):
            raise InputError(f"{path}: the prediction for id {id_!r:.80} is not text.")
    known = dict.fromkeys(example.id for example in examples)
    _warn(path, "No prediction, so scored 0", [i for i in known if i not in predictions])
    _warn(path, "Not among the questions scored", [i for i in predictions if i not in known])
    return predictions


def align_answers(path: str | Path, examples: Sequence[Example]) -> list[Example]:
    """Makes each answer a slice of its context, or its start None. Warns of both changes."""
    aligned, moved, absent = [], [], []
    for example in examples:
        answers = tuple(_align(answer, example.context) for answer in example.answers)
        pairs = zip(example.answers, answers, strict=True)
        if any(old.start is not None and new.start not in (None, old.start) for old, new in pairs):
            moved.append(example.id)
        if answers and all(answer.start is None for answer in answers):
            absent.append(example.id)
        changed = answers != example.answers
        aligned.append(dataclasses.replace(example, answers=answers) if changed else example)
    _warn(path, "Aligned answer_start to the nearest match", moved)
    _warn(path, "The answer is not in the context, so the reader cannot learn or give it", absent)
    return aligned


def _warn(path: str | Path, note: str, ids: Sequence[str]) -> None:
    if ids:
        _logger.warning("%s: %s: %s.", path, note, name_rows([f"id {i!r:.80}" for i in ids]))


def _align(answer: Reference, context: str) -> Reference:
    """Returns the match nearest to the answer's start. With no start, the first of whole words."""
    text, start = answer.text, answer.start
    if start is not None and start >= 0 and context.startswith(text, start):
        return answer

    def inside_word(span: tuple[int, int]) -> bool:
        return any(0 < at < len(context) and context[at - 1 : at + 1].isalnum() for at in span)

    spans = list(_exact_spans(text, context))
    if all(map(inside_word, spans)):
        in_any_case_or_spacing = r"(?i)" + r"\s+".join(map(re.escape, text.split()))
        spans += (match.span() for match in re.finditer(in_any_case_or_spacing, context))
    if not spans:
        return Reference(text)
    lead = len(context) if start is None else _WHOLE_WORD_LEAD
    first, end = min(spans, key=lambda span: abs(span[0] - (start or 0)) + lead * inside_word(span))
    return Reference(context[first:end], first)


def _exact_spans(text: str, context: str) -> Iterator[tuple[int, int]]:
    """Yields what `re.finditer` would, without compiling a pattern for every answer of a file."""
    end = 0
    while (start := context.find(text, end)) >= 0:
        end = start + len(text)
        yield start, end
