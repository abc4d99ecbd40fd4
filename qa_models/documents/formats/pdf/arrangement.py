"""Sorts the pieces of a page into lines and tables, in the order of reading."""

import dataclasses
import itertools
import re
from collections.abc import Callable, Iterator, Sequence

from qa_models.documents.formats.layout import MARKER
from qa_models.documents.formats.pdf import ruled, unruled
from qa_models.documents.formats.pdf.printed import Page, Piece, Rule, Table, baselines, joined

_Band = list[Piece]  # Pieces side by side, with white space across the page above and below them.
_Gap = tuple[float, float]


def arrange(page: Page) -> list[Piece | Table]:
    """Returns a page's pieces and tables. Turned text that is in no table is set aside."""
    tables = list(ruled.find(page.pieces + page.turned, page.drawing))
    taken = {piece for table in tables for piece in table.pieces}
    if turned := [piece.text for piece in page.turned if piece not in taken]:
        page.asides.append("\n".join(turned))
    pieces = [piece for piece in page.pieces if piece not in taken]
    prose = not all(piece.code for piece in page.pieces)  # A typewritten page has no code.
    found: list[Piece | Table] = [*tables]
    for column in _columns(pieces):
        found += _tables(column, page.drawing.across, prose)
    return _in_order(found)


def _bands(pieces: Sequence[Piece]) -> list[_Band]:
    bands: list[_Band] = []
    floor = 0.0
    for piece in sorted(pieces, key=lambda piece: -piece.top):
        if not bands or piece.top < floor:
            bands.append([])
            floor = piece.bottom
        bands[-1].append(piece)
        floor = min(floor, piece.bottom)
    return bands


def _gaps(pieces: Sequence[Piece]) -> list[_Gap]:
    """Returns the strips of white that run down between the pieces."""
    pieces = sorted(pieces, key=lambda piece: piece.left)
    edges = itertools.accumulate((piece.right for piece in pieces), max)
    return [(edge, p.left) for edge, p in zip(edges, pieces[1:], strict=False) if p.left > edge + 1]


def _regions(
    bands: list[_Band], ends: Callable[[_Band, _Band], bool]
) -> Iterator[tuple[int, int, list[_Gap]]]:
    """Yields the start and stop of each run of bands that gaps run down through, and those gaps."""
    start = 0
    while start < len(bands):
        stop, gaps = start + 1, _gaps(bands[start])
        while gaps and stop < len(bands) and not ends(bands[stop - 1], bands[stop]):
            narrowed = gaps
            for piece in bands[stop]:
                parts = (((a, min(b, piece.left)), (max(a, piece.right), b)) for a, b in narrowed)
                narrowed = [(a, b) for pair in parts for a, b in pair if b > a + 1]
            if not narrowed:
                break
            stop, gaps = stop + 1, narrowed
        if gaps:
            yield start, stop, gaps
        start = stop


def _columns(pieces: list[Piece]) -> Iterator[list[Piece]]:
    """Yields each column of text, and then all that is in none."""
    bands = _bands(pieces)
    for start, stop, gaps in _regions(bands, lambda *_: False):
        region = sorted(itertools.chain(*bands[start:stop]), key=lambda piece: piece.order)
        for _, edge in sorted(gaps, key=lambda gap: gap[0] - gap[1]):
            if columns := _divided(region, edge, gaps):
                bands[start:stop] = [[]] * (stop - start)
                for column in columns:
                    yield from _columns(column)
                break
    yield list(itertools.chain(*bands))


def _divided(region: list[Piece], edge: float, gaps: list[_Gap]) -> list[list[Piece]]:
    """Returns the columns of text on either side of a gap, or none if it is a table's."""
    left, right = [p for p in region if p.left < edge], [p for p in region if p.left >= edge]
    lefts, rights = baselines(left), baselines(right)
    if len(lefts) < 2 or not rights:
        return []
    runs = [list(run) for _, run in itertools.groupby(region, lambda piece: piece.left < edge)]
    start = max((b for _, b in gaps if b < edge), default=-1e9)
    stop = min((a for a, _ in gaps if a > edge), default=1e9)
    near = [p for p in left if p.left >= start], [p for p in right if p.right <= stop]
    prose = all(map(_is_prose, near))
    fewer = min(len(lefts), len(rights))
    if len(runs) <= 3:
        rises = any(before[-1].top < run[0].y for before, run in itertools.pairwise(runs))
        if not rises or (not prose and _is_one_table(lefts, rights)):
            return []
    elif prose and len(runs) > 1.5 * fewer:  # They were drawn row by row.
        last = left[-1].order
        runs = [
            left,
            [
                dataclasses.replace(p, order=last + (n + 1) / (len(right) + 1) / 100)
                for n, p in enumerate(right)
            ],
        ]
    elif not (prose and fewer > 3 * len(runs)):
        return []
    shift = edge - min(piece.left for piece in left)
    return [
        [dataclasses.replace(p, shift=p.shift + shift) if p.left >= edge else p for p in run]
        for run in runs
    ]


