"""Finds the tables whose cells are drawn."""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence

from qa_models.documents.formats.pdf.printed import (
    Box,
    Drawing,
    Piece,
    Rule,
    Table,
    baselines,
    between,
    level,
)

_SLACK = 3.5  # Rules that come this near, in points, meet.
_MOST_CROSSINGS = 100_000  # A page with more has a map or a chart.


def find(pieces: Sequence[Piece], drawing: Drawing) -> Iterator[Table]:
    """Yields the tables. One that stands inside another's cell comes first, and takes its text."""
    if len(drawing.across) * len(drawing.down) > _MOST_CROSSINGS:
        return
    for across, down in sorted(_grids(drawing), key=lambda grid: grid[0][-1].at - grid[0][0].at):
        if table := _table(pieces, across, down):
            yield table
            taken = set(table.pieces)
            pieces = [piece for piece in pieces if piece not in taken]


def _grids(drawing: Drawing) -> list[tuple[list[Rule], list[Rule]]]:
    """Returns each set of rules that hang together: those across, and those down."""
    grids: list[tuple[set[Rule], set[Rule]]] = []
    borders = [rule for rule in drawing.across if _is_border(rule, drawing.down)]
    for rule in drawing.down:
        across = {r for r in borders if r.covers(rule.at, _SLACK) and rule.covers(r.at, _SLACK)}
        down = {rule}
        for met in [grid for grid in grids if not across.isdisjoint(grid[0])]:
            grids.remove(met)
            across, down = across | met[0], down | met[1]
        if across:
            grids.append((across, down))
    return [(sorted(across), sorted(down)) for across, down in grids]


def _is_border(rule: Rule, down: list[Rule]) -> bool:
    """Tells a cell's border from an underline, which at most begins or ends at a rule."""
    near = between(down, rule.start - _SLACK, rule.end + _SLACK)
    met = [other for other in near if other.covers(rule.at, _SLACK)]
    return len(met) > 1 or any(rule.covers(other.at, -_SLACK) for other in met)


def _edges(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """Returns where the rules stand. A table with no frame ends where the `crossing` ones do."""
    ends = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    places = sorted([*ends, *(rule.at for rule in rules)])
    return [places[0], *(b for a, b in itertools.pairwise(places) if b - a > _SLACK)]


def _table(pieces: Sequence[Piece], across: list[Rule], down: list[Rule]) -> Table | None:
    xs, ys = _edges(down, across), _edges(across, down)
    inside = [p for p in pieces if xs[0] < p.middle < xs[-1] and ys[0] < p.y + 1 < ys[-1]]
    columns = list(itertools.pairwise(xs))
    if len(columns) < 2 or len(ys) < 2:
        return None
    rows: list[list[Box]] = []
    for top, bottom in itertools.pairwise(reversed(ys)):
        walls = [rule.at for rule in down if rule.covers((top + bottom) / 2)]
        lids = [rule for rule in across if abs(rule.at - top) <= _SLACK]
        row: list[Box] = []
        for at, (left, right) in enumerate(columns):
            if row and not any(abs(wall - left) <= _SLACK for wall in walls):
                row.append(row[-1])
            elif rows and not any(lid.covers((left + right) / 2) for lid in lids):
                row.append(rows[-1][at])
            else:
                row.append([])
        rows.append(row)
    for piece in itertools.chain(*baselines(inside)):
        row = rows[len(ys) - 1 - bisect.bisect(ys, piece.y + 1)]
        row[bisect.bisect(xs, piece.middle) - 1].append(piece)
    rows = [row for row in rows if any(row)]
    if not any(len({id(box) for box in row if box}) > 1 for row in rows):
        return None
    # The text has more to say than the rules do, if they part only some rows or columns.
    crowded = (any(_is_crowded(a) for a, b in itertools.pairwise(row) if a is b) for row in rows)
    tall = len(rows) < 3 and any(sum(len(baselines(box)) > 3 for box in row) > 1 for row in rows)
    if tall or sum(crowded) > len(rows) / 4:
        return None
    return Table(columns, [part for row in rows for part in _divided(row)], ruled=True)


def _is_crowded(box: Box) -> bool:
    pairs = itertools.pairwise(box)
    return any(b.left > a.right + a.size and level(a, b) and len(a.text) > 2 for a, b in pairs)


def _divided(row: list[Box]) -> list[list[Box]]:
    """Returns the rows that stand between two rules: one for each line with a name and a value."""
    values = max((box for box in row[1:] if all(p.is_value for p in box)), key=len, default=[])
    depths = [-line[0].top - 1 for line in baselines(values)]
    kinds = {re.sub(r"[\d.,]", "", piece.text) for piece in values}
    if len(depths) < 2 or len(kinds) > 1:  # One value may be wrapped, as "9:00-" and "17:00" are.
        return [row]
    parts: dict[int, list[Box]] = {id(box): [[] for _ in depths] for box in row}
    for box in {id(box): box for box in row}.values():
        for piece in box:
            parts[id(box)][max(bisect.bisect(depths, -piece.y) - 1, 0)].append(piece)
    names = [own for key, own in parts.items() if key != id(values) and all(own)]
    if not any(not any(part[0].text[0].islower() for part in own) for own in names):
        return [row]
    if sum(map(bool, parts[id(row[0])])) == 1:  # It names them all.
        parts[id(row[0])] = [row[0]] * len(depths)
    return [[parts[id(box)][at] for box in row] for at in range(len(depths))]
