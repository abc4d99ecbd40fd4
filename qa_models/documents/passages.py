"""Packs a document's blocks into passages that can each be understood alone."""

import math
import re
from collections.abc import Iterable, Iterator

from qa_models.answer import Passage
from qa_models.documents.blocks import Block, tidy

# In characters. A passage has about a hundred words, unless that would cut a paragraph.
_SHORT, _USUAL, _LONGEST = 150, 750, 1300
_LONGEST_TITLE = 200
_BREAKS = [re.compile(mark) for mark in (r"\n", r"""(?<=[.!?])\s+(?![a-z])""", r"\s")]


def pack(blocks: Iterable[Block]) -> Iterator[Passage]:
    """Yields passages. None holds parts of two sections, two definitions or two pages.

    A section's first passage begins with its heading, and each one of a definition with its term.
    """
    trail: list[Block] = []  # The headings above the current block.
    titles: list[str] = []  # Those that no passage has begun with yet.
    body, last = "", Block("")

    def finish() -> Iterator[Passage]:
        nonlocal body
        above = [heading.text for heading in trail] + list(last.terms[:-1])
        lead = "\n".join([*last.terms[-1:], body])
        if text := tidy("\n\n".join([*dict.fromkeys(titles), lead])).strip():
            heading = tidy(" > ".join(title[:_LONGEST_TITLE] for title in dict.fromkeys(above)))
            yield Passage(
                passage=text, page=last.page, page_label=last.page_label, heading=heading or None
            )
        titles.clear()
        body = ""

    for block in blocks:
        elsewhere = block.level or (block.terms, block.page) != (last.terms, last.page)
        if (body and elsewhere) or sum(map(len, titles)) > _USUAL:
            yield from finish()
        last = block
        if block.level:
            trail = [*(heading for heading in trail if heading.level < block.level), block]
            titles.append(block.text)
            continue
        for piece in split(block.text):
            introduces = len(body) < _SHORT or body.endswith(":")
            if body and len(body) + len(piece) > (_LONGEST if introduces else _USUAL):
                yield from finish()
            body = f"{body}\n\n{piece}" if body else piece
    if body or titles:
        yield from finish()


def split(text: str) -> Iterator[str]:
    """Yields a text whole or, if it is too long, in even parts that end with a line or sentence."""
    start = 0
    while len(text) - start > (_LONGEST if start == 0 else _USUAL + _SHORT):
        left = len(text) - start
        size = left // math.ceil(left / _USUAL)
        aim = start + size
        for mark in _BREAKS:
            if ends := [m.end() for m in mark.finditer(text, aim - size // 2, aim + size // 2)]:
                break
        end = min(ends, key=lambda end: abs(end - aim), default=aim)
        yield text[start:end].rstrip()
        start = end
    yield text[start:]
