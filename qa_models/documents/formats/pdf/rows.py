"""Writes a table's rows as blocks."""

import itertools
import re
from collections.abc import Iterator

from qa_models.documents.blocks import Block
from qa_models.documents.formats import tables
from qa_models.documents.formats.grids import EMPTY, Cell, Row
from qa_models.documents.formats.layout import SOFT_HYPHEN, Typesetting
from qa_models.documents.formats.pdf.printed import Box, Table, joined, lines
from qa_models.english import FUNCTION_WORDS

_TOTAL = re.compile(r"(?i)(?:sub|grand)?\W?total")


def blocks(table: Table, page: int, typesetting: Typesetting) -> Iterator[tuple[int, Block]]:
    """Yields each row's block, with its page's index. The table begins on `page`."""
    rows = [_widened(row) for row in table.rows]
    for above, row in itertools.pairwise(rows):  # A name is given once for the rows that share it.
        shares = len(row) > 2 and not row[0] and row[1] and above[0] is not above[1]
        if shares and not _TOTAL.match(row[1][0].text):
            row[0] = above[0]
    grid = _cells(rows, table, typesetting)
    turns = []  # A page begins with the block that has the words of its first row.
    for start, index in table.pages.items():
        filled = ([c.text for c in dict.fromkeys(row) if c.text] for row in grid[start:])
        if first := next((texts for texts in filled if len(texts) > 1), None):
            turns.append((index, _words(" ".join(first))))
    for block in tables.lines(grid, table.header_rows):
        while turns and ((words := _words(block.text)) >= turns[0][1] or words <= turns[0][1]):
            page, _ = turns.pop(0)
        yield page, block


def _widened(row: list[Box]) -> list[Box]:
    """Returns a row, or a subheading across it if it has only a name in bold."""
    alone = row[0] and not any(row[1:]) and all(piece.bold for piece in row[0])
    return [row[0]] * len(row) if alone else row


def _cells(rows: list[list[Box]], table: Table, typesetting: Typesetting) -> list[Row]:
    """Returns the cell in each place. A merged one is in all that it covers, as its box is."""
    cells: dict[int, Cell] = {}
    for row in rows:
        for at, box in enumerate(row):
            if box and id(box) not in cells:
                last = max(place for place, other in enumerate(row) if other is box)
                text = _text(box, table.columns[last][1] - table.columns[at][0], typesetting)
                cells[id(box)] = Cell(text, marked=all(p.bold for p in box), shade=box[0].shade)
    return [[cells.get(id(box), EMPTY) for box in row] for row in rows]


def _text(box: Box, width: float, typesetting: Typesetting) -> str:
    """Returns a cell's lines as one. A word that is wider than its cell is cut with no hyphen."""
    own = [joined(line) for line in lines(box)]
    texts = [own[0].text]
    for line, following in itertools.pairwise(own):
        fills = " " not in line.text and line.right - line.left > width - 2 * line.size
        if line.cut and fills and _is_one_word(line.text, following.text.split()[0]):
            texts.append(following.text)
        else:
            texts[-1:] = [typesetting.opened(texts[-1], following.text), following.text]
    return "".join(texts).replace(SOFT_HYPHEN, "-")


def _is_one_word(start: str, end: str) -> bool:
    if len(start) < 6 or start[-1] in f"-{SOFT_HYPHEN}" or end in FUNCTION_WORDS:
        return False
    address = re.search(r"\w[./@_]\w", start) and end[0].islower() and re.search("[a-z]", start)
    return bool(address or re.fullmatch(r"[a-z]{1,4}\W?|[.,]?\d\d?", end))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
