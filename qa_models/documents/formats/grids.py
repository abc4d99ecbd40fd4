"""A table's cells, each put in every place that it covers."""

import dataclasses
from collections.abc import Hashable, Iterable, Sequence

from qa_models.documents.blocks import UnreadableError

MAX_PLACES = 5_000_000  # A few bytes can ask for a cell that covers more.


@dataclasses.dataclass(eq=False, slots=True)
class Cell:
    """A cell that covers `columns` by `rows` places. It is `marked` if it is set as a name is.

    Cells that are shaded or styled alike have the same `shade`.
    """

    text: str
    columns: int = 1
    rows: int = 1
    marked: bool = False
    shade: Hashable = None


EMPTY = Cell("")
Row = list[Cell]


def spread(grid: Iterable[Sequence[Cell | str]]) -> list[Row]:
    """Returns a rectangle. As in HTML, `grid` gives a merged cell once, at its top left."""
    table: list[Row] = []
    hanging: dict[int, tuple[Cell, int]] = {}  # By column: a cell, and the row after its last.
    places = 0
    for number, given in enumerate(grid):
        hanging = {at: above for at, above in hanging.items() if above[1] > number}
        row: Row = []
        for each in given:
            cell = Cell(each) if isinstance(each, str) else each
            text = " ".join(cell.text.split())
            held = Cell(text, marked=cell.marked, shade=cell.shade) if text else EMPTY
            while len(row) in hanging:
                row.append(hanging[len(row)][0])
            check_size(places + len(row) + cell.columns)
            if cell.rows > 1:
                covered = range(len(row), len(row) + cell.columns)
                hanging.update(dict.fromkeys(covered, (held, number + cell.rows)))
            row += [held] * cell.columns
        rest = range(len(row), max(hanging, default=-1) + 1)
        row += [hanging[at][0] if at in hanging else EMPTY for at in rest]
        places += len(row)
        while row and row[-1] is EMPTY:
            row.pop()
        table.append(row)
    width = max(map(len, table), default=0)
    check_size(width * sum(map(bool, table)))
    empty = [EMPTY] * width
    return [row + empty[len(row) :] if row else empty for row in table]


def trimmed(table: list[Row]) -> list[Row]:
    """Returns a table without its empty rows, and the columns in which no cell begins."""
    table = [row for row in table if row.count(EMPTY) < len(row)]
    used = [
        at
        for at in range(len(table[0]) if table else 0)
        if any(row[at].text and not (at and row[at] is row[at - 1]) for row in table)
    ]
    return [[row[at] for at in used] for row in table]


def check_size(places: int) -> None:
    """Refuses a table of too many cells."""
    if places > MAX_PLACES:
        raise UnreadableError(f"it has a table of more than {MAX_PLACES:,} cells")
