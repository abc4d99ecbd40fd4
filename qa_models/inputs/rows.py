"""From the rows of any kind of file to examples, accounting for each row that is left out."""

import collections
import dataclasses
import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from qa_models.answerer import Answerer
from qa_models.errors import InputError
from qa_models.inputs.examples import Example, Reference

_logger = logging.getLogger(__name__)

REPEATED_HEADER = "the row repeats the header"  # The one fault that hides no question.
_MOST_NAMED = 20


class Needs(NamedTuple):
    """What each question must come with.

    Attributes:
        answers: Its answers, or a mark that it has none. Without this, neither is read.
        context: A passage or story. Without this, a question may name its `source`.
        answerable: An answer indeed, for a model that cannot learn to abstain.
        unlabelled: Whether its answers may be left out after all, for a teacher to give.
    """

    answers: bool
    context: bool = True
    answerable: bool = False
    unlabelled: bool = False


class Unusable(Exception):
    """Why one row cannot be used. The others still may be."""


@dataclasses.dataclass(frozen=True, slots=True, kw_only=True)
class Row:
    """A question as its file gives it, not yet checked.

    Attributes:
        place: Where a person finds it, such as "line 7".
        columns: All its cells, under the file's own headings.
        fault: Why it cannot be used, where its reader can already tell.
        unanswerable: Whether it is marked as having no answer, as in SQuAD 2.0.
        empty_list: Whether its only such mark is an empty list of answers, as on Hugging Face.
    """

    place: str
    id: str = ""
    question: str = ""
    context: str = ""
    answers: tuple[Reference, ...] = ()
    group: str = ""
    source: str = ""
    columns: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    fault: str = ""
    unanswerable: bool = False
    empty_list: bool = False


class Entry(NamedTuple):
    """A row of the file. `read` is whether it gave an example, which then has the same id."""

    id: str
    read: bool
    columns: Mapping[str, Any]


@dataclasses.dataclass(frozen=True)
class QuestionFile:
    """The questions that can be used, and an entry for every row, in the file's order.

    Only a file that is read without answers keeps its columns, to write predictions beside.
    """

    examples: list[Example]
    entries: list[Entry]

    @property
    def unread(self) -> int:
        """How many rows gave no example."""
        return len(self.entries) - len(self.examples)


def collect(path: str | Path, rows: Iterable[Row], needs: Needs) -> QuestionFile:
    """Checks the rows, and warns of those that cannot be used. A missing id is the row's number.

    Raises:
        InputError: Two rows have one id, or no row can be used.
    """
    examples: list[Example] = []
    entries: list[Entry] = []
    places: dict[str, str] = {}
    contexts: dict[str, str] = {}  # One copy of a passage, however many rows repeat it.
    left_out = collections.defaultdict(list)
    withheld = True
    for row in rows:
        own_id = row.id.strip()
        id_ = own_id or str(len(entries) + 1)
        answers = () if row.unanswerable else tuple(a for a in row.answers if a.text.strip())
        fault = _fault(row, needs, has_answer=bool(answers) or row.unanswerable or needs.unlabelled)
        if own_id or not fault:
            if id_ in places:
                raise InputError(
                    f"{path}: {places[id_]} and {row.place} have the same id, {id_!r:.80}. Give "
                    "each question an id of its own, or give none, and they are numbered from 1."
                )
            places[id_] = row.place
        if fault != REPEATED_HEADER:
            entries.append(Entry(id_, not fault, {} if needs.answers else row.columns))
        if fault:
            left_out[fault].append(f"{row.place} (id {id_!r:.80})" if own_id else row.place)
            continue
        withheld &= row.empty_list
        context = contexts.setdefault(row.context, row.context)
        question, group = row.question.strip(), row.group.strip()
        source = row.source.strip() or None
        examples.append(Example(id_, question, context, answers, group, row.unanswerable, source))

    notes = [f"Left out, as {fault}: {name_rows(names)}." for fault, names in left_out.items()]
    if not examples:
        raise InputError(" ".join([f"{path} has no question that can be used.", *notes[:3]]))
    if withheld and needs.unlabelled:
        examples = [dataclasses.replace(example, unanswerable=False) for example in examples]
    elif withheld:
        raise InputError(
            f"Every list of answers in {path} is empty, as when they are withheld. If these "
            "questions truly have no answer, mark them with is_impossible."
        )
    for note in notes:
        _logger.warning("%s: %s", path, note)
    return QuestionFile(examples, entries)


def name_rows(names: Sequence[str]) -> str:
    """Counts some questions and names the first of them, for a message."""
    noun = "question" if len(names) == 1 else "questions"
    return f"{len(names):,} {noun}, at {name_some(names, '; ')}"


def name_some(names: Sequence[str], separator: str = ", ") -> str:
    """Lists the first 20 names, and counts the rest."""
    more = [f"and {len(names) - _MOST_NAMED:,} more"] if len(names) > _MOST_NAMED else []
    return separator.join([*names[:_MOST_NAMED], *more])


def _fault(row: Row, needs: Needs, *, has_answer: bool) -> str:
    if row.fault:
        return row.fault
    if row.unanswerable and needs.answerable:
        return "only a reader takes unanswerable questions"
    for name, text, needed, limit in (
        ("question", row.question.strip(), True, Answerer.max_question_characters),
        ("context", row.context, needs.context, Answerer.max_context_characters),
    ):
        if needed and (not text or text.isspace()):
            return f"the {name} is empty"
        if len(text) > limit:
            return f"the {name} is longer than the limit of {limit:,} characters"
    return "the answer is empty" if needs.answers and not has_answer else ""
