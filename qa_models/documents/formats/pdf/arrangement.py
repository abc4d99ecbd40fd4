"""Sorts the pieces of a page into lines and tables, in the order of reading."""

from qa_models.documents.formats.pdf import columns, ruled, unruled
from qa_models.documents.formats.pdf.printed import Page, Piece, Table


def arrange(page: Page) -> list[Piece | Table]:
    """Returns a page's pieces and tables. Turned text that is in no table is set aside."""
    tables = list(ruled.find(page.pieces + page.turned, page.drawing))
    taken = {piece for table in tables for piece in table.pieces}
    if turned := [piece.text for piece in page.turned if piece not in taken]:
        page.asides.append("\n".join(turned))
    pieces = [piece for piece in page.pieces if piece not in taken]
    has_code = not all(piece.code for piece in page.pieces)  # A typewritten page has no code.
    found: list[Piece | Table] = [*tables]
    for column in columns.split(pieces):
        found += unruled.find(column, page.drawing.across, has_code)
    return _in_order(found)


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
