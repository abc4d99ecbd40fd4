"""Finds the rows and columns of a table from where its text stands."""

import itertools
import math
from collections.abc import Iterator, Sequence

from qa_models.documents.formats.pdf.printed import (
    Box,
    Piece,
    Rule,
    Span,
    Table,
    baselines,
    between,
    level,
)


def table(pieces: Sequence[Piece], rules: Sequence[Rule]) -> Table:
    """Returns the pieces as a table. Any `rules` across it part its rows."""
    lines = baselines(pieces)
    columns = _columns(lines)
    rows: list[list[Box]] = []
    floor = math.inf
    for cell in sorted(_Wrapping(lines, columns, rules).cells(), key=lambda cell: -cell[0].y):
        own = max((_covered(piece, columns) for piece in cell), key=len)
        if cell[0].top < floor or any(rows[-1][at] for at in own):
            rows.append([[] for _ in columns])
        floor = min(floor, cell[-1].bottom) if any(rows[-1]) else cell[-1].bottom
        rows[-1][own.start : own.stop] = [cell] * len(own)
    rows = _with_tall_cells(rows)
    if len(rows) > 1:
        _spread_header(rows[0], rows[1], columns)
    return Table(columns, rows, _header_rows(rows, rules))


def _header_rows(rows: list[list[Box]], rules: Sequence[Rule]) -> int | None:
    """Returns how many rows stand above a rule that few others have under them."""
    if len(rows[0]) == 2 and any(box[0].text[0].isdigit() for box in rows[0] if box):
        return None  # It is a name and its value.
    ruled = []
    for count, (upper, lower) in enumerate(itertools.pairwise(rows), 1):
        left, right = next(filter(None, upper)), next(filter(None, reversed(upper)))
        found = between(
            rules, max(box[-1].y for box in lower if box), max(box[-1].y for box in upper if box)
        )
        if left is not right and any(
            r.covers(left[0].middle) and r.covers(right[0].middle) for r in found
        ):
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
        if any(
            name and max(a) < min(b, default=0)
            for name, a, b in ((names[at], one, other), (names[at + 1], other, one))
        ):
            columns[at : at + 2] = [(columns[at][0], columns[at + 1][1])]
            used[at : at + 2], names[at : at + 2] = [one | other], [False]
    # A merged cell's text may stand between two columns.
    for at in reversed(range(1, len(columns) - 1)):
        if (
            len(used[at]) == 1
            and min(used[at])
            and used[at].isdisjoint(used[at - 1] | used[at + 1])
        ):
            del columns[at], used[at]
    return columns


