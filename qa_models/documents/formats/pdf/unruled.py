"""Finds the tables that no grid of rules frames, by the gaps between their columns."""

import dataclasses
import itertools
import math
import statistics
from collections.abc import Sequence

from qa_models.documents.formats.layout import MARKER
from qa_models.documents.formats.pdf import grid
from qa_models.documents.formats.pdf.bands import Band, bands_of, gaps_in, regions
from qa_models.documents.formats.pdf.continuations import is_alike
from qa_models.documents.formats.pdf.printed import Piece, Rule, Table, baselines, joined


def find(pieces: list[Piece], rules: Sequence[Rule], has_code: bool) -> list[Piece | Table]:
    """Returns the tables and the other pieces. If the page `has_code`, fixed-width type is it."""

    def is_code(band: Band) -> bool:
        return has_code and len(band) == 1 and band[0].code

    lines = baselines(pieces)
    margins = [line[0].right for line in lines if len(line) == 1 and len(line[0].text) > 30]
    bands = bands_of([piece for line in lines for piece in _cells(line, margins, has_code)])
    found: list[Piece | Table] = []
    for start, stop, gaps in list(regions(bands, lambda a, b: is_code(b) or _ends_table(a, b))):
        edge = min(gaps)[0]
        while not gaps_in(last := bands[stop - 1]):
            if _belongs(last, bands[start : stop - 1], edge):
                break
            stop -= 1
        while start and (above := bands[start - 1]) and not (gaps_in(above) or is_code(above)):
            if not _belongs(above, bands[start:stop], edge):
                break
            start -= 1
        found += _parted(list(itertools.chain(*bands[start:stop])), rules)
        bands[start:stop] = [[]] * (stop - start)
    return [*found, *itertools.chain(*bands)]


def _parted(pieces: list[Piece], rules: Sequence[Rule]) -> list[Piece | Table]:
    """Returns the pieces as a table, or as several where a gap or a title parts unlike rows."""
    if not any(map(gaps_in, bands_of(pieces))):
        return [*pieces]
    table = grid.table(pieces, rules)
    rows = [list(itertools.chain(*row)) for row in table.rows]
    spaces = [min(p.y for p in a) - max(p.y for p in b) for a, b in itertools.pairwise(rows)]
    wide = statistics.median_low(spaces or [0]) + 0.8 * pieces[0].size
    for at in range(2, len(rows) - 1):
        titled = not any(table.rows[at][1:])
        if not titled and spaces[at - 1] < wide:
            continue
        start = at + titled
        if rows[start][0].text.endswith(":") or not is_alike(table.rows[:at], table.rows[start:]):
            above = set(itertools.chain(*rows[:at]))
            below = set(itertools.chain(*rows[start:])) - above
            title = [piece for piece in pieces if piece not in above and piece not in below]
            one, other = (_parted([p for p in pieces if p in own], rules) for own in (above, below))
            return [*one, *title, *other]
    return [table] if len(table.columns) > 1 and _is_aligned(table) else [*pieces]


def _cells(line: list[Piece], margins: list[float], has_code: bool) -> list[Piece]:
    """Returns a line's pieces, as one if they are an item, code, dotted or justified."""
    first, whole = line[0], joined(line)
    widest = max((b.left - a.right for a, b in itertools.pairwise(line)), default=math.inf)
    stretched = widest < 4 * whole.size and not line[-1].is_value and first.text != "o"
    if stretched and sum(abs(margin - whole.right) < 1 for margin in margins) > 1:
        return [whole]
    if len(line) == 2 and line[1].left - first.right < 4 * whole.size:
        if first.text == "o":  # Word's second bullet.
            return [dataclasses.replace(whole, text="-" + whole.text[1:])]
        if MARKER.fullmatch(first.text + " "):
            return [whole]
    code = has_code and first.code and (whole.code or line[-1].text.startswith(("#", "/*", "//")))
    dotted = len(line) < 4 and "...." in whole.text.replace(" ", "")
    return [dataclasses.replace(whole, code=code)] if code or dotted else line


def _ends_table(above: Band, band: Band) -> bool:
    """Tells whether a wide gap, a heading or a new header comes between two bands."""
    size = max(piece.size for piece in above)
    space = (min(piece.bottom for piece in above) - max(piece.top for piece in band)) / size
    several = bool(gaps_in(band))
    if space > (3 if several else 1.8) or min(piece.size for piece in band) > 1.12 * size:
        return True
    bold = all(p.bold and not p.is_value for p in band) and not all(p.bold for p in above)
    return bold and (several or space > 0.45)


def _belongs(band: Band, table: list[Band], edge: float) -> bool:
    """Tells whether a line just above or below a table is in a cell. `edge` ends column one."""
    piece, others = band[0], list(itertools.chain(*table))
    if min(p.order for p in others) < piece.order < max(p.order for p in others):
        return True
    nearest = min(others, key=lambda other: (round(abs(other.y - piece.y)), other.left))
    rise = (piece.y - nearest.y) / piece.size
    if abs(piece.size - nearest.size) > 0.5 or not -1.5 < rise < 2:
        return False
    if piece.left > edge:
        return rise < 0 or (len(piece.text) < 40 and not piece.text.endswith("."))
    lower = nearest if rise > 0 else piece
    return piece.right < edge + piece.size and lower.text[0].islower() and rise < 1.5


def _is_aligned(table: Table) -> bool:
    """Tells columns from the wide spaces of justified lines, which meet by chance."""
    lines = [line for line in baselines(table.pieces) if len(line) > 1]
    if len(lines) < 2:
        return True
    starts = sorted(piece.left for line in lines for piece in line[1:])
    if any(b - a < 0.6 for a, b in itertools.pairwise(starts)):
        return True
    ends = [line[-1].right for line in lines]
    justified = max(ends) - min(ends) < lines[0][0].size / 3
    return not justified or all(len(line[-1].text) < 16 for line in lines)
