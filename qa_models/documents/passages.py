"""Packs a document's blocks into passages that can each be understood alone."""

import dataclasses
import itertools
import math
import re
from collections.abc import Iterable, Iterator

from qa_models.answer import Passage
from qa_models.documents.blocks import Block, Unread, tidy
from qa_models.english import LIST_MARKER, SENTENCE_END

# In characters. A passage has about a hundred words, unless that would cut a paragraph.
_SHORT, _USUAL, _LONGEST = 150, 750, 1300
LONGEST_LIST, _LONGEST_TITLE = 2500, 200
_BREAKS = re.compile(r"\n"), re.compile(rf"(?:{SENTENCE_END.pattern})\s*"), re.compile(r"\s")
_END = Block("", level=1)


def pack(blocks: Iterable[Block | Unread]) -> Iterator[Passage | Unread]:
    """Yields passages. None holds parts of two sections, two definitions or two pages.

    A section's first passage begins with its heading, and each one of a definition with its term.
    A list stays whole, with the sentence that leads into it.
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

    for block in _with_lists_joined(blocks):
        if isinstance(block, Unread):
            yield block
            continue
        elsewhere = _place(block) != _place(last)
        if (body and elsewhere) or (titles and not block.text) or sum(map(len, titles)) > _USUAL:
            yield from finish()
        last = block
        if block.level:
            trail = [heading for heading in trail if heading.level < block.level]
            if block.text:  # A heading with none only ends a section.
                trail.append(block)
                titles.append(block.text)
            continue
        cut = _split_list if LIST_MARKER.search(block.text) else split
        for piece in cut(block.text):
            introduces = len(body) < _SHORT or body.endswith(":")
            room = max(_LONGEST, len(piece) + _SHORT) if introduces else _USUAL
            if body and len(body) + len(piece) > room:
                yield from finish()
            body = f"{body}\n\n{piece}" if body else piece
    if body or titles:
        yield from finish()


def _with_lists_joined(blocks: Iterable[Block | Unread]) -> Iterator[Block | Unread]:
    """Makes one block of each list and the paragraph before it."""
    run: list[Block] = []
    listed = False
    for block in itertools.chain(blocks, [_END]):
        if isinstance(block, Unread):
            yield block
            continue
        goes_on = LIST_MARKER.match(block.text) or (listed and block.text.startswith("  "))
        if run and not (goes_on and _place(block) == _place(run[0])):
            yield dataclasses.replace(run[0], text="\n\n".join(part.text for part in run))
            run, listed = [], False
        if not block.level:
            run.append(block)
            listed = listed or bool(LIST_MARKER.search(block.text))
        elif block is not _END:
            yield block


def _place(block: Block) -> tuple[object, ...]:
    return block.level, block.terms, block.page


def _split_list(text: str) -> Iterator[str]:
    """Yields a list whole if it can, and otherwise cuts it between its outermost items."""
    items = list(LIST_MARKER.finditer(text))
    indent = min(len(item[1]) for item in items)
    first, *others = [item.start() for item in items if len(item[1]) == indent]
    start = 0
    if len(text) > LONGEST_LIST:  # Of the paragraph before it, the last sentence is enough.
        lead = _BREAKS[1].finditer(text[:first].rstrip())
        start = max((end.end() for end in lead), default=0)
        yield from split(text[:start].rstrip()) if start else ()
    for end, following in itertools.pairwise([*others, len(text), math.inf]):
        if following - start > LONGEST_LIST:
            part, start = text[start : int(end)].rstrip(), int(end)
            yield from split(part) if len(part) > LONGEST_LIST else [part]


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
