"""The reader's files: questions, with each answer located in its passage, and predictions."""

import dataclasses
import logging
from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any

from qa_models.errors import InputError
from qa_models.inputs.examples import Example, Reference
from qa_models.inputs.questions import read_questions
from qa_models.inputs.results import table_format
from qa_models.inputs.rows import Needs, QuestionFile, name_rows
from qa_models.inputs.text import parse_json, read_lines
from qa_models.squad.data.alignment import locate
from qa_models.squad.data.metrics import exact_match

_logger = logging.getLogger(__name__)


def read_file(path: str | Path, needs: Needs) -> QuestionFile:
    """Reads a file of questions in any format. Rows that cannot be used are named in a warning."""
    file = read_questions(path, needs)
    return dataclasses.replace(file, examples=align_answers(path, file.examples))


def read_examples(path: str | Path, *, need_answers: bool) -> list[Example]:
    """Returns the questions in a file that can be used."""
    return read_file(path, Needs(need_answers)).examples


def read_predictions(path: str | Path, ids: Sequence[str]) -> dict[str, str]:
    """Reads a JSON object of id to answer, or a table that `predict` wrote.

    Warns of the ids that only it has, or only `ids`.
    """
    known = dict.fromkeys(ids)
    predictions = _predictions(path, known)
    for id_, value in predictions.items():
        if not isinstance(value, str):
            raise InputError(f"{path}: the prediction for id {id_!r:.80} is not text.")
    _warn(path, "No prediction, so scored 0", [i for i in known if i not in predictions])
    _warn(path, "Not among the questions scored", [i for i in predictions if i not in known])
    return predictions


def align_answers(path: str | Path, examples: Sequence[Example]) -> list[Example]:
    """Makes each answer a slice of its context, or its start None. Warns of both changes."""
    aligned, moved, absent = [], [], []
    for example in examples:
        answers = tuple(locate(one, example.question, example.context) for one in example.answers)
        if example.context and answers and all(answer.start is None for answer in answers):
            absent.append(example.id)
        if answers == example.answers:
            aligned.append(example)
            continue
        pairs = list(zip(example.answers, answers, strict=True))
        if any(old.start is not None and new.start not in (None, old.start) for old, new in pairs):
            moved.append(example.id)
        # "office" is still right where the passage spells it with a ligature.
        typed = (Reference(old.text) for old, new in pairs if not exact_match(old.text, new.text))
        aligned.append(dataclasses.replace(example, answers=(*answers, *typed)))
    _warn(path, "Aligned answer_start to the nearest match", moved)
    _warn(path, "The answer is not in the context, so the reader cannot learn or give it", absent)
    return aligned


def _predictions(path: str | Path, ids: Container[str]) -> dict[str, Any]:
    if table_format(path):
        entries = read_questions(path, Needs(answers=False, context=False)).entries
        if "prediction" not in entries[0].columns:
            raise InputError(f"{path} has no column named prediction.")
        written = {entry.id: entry.columns.get("prediction") for entry in entries if entry.read}
        # A CSV has an apostrophe before an id that looks like a formula.
        return {i if i in ids else i.removeprefix("'"): text for i, text in written.items()}
    predictions = parse_json("".join(read_lines(path)), path)
    if not isinstance(predictions, dict):
        raise InputError(f"{path} must hold one JSON object, from each id to its answer's text.")
    return predictions


def _warn(path: str | Path, note: str, ids: Sequence[str]) -> None:
    if ids:
        _logger.warning("%s: %s: %s.", path, note, name_rows([f"id {i!r:.80}" for i in ids]))
