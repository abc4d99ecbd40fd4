"""Turns a table of any format into rows that each make sense without the others."""

import dataclasses
import itertools
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence

from qa_models.documents.blocks import Block
from qa_models.documents.formats import table_headers
from qa_models.documents.formats.grids import Cell, Row, spread, trimmed
from qa_models.documents.formats.prose import Paragraph


@dataclasses.dataclass
class Box:
    """A cell of a document in which a cell may hold anything."""

    blocks: Sequence[Block]
    columns: int = 1
    rows: int = 1
    marked: bool = False
    shade: Hashable = None


class _Line(Block):
    """A row, by which a table that holds this one can tell that it only lays it out."""


def rows(grid: Iterable[Sequence[Cell | str]], header_rows: int | None = None) -> Iterator[Block]:
    """Yields a line for each row: "Part: Seal; Life: 2 years", or "Weight: 9 kg" from two columns.

    Args:
        grid: The rows. As in HTML, a merged cell is given once, at its top left.
        header_rows: How many rows name the columns, below any title. None leaves it to be seen.
    """
    return lines(spread(grid), header_rows)


def of_boxes(grid: Sequence[Sequence[Box]], header_rows: int = 0) -> Iterator[Block]:
    """Yields a table's rows or, if it only lays out a page, the blocks in it as they are."""
    filled = [[box for box in row if box.blocks] for row in grid]
    blocks = [block for row in filled for box in row for block in box.blocks]
    # A heading in a cell that has nothing else is a name. Other text in a cell is a value.
    sections = any(
        len(box.blocks) > 1 and any(block.level or isinstance(block, _Line) for block in box.blocks)
        for row in filled
        for box in row
    )
    if max(map(len, filled), default=0) < 2 or (sections and not header_rows):
        return iter(blocks)
    titles = sum(1 for _ in itertools.takewhile(lambda row: len(row) < 2, filled[:header_rows]))
    cells = [[_cell(box, at < header_rows) for box in row] for at, row in enumerate(grid)]
    # A name that is merged, or that has a gap beside it, may stand over a second row of names.
    whole = all(b.columns == b.rows == 1 for b in grid[0]) and all(b.blocks for b in grid[0][1:])
    told = header_rows == 1 and not titles and whole
    return (_Line(row.text, terms=row.terms) for row in rows(cells, 1 if told else None))


def lines(
    table: list[Row], header_rows: int | None = None, *, expected: bool = False
) -> Iterator[Block]:
    """Yields the lines of a table whose cells are in place. On a sheet, a header is `expected`."""
    table = trimmed(table)
    if header_rows is None:
        titles = table_headers.count_titles(table)
    else:
        titles = sum(1 for _ in itertools.takewhile(table_headers.is_alone, table))
    texts = (": ".join(_distinct(row)).replace("::", ":") for row in table[:titles])
    yield from map(Block, dict.fromkeys(texts))
    table = trimmed(table[titles:])
    if table_headers.is_record(table):
        header_rows = 0
    elif header_rows is None and table_headers.is_on_its_side(table):
        table, header_rows = [list(column) for column in zip(*table, strict=True)], 1
    elif header_rows is None:
        header_rows = table_headers.count_header_rows(table, expected=expected)
    head, body = (table[:header_rows], table[header_rows:]) if table[header_rows:] else ([], table)
    again = [_distinct(row) for row in head]  # As at the top of each page.
    body = [row for row in body if _distinct(row) not in again]
    names = table_headers.names_of(head)
    # A name that has no value under it would be lost.
    filled = [row for row in body if not _is_band(row)]
    if unused := [n for at, n in enumerate(names) if n and not any(row[at].text for row in filled)]:
        yield Block(" | ".join(unused))
    terms: tuple[str, ...] = ()
    for row, below in itertools.zip_longest(body, body[1:]):
        if not _is_band(row):
            yield from (Block(line, terms=terms) for line in _line(row, names))
        elif below and not _is_band(below) and table_headers.is_name(row[0].text):
            terms = (row[0].text,)
        else:
            yield Block(row[0].text)


def _is_band(row: Row) -> bool:
    """Tells a row that runs across the table: a note, or the name of the rows that follow."""
    return len(set(row)) == 1 or (len(row) > 2 and row[0].marked and table_headers.is_alone(row))


def _line(row: Row, names: list[str]) -> Iterator[str]:
    texts = _distinct(row)
    if names:
        named = dict.fromkeys(zip(names, row, strict=True))
        yield "; ".join(f"{name}: {c.text}" if name else c.text for name, c in named if c.text)
    elif table_headers.is_form(row):
        cells = [cell.text for cell, _ in itertools.groupby(row)]
        for name, value in itertools.zip_longest(cells[::2], cells[1::2]):
            yield f"{name.rstrip(': ')}: {value}" if value else name
    elif len(texts) > 1 and (table_headers.labels(row)[0] or len(texts) == 2):
        yield f"{texts[0].rstrip(': ')}: {' | '.join(texts[1:])}"
    else:
        yield " | ".join(texts)


def _cell(box: Box, marked: bool) -> Cell:
    text = "\n".join(text for block in box.blocks for text in (*block.terms[-1:], block.text))
    if text.startswith("- ") and "\n- " in text:  # On one line, a list's bullets would be dashes.
        text = re.sub(r"(?<![.,;:])\n *- ", ", ", text[2:]).replace("\n- ", " ")
    bold = all(isinstance(block, Paragraph) and block.bold for block in box.blocks)
    return Cell(text, max(box.columns, 1), box.rows, marked or box.marked or bold, box.shade)


def _distinct(cells: Iterable[Cell]) -> list[str]:
    return [cell.text for cell in dict.fromkeys(cells) if cell.text]
