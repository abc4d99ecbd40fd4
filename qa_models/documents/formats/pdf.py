"""PDF. Headings are told by their type, and paragraphs by the gaps between lines."""

import collections
import dataclasses
import functools
import itertools
import re
from collections.abc import Iterator, Sequence

from qa_models.documents.blocks import Block, UnreadableError
from qa_models.documents.formats import pdf_clutter
from qa_models.documents.formats.layout import SOFT_HYPHEN, Line, Typesetting
from qa_models.documents.formats.pdf_lines import Page, PrintedLine, read_pages

_LARGER = 1.12  # Than the body's type: a heading.
_SENTENCE_END = re.compile(r"""[.!?:]["')]*(?:\s|$)""")


def read(data: bytes) -> Iterator[Block]:
    """Yields the blocks of a PDF. A sentence that crosses two pages stays on the first."""
    pages = read_pages(data)
    sizes: collections.Counter[float] = collections.Counter()
    for line in (line for page in pages for line in page.lines):
        sizes[line.size] += len(line.text)
    if not sizes:
        raise UnreadableError("it has no text, as a scan has none. Run OCR on it first")
    size = max(sizes.most_common(1)[0][0], 1)
    pdf_clutter.drop_running_lines(pages, _LARGER * size)
    pdf_clutter.drop_listings(pages)

    typesetting = Typesetting(line.text for page in pages for line in page.lines)
    for page, following in itertools.pairwise(pages):
        _finish_sentence(page, following, size)
    spacing = _line_spacing(pages, size)
    for number, page in enumerate(pages, 1):
        label = page.label if page.label not in ("", str(number)) else None
        parts = [
            _part(lines, size, typesetting) for lines in _paragraphs(page.lines, spacing, size)
        ]
        for block in typesetting.blocks(parts):
            text = block.text.replace(SOFT_HYPHEN, "-")
            yield dataclasses.replace(block, text=text, page=number, page_label=label)


def _finish_sentence(page: Page, following: Page, size: float) -> None:
    """Moves the end of a sentence back from the next page, to above this page's footnotes."""
    body = [index for index, line in enumerate(page.lines) if line.size > 0.95 * size]
    if not body or not following.lines:
        return
    at, first = body[-1], following.lines[0]
    last = page.lines[at]
    full = last.right > 0.9 * max(line.right for line in page.lines) or first.text[0].islower()
    if not full or last.code or re.search(r"[.!?:]\W?$", last.text) or _is_heading(first, size):
        return
    for count, line in enumerate(following.lines[:4]):
        if end := _SENTENCE_END.search(line.text):
            head, tail = line.text[: end.end()].strip(), line.text[end.end() :]
            texts = [*(line.text for line in following.lines[:count]), head]
            page.lines[at + 1 : at + 1] = [dataclasses.replace(last, text=text) for text in texts]
            following.lines[: count + 1] = [dataclasses.replace(line, text=tail)] if tail else []
            return


def _line_spacing(pages: Sequence[Page], size: float) -> float:
    """Returns the usual distance from a line to the next in one paragraph."""
    steps = collections.Counter(
        round(line.y - following.y)
        for page in pages
        for line, following in itertools.pairwise(page.lines)
        if size < line.y - following.y < 3 * size and not line.text.endswith(".")
    )
    return steps.most_common(1)[0][0] if steps else 1.2 * size


def _paragraphs(
    lines: Sequence[PrintedLine], spacing: float, size: float
) -> Iterator[Sequence[PrintedLine]]:
    def apart(line: PrintedLine, following: PrintedLine) -> bool:
        if line.text.endswith(SOFT_HYPHEN):
            return False
        larger = [each.size if each.size > _LARGER * size else 0 for each in (line, following)]
        limit = 1.13 * spacing * max(larger[0] / size, 1)
        return larger[0] != larger[1] or line.y - following.y > limit

    starts = [i for i in range(1, len(lines)) if apart(lines[i - 1], lines[i])]
    for start, stop in itertools.pairwise([0, *starts, len(lines)] if lines else []):
        yield lines[start:stop]


def _part(
    lines: Sequence[PrintedLine], size: float, typesetting: Typesetting
) -> Block | list[Line]:
    """Returns a heading, or else the paragraph's lines."""
    if len(lines) <= 3 and all(_is_heading(line, size) for line in lines):
        title = functools.reduce(typesetting.join, (line.text for line in lines))
        return Block(title, level=round(100 * size / lines[0].size) + 1)  # Larger type ranks above.
    width = size / 2
    return [Line(line.text, line.left / width, line.right / width, line.code) for line in lines]


def _is_heading(line: PrintedLine, size: float) -> bool:
    bold = line.bold and line.size >= size and len(line.text) < 60 and line.text[-1] not in ".:,"
    return (bold or line.size > _LARGER * size) and bool(re.search(r"[^\W\d]{2}", line.text))
