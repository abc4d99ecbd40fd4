"""The white space that runs across a page and down it, between the pieces."""

import itertools
from collections.abc import Callable, Iterator, Sequence

from qa_models.documents.formats.pdf.printed import Piece, Span

Band = list[Piece]  # Pieces side by side, with white space across the page above and below them.


def bands_of(pieces: Sequence[Piece]) -> list[Band]:
    """Returns the bands, from the top down."""
    bands: list[Band] = []
    floor = 0.0
    for piece in sorted(pieces, key=lambda piece: -piece.top):
        if not bands or piece.top < floor:
            bands.append([])
            floor = piece.bottom
        bands[-1].append(piece)
        floor = min(floor, piece.bottom)
    return bands


def gaps_in(pieces: Sequence[Piece]) -> list[Span]:
    """Returns the strips of white that run down between the pieces."""
    pieces = sorted(pieces, key=lambda piece: piece.left)
    edges = itertools.accumulate((piece.right for piece in pieces), max)
    return [(edge, p.left) for edge, p in zip(edges, pieces[1:], strict=False) if p.left > edge + 1]


def regions(
    bands: list[Band], ends: Callable[[Band, Band], bool]
) -> Iterator[tuple[int, int, list[Span]]]:
    """Yields the start and stop of each run of bands that gaps run down through, and those gaps."""
    start = 0
    while start < len(bands):
        stop, gaps = start + 1, gaps_in(bands[start])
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
