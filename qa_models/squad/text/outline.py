"""Finds a passage's sentences, headings, lists and cells: the units of an answer."""

import functools
import itertools
import re
from collections.abc import Container, Iterator
from typing import Literal, NamedTuple

from qa_models.english import SENTENCE_END
from qa_models.squad.text import lines

# A "title" only looks like a heading. A "lead" ends in a colon, and a "question" is one of a FAQ.
# A "frame" is a rule, or the row of names above one.
Role = Literal["text", "heading", "title", "question", "lead", "row", "frame"]
Slice = tuple[int, int]

_NAME = re.compile(rf"(?:^|; +){lines.LABEL}")
_PIPE = re.compile(r"\s*\|\s*")
_RULE = re.compile(r"[-=|:*_ ]{3,}")
_TITLE = re.compile(r"\**[A-Z](?=[a-z ]|\w* )[\w ,&'/()\u2019-]{2,60}\**")
_HEADS = "heading", "title", "question"
_SHORT_LEAD = 30  # Characters in a line such as "Not covered:", which heads all that follows.


class Statement(NamedTuple):
    """A sentence, a heading or a row, without the marker of its item. Offsets are into the text."""

    start: int
    end: int
    role: Role
    block: int


class Outline:
    """A passage's structure.

    Args:
        text: The passage.
        headings: Lines that are known to be headings. Others are told by their marks or looks.
    """

    def __init__(self, text: str, headings: Container[str] = ()) -> None:
        self.text, self.blocks = text, list(lines.blocks(text))
        self.statements = list(self._statements(headings))

    def cells(self, row: Statement) -> list[tuple[Slice, Slice]]:
        """Returns where each cell's column is named, and where the cell stands, empty ones too."""
        text, top = self.text, self.blocks[self._tops[row.block]]
        if "|" in text[row.start : row.end] and not _NAME.match(text[row.start : row.end]):
            names, cells = (self._piped(*ends) for ends in ((top.words, top.end), row[:2]))
            return list(zip(itertools.chain(names, itertools.repeat((0, 0))), cells, strict=False))
        names = [
            (row.start + m.start(), row.start + m.end())
            for m in _NAME.finditer(text[row.start : row.end])
        ]
        ends = [*(start for start, _ in names[1:]), row.end]
        return [(name, (name[1], end)) for name, end in zip(names, ends, strict=False)]

    def list_around(self, place: int) -> tuple[int, int]:
        """Returns the first and the last block of the list or table that holds a block."""
        own, first, last = self.blocks[place], place, place

        def belongs(block: lines.Block) -> bool:
            if own.row or block.indent < own.indent:
                return block.row and own.row
            return block.indent > own.indent or block.marker == own.marker

        if own.marker or own.row:
            while first and belongs(self.blocks[first - 1]):
                first -= 1
            while last + 1 < len(self.blocks) and belongs(self.blocks[last + 1]):
                last += 1
            while not (self.blocks[first].marker or self.blocks[first].row):
                first += 1
        return first, last

    def above(self, index: int) -> list[Statement]:
        """Returns what may decide a statement's sense, outermost first.

        That is its headings, the words that lead into its list, and the names of its columns.
        """
        own, found, level = self.statements[index], [], 7
        first, _ = self.list_around(own.block)
        leads = bool(self.blocks[own.block].marker)
        for one in (self.statements[at] for at in range(index - 1, -1, -1)):
            block = self.blocks[one.block]
            if one.block >= first:
                found += [one] * (one.role == "frame" and one.block == first)
                continue
            short = one.role == "lead" and block.end - block.start <= _SHORT_LEAD
            if leads and one.role == "lead":
                found.append(one)
            elif level > block.level > 0 or (level == 7 and (short or one.role in _HEADS)):
                found.append(one)
                if (level := block.level) <= 1:
                    break
            leads = False
        return found[::-1]

    @functools.cached_property
    def _tops(self) -> list[int]:
        """For each block that is a row, its table's first block."""
        after_others = (0 if block.row else at + 1 for at, block in enumerate(self.blocks))
        return list(itertools.accumulate(after_others, max))

    def _piped(self, start: int, end: int) -> list[Slice]:
        edges = [
            start,
            *(at for pipe in _PIPE.finditer(self.text, start, end) for at in pipe.span()),
            end,
        ]
        cells = list(zip(edges[::2], edges[1::2], strict=True))
        return cells[self.text[start] == "|" : len(cells) - (self.text[end - 1] == "|")]

    def _statements(self, headings: Container[str]) -> Iterator[Statement]:
        text = self.text
        ruled = [bool(_RULE.fullmatch(text, block.start, block.end)) for block in self.blocks]
        for at, (block, title) in enumerate(zip(self.blocks, self._titles(), strict=True)):
            role: Role | None = None
            if ruled[at] or (block.row and any(ruled[at + 1 : at + 2])):
                role = "frame"
            elif block.row or block.code:
                role = "row" if block.row else "text"
            elif block.level or text[block.start : block.end] in headings:
                role = "heading"
            elif text[block.start : block.words].strip("*").startswith("Q"):
                role = "question"
            elif title:
                role = "title"
            if role:
                yield Statement(block.words, block.end, role, at)
                continue
            start = block.words
            stops = [end.end() for end in SENTENCE_END.finditer(text, start, block.end)]
            for end in dict.fromkeys([*stops, block.end]):
                words = text[start:end].lstrip()
                last, first = words.rstrip("*")[-1:], start == block.words
                asks = last == "?" and first and len(self.blocks) > 1
                yield Statement(
                    end - len(words),
                    end,
                    "question" if asks else "lead" if last == ":" else "text",
                    at,
                )
                start = end

    def _titles(self) -> list[bool]:
        """Returns whether each block looks like a heading."""
        text, blocks = self.text, self.blocks
        short = [
            bool(_TITLE.fullmatch(text, block.words, block.end))
            and (not block.marker or (block.marker[0] == "0" and self.list_around(at) == (at, at)))
            for at, block in enumerate(blocks)
        ]
        titles: list[bool] = []
        # Not names in a list or an address: three in a row, after a colon, or with nothing below.
        for looks, group in itertools.groupby(short):
            at, count = len(titles), len(list(group))
            led = at > 0 and text[blocks[at - 1].end - 1] == ":"
            titles += [looks and count < 3 and not led and at + count < len(blocks)] * count
        return titles
