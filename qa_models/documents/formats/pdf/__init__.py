"""PDF, which marks no structure: headings are told by their type, and the rest by white space.

Each stage is a module, with those that serve it:

    pages (pieces, drawings, forms)    PDFium -> what stands on each page, as `printed` has it
    clutter                            without page numbers, repeated headers and contents
    arrangement (ruled, columns, unruled with grid and wrapping)    lines and tables, in order
    continuations                      tables whole again across pages
    rows, paragraphs                   blocks
"""

import collections
import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence

from qa_models.documents.blocks import Block, Unread, UnreadableError
from qa_models.documents.formats.layout import SOFT_HYPHEN, Typesetting
from qa_models.documents.formats.pdf import arrangement, clutter, continuations, paragraphs, rows
from qa_models.documents.formats.pdf.pages import read_pages
from qa_models.documents.formats.pdf.printed import Page, Piece, Table, joined, lines

_SCANNED = "scanned, or a picture with next to no text. Run OCR first"
_STAMP = 400  # The most characters that a stamp may have on a page that is all picture.


def read(data: bytes) -> Iterator[Block | Unread]:
    """Yields the blocks of a PDF, and names the pages that could not be read."""
    pages = read_pages(data)
    if not any(page.pieces or page.turned or page.fault for page in pages):
        raise UnreadableError("it has no text, as a scan has none. Run OCR on it first")
    size = _body_size([piece for page in pages for piece in page.pieces])
    clutter.thin_running_lines(pages, paragraphs.LARGER * size)
    yield from _unread(pages)
    clutter.drop_listings(pages)
    typesetting = Typesetting(joined(line).text for page in pages for line in lines(page.pieces))
    arranged = list(map(arrangement.arrange, pages))
    written = _written(continuations.join_tables(arranged, paragraphs.LARGER * size), typesetting)
    # What is set aside comes first, where it stands under no heading and cuts no list in two.
    asides = {text: at for at, page in reversed(list(enumerate(pages))) for text in page.asides}
    first = [(at, Block(text)) for text, at in sorted(asides.items(), key=lambda pair: pair[1])]
    for at, block in itertools.chain(first, paragraphs.blocks(written, size, typesetting)):
        label = pages[at].label if pages[at].label not in ("", str(at + 1)) else None
        text = block.text.replace(SOFT_HYPHEN, "-")
        yield dataclasses.replace(block, text=text, page=at + 1, page_label=label)


def _written(
    pages: list[list[Piece | Table]], typesetting: Typesetting
) -> list[list[Piece | Block]]:
    """Returns each page's lines, and the blocks of the rows that stand on it."""
    written: list[list[Piece | Block]] = [[] for _ in pages]
    for index, page in enumerate(pages):
        run: list[Piece] = []
        for item in [*page, None]:
            if isinstance(item, Piece):
                run.append(item)
                continue
            written[index] += map(joined, lines(run))
            run = []
            for at, block in rows.blocks(item, index, typesetting) if item else ():
                written[at].append(block)
    return written


def _body_size(pieces: Sequence[Piece]) -> float:
    """Returns the size of most text, or of most long lines where tables are in smaller type."""

    def usual(pieces: Iterable[Piece]) -> float:
        sizes: collections.Counter[float] = collections.Counter()
        for piece in pieces:
            sizes[piece.size] += len(piece.text)
        return max(sizes, key=sizes.__getitem__, default=1)

    return max(usual(pieces), usual(piece for piece in pieces if len(piece.text) > 70))


def _unread(pages: Sequence[Page]) -> Iterator[Unread]:
    faults = collections.defaultdict(list)
    for number, page in enumerate(pages, 1):
        if fault := page.fault or (_SCANNED if _is_scan(page) else ""):
            faults[fault].append(number)
    return (Unread(f"{_named(numbers)} {fault}") for fault, numbers in faults.items())


def _is_scan(page: Page) -> bool:
    length = sum(len(piece.text) for piece in page.pieces)
    outlined = not length and page.drawing.curves > 50  # Its letters were turned into drawings.
    covered = page.pictured > (0.15 if length else 0.03)
    return outlined or (covered and length < _STAMP * page.pictured)


def _named(numbers: list[int]) -> str:
    """Returns "page 2 is", or "pages 2, 5-9 are"."""
    runs = [
        [n for _, n in run]
        for _, run in itertools.groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    ]
    spans = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"pages {spans} are" if numbers[1:] else f"page {spans} is"
