"""Questions in CSV or TSV, as spreadsheets save them and as people type them."""

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from qa_models.errors import InputError
from qa_models.inputs.rows import Row, field_name, reference
from qa_models.inputs.text import MAX_FILE_BYTES

HEADER_LINES = 100

_SEPARATORS = "\t,;|"
_COLUMNS = ("id", "title", "question", "context", "answer", "answer_start")
_MAX_HEADER_CHARACTERS = 100_000


class Header(NamedTuple):
    """The line that names the columns. `padded` is whether spaces follow its separators."""

    line: int
    separator: str
    padded: bool


def find_header(lines: Iterable[str]) -> Header | None:
    """Returns the first line that names a question and a context column. A title may precede it."""
    for number, line in enumerate(lines, 1):
        for separator in _SEPARATORS:
            cells = line[:_MAX_HEADER_CHARACTERS].replace('"', "").split(separator)
            if {"question", "context"} <= set(map(field_name, cells)):
                padded = re.search(rf"(^|{re.escape(separator)}) ", line) is not None
                return Header(number, separator, padded)
    return None


def read_rows(path: str | Path, lines: Iterator[str], need_answers: bool) -> Iterator[Row]:
    """Yields each row below the header that is not empty. Every cell stays text."""
    table = list(lines)
    header = find_header(table[:HEADER_LINES])
    if header is None:
        raise InputError(
            f"{path} has no header line with the columns question and context, between commas, "
            "semicolons or tabs. Nor is it JSON."
        )
    (_, headings), *rows = _split(path, table[header.line - 1 :], header)
    names = [field_name(heading) for heading in headings]
    for name in _COLUMNS:
        if names.count(name) > 1:
            raise InputError(f"{path}, line {header.line}: two columns are named {name}.")
    if need_answers and "answer" not in names:
        raise InputError(f"{path}, line {header.line}: there is no column named answer.")
    width = max((index for index, name in enumerate(names, 1) if name), default=0)

    for line, cells in rows:
        place = f"line {line}"
        cell = dict.fromkeys(_COLUMNS, "") | dict(zip(names, cells, strict=False))
        if any(map(str.strip, cells[width:])):
            fault = "the row has more cells than the header (quote a cell that holds a separator)"
            yield Row(place=place, fault=fault)
        elif all(cell[name].strip().lower() == name for name in ("question", "context")):
            yield Row(place=place, fault="the row repeats the header")
        elif any(map(str.strip, cells)):
            yield Row(
                place=place,
                id=cell["id"],
                question=cell["question"],
                context=cell["context"],
                answers=(reference(cell["answer"], cell["answer_start"]),),
                group=cell["title"],
            )


def _split(path: str | Path, lines: list[str], header: Header) -> list[tuple[int, list[str]]]:
    """Returns the cells of the header and of each row, with the line that each begins on."""
    csv.field_size_limit(MAX_FILE_BYTES)  # Its default is shorter than a long passage.
    # Strict, or a quotation mark that is never closed would swallow the rows after it.
    reader = csv.reader(
        lines, delimiter=header.separator, skipinitialspace=header.padded, strict=True
    )
    # Plain TSV has no quoting: a row is a line, and a quotation mark is part of the text.
    plain = header.separator == "\t" and len({x.count("\t") for x in lines if x.strip()}) == 1
    rows, line = [], header.line
    try:
        for cells in reader:
            rows.append((line, cells))
            line = header.line + reader.line_num
    except csv.Error:
        if not plain:
            raise InputError(
                f"{path}, line {line}: a cell begins with a quotation mark but does not end with "
                "one. Put the whole cell in quotation marks, and double each one inside it."
            ) from None
    if plain and len(rows) < len(lines):  # Reading quotation marks failed, or joined whole rows.
        return list(enumerate((x.rstrip("\n").split("\t") for x in lines), header.line))
    return rows
