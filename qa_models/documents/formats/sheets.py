"""Finds the tables on a spreadsheet's sheet, which may hold several under their titles."""

from collections.abc import Iterable, Iterator, Sequence

from qa_models.documents.blocks import Block
from qa_models.documents.formats import table_headers, tables
from qa_models.documents.formats.grids import EMPTY, Cell, Row, spread


def rows(grid: Iterable[Sequence[Cell | str]]) -> Iterator[Block]:
    """Yields each table's rows. An empty row ends a table only if a header comes next."""
    table: list[Row] = []
    waiting: list[Row] | None = None  # After an empty row: the lines that may be a title.
    for row in spread(grid):
        filled = len(set(row) - {EMPTY})
        if not filled:
            waiting = waiting or []
        elif waiting is None:
            table.append(row)
        elif filled == 1:
            waiting.append(row)
        else:
            if table and table_headers.begins_anew(row, table):
                yield from tables.lines(table, expected=True)
                table = []
            table += [*waiting, row]
            waiting = None
    yield from tables.lines(table, expected=True)
    yield from tables.lines(waiting or [])  # Notes under the last table.
