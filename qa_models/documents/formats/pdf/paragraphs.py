"""Finds a PDF's headings by their type, and its paragraphs by the gaps between lines."""

import dataclasses
import functools
import itertools
import re
import statistics
from collections.abc import Iterator, Sequence

from qa_models.documents.blocks import Block
from qa_models.documents.formats.layout import MARKER, SOFT_HYPHEN, Line, Typesetting
from qa_models.documents.formats.pdf.printed import Piece
from qa_models.documents.passages import LONGEST_LIST
from qa_models.english import SENTENCE_END

LARGER = 1.12  # Than the body's type: a heading.
_CLAUSE = re.compile(r"\d[\d.]* .*(?:\b(?:shall|must|will|may|agrees)\b|[.;,]$)")
_ITEM = re.compile(r" *(?:-|\(?\w{1,4}[.)]) ")

_Page = list[Piece | Block]  # Its lines, and the rows of its tables.


def blocks(
    pages: Sequence[_Page], size: float, typesetting: Typesetting
) -> Iterator[tuple[int, Block]]:
    """Yields each block with its page's index. A sentence or a list belongs where it begins."""
    spacing = _line_spacing(pages, size)
    for page, following in itertools.pairwise(pages):
        _finish_sentence(page, following, size)
    found = (
        (index, block)
        for index, page in enumerate(pages)
        for block in typesetting.blocks(list(_parts(page, spacing, size, typesetting)))
    )
    for listed, group in itertools.groupby(found, lambda pair: _is_item(pair[1])):
        own = list(group)
        short = sum(len(block.text) for _, block in own) < LONGEST_LIST
        whole = listed and short and own[-1][0] - own[0][0] < 2
        yield from ((own[0][0] if whole else index, block) for index, block in own)


def _is_item(block: Block) -> bool:
    return not block.level and bool(_ITEM.match(block.text))


def _finish_sentence(page: _Page, following: _Page, size: float) -> None:
    """Moves the end of a sentence back from the next page, to above this page's footnotes."""
    body = [
        at for at, line in enumerate(page) if isinstance(line, Block) or line.size > 0.95 * size
    ]
    rest = [
        line
        for line in itertools.takewhile(lambda line: isinstance(line, Piece), following[:4])
        if isinstance(line, Piece)
    ]
    if not body or not rest or isinstance(last := page[body[-1]], Block):
        return
    margin = max(line.right for line in page if isinstance(line, Piece))
    full = (last.right > 0.9 * margin and len(last.text) > 45) or rest[0].text[0].islower()
    if not full or last.code or len(last.text) in _ends(last.text):
        return
    for count, line in enumerate(rest):
        if _is_heading(line, size) or MARKER.match(line.text):
            return
        if ends := _ends(line.text):
            head, tail = line.text[: ends[0]], line.text[ends[0] :].lstrip()
            texts = [*(line.text for line in rest[:count]), head]
            hanging = dataclasses.replace(
                last, left=max(last.left, line.left - line.shift + last.shift)
            )
            page[body[-1] + 1 : body[-1] + 1] = [
                dataclasses.replace(hanging, text=t) for t in texts
            ]
            following[: count + 1] = [dataclasses.replace(line, text=tail)] if tail else []
            return


def _ends(line: str) -> list[int]:
    """Returns where the sentences in a line end. One that leads into what follows has a colon."""
    return [end.end() for end in SENTENCE_END.finditer(line)] + [len(line)] * line.endswith(":")


def _line_spacing(pages: Sequence[_Page], size: float) -> float:
    """Returns the usual distance from a line to the next in one paragraph."""
    pairs = [
        (round(line.y - following.y), following.text[0].islower())
        for page in pages
        for line, following in itertools.pairwise(p for p in page if isinstance(p, Piece))
        if size < line.y - following.y < 3 * size and not line.text.endswith(".")
    ]
    steps = [step for step, wrapped in pairs if wrapped] or [step for step, _ in pairs]
    return statistics.mode(steps) if steps else 1.2 * size


def _parts(
    page: _Page, spacing: float, size: float, typesetting: Typesetting
) -> Iterator[Block | list[Line]]:
    """Yields headings, rows, and the lines of each paragraph."""

    def apart(line: Piece | Block, following: Piece | Block) -> bool:
        if isinstance(line, Block) or isinstance(following, Block):
            return True
        if line.text.endswith(SOFT_HYPHEN):
            return False
        rises = following.y > line.top and following.shift == line.shift
        if rises and not following.text[0].islower():
            return True
        larger = [each.size if each.size > LARGER * size else 0 for each in (line, following)]
        limit = 1.13 * spacing * max(larger[0] / size, 1)
        flush = abs(line.left - line.shift - following.left + following.shift) < size
        begins = MARKER.match(following.text) or (flush and not following.text[0].islower())
        if line.bold:
            titled = not following.bold and _is_heading(line, size)
        else:
            titled = line.text.endswith(".") and _is_heading(following, size)
        return bool(begins and titled) or larger[0] != larger[1] or line.y - following.y > limit

    starts = [i for i in range(1, len(page)) if apart(page[i - 1], page[i])]
    for start, stop in itertools.pairwise([0, *starts, len(page)] if page else []):
        lines = [line for line in page[start:stop] if isinstance(line, Piece)]
        if isinstance(row := page[start], Block):
            yield row
        elif len(lines) <= 3 and all(_is_heading(line, size) for line in lines):
            title = functools.reduce(typesetting.join, (line.text for line in lines))
            yield Block(title, level=round(100 * size / lines[0].size) + 1)  # Larger ranks above.
        else:
            width = size / 2
            yield [
                Line(p.text, (p.left - p.shift) / width, (p.right - p.shift) / width, p.code)
                for p in lines
            ]


def _is_heading(line: Piece, size: float) -> bool:
    bold = line.bold and line.size >= size and len(line.text) < 60 and line.text[-1] not in ".:,"
    bold = bold and not _CLAUSE.match(line.text) and not line.text.startswith("\u2022")
    return (bold or line.size > LARGER * size) and bool(re.search(r"[^\W\d]{2}", line.text))
