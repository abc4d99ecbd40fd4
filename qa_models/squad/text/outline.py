"""Finds a passage's sentences, headings, lists and rows: the units of a long answer."""

import dataclasses
import functools
import itertools
import re
from collections.abc import Container, Iterator
from typing import Literal, NamedTuple

from qa_models.english import LIST_MARKER, SENTENCE_END

# A "lead" ends in a colon, and a "question" is one of a FAQ.
Role = Literal["text", "heading", "question", "lead", "row"]

_LINE = re.compile(r"[^\n\r]*\S")
_BLANK_LINE = re.compile(r"\n\s*\n|\r\s*\r")
_HASHES = re.compile(r" *#{1,6} +")
_SPEAKER = re.compile(r" *\**(?:Q|A|Question|Answer)\d{0,3}[:.]\** +(?=\S)")
_LABEL = r"[^:;.!?\n]{1,60}: +"
_LABELLED = re.compile(r" *[A-Z][^:;.!?\n]{0,30}: +(?=\S)")
_CELL = re.compile(rf"(?:^|; +)(?:{_LABEL})|\s*\|\s*")
_ROW = re.compile(rf"[^\n]*?; +{_LABEL}\S|[^|]*\|[^|]*\|")
_TITLE = re.compile(r"\**[A-Z](?=[a-z ]|\w* )[\w ,&'/()\u2019-]{2,60}\**")
_SHORTEST_WRAPPED = 50  # Characters in a line that the next one may continue.


class Statement(NamedTuple):
    """A sentence, a heading or a row, without the marker of its item. Offsets are into the text."""

    start: int
    end: int
    role: Role
    block: int


@dataclasses.dataclass
class Block:
    """A paragraph, a list's item, a heading or a row.

    Attributes:
        start: Where it begins, with its marker.
        words: Where its words begin.
        end: Where it ends.
        indent: How far it is indented.
        marker: For an item, the style of its marker, such as "-", "0." or "(a)".
        row: Whether it is a table's row.
    """

    start: int
    words: int
    end: int
    indent: int
    marker: str | None
    row: bool


class Outline:
    """A passage's structure.

    Args:
        text: The passage.
        headings: Lines that are known to be headings. Others are told by their looks.
    """

    def __init__(self, text: str, headings: Container[str] = ()) -> None:
        self.text, self.blocks = text, list(_blocks(text))
        self.statements = list(self._statements(headings))

    def cells(self, statement: Statement) -> list[tuple[int, int]]:
        """Returns where a row's values stand, without the names of their columns."""
        marks = [m.span() for m in _CELL.finditer(self.text[statement.start : statement.end])]
        edges = [0, *itertools.chain(*marks), statement.end - statement.start]
        cells = zip(edges[::2], edges[1::2], strict=True)
        return [(statement.start + a, statement.start + b) for a, b in cells if b > a]

    def column_names(self, row: Statement) -> list[tuple[int, int]]:
        """Returns where the name of each cell's column stands: before it, or in the first row."""
        cells = self.cells(row)
        if "|" not in self.text[row.start : row.end]:
            return list(
                zip([row.start, *(end for _, end in cells)], (a for a, _ in cells), strict=False)
            )
        top = self.blocks[self._tables[row.block]]
        return self.cells(Statement(top.words, top.end, "row", 0))

    @functools.cached_property
    def _tables(self) -> list[int]:
        """For each block that is a row, its table's first block."""
        after_others = (0 if block.row else at + 1 for at, block in enumerate(self.blocks))
        return list(itertools.accumulate(after_others, max))

    def list_around(self, place: int) -> tuple[int, int]:
        """Returns the first and the last block of the list or table that holds a block."""
        own, first, last = self.blocks[place], place, place
        indent = own.indent

        def belongs(block: Block) -> bool:
            if own.row or block.indent < indent:
                return block.row and own.row
            return block.indent > indent or block.marker == own.marker

        if own.marker or own.row:
            while first and belongs(self.blocks[first - 1]):
                first -= 1
            while last + 1 < len(self.blocks) and belongs(self.blocks[last + 1]):
                last += 1
        return first, last

    def above(self, index: int) -> tuple[Statement | None, Statement | None]:
        """Returns the heading above a statement, and the words that lead into its list."""
        statement = self.statements[index]
        first, _ = self.list_around(statement.block)
        earlier = (self.statements[before] for before in range(index - 1, -1, -1))
        outside = itertools.dropwhile(lambda one: one.block >= first, earlier)
        nearest = next(outside, None)
        heading = next((s for s in itertools.chain([nearest], outside) if _heads(s)), None)
        leads = nearest and nearest.role == "lead" and self.blocks[statement.block].marker
        return heading, nearest if leads else None

    def _statements(self, headings: Container[str]) -> Iterator[Statement]:
        text, count = self.text, len(self.blocks)
        titles = [
            bool(_TITLE.fullmatch(text, block.words, block.end))
            and (not block.marker or (block.marker[0] == "0" and self.list_around(at) == (at, at)))
            for at, block in enumerate(self.blocks)
        ]
        # Three short lines in a row are names in a list, or an address. The last heads nothing.
        runs = [list(run) for _, run in itertools.groupby(titles)]
        looks = [title and len(run) < 3 for run in runs for title in run]
        looks[count - len(runs[-1]) :] = [False] * len(runs[-1])
        for at, (block, alone) in enumerate(zip(self.blocks, looks, strict=True)):
            if alone or text[block.start] == "#" or text[block.start : block.end] in headings:
                yield Statement(block.words, block.end, "heading", at)
            elif block.row:
                yield Statement(block.words, block.end, "row", at)
            else:
                stops = [end.end() for end in SENTENCE_END.finditer(text, block.words, block.end)]
                start = block.words
                for end in dict.fromkeys([*stops, block.end]):
                    start += len(text[start:end]) - len(text[start:end].lstrip())
                    role: Role = "lead" if text[end - 1] == ":" else "text"
                    if text[end - 1] == "?" and start == block.words and count > 1:
                        role = "question"
                    yield Statement(start, end, role, at)
                    start = end


def _heads(statement: Statement | None) -> bool:
    return statement is not None and statement.role in ("heading", "question")


def _blocks(text: str) -> Iterator[Block]:
    """Yields each line, joined to those that it wraps into."""
    block, wraps = None, False
    for line in _LINE.finditer(text):
        marker, hashes = LIST_MARKER.match(line[0]), _HASHES.match(line[0])
        opening = marker or hashes or _SPEAKER.match(line[0])
        row, words = bool(_ROW.match(line[0])) and _is_row(line[0]), line[0].lstrip()
        if (
            block
            and (wraps or (words[0].islower() and text[block.end - 1] != ":"))
            and not (opening or row or block.row or _LABELLED.match(line[0]))
            and not _BLANK_LINE.search(text, block.end, line.start() + 1)
        ):
            block.end = line.end()
        else:
            if block:
                yield block
            start = line.end() - len(words)
            kind = marker and _style(marker[0])
            skipped = len(line[0][opening.end() :].lstrip()) if opening else len(words)
            block = Block(start, line.end() - skipped, line.end(), start - line.start(), kind, row)
        wraps = len(words) >= _SHORTEST_WRAPPED and not hashes and words[-1] != ":"
    if block:
        yield block


def _style(marker: str) -> str:
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", marker.strip()))


def _is_row(line: str) -> bool:
    """Tells cells from a paragraph that happens to have a colon after a semicolon."""
    return line.lstrip().startswith("|") or " | " in line or bool(re.match(_LABEL, line))
