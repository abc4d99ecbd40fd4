"""A file of questions as examples for the reader, each answer located in its passage."""

import dataclasses
import logging
import re
from pathlib import Path

from qa_models.inputs._examples import Example, Reference
from qa_models.inputs._rows import Row, name_rows, to_examples
from qa_models.inputs._text import parse_json, read_lines

_logger = logging.getLogger(__name__)


def read_examples(path: str | Path, *, need_answers: bool) -> list[Example]:
    """Reads a file of questions. Rows that cannot be used are named in a warning."""
    rows = (
        Row(
            place=f"article {number}",
            id=qa["id"],
            question=qa["question"],
            context=paragraph["context"],
            answers=tuple(Reference(a["text"], a["answer_start"]) for a in qa["answers"]),
            group=article.get("title", ""),
        )
        for number, article in enumerate(parse_json("".join(read_lines(path)), path)["data"], 1)
        for paragraph in article["paragraphs"]
        for qa in paragraph["qas"]
    )
    return align_answers(path, to_examples(path, rows, need_answers=need_answers))


def align_answers(path: str | Path, examples: list[Example]) -> list[Example]:
    """Makes each answer a slice of its context, or its start None. Warns of those that move."""
    aligned, moved = [], []
    for example in examples:
        answers = tuple(_align(answer, example.context) for answer in example.answers)
        if answers != example.answers:
            if any(
                old.start is not None and new.start not in (None, old.start)
                for old, new in zip(example.answers, answers, strict=True)
            ):
                moved.append(f"id {example.id!r:.80}")
            example = dataclasses.replace(example, answers=answers)
        aligned.append(example)
    if moved:
        _logger.warning(
            "%s: Aligned answer_start to the nearest match: %s.", path, name_rows(moved)
        )
    return aligned


def _align(answer: Reference, context: str) -> Reference:
    text, start = answer.text.strip(), answer.start
    if start is not None and start >= 0 and context.startswith(text, start):
        return Reference(text, start)
    words = r"\s+".join(map(re.escape, text.split()))
    whole_words = rf"(?<!\w){words}(?!\w)"
    for pattern in (whole_words, f"(?i){whole_words}", f"(?i){words}"):
        matches = re.finditer(pattern, context)
        if match := min(matches, key=lambda m: abs(m.start() - (start or 0)), default=None):
            return Reference(match[0], match.start())
    return Reference(text)
