"""Which column or key of a file holds which field of a question."""

import dataclasses
import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from qa_models.inputs.cells import as_answers, as_mark, as_text, field_name
from qa_models.inputs.rows import Needs, Row, Unusable, name_some

# Each field's names, by rank. The best rank in a file wins, and two of that rank are ambiguous.
_NAMES = {
    "id": [["id"], ["qid"]],
    "question": [["question"]],
    "context": [["context"], ["passage", "paragraph", "text"]],
    "title": [["title"]],
    "source": [["source"]],
    "answer": [["answer"], ["answers", "answer_text", "answers.text"], ["annotations"]],
    "answer_start": [["answer_start"], ["answers.answer_start"]],
    "is_impossible": [["is_impossible"], ["unanswerable"]],
}
_JSON_NAMES = _NAMES | {"answer": [["answers"], *_NAMES["answer"]]}  # As SQuAD has it.
_FIELDS = {name: field for field, ranks in _NAMES.items() for rank in ranks for name in rank}
_TO_PREDICT = ("id", "question", "context", "source")


@functools.lru_cache(256)  # Every record has the same few keys.
def field_of(heading: str) -> str | None:
    """Returns the field that a heading can name, if any."""
    return _FIELDS.get(field_name(heading))


def required(needs: Needs) -> list[str]:
    """Returns the fields without which nothing can be asked."""
    return ["question", "context"] if needs.context else ["question"]


@functools.lru_cache(256)
def match(headings: tuple[str, ...], needs: Needs, *, json: bool = False) -> Mapping[str, str]:
    """Returns the heading of each field that is there and is of use.

    Raises:
        Unusable: Two headings could be one field, or a required field has none.
    """
    found = {}
    for field in _NAMES if needs.answers else _TO_PREDICT:
        if field == "source" and needs.context:
            continue
        for rank in (_JSON_NAMES if json else _NAMES)[field]:
            own = [heading for heading in headings if field_name(heading) in rank]
            if len(own) > 1:
                raise Unusable(
                    f"both {own[0]!r} and {own[1]!r} could be the {field} (the columns are "
                    f"{_quoted(headings)}; name one of them {field}, and no other)"
                )
            if own:
                found[field] = own[0]
                break
    if missing := [field for field in required(needs) if field not in found]:
        raise Unusable(describe_missing(missing, headings))
    return found


def describe_missing(fields: Iterable[str], headings: Sequence[str]) -> str:
    """Says which columns were found, and which are wanted."""
    wanted = (
        f"the {field} ({', '.join(name for rank in _NAMES[field] for name in rank)})"
        for field in fields
    )
    return f"there is no column for {' or '.join(wanted)} among those found ({_quoted(headings)})"


def make_row(place: str, cells: Mapping[str, Any], headings: Mapping[str, str]) -> Row:
    """Returns the row of these cells, given each field's heading. A bad cell is its fault."""
    value = {field: cells.get(heading) for field, heading in headings.items()}.get
    id_ = ""
    try:
        id_, context = as_text(value("id"), "id"), as_text(value("context"), "context")
        mark = as_mark(value("is_impossible"))
        answers = [] if mark else as_answers(value("answer"), value("answer_start"), context)
        # A task that nobody has annotated yet has an empty list too.
        empty_list = mark is None and not answers and headings["answer"] != "annotations"
        return Row(
            place=place,
            id=id_,
            question=as_text(value("question"), "question"),
            context=context,
            answers=tuple(answers),
            group=_group(value("title")),
            source=as_text(value("source"), "source"),
            columns=cells,
            unanswerable=mark or empty_list,
            empty_list=empty_list,
        )
    except Unusable as error:
        return Row(place=place, id=id_, columns=cells, fault=str(error))


def make_record_row(place: str, record: Mapping[str, Any], needs: Needs) -> Row:
    """Returns the row of a JSON object, which brings its own headings."""
    keys = tuple(key for key in record if record[key] is not None or field_of(key) != "answer")
    try:
        headings = match(keys, needs, json=True)
    except Unusable as error:
        return Row(place=place, columns=record, fault=str(error))
    row = make_row(place, record, headings)
    wanted = needs.answers and not needs.unlabelled
    if wanted and not row.unanswerable and "answer" not in map(field_of, record):
        return dataclasses.replace(row, fault=row.fault or describe_missing(["answer"], keys))
    return row


def _group(title: Any) -> str:
    try:
        return as_text(title, "title")
    except Unusable:  # A title only has to tell articles apart.
        return repr(title)


def _quoted(headings: Sequence[str]) -> str:
    return name_some([f"{heading!r:.40}" for heading in headings if heading.strip()]) or "none"
