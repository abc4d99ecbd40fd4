"""Joins the parts that page breaks or subheadings cut a table into."""

from collections.abc import Sequence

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
        turned = not title  # Whether nothing but a page break has come since the table.
        for item in page:
            if isinstance(item, Table):
                if table and _extend(table, item, [line for _, line in title], index, turned):
                    for at, line in title:
                        kept[at].remove(line)
                else:
                    kept[index].append(table := item)
                title, turned = [], False
            elif not (table and turned and _finish_cell(table, item)):
                kept[index].append(item)
                title, turned = [*title[:2], (index, item)], False
                wraps = len(title) == 2 and item.text[0].islower()
                if item.size > largest or item.text[-1] in ".:" or (len(title) > 1 and not wraps):
                    table = None
        if not page:
            table = None
    return [[each for item in page for each in _unless_lone(item)] for page in kept]


def is_alike(earlier: list[_Row], rows: list[_Row]) -> bool:
    """Tells whether rows have numbers where earlier ones do, and no header of their own."""
    top = next((row for row in rows if len(set(_texts(row))) > 1), rows[0])
    bold = all(piece.bold and not piece.is_value for box in top for piece in box)
    if (bold and not _is_rest_of_a_row(top)) or _texts(top) == _texts(earlier[0]):
        return False
    was, now = _numbers(earlier[max(1, len(earlier) - _SAMPLE) :]), _numbers(rows)
    numeric = [at for at, share in was.items() if share == 1]
    named = numeric and all(top[at] and not top[at][0].is_value for at in numeric)
    moved = any(abs(share - now.get(at, 0)) > 0.7 for at, share in was.items())
    return len(rows) < 3 or not (named or moved)


def _numbers(rows: list[_Row]) -> dict[int, float]:
    """Returns the share of numbers in each column that has any text."""
    columns = zip(*(row for row in rows if row[0] is not row[-1]), strict=True)
    found = [[box[0].is_value for box in column if box] for column in columns]
    return {at: sum(own) / len(own) for at, own in enumerate(found) if own}


def _unless_lone(item: Piece | Table) -> Sequence[Piece | Table]:
    return item.pieces if isinstance(item, Table) and len(item.rows) == 1 else [item]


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


def _extend(table: Table, part: Table, title: list[Piece], page: int, turned: bool) -> bool:
    """Adds a part's rows to a table, under any subheading, unless it is another table."""
    shift = _shift(part) - _shift(table)
    spans = [(left - shift, right - shift) for left, right in part.columns]
    repeats = _texts(part.rows[0]) == _texts(table.rows[0])
    bare = len(table.rows) == 1 and (turned or bool(title))  # So far it is only a header.
    sources = [_source(column, spans) for column in table.columns]
    if (repeats or bare) and len(spans) == len(sources):
        sources = [*range(len(spans))]
    elif not set(sources) >= set(range(len(spans))) or not _lines_up(table, spans, sources):
        return False
    rows = [[[] if at is None else row[at] for at in sources] for row in part.rows]
    if repeats and not title:
        second = len(rows) > 1 < len(table.rows) and _texts(rows[1]) == _texts(table.rows[1])
        rows = rows[2 if second and not any(_numbers(rows[1:2]).values()) else 1 :]
    elif not is_alike(table.rows, rows) or not (turned or _is_section(table, part, rows)):
        return False
    if title:
        rows.insert(0, [title] * len(sources))
    elif rows and _is_rest_of_a_row(rows[0]):
        halves = zip(table.rows[-1], rows.pop(0), strict=True)
        for box, rest in {id(rest): (box, rest) for box, rest in halves}.values():
            box += rest
    if rows:
        table.pages[len(table.rows)] = page
    if bare and len(spans) == len(sources):
        table.columns = spans
    table.rows += rows
    return True


def _shift(table: Table) -> float:
    return next(filter(None, table.rows[0]))[0].shift


def _is_section(table: Table, part: Table, rows: list[_Row]) -> bool:
    """Tells whether rows that stand apart from a table are evidently more of it."""
    head = [piece for box in table.rows[0] for piece in box]
    if table.ruled or part.ruled or any(piece.text.endswith(":") for piece in head):
        return False
    if len(table.rows) == 1:
        numbers = any(share > 0.5 for share in _numbers(rows).values())
        return all(p.bold for p in head) or (numbers and not any(p.is_value for p in head))
    was, now = _numbers(table.rows[1:][-_SAMPLE:]), _numbers(rows)
    return any(share > 0.5 < now.get(at, 0) for at, share in was.items())


def _source(column: Span, spans: list[Span]) -> int | None:
    """Returns which of the spans has most of a column."""
    shared = [min(column[1], right) - max(column[0], left) for left, right in spans]
    return shared.index(max(shared)) if max(shared) > 1 else None


def _lines_up(table: Table, spans: list[Span], sources: list[int | None]) -> bool:
    """Tells whether each span shares an edge or a middle with its column, or lies inside it."""
    for at, (left, right) in enumerate(spans):
        own = [span for span, source in zip(table.columns, sources, strict=True) if source == at]
        before, after = left - own[0][0], own[-1][1] - right
        if min(abs(before), abs(after), abs(before - after)) > 2 and min(before, after) < 0:
            return False
    return True


def _is_rest_of_a_row(row: _Row) -> bool:
    firsts = [box[0] for box in row if box]
    has_value = any(piece.is_value for piece in firsts)
    return len(firsts) < len(row) and not has_value and any(p.text[0].islower() for p in firsts)


def _texts(row: _Row) -> list[str]:
    return [" ".join(piece.text for piece in box) for box in row if box]
