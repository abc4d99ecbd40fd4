"""Reading a file of questions. Its extension tells the format, or else its content does."""

import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from qa_models.errors import InputError
from qa_models.inputs import records, tables
from qa_models.inputs.rows import Needs, QuestionFile, Row, collect
from qa_models.inputs.text import read_lines

_TABLE_SUFFIXES = (".csv", ".tsv")
_JSON_SUFFIXES = (".json", ".jsonl")
_STORY_LINE = re.compile(r"\s*\d+\s")


RowReader = Callable[[str | Path, Iterator[str], Needs], Iterator[Row]]  # Takes a path's lines.


def read_questions(
    path: str | Path, needs: Needs, stories: RowReader | None = None
) -> QuestionFile:
    """Returns a file's questions, with their answers as written. Warns of each row left out.

    A text file is opened once, so it may be a pipe. Given `stories`, bAbI's format is read too.

    Raises:
        InputError: The file is malformed, repeats an id, or has no row that can be used.
    """
    return collect(path, _read_rows(path, needs, stories), needs)


def _read_rows(path: str | Path, needs: Needs, stories: RowReader | None) -> Iterator[Row]:
    suffix = Path(Path(path).name.lower().removesuffix(".gz")).suffix
    if suffix in (".xlsx", ".xlsm"):
        from qa_models.inputs import workbooks  # Its library is slow to import.

        return workbooks.read_rows(path, needs)
    if suffix == ".parquet":
        return records.read_parquet_rows(path, needs)

    lines = read_lines(path)
    head = list(itertools.islice(lines, tables.HEADER_LINES))
    readers = {"json": records.read_rows, "table": tables.read_rows, "list": _read_list}
    if not (read_rows := readers.get(_kind(suffix, head, needs), stories)):
        raise InputError(f"{path} is in bAbI's format, which only a bAbI model reads.")
    return read_rows(path, itertools.chain(head, lines), needs)


def _kind(suffix: str, head: list[str], needs: Needs) -> str:
    first = next((line.lstrip()[0] for line in head if not line.isspace()), "")
    if suffix in _TABLE_SUFFIXES:
        return "table"
    if suffix in _JSON_SUFFIXES or first in ("{", "["):
        return "json"
    if tables.find_header(head, needs):
        return "table"
    if not (needs.context or needs.answers or any("\t" in line.strip() for line in head)):
        return "list"
    return "stories" if any(map(_STORY_LINE.match, head)) else "table"


def _read_list(path: str | Path, lines: Iterator[str], needs: Needs) -> Iterator[Row]:
    """Reads plain text with a question on each line."""
    for number, line in enumerate(map(str.strip, lines), 1):
        if line:
            yield Row(place=f"line {number}", question=line, columns={"question": line})
