"""Finds the rows and columns of a table from where its text stands."""

import itertools
import math
from collections.abc import Sequence

from qa_models.documents.formats.pdf.printed import (
    Box,
    Piece,
    Rule,
    Span,
    Table,
    baselines,
    between,
)
from qa_models.documents.formats.pdf.wrapping import Wrapping


def table(pieces: Sequence[Piece], rules: Sequence[Rule]) -> Table:
    """Returns the pieces as a table. Any `rules` across it part its rows."""
    columns = _columns(baselines(pieces))
    places = {piece: _covered(piece, columns) for piece in pieces}
    rows: list[list[Box]] = []
    floor = math.inf
    for cell in sorted(Wrapping(places, columns, rules).cells(), key=lambda cell: -cell[0].y):
        own = max((places[piece] for piece in cell), key=len)
        if cell[0].top < floor or any(rows[-1][at] for at in own):
            rows.append([[] for _ in columns])
        floor = min(floor, cell[-1].bottom) if any(rows[-1]) else cell[-1].bottom
        rows[-1][own.start : own.stop] = [cell] * len(own)
    rows = _with_tall_cells(rows)
    if len(rows) > 1:
        _spread_header(rows[0], rows[1], columns)
    return Table(columns, rows, header_rows=_header_rows(rows, rules))


def _header_rows(rows: list[list[Box]], rules: Sequence[Rule]) -> int | None:
    """Returns how many rows stand above a rule that few others have under them."""
    if len(rows[0]) == 2 and any(box[0].text[0].isdigit() for box in rows[0] if box):
        return None  # It is a name and its value.
    ruled = []
    for count, (upper, lower) in enumerate(itertools.pairwise(rows), 1):
        first, last = next(filter(None, upper)), next(filter(None, reversed(upper)))
        low, high = (max(box[-1].y for box in row if box) for row in (lower, upper))
        found = (r for r in between(rules, low, high) if r.covers(first[0].middle))
        if first is not last and any(rule.covers(last[0].middle) for rule in found):
            ruled.append(count)
    has_header = ruled and ruled[0] < 3 and ruled[0] + 1 not in ruled and len(rows) > ruled[0] + 1
    return ruled[0] if has_header else None


def _overlapped(piece: Piece, columns: Sequence[Span]) -> list[int]:
    return [at for at, (a, b) in enumerate(columns) if piece.left <= b and piece.right >= a]


def _covered(piece: Piece, columns: Sequence[Span]) -> range:
    if found := _overlapped(piece, columns):
        return range(found[0], found[-1] + 1)
    after = sum(right < piece.left for _, right in columns)
    return range(after - 1, after + 1)


def _columns(lines: list[list[Piece]]) -> list[Span]:
    """Returns the columns. The fullest lines set them, so that a merged cell does not join two."""
    columns: list[Span] = []
    for piece in itertools.chain(*sorted(lines, key=len, reverse=True)):
        if len(met := _overlapped(piece, columns)) < 2:
            left, right = columns.pop(met[0]) if met else (piece.left, piece.right)
            columns = sorted([*columns, (min(left, piece.left), max(right, piece.right))])
    used: list[set[int]] = [set() for _ in columns]  # The lines with text in that column alone.
    for number, line in enumerate(lines):
        for piece in line:
            if len(met := _overlapped(piece, columns)) == 1:
                used[met[0]].add(number)
    # A name may stand clear of its column's text, most often to the left of numbers.
    names = [bool(own) and max(own) < 3 for own in used]
    for at in reversed(range(len(columns) - 1)):
        one, other = used[at : at + 2]
        heads_right = names[at] and max(one) < min(other, default=0)
        heads_left = names[at + 1] and max(other) < min(one, default=0)
        if heads_right or heads_left:
            columns[at : at + 2] = [(columns[at][0], columns[at + 1][1])]
            used[at : at + 2], names[at : at + 2] = [one | other], [False]
    # A merged cell's text may stand between two columns.
    for at in reversed(range(1, len(columns) - 1)):
        once = len(used[at]) == 1 and 0 not in used[at]
        if once and used[at].isdisjoint(used[at - 1] | used[at + 1]):
            del columns[at], used[at]
    return columns


def _with_tall_cells(rows: list[list[Box]]) -> list[list[Box]]:
    """Spreads a cell that stands halfway down several rows. It was drawn with the first of them."""
    orders = [sorted(box[0].order for box in row if box) for row in rows]
    tall = [
        (down, at, box)
        for down, row in enumerate(rows)
        for at, box in enumerate(row)
        if box and down and not rows[down - 1][at] and sum(each is box for each in row) == 1
    ]
    spare = set()
    for down, at, box in tall:
        order, top = box[0].order, down
        last = at == len(rows[down]) - 1 and order == orders[down][0]
        while top and not rows[top - 1][at]:
            if order > orders[top - 1][-1] and not (last and top == down):
                break
            top -= 1
        if top == down or (top and order < orders[top - 1][0]):
            continue
        for row in rows[top : 2 * down - top + 1]:
            row[at] = row[at] or box
        orders[down].remove(order)
        orders[down] = orders[down] or [order]
        spare.add(down)
    return [
        row
        for down, row in enumerate(rows)
        if down not in spare
        or any(box and box is not over for box, over in zip(row, rows[down - 1], strict=True))
    ]


def _spread_header(top: list[Box], below: list[Box], columns: list[Span]) -> None:
    """Spreads each name in the first of two header rows over the columns that it stands for."""
    named = below[0] and below[0] is not top[0]
    if named and any(piece.is_value and not piece.bold for box in below for piece in box):
        return
    for box in list({id(box): box for box in top if box and box is not top[0]}.values()):
        own = [at for at, each in enumerate(top) if each is box]
        free = [
            bool(under) and (not over or over is box)
            for over, under in zip(top, below, strict=True)
        ]
        spans = [
            (start, stop)
            for start in range(1, own[0] + 1)
            for stop in range(own[-1] + 1, len(top) + 1)
            if all(free[start:stop]) and stop - start > 1
        ]
        if len(own) == sum(map(bool, top)) and all(below):
            spans.append((0, len(top)))  # It may be the whole table's title.
        if not spans:
            continue
        lefts = box[0].left, columns[own[0]][0], below[own[0]][0].left
        if max(lefts) - min(lefts) < 1:  # It is set flush left, and runs on to the next name.
            start, stop = max(spans)
        else:
            middles = {(a, b): (columns[a][0] + columns[b - 1][1]) / 2 for a, b in spans}
            start, stop = min(spans, key=lambda span: abs(middles[span] - box[0].middle))
        top[start:stop] = [box] * (stop - start)