class _Wrapping:
    """Tells the lines that a cell's text was wrapped into from those of the next row."""

    def __init__(
        self, lines: list[list[Piece]], columns: list[Span], rules: Sequence[Rule]
    ) -> None:
        self._columns, self._rules = columns, rules
        self._line = {piece: line for line in lines for piece in line}
        self._place = {piece: _covered(piece, columns) for piece in self._line}
        self._next = dict(itertools.pairwise(sorted(self._line, key=lambda piece: piece.order)))
        self._fullest = max(map(len, lines))
        full = [line[0].y for line in lines if len(line) == self._fullest]
        self._pitch = min((a - b for a, b in itertools.pairwise(full)), default=0)
        self._begun: set[Piece] = set()  # The pieces with which a first cell begins.

    def cells(self) -> Iterator[Box]:
        """Yields the cells, column by column."""
        drawn = self._drawn_together()
        by_line = all(b.y < a.y or level(a, b) for a, b in self._next.items())
        for at in range(len(self._columns)):
            cell: Box = []
            for piece in (piece for piece in self._line if self._place[piece].start == at):
                if cell and self._line[last := cell[-1]] is not self._line[piece]:
                    follows = self._next.get(last) is piece
                    if follows and last in drawn and piece in drawn:
                        wraps = not self._is_subheading(last, piece)
                    else:
                        wraps = (follows or by_line) and self._reads_on(cell, piece)
                    if not wraps or self._is_ruled(last, piece):
                        yield cell
                        cell = []
                if not (cell or at):
                    self._begun.add(piece)
                cell.append(piece)
            if cell:
                yield cell

    def _drawn_together(self) -> set[Piece]:
        """Returns the lines of cells that were drawn whole, as word processors and browsers do.

        Other programs draw a whole column at once, which then stands beside several cells.
        """
        chains: list[list[Piece]] = []
        for piece in sorted(self._line, key=lambda piece: piece.order):
            last = chains[-1][-1] if chains else None
            below = last and 0 < last.y - piece.y < 2.2 * piece.size
            if not (last and below and self._place[last].start == self._place[piece].start):
                chains.append([])
            chains[-1].append(piece)
        firsts = {chain[0] for chain in chains}
        places = [self._place[chain[0]].start for chain in chains]
        if (
            places == sorted(places)
            and sum(bool(self._values(p)) for p in self._line if self._line[p][0] is p) > 1
        ):
            return set()

        def is_cell(chain: list[Piece]) -> bool:
            beside = [other for piece in chain for other in self._line[piece] if other in firsts]
            return len({self._place[other].start for other in beside}) == len(beside)

        return {piece for chain in chains if chain[1:] and is_cell(chain) for piece in chain}

    def _is_subheading(self, last: Piece, piece: Piece) -> bool:
        """Tells whether a line is a row of its own, and not the beginning of the cell below."""
        if self._place[last].start or len(self._line[last]) > 1 or len(self._line[piece]) == 1:
            return False
        close = last.y - piece.y < min(self._pitch - 1, 1.4 * piece.size)
        wraps = last.bold == piece.bold and (close or self._is_full(last, piece))
        return not (wraps or piece.text[0].islower())

    def _reads_on(self, cell: Box, piece: Piece) -> bool:
        last, line = cell[-1], self._line[piece]
        if last.y - piece.y > 1.5 * piece.size or last.bold != piece.bold:
            return False
        if any(self._values(piece) & self._values(each) for each in cell):
            return False
        if line[0] in self._begun and any(self._line[p][0] in self._begun for p in cell):
            return False
        if len(line) == self._fullest and any(len(self._line[p]) == self._fullest for p in cell):
            return False
        if piece.text[0].islower() or last.y - piece.y < self._pitch - 1:
            return True
        below = self._next.get(piece)
        begins = below and self._place[below] == self._place[piece] and below.text[0].islower()
        return self._is_full(last, piece) and not self._values(piece) and not begins

    def _is_full(self, last: Piece, piece: Piece) -> bool:
        """Tells whether a piece's first word would not have fitted on the line above."""
        word = (piece.right - piece.left) * (len(piece.text.split()[0]) + 1) / len(piece.text)
        return (
            last.text.count(" ") > 1 and last.right + word > self._columns[self._place[last][-1]][1]
        )

    def _is_ruled(self, last: Piece, piece: Piece) -> bool:
        """Tells whether a rule, and no mere underline, runs between two lines."""
        return any(
            rule.covers(piece.middle) and rule.end - rule.start > last.right - last.left + 2
            for rule in between(self._rules, piece.y, last.y)
        )

    def _values(self, piece: Piece) -> set[int]:
        """Returns the columns that have a number on a piece's line."""
        return {self._place[other].start for other in self._line[piece] if other.is_value}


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
        while (
            top
            and not rows[top - 1][at]
            and (order < orders[top - 1][-1] or (last and top == down))
        ):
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
        if not spans:
            continue
        if abs(box[0].left - columns[own[0]][0]) < 1 > abs(box[0].left - below[own[0]][0].left):
            start, stop = max(spans)
        else:
            twice = 2 * box[0].middle
            start, stop = min(
                spans, key=lambda s: abs(columns[s[0]][0] + columns[s[1] - 1][1] - twice)
            )
        top[start:stop] = [box] * (stop - start)
