"""Groups a passage's lines into paragraphs, items, headings, rows and pieces of code."""

import dataclasses
import re
from collections.abc import Iterator

from qa_models.english import FUNCTION_WORDS, LIST_MARKER

LABEL = r"[^:;!?\n]{1,60}: +"  # The name of a cell's column, in "Name: cell; Name: cell".
LABELLED = re.compile(r" *[A-Z][^:;.!?\n]{0,30}: +(?=\S)")  # A line such as "Deposit: £500".

_LINE = re.compile(
    r"(?m)^ *```[^\n`]*\n\s*+(?P<code>(?:(?!```)[\s\S]){0,4000}?[^\s`])\s*\n *```|[^\n\r]*\S"
)
_BLANK_LINE = re.compile(r"\n\s*\n|\r\s*\r")
_HASHES = re.compile(r" *(#{1,6}) +")
_SPEAKER = re.compile(r" *\**(?:Q|A|Question|Answer)\d{0,3}[:.]\** +(?=\S)")
_ROW = re.compile(rf"{LABEL}[^\n]*?; +{LABEL}\S| *\|.*\|")
_SHORTEST_WRAPPED = 50  # Characters in a line that the next one may continue.
_IN_ANY_ITEM = 99  # The indent of fenced code, which belongs to the item before it.


@dataclasses.dataclass
class Block:
    """A paragraph, a list's item, a heading, a row or a piece of code.

    Attributes:
        start: Where it begins, with its marker.
        words: Where its words begin.
        end: Where it ends.
        indent: How far it is indented.
        marker: For an item, the style of its marker, such as "-", "0." or "(a)".
        level: For a heading of Markdown's, how many marks it has.
        row: Whether it is a table's row.
        code: Whether it is fenced code. The fences are not part of it.
    """

    start: int
    words: int
    end: int
    indent: int
    marker: str | None = None
    level: int = 0
    row: bool = False
    code: bool = False


def blocks(text: str) -> Iterator[Block]:
    """Yields each line, joined to those that it wraps into."""
    lines = list(_LINE.finditer(text))
    piped = [False, *(" | " in line[0] and not line["code"] for line in lines), False]
    block, wraps = None, False
    for at, line in enumerate(lines):
        # One line with a pipe is a shell's command.
        new, words = _block(line, piped[at + 1] and (piped[at] or piped[at + 2])), line[0].lstrip()
        plain = new.words == new.start and not (new.row or new.code or LABELLED.match(line[0]))
        if (
            block
            and plain
            and (wraps or (words[0].islower() and text[block.end - 1] != ":"))
            and not (block.row or block.code or block.level)
            and not _BLANK_LINE.search(text, block.end, line.start() + 1)
        ):
            block.end = line.end()
        else:
            if block:
                yield block
            block = new
        unfinished = words[-1] == "," or words.rsplit(None, 1)[-1] in FUNCTION_WORDS
        wraps = unfinished or (len(words) >= _SHORTEST_WRAPPED and words[-1] != ":")
    if block:
        yield block


def _block(line: re.Match[str], piped: bool) -> Block:
    if line["code"]:
        return Block(line.start("code"), *line.span("code"), _IN_ANY_ITEM, code=True)
    text, end = line[0], line.end()
    marker, hashes = LIST_MARKER.match(text), _HASHES.match(text)
    opening = marker or hashes or _SPEAKER.match(text)
    start, words = (end - len(text[at:].lstrip()) for at in (0, opening.end() if opening else 0))
    style = marker and re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", marker[0].strip()))
    row = piped or bool(not marker and _ROW.match(text))
    return Block(
        start, words, end, start - line.start(), style, len(hashes[1]) if hashes else 0, row
    )
