"""Tells which cells of a table are names, from how they are set and from what they say."""

import itertools
import re

from qa_models.documents.formats.grids import EMPTY, Row

_LONGEST_NAME = 60  # In characters.
_SAMPLE, _MOST_HEADER_ROWS = 50, 4  # In rows.
# Words that name a column, and are seldom a value. One with a word before it is less sure.
_COLUMN_NAME = re.compile(
    r"""(?ix)(\w+\ )?(?:action|address|amount|answer|category|city|code|comment|contact|cost|count
    |country|date|day|deadline|default|definition|department|description|detail|e-?mail|example
    |extension|fee|field|hour|id|item|limit|location|meaning|model|name|note|number|option|owner
    |parameter|part|person|phone|price|product|purpose|quantity|question|rate|result|role|room
    |service|status|task|team|term|time|title|topic|total|town|type|value)s?(?:\ ?\(.*\))?"""
)


def is_alone(row: Row) -> bool:
    """Tells a row that has only its first cell, as a title has."""
    return set(row) - {EMPTY} == {row[0]}


def is_name(text: str) -> bool:
    """Tells a text that could name a column or a group: it is short, or it asks."""
    return text.endswith("?") or (
        len(text) <= _LONGEST_NAME and not re.search(r"\w \w+ \w+[.!]$", text)
    )


def labels(row: Row) -> list[bool]:
    """Returns whether each cell is set as a name, or ends as one."""
    return [bool(cell.text) and (cell.marked or cell.text.endswith(":")) for cell in row]


def is_form(row: Row) -> bool:
    """Tells a row in which each name is followed by its value."""
    named = labels([cell for cell, _ in itertools.groupby(row)])
    return all(named[::2]) and not any(named[1::2])


def is_record(table: list[Row]) -> bool:
    """Tells two columns of names and values, even if the program set the first row as a header."""
    if len(table) < 2 or len(table[0]) != 2:
        return False
    (name, value), below = table[0], [row[0] for row in table[1:_SAMPLE]]
    pair = _count_usual_names([name])[0] and not _count_usual_names([value])[1]
    return bool(pair) and 3 * _count_usual_names(below)[0] >= len(below)


def count_titles(table: list[Row]) -> int:
    """Returns how many rows stand above the table proper, as "Prices" or "Printed, 3 May" do."""
    count = 0
    for row, below in itertools.zip_longest(table, table[1:]):
        short = len(row) > 2 and set(row[2:]) == {EMPTY} and below and below[0].text
        if not (is_alone(row) or (short and row[0].text and not _is_marked(row))):
            break
        count += 1
    return count


def is_on_its_side(table: list[Row]) -> bool:
    """Tells a table with marked names down its first column, and a record in each other one."""
    return (
        len(table) > 1
        and len(table[0]) > 2
        and all(labels(row) == [True] + [False] * (len(row) - 1) for row in table)
        and _names_columns(table[0], table[1:], expected=True)
        and not all(len({_shape(row[at].text) for row in table[1:]}) == 1 for at in (1, 2))
    )


def begins_anew(row: Row, above: list[Row]) -> bool:
    """Tells the header of another table from a further row of the one above."""
    if _count_values(row):
        return False
    sure, likely = _count_usual_names(row)
    columns = zip(row, *above[-_SAMPLE:], strict=True)
    unlike = any(
        own.text and not _shape(own.text) and _count_values(rest) for own, *rest in columns
    )
    return _is_marked(row) or sure > 1 or (unlike and likely > 0)


