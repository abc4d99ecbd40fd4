"""Turns a table of any format into rows that each make sense without the others."""

import dataclasses
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from qa_models.documents.blocks import Block, UnreadableError

_LONGEST_NAME = 60  # In characters.
_SAMPLE = 50  # The rows that are looked at to tell a header.
_MOST_REPEATS = 2**21  # A few bytes can ask for a cell that covers millions.


@dataclasses.dataclass(frozen=True, eq=False, slots=True)
class Cell:
    """A cell that covers `columns` by `rows` places. It is `marked` if it is set as a name is."""

    text: str
    columns: int = 1
    rows: int = 1
    marked: bool = False


_EMPTY = Cell("")
_Row = list[Cell]


def rows(grid: Iterable[Sequence[Cell | str]], header_rows: int | None = None) -> Iterator[Block]:
    """Yields a line for each row: "Part: Seal; Life: 2 years", or "Weight: 9 kg" from two columns.

    Args:
        grid: The rows. As in HTML, a merged cell is given once, at its top left.
        header_rows: How many rows name the columns, below any title. None leaves it to be seen.
    """
    table = _spread(grid)
    titles = list(itertools.takewhile(_is_alone, table))
    yield from (Block(cell.text) for cell in dict.fromkeys(row[0] for row in titles))
    table = table[len(titles) :]
    if header_rows is None:
        if _is_on_its_side(table):
            table, header_rows = [list(column) for column in zip(*table, strict=True)], 1
        else:
            header_rows = _count_header_rows(table)
    head, body = (table[:header_rows], table[header_rows:]) if table[header_rows:] else ([], table)
    names = [" ".join(_distinct(column)).rstrip(": ") for column in zip(*head, strict=True)]
    # A name that has no value under it would be lost.
    unused = [name for at, name in enumerate(names) if name and not any(r[at].text for r in body)]
    if unused:
        yield Block(" | ".join(unused))
    terms: tuple[str, ...] = ()
    for row, below in itertools.zip_longest(body, body[1:]):
        if len(set(row)) > 1:
            yield from (Block(line, terms=terms) for line in _lines(row, names))
        elif below and len(set(below)) > 1 and _is_name(row[0].text):  # It heads a group of rows.
            terms = (row[0].text,)
        else:
            yield Block(row[0].text)


def _spread(grid: Iterable[Sequence[Cell | str]]) -> list[_Row]:
    """Returns a rectangle with a cell in each place that it covers, and no empty row or column."""
    table: list[dict[int, Cell]] = []
    hanging: dict[int, tuple[Cell, int]] = {}  # By column: a cell, and the row after its last.
    repeats = 0
    for number, given in enumerate(grid):
        hanging = {at: above for at, above in hanging.items() if above[1] > number}
        row, at = {at: cell for at, (cell, _) in hanging.items()}, 0
        repeats += len(row)
        for each in given:
            cell = Cell(each) if isinstance(each, str) else each
            cell = Cell(" ".join(cell.text.split()), cell.columns, cell.rows, cell.marked)
            while at in row:
                at += 1
            if (repeats := repeats + cell.columns - 1) > _MOST_REPEATS:
                raise UnreadableError("its merged cells cover millions of places")
            for place in range(at, at + cell.columns):
                row[place] = cell
                if cell.rows > 1:
                    hanging[place] = cell, number + cell.rows
        if filled := {at: cell for at, cell in row.items() if cell.text}:
            table.append(filled)
    # A column counts only if a cell begins in it.
    used = sorted({at for row in table for at in row if row.get(at - 1) is not row[at]})
    return [[row.get(at, _EMPTY) for at in used] for row in table]


def _is_alone(row: _Row) -> bool:
    return set(row) - {_EMPTY} == {row[0]}


def _is_label(cell: Cell) -> bool:
    return bool(cell.text) and (cell.marked or cell.text.endswith(":"))


def _is_name(text: str) -> bool:
    return len(text) <= _LONGEST_NAME and not re.search(r"\w \w+ \w+[.!]$", text)


def _is_marked(row: _Row) -> bool:
    return all(_is_label(cell) for cell in row if cell.text)


