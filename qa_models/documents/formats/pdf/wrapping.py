"""Tells the lines that a cell's text was wrapped into from those of the next row."""

import itertools
from collections.abc import Iterator, Sequence

from qa_models.documents.formats.pdf.printed import (
    Box,
    Piece,
    Rule,
    Span,
    baselines,
    between,
    level,
)


class Wrapping:
    """A table's text. `places` has the columns that each piece stands in."""

    def __init__(
        self, places: dict[Piece, range], columns: list[Span], rules: Sequence[Rule]
    ) -> None:
        lines = baselines(places)
        self._columns, self._rules = columns, rules
        self._line = {piece: line for line in lines for piece in line}
        self._place = places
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
        with_numbers = {line[0] for piece, line in self._line.items() if piece.is_value}
        if places == sorted(places) and len(with_numbers) > 1:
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
        """Tells from the text alone whether a piece goes on with a cell."""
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
        _, edge = self._columns[self._place[last][-1]]
        return last.text.count(" ") > 1 and last.right + word > edge

    def _is_ruled(self, last: Piece, piece: Piece) -> bool:
        """Tells whether a rule, and no mere underline, runs between two lines."""
        return any(
            rule.covers(piece.middle) and rule.end - rule.start > last.right - last.left + 2
            for rule in between(self._rules, piece.y, last.y)
        )

    def _values(self, piece: Piece) -> set[int]:
        """Returns the columns that have a number on a piece's line."""
        return {self._place[other].start for other in self._line[piece] if other.is_value}
