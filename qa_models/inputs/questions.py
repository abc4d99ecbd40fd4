"""Reading a file of questions: SQuAD JSON, JSON Lines, CSV or TSV. The content tells which."""

import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from qa_models.errors import InputError
from qa_models.inputs import records, tables
from qa_models.inputs.examples import Example
from qa_models.inputs.rows import Row, to_examples
from qa_models.inputs.text import read_lines

_TABLE_SUFFIXES = (".csv", ".tsv")
_JSON_SUFFIXES = (".json", ".jsonl")
_STORY_LINE = re.compile(r"\s*\d+\s")


RowReader = Callable[[str | Path, Iterator[str], bool], Iterator[Row]]  # Path, lines, need_answers.


def read_questions(
    path: str | Path, *, need_answers: bool, stories: RowReader | None = None
) -> list[Example]:
    """Returns a file's questions, with their answers as written. Warns of each row left out.

    The file is opened once, so it may be a pipe. Given `stories`, bAbI's format is read too.

    Raises:
        InputError: The file is malformed, repeats an id, or has no row that can be used.
    """
    lines = read_lines(path)
    head = list(itertools.islice(lines, tables.HEADER_LINES))
    readers = {"json": records.read_rows, "table": tables.read_rows, "stories": stories}
    if not (read_rows := readers[_kind(path, head)]):
        raise InputError(f"{path} is in bAbI's format, which only a bAbI model reads.")
    rows = read_rows(path, itertools.chain(head, lines), need_answers)
    return to_examples(path, rows, need_answers=need_answers)


def _kind(path: str | Path, head: list[str]) -> str:
    suffix = Path(path).suffix.lower()
    first = next((line.lstrip()[0] for line in head if not line.isspace()), "")
    if suffix in _TABLE_SUFFIXES:
        return "table"
    if suffix in _JSON_SUFFIXES or first in ("{", "["):
        return "json"
    if any(map(_STORY_LINE.match, head)) and not tables.find_header(head):
        return "stories"
    return "table"