def _is_form(row: _Row) -> bool:
    """Tells a row in which each name is followed by its value."""
    cells = [cell for cell, _ in itertools.groupby(row)]
    return all(map(_is_label, cells[::2])) and not any(map(_is_label, cells[1::2]))


def _is_on_its_side(table: list[_Row]) -> bool:
    """Tells a table with marked names down its first column, and a record in each other one."""
    return (
        len(table) > 1
        and len(table[0]) > 2
        and all(_is_label(row[0]) and not any(map(_is_label, row[1:])) for row in table)
        and _names_columns(table[0], table[1:])
        and not all(len({_shape(row[at].text) for row in table[1:]}) == 1 for at in (1, 2))
    )


def _count_header_rows(table: list[_Row]) -> int:
    if len(table) < 2:
        return 0
    marked = sum(1 for _ in itertools.takewhile(_is_marked, table))
    pairs_of_two = len(table[0]) == 2 and all(_is_label(row[0]) for row in table)
    doubtful = marked in (0, len(table)) or pairs_of_two  # Where a first value may be in bold too.
    if doubtful and (_is_form(table[0]) or not _names_columns(table[0], table[1:])):
        return 0
    count = 1  # The header goes on while a row divides a name of the one above, or they share one.
    while count < min(len(table) - 1, 4):
        above, row = table[count - 1 : count + 1]
        pairs = zip(itertools.pairwise(above), itertools.pairwise(row), strict=True)
        divides = any(a is b and c is not d and d.text for (a, b), (c, d) in pairs)
        named = count < marked < len(table) or _names_columns(row, table[count + 1 :])
        open_corner = row[0] is above[0] or _EMPTY in (row[0], above[0])
        if _is_alone(row) or not (named and (divides or (open_corner and count < marked))):
            break
        count += 1
    return count


def _names_columns(row: _Row, below: list[_Row]) -> bool:
    """Tells whether a row is evidently a header, by its text and what stands under it."""
    columns = [[r[at].text for r in below[:_SAMPLE] if r[at].text] for at in range(len(row))]
    unlike = False  # Whether a column holds values of one kind, and its name is not one.
    for cell, column in zip(row, columns, strict=True):
        shapes = set(map(_shape, column))
        if not _is_name(cell.text) or cell.text in column or _shape(cell.text) in shapes - {""}:
            return False
        unlike |= len(shapes) == 1 and shapes != {""} and bool(cell.text)
    values = sum(_shape(cell.text) not in ("", "year") for cell in row[1:])
    if len(row) == 2:  # Most of these are names and values, which need no header.
        return unlike and not values and len(below) > 1
    named = sum(bool(cell.text) for cell in row[1:])
    return named > (len(row) - 1) / 2 and (unlike or not values)


def _shape(text: str) -> str:
    """Returns what two values of a kind share, as "$9" for any price. Words have no shape."""
    if re.fullmatch(r"(?:19|20)\d\d", text):
        return "year"
    if re.fullmatch(r"\S+@\S+", text):
        return "address"
    number = re.match(r"[-\u2212+]?(\W{0,2})\d[\d.,]* ?(\S?)", text)
    return f"{number[1]}9{'a' if number[2].isalpha() else number[2]}" if number else ""


def _lines(row: _Row, names: list[str]) -> Iterator[str]:
    texts = _distinct(row)
    if names:
        named = dict.fromkeys(zip(names, row, strict=True))
        yield "; ".join(f"{name}: {c.text}" if name else c.text for name, c in named if c.text)
    elif _is_form(row):
        cells = [cell.text for cell, _ in itertools.groupby(row)]
        for name, value in itertools.zip_longest(cells[::2], cells[1::2]):
            yield f"{name.rstrip(': ')}: {value}" if value else name
    elif len(texts) > 1 and (_is_label(row[0]) or len(row) == 2):
        yield f"{texts[0].rstrip(': ')}: {' | '.join(texts[1:])}"
    else:
        yield " | ".join(texts)


def _distinct(cells: Iterable[Cell]) -> list[str]:
    return [cell.text for cell in dict.fromkeys(cells) if cell.text]
