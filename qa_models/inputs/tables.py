"""Questions under a header: CSV and TSV, as spreadsheets save them and as people type them."""

import csv
import dataclasses
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from qa_models.errors import InputError
from qa_models.inputs import columns
from qa_models.inputs.cells import field_name
from qa_models.inputs.rows import REPEATED_HEADER, Needs, Row, Unusable
from qa_models.inputs.text import MAX_FILE_BYTES

HEADER_LINES = 100

_SEPARATORS = "\t,;|"
_MAX_HEADER_CHARACTERS = 100_000
_TOO_WIDE = "the row has more cells than the header (quote a cell that holds a separator)"


class Header(NamedTuple):
    """The line that names the columns. `padded` is whether spaces follow its separators."""

    line: int
    separator: str
    padded: bool


def is_header(cells: Iterable[str], needs: Needs) -> bool:
    """Tells whether these cells name every column that is required."""
    return set(columns.required(needs)) <= set(map(columns.field_of, cells))


def find_header(lines: Iterable[str], needs: Needs) -> Header | None:
    """Returns the first line that names the required columns. A title may precede it."""
    for number, line in enumerate(lines, 1):
        for separator in _SEPARATORS:
            if is_header(_rough_cells(line, separator), needs):
                padded = re.search(rf"(^|{re.escape(separator)}) ", line) is not None
                return Header(number, separator, padded)
    return None


def no_header(path: str | Path, head: Iterable[Sequence[str]], needs: Needs) -> InputError:
    """Returns the error for a table whose first rows hold no header. It lists the likeliest one."""

    def likeness(cells: Sequence[str]) -> tuple[int, bool]:
        return len(set(map(columns.field_of, cells)) - {None}), len(cells) > 1

    cells = max(head, key=likeness, default=[])
    missing = [name for name in columns.required(needs) if name not in map(columns.field_of, cells)]
    return InputError(
        f"{path}: {columns.describe_missing(missing, cells)}. The header must be within the first "
        f"{HEADER_LINES} lines."
    )


def read_rows(path: str | Path, lines: Iterator[str], needs: Needs) -> Iterator[Row]:
    """Yields each row below the header that is not empty. Every cell stays text."""
    table = list(lines)
    header = find_header(table[:HEADER_LINES], needs)
    if header is None:
        pairs = itertools.product(table[:HEADER_LINES], _SEPARATORS)
        raise no_header(path, itertools.starmap(_rough_cells, pairs), needs)
    rows = _split(path, table[header.line - 1 :], header)
    del table
    return rows_under_header(path, ((f"line {line}", cells) for line, cells in rows), needs)


def rows_under_header(
    path: str | Path,
    rows: Iterator[tuple[str, Sequence[Any]]],
    needs: Needs,
    *,
    may_spill: bool = True,
) -> Iterator[Row]:
    """Yields the rows that are not empty, from each one's place and cells. The header comes first.

    With `may_spill`, a cell beyond the header is a sign of text that was split at a separator.
    """
    place, header = next(rows)
    width = max((index for index, heading in enumerate(header, 1) if heading.strip()), default=0)
    try:
        headings = columns.match(tuple(header), needs)
        if needs.answers and not needs.unlabelled and "answer" not in headings:
            raise Unusable(columns.describe_missing(["answer"], header))
    except Unusable as error:
        raise InputError(f"{path}, {place}: {error}.") from None
    names = _distinct(header[:width])
    named = [headings[field] for field in columns.required(needs)]

    for place, cells in rows:
        if not any(map(_is_filled, cells)):
            continue
        own = dict(itertools.zip_longest(names, cells[:width], fillvalue=""))
        beyond = enumerate(cells[width:], width + 1)
        spilt = {f"column {number}": cell for number, cell in beyond if _is_filled(cell)}
        if all(_repeats(own[heading], heading) for heading in named):
            yield Row(place=place, fault=REPEATED_HEADER)
        elif spilt and may_spill:
            # Only an id in the first column is surely in its place.
            row = columns.make_row(place, {names[0]: cells[0]}, headings)
            yield dataclasses.replace(row, columns=own | spilt, fault=_TOO_WIDE)
        else:
            yield columns.make_row(place, own | spilt, headings)


def _is_filled(cell: Any) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())


def _repeats(cell: Any, heading: str) -> bool:
    short = isinstance(cell, str) and len(cell) < 2 * len(heading) + 10
    return short and field_name(cell) == field_name(heading)


def _distinct(headings: Sequence[str]) -> list[str]:
    """Tells repeated headings apart by their column's number, so that no cell is lost."""
    names: dict[str, None] = {}
    for number, name in enumerate(headings, 1):
        while name in names:
            name = f"{name} (column {number})".lstrip()
        names[name] = None
    return list(names)


def _rough_cells(line: str, separator: str) -> list[str]:
    return line[:_MAX_HEADER_CHARACTERS].strip().replace('"', "").split(separator)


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
