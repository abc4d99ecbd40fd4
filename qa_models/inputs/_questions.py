"""Reading a file of questions: SQuAD JSON, JSON Lines, CSV or TSV. The content tells which."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from qa_models._errors import InputError
from qa_models.inputs import _records, _tables
from qa_models.inputs._examples import Example
from qa_models.inputs._rows import to_examples
from qa_models.inputs._text import read_lines

_TABLE_SUFFIXES = (".csv", ".tsv")
_JSON_SUFFIXES = (".json", ".jsonl")
_STORY_LINE = re.compile(r"\s*\d+\s")


def read_questions(path: str | Path, *, need_answers: bool) -> list[Example]:
    """Returns a file's questions, with their answers as written. Warns of each row left out.

    Raises:
        InputError: The file is malformed, repeats an id, or has no row that can be used.
    """
    head, lines = _peek(path)
    kind = _kind(path, head)
    if kind == "stories":
        raise InputError(f"{path} is in bAbI's format, which only a bAbI model reads.")
    read_rows = _records.read_rows if kind == "json" else _tables.read_rows
    return to_examples(path, read_rows(path, lines, need_answers), need_answers=need_answers)


def is_stories(path: str | Path) -> bool:
    """Returns whether a file is in bAbI's format, which `read_questions` does not read."""
    return _kind(path, _peek(path)[0]) == "stories"


def _peek(path: str | Path) -> tuple[list[str], Iterator[str]]:
    """Returns a file's first lines, and all of its lines."""
    lines = read_lines(path)
    head = list(itertools.islice(lines, _tables.HEADER_LINES))
    return head, itertools.chain(head, lines)


def _kind(path: str | Path, head: list[str]) -> str:
    suffix = Path(path).suffix.lower()
    first = next((line.lstrip()[0] for line in head if not line.isspace()), "")
    if suffix in _TABLE_SUFFIXES:
        return "table"
    if suffix in _JSON_SUFFIXES or first in ("{", "["):
        return "json"
    if any(map(_STORY_LINE.match, head)) and not _tables.find_header(head):
        return "stories"
    return "table"
