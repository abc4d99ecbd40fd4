"""Questions in JSON: SQuAD's nested form, and flat records in a list or one to a line."""

import functools
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qa_models.errors import InputError
from qa_models.inputs.examples import Reference
from qa_models.inputs.rows import Row, field_name, reference
from qa_models.inputs.text import parse_json

_field_name = functools.lru_cache(maxsize=64)(field_name)  # Every record has the same few keys.


class _Malformed(Exception):
    """One record has a field of the wrong type. The others may still be used."""


def read_rows(path: str | Path, lines: Iterator[str], need_answers: bool) -> Iterator[Row]:
    """Yields a row for each question of a JSON or JSON Lines file."""
    for place, record, shared in _records(path, lines):
        try:
            yield _row(place, shared | _fields(record), need_answers)
        except _Malformed as error:
            yield Row(place=place, fault=str(error))


def _records(path: str | Path, lines: Iterator[str]) -> Iterator[tuple[str, Any, dict[str, Any]]]:
    """Yields each question's place, its JSON, and the fields that it shares with its paragraph."""
    lines, ahead = itertools.tee(lines)
    first = list(itertools.islice(itertools.filterfalse(str.isspace, ahead), 2))
    del ahead  # Else `tee` would keep every line for it.
    if not first:
        return
    if len(first) == 2 and first[0].rstrip().endswith("}") and first[1].lstrip().startswith("{"):
        for number, line in enumerate(lines, 1):
            if not line.isspace():
                yield f"line {number}", parse_json(line, path, number), {}
        return

    document = parse_json("".join(lines), path)
    if isinstance(document, dict) and "question" in map(_field_name, document):
        document = [document]
    items = document if isinstance(document, list) else _list(path, "the top", document, "data")
    for number, item in enumerate(items, 1):
        if not isinstance(item, dict) or "paragraphs" not in item:
            yield f"item {number}", item, {}
            continue
        article = f"article {number}"
        for index, paragraph in enumerate(_list(path, article, item, "paragraphs"), 1):
            place = f"{article}, paragraph {index}"
            for position, record in enumerate(_list(path, place, paragraph, "qas"), 1):
                shared = {"title": item.get("title"), "context": paragraph.get("context")}
                yield f"{place}, question {position}", record, shared


def _list(path: str | Path, place: str, value: Any, key: str) -> list[Any]:
    if not isinstance(value, dict) or not isinstance(value.get(key), list):
        raise InputError(f'{path} is not in SQuAD\'s format: there is no list "{key}" at {place}.')
    return value[key]


def _row(place: str, fields: dict[str, Any], need_answers: bool) -> Row:
    if fields.get("answers") is None:
        answers = [_reference(fields.get("answer"), fields.get("answer_start"))]
    else:
        answers = _references(fields["answers"])
    return Row(
        place=place,
        id=_text(fields.get("id"), "id"),
        question=_text(fields.get("question"), "question"),
        context=_text(fields.get("context"), "context"),
        answers=tuple(answers),
        group=_text(fields.get("title"), "title"),
        # Hugging Face's SQuAD 2.0 has no flag, only an empty list.
        unanswerable=fields.get("is_impossible") is True or (need_answers and not answers),
    )


def _references(answers: Any) -> list[Reference]:
    """Reads SQuAD's list of objects, Hugging Face's object of lists, or plain texts."""
    references: list[Reference] = []
    for answer in _listed(answers):
        fields = _fields(answer) if isinstance(answer, dict) else {"text": answer}
        texts, starts = _listed(fields.get("text")), _listed(fields.get("answer_start"))
        padded = itertools.chain(starts, itertools.repeat(None))
        references += map(_reference, texts, padded)
    return references


def _reference(text: Any, start: Any) -> Reference:
    return reference(_text(text, "answer"), _text(start, "answer_start"))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _fields(record: Any) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise _Malformed("the record is not a JSON object")
    fields = {_field_name(key): value for key, value in record.items()}
    if len(fields) < len(record):
        raise _Malformed("the record spells one key in two ways")
    return fields


def _text(value: Any, name: str) -> str:
    # Numbers come as text. The only floats are NaN, which stands for a gap, and the infinities.
    if value is None or isinstance(value, float):
        return ""
    if not isinstance(value, str):
        raise _Malformed(f"the {name} is not text")
    return value