def count_header_rows(table: list[Row], *, expected: bool) -> int:
    """Returns how many rows name the columns. If one is `expected`, words over words will do."""
    if len(table) < 2:
        return 0
    marked = sum(1 for _ in itertools.takewhile(_is_marked, table))
    # Where names run down the first of two columns, the first value may be in bold too.
    doubtful = marked in (0, len(table)) or all(len(row) == 2 and labels(row)[0] for row in table)
    count = 1
    while count < min(len(table) - 1, _MOST_HEADER_ROWS):
        above, row = table[count - 1 : count + 1]
        pairs = zip(itertools.pairwise(above), itertools.pairwise(row), strict=True)
        divides = any(
            b in (a, EMPTY) and c is not d and c.text and d.text for (a, b), (c, d) in pairs
        )
        open_corner = row[0] is above[0] or EMPTY in (row[0], above[0])
        if count < marked < len(table):
            goes_on = divides or (open_corner and not _count_values(row))
        else:  # With nothing else to go by, it must fill gaps in the row above.
            merged = open_corner or EMPTY not in above
            goes_on = divides and merged and _names_columns(row, table[count + 1 :])
        if is_alone(row) or not goes_on:
            break
        count += 1
    top, rest = ({c.shade for row in own for c in row if c.text} for own in (table[:1], table[1:]))
    expected = expected or marked > 0 or (len(top) == 1 and top.isdisjoint(rest))
    evident = count > 1 or _names_columns(table[0], table[1:], expected=expected)
    return 0 if doubtful and (is_form(table[0]) or not evident) else count


def names_of(head: list[Row]) -> list[str]:
    """Returns each column's name. Where merging was lost, a name goes on over the gap beside it."""
    head = [list(row) for row in head]
    for row, below in itertools.pairwise(head):
        if any(a is b and a.text for a, b in itertools.pairwise(row)):
            continue
        for at in range(1, len(row)):
            if row[at] is EMPTY and below[at].text and below[at - 1].text:
                row[at] = row[at - 1]
    columns = (dict.fromkeys(cell.text for cell in column) for column in zip(*head, strict=True))
    return [" ".join(filter(None, column)).rstrip(": ") for column in columns]


def _is_marked(row: Row) -> bool:
    return all(named or cell is EMPTY for named, cell in zip(labels(row), row, strict=True))


def _names_columns(row: Row, below: list[Row], *, expected: bool = False) -> bool:
    """Tells whether a row is evidently a header, by its text and what stands under it."""
    unlike = False  # Whether a column holds values of one kind, and its name is not one.
    texts = ([cell.text for cell in other] for other in below[:_SAMPLE] if not is_alone(other))
    sample = [other for other in texts if other != [cell.text for cell in row]]
    for at, cell in enumerate(row):
        column = [other[at] for other in sample if other[at]]
        shapes = set(map(_shape, column))
        if not is_name(cell.text) or _shape(cell.text) in shapes - {""}:
            return False
        if column.count(cell.text) and not _COLUMN_NAME.fullmatch(cell.text):
            return False
        unlike |= len(shapes) == 1 and shapes != {""} and bool(cell.text)
    values = _count_values(row[1:])
    sure, likely = _count_usual_names(row)
    if len(row) == 2:  # Most of these are names and values, which need no header.
        listed = _count_usual_names([other[0] for other in below[:_SAMPLE]])[1]
        told = (likely == 2 and not listed) or _count_usual_names(row[1:])[0]
        return bool(told) or (unlike and not (values or listed) and len(below) > 1)
    named = sum(bool(cell.text) for cell in row[1:]) > (len(row) - 1) / 2
    open_corner = row[0] is EMPTY and all(other[0] for other in sample)
    worded = not values and (expected or open_corner)
    return sure > 0 or likely > 1 or (named and (unlike or worded))


def _count_usual_names(cells: Row) -> tuple[int, int]:
    """Returns how many cells are a usual name alone, and how many are one or end in one."""
    found = [match for cell in cells if (match := _COLUMN_NAME.fullmatch(cell.text))]
    return sum(not match[1] for match in found), len(found)


def _count_values(row: Row) -> int:
    return sum(_shape(cell.text) not in ("", "year") for cell in row)


def _shape(text: str) -> str:
    """Returns what two values of a kind share, as "$9" for any price. Words have no shape."""
    if re.fullmatch(r"(?:19|20)\d\d", text):
        return "year"
    if re.fullmatch(r"[^\s@]+@\S+", text):
        return "address"
    number = re.match(r"[-\u2212+]?(\W{0,2})\d[\d.,]* ?(\S?)", text)
    return f"{number[1]}9{'a' if number[2].isalpha() else number[2]}" if number else ""
