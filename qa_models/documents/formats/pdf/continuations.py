"""Joins the parts that page breaks or subheadings cut a table into."""

import itertools
from collections.abc import Iterator, Sequence

from qa_models.documents.formats.pdf.printed import Box, Piece, Span, Table

_Row = list[Box]
_SAMPLE = 40  # The rows that show what a table's columns hold.


def join_tables(pages: Sequence[list[Piece | Table]], largest: float) -> list[list[Piece | Table]]:
    """Returns the pages with each table whole where it begins, and lone rows as mere lines.

    Type larger than `largest` is a heading's, which ends a table.
    """
    kept: list[list[Piece | Table]] = [[] for _ in pages]
    table: Table | None = None  # The last one, while it may go on.
    title: list[tuple[int, Piece]] = []  # The lines since then, each with its page.
    for index, page in enumerate(pages):
        at_top = True
        for item in page:
            if isinstance(item, Table):
                if table and _extend(table, item, [line for _, line in title], index, at_top):
                    for at, line in title:
                        kept[at].remove(line)
                else:
                    kept[index].append(table := item)
                title, at_top = [], False
            elif not (table and at_top and not title and _finish_cell(table, item)):
                kept[index].append(item)
                title, at_top = [*title[:2], (index, item)], False
                wraps = len(title) == 2 and item.text[0].islower()
                if item.size > largest or item.text[-1] in ".:" or (len(title) > 1 and not wraps):
                    table = None
        if not page:
            table = None
    return [list(_without_lone_rows(page)) for page in kept]


def _without_lone_rows(page: list[Piece | Table]) -> Iterator[Piece | Table]:
    for item in page:
        if isinstance(item, Table) and len(item.rows) == 1:
            yield from item.pieces
        else:
            yield item


def _finish_cell(table: Table, line: Piece) -> bool:
    """Adds a line at the top of a page to the last row, if it is the rest of one of its cells."""
    starts = [left for left, _ in table.columns]
    at = max(sum(start < line.left + 2 for start in starts) - 1, 0)
    box = table.rows[-1][at]
    inside = at + 1 == len(starts) or line.right < starts[at + 1]
    if not (box and inside and (box[-1].size, box[-1].bold) == (line.size, line.bold)):
        return False
    if not (line.text[0].islower() or (at and abs(line.left - box[-1].left) < 1)):
        return False
    box.append(line)
    return True


def _extend(table: Table, part: Table, title: list[Piece], page: int, turns: bool) -> bool:
    """Adds a part's rows to a table, under any subheading, unless it is another table.

    The part is on `page`, which it begins if it `turns`.
    """
    shift = part.rows[0][0][0].shift if part.rows[0][0] else 0
    shift -= table.rows[0][0][0].shift if table.rows[0][0] else shift
    spans = [(left - shift, right - shift) for left, right in part.columns]
    repeats = _texts(part.rows[0]) == _texts(table.rows[0])
    bare = len(table.rows) == 1 and turns and not title  # Only its header fitted on the page.
    if (repeats or bare) and len(spans) == len(table.columns):
        sources: list[int | None] = [*range(len(spans))]
    else:
        sources = [_source(column, spans) for column in table.columns]
    if not set(sources) >= set(range(len(spans))) or (title and (repeats or None in sources[:1])):
        return False
    rows = [[[] if at is None else row[at] for at in sources] for row in part.rows]
    if repeats:
        pairs = zip(map(_texts, rows), map(_texts, table.rows), strict=False)
        rows = rows[sum(1 for _ in itertools.takewhile(lambda two: two[0] == two[1], pairs)) :]
    elif not ((bare or _lines_up(table, spans, sources)) and _is_alike(table.rows, rows)):
        return False
    if title:
        rows.insert(0, [title] * len(sources))
    elif rows and _is_rest_of_a_row(rows[0]):
        rests = {
            id(rest): (box, rest) for box, rest in zip(table.rows[-1], rows.pop(0), strict=True)
        }
        for box, rest in rests.values():
            box += rest
    if rows:
        table.pages[len(table.rows)] = page
    if bare and len(spans) == len(sources):
        table.columns = spans
    table.rows += rows
    return True


def _source(column: Span, spans: list[Span]) -> int | None:
    """Returns which of the spans has most of a column."""
    shared = [min(column[1], right) - max(column[0], left) for left, right in spans]
    return shared.index(max(shared)) if max(shared) > 1 else None


def _lines_up(table: Table, spans: list[Span], sources: list[int | None]) -> bool:
    """Tells whether each span shares an edge or a middle with its column, or lies inside it."""
    for at, (left, right) in enumerate(spans):
        own = [
            column for column, source in zip(table.columns, sources, strict=True) if source == at
        ]
        before, after = left - own[0][0], own[-1][1] - right
        if min(abs(before), abs(after), abs(before - after)) > 2 and min(before, after) < 0:
            return False
    return True


def _is_alike(earlier: list[_Row], rows: list[_Row]) -> bool:
    """Tells whether rows have numbers where earlier ones do, and no header of their own."""
    top = [piece for box in rows[0] for piece in box]
    if all(piece.bold and not piece.is_value for piece in top) and not _is_rest_of_a_row(rows[0]):
        return False
    body = earlier[max(1, len(earlier) - _SAMPLE) :]
    named = []
    for at in range(len(rows[0])):
        was, now = (
            [r[at][0].is_value for r in own if r[at] and r[0] is not r[-1]] for own in (body, rows)
        )
        if was and len(now) > 1 and abs(sum(was) / len(was) - sum(now) / len(now)) > 0.7:
            return False
        if was and all(was) and rows[0][at]:
            named.append(not rows[0][at][0].is_value)
    return len(rows) < 3 or not (named and all(named)) or rows[0][0] is rows[0][-1]


def _is_rest_of_a_row(row: _Row) -> bool:
    firsts = [box[0] for box in row if box]
    has_value = any(piece.is_value for piece in firsts)
    return len(firsts) < len(row) and not has_value and any(p.text[0].islower() for p in firsts)


def _texts(row: _Row) -> list[str]:
    return [" ".join(piece.text for piece in box) for box in row if box]
