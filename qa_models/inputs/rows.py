"""From the rows of any kind of file to examples, accounting for each row that is left out."""

import collections
import dataclasses
import logging
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from qa_models.answerer import Answerer
from qa_models.errors import InputError
from qa_models.inputs.examples import Example, Reference

_logger = logging.getLogger(__name__)

_NAMED_ROWS = 20
_OFFSET = re.compile(r"(\d{1,9})(\.0*)?")  # A column with gaps comes out of pandas as 12.0.


@dataclasses.dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    """A question as its file gives it, not yet checked.

    Attributes:
        place: Where a person finds it, such as "line 7".
        fault: Why it cannot be used, where its reader can already tell.
        unanswerable: Whether it is marked as having no answer, as in SQuAD 2.0.
    """

    place: str
    id: str = ""
    question: str = ""
    context: str = ""
    answers: tuple[Reference, ...] = ()
    group: str = ""
    fault: str = ""
    unanswerable: bool = False


def to_examples(path: str | Path, rows: Iterable[Row], *, need_answers: bool) -> list[Example]:
    """Returns the rows that can be used, and warns of the rest. A missing id is the row's number.

    Raises:
        InputError: Two rows have one id, or no row can be used.
    """
    examples = []
    places: dict[str, str] = {}
    contexts: dict[str, str] = {}  # One copy of a passage, however many rows repeat it.
    left_out = collections.defaultdict(list)
    for number, row in enumerate(rows, 1):
        own_id = row.id.strip()
        id_ = own_id or str(number)
        answers = () if row.unanswerable else tuple(a for a in row.answers if a.text.strip())
        fault = _fault(row, answer_missing=need_answers and not (answers or row.unanswerable))
        if own_id or not fault:
            if id_ in places:
                raise InputError(
                    f"{path}: {places[id_]} and {row.place} have the same id, {id_!r:.80}. Give "
                    "each question an id of its own, or give none, and they are numbered from 1."
                )
            places[id_] = row.place
        if fault:
            left_out[fault].append(f"{row.place} (id {id_!r:.80})" if own_id else row.place)
            continue
        context = contexts.setdefault(row.context, row.context)
        question, group = row.question.strip(), row.group.strip()
        examples.append(Example(id_, question, context, answers, group, row.unanswerable))

    notes = [f"Left out, as {fault}: {name_rows(names)}." for fault, names in left_out.items()]
    if not examples:
        raise InputError(" ".join([f"{path} has no question that can be used.", *notes]))
    for note in notes:
        _logger.warning("%s: %s", path, note)
    return examples


def field_name(heading: str) -> str:
    """Returns a column's or key's name in one spelling: " Answer Start" gives "answer_start"."""
    return "_".join(heading.lower().replace("-", " ").split())


def reference(text: str, start: str) -> Reference:
    """Returns an answer as written. A start that is no offset becomes -1, to be aligned."""
    if not start.strip():
        return Reference(text.strip())
    offset = _OFFSET.fullmatch(start.strip())
    return Reference(text.strip(), int(offset[1]) if offset else -1)


def name_rows(names: Sequence[str]) -> str:
    """Counts some questions and names the first of them, for a message."""
    more = f"; and {len(names) - _NAMED_ROWS:,} more" if len(names) > _NAMED_ROWS else ""
    noun = "question" if len(names) == 1 else "questions"
    return f"{len(names):,} {noun}, at {'; '.join(names[:_NAMED_ROWS])}{more}"


def _fault(row: Row, *, answer_missing: bool) -> str:
    if row.fault:
        return row.fault
    for name, text, limit in (
        ("question", row.question.strip(), Answerer.max_question_characters),
        ("context", row.context, Answerer.max_context_characters),
    ):
        if not text or text.isspace():
            return f"the {name} is empty"
        if len(text) > limit:
            return f"the {name} is longer than the limit of {limit:,} characters"
    return "the answer is empty" if answer_missing else ""