def _is_one_table(lefts: list[list[Piece]], rights: list[list[Piece]]) -> bool:
    """Tells whether the lines on two sides make rows, although each side was drawn by itself."""
    left, right = list(itertools.chain(*lefts)), list(itertools.chain(*rights))
    values = sum(line[0].is_value for line in rights) > 0.6 * len(rights)
    labels = sum(line[-1].text.endswith(":") for line in lefts) > 0.6 * len(lefts)
    lopsided = bool(_gaps(left)) != bool(_gaps(right))
    paired = len(lefts) + len(rights) - len(baselines(left + right))
    least = 0.8 if _is_prose(left) or _is_prose(right) else 0.3
    return (values or labels or lopsided) and paired > least * min(len(lefts), len(rights))


def _is_prose(pieces: list[Piece]) -> bool:
    """Tells lines that sentences run through from cells that each stand alone."""
    texts = [joined(line).text for line in baselines(pieces)]
    runs_on = sum(b[0].islower() and a[-1] not in ".!?" for a, b in itertools.pairwise(texts))
    return (
        len(texts) > 2
        and sum(len(text.split()) for text in texts) > 3 * len(texts)
        and runs_on >= 0.4 * (len(texts) - 1)
        and any(re.search(r"\w[.!?](?: |$)", text) for text in texts)
    )


def _tables(pieces: list[Piece], rules: Sequence[Rule], has_code: bool) -> list[Piece | Table]:
    """Returns the tables that no rules frame, and the other pieces."""

    def is_code(band: _Band) -> bool:
        return has_code and len(band) == 1 and band[0].code

    bands = _bands([p for line in baselines(pieces) for p in _cells(line, has_code)])
    found: list[Piece | Table] = []
    for start, stop, gaps in list(_regions(bands, lambda a, b: is_code(b) or _ends_table(a, b))):
        edge = min(gaps)[0]
        while not (
            _gaps(bands[stop - 1]) or _belongs(bands[stop - 1], bands[start : stop - 1], edge)
        ):
            stop -= 1
        while start and (above := bands[start - 1]) and not (_gaps(above) or is_code(above)):
            if not _belongs(above, bands[start:stop], edge):
                break
            start -= 1
        table = unruled.table(list(itertools.chain(*bands[start:stop])), rules)
        if len(table.columns) > 1 and _is_aligned(table):
            found.append(table)
            bands[start:stop] = [[]] * (stop - start)
    return [*found, *itertools.chain(*bands)]


def _cells(line: list[Piece], has_code: bool) -> list[Piece]:
    """Returns a line's pieces, as one if they are a list's item, code, or joined by dots."""
    first, whole = line[0], joined(line)
    if len(line) == 2 and line[1].left - first.right < 4 * whole.size:
        if first.text == "o":  # Word's second bullet.
            return [dataclasses.replace(whole, text="-" + whole.text[1:])]
        if MARKER.fullmatch(first.text + " "):
            return [whole]
    code = has_code and first.code and (whole.code or line[-1].text.startswith(("#", "/*", "//")))
    dotted = len(line) < 4 and "...." in whole.text.replace(" ", "")
    return [dataclasses.replace(whole, code=code)] if code or dotted else line


def _ends_table(above: _Band, band: _Band) -> bool:
    """Tells whether a wide gap, a heading or a new header comes between two bands."""
    size = max(piece.size for piece in above)
    space = (min(piece.bottom for piece in above) - max(piece.top for piece in band)) / size
    several = bool(_gaps(band))
    if space > (3 if several else 1.8) or min(piece.size for piece in band) > 1.12 * size:
        return True
    bold = all(p.bold and not p.is_value for p in band) and not all(p.bold for p in above)
    return bold and (several or space > 0.45)


def _belongs(band: _Band, table: list[_Band], edge: float) -> bool:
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


def _in_order(items: list[Piece | Table]) -> list[Piece | Table]:
    """Returns the items as they were drawn, but none after one that it stands directly above."""
    outlines = {item: _outline(item) for item in items}
    ordered: list[Piece | Table] = []
    at = 0
    for item in sorted(items, key=lambda item: outlines[item].order):
        own = outlines[item]
        follows = at > 0 and outlines[ordered[at - 1]].y > own.y - 1
        for place in range(at if follows else 0, len(ordered) + 1):
            if place == len(ordered) or _is_above(own, outlines[ordered[place]]):
                break
        ordered.insert(place, item)
        at = place + 1
    return ordered


def _outline(item: Piece | Table) -> Piece:
    if isinstance(item, Piece):
        return item
    pieces = item.pieces
    top, order = max(piece.y for piece in pieces), min(piece.order for piece in pieces)
    return Piece("", item.columns[0][0], item.columns[-1][1], top, pieces[0].size, order)


def _is_above(piece: Piece, other: Piece) -> bool:
    shared = min(piece.right, other.right) - max(piece.left, other.left)
    narrower = min(piece.right - piece.left, other.right - other.left)
    return piece.y > other.top and shared > narrower / 2
