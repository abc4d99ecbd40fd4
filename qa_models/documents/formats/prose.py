"""What formats with markup share: runs of text, lines in bold, and the items of lists."""

import dataclasses
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from qa_models.documents.blocks import Block

BREAK = "\u2028"  # In a run, it ends a line. Any other white space is a space.
APART = Block("", level=1)  # What follows it stands under no heading.
PAGE_NUMBER = "\ufdd0"  # In a run, it stands for a page's number, or for the count of pages.
# How a power begins, among what is raised. The end of "1st" is none, nor is a trade mark.
POWER = re.compile(r"[-+\u2212\u2013\d]|[a-z](?![a-z])")
_GAP = "\ufdd1"  # Struck text that had the only space between two words.
_PAGING = re.compile(
    rf"(?i)(?:\bpage|\bp\.)?[ |-]{{0,4}}{PAGE_NUMBER}(?: ?(?:of|/) ?{PAGE_NUMBER}| -)?"
)
_BOLD_LEVEL, _LONGEST_HEADING = 20, 200
_TITLE = re.compile(r"(?!(?:Table|Figure|Example) \w*\.?\d).{0,80}[^.:!]")  # Not a caption.
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


class Run(NamedTuple):
    """Some text in one type."""

    text: str
    bold: bool = False
    raised: bool = False
    struck: bool = False


@dataclasses.dataclass(frozen=True)
class Paragraph(Block):
    """A block that knows whether it is all in bold, and its links if it has nothing else."""

    bold: bool = False
    links: tuple[str, ...] = ()


def paragraph(runs: Iterable[Run], level: int = 0, *, code: bool = False) -> list[Paragraph]:
    """Returns the runs as a reader takes them, or nothing if they have no text."""
    pieces, bold = [], True
    for (raised, struck), group in itertools.groupby(runs, lambda run: (run.raised, run.struck)):
        alike = list(group)
        text = "".join(run.text for run in alike)
        if struck:
            pieces.append(_GAP if text != text.strip() else "")
            continue
        bold = bold and all(run.bold or not run.text.strip(f" :\t\n\xa0{BREAK}") for run in alike)
        # Or 2 to the 31st would read 231.
        pieces.append(f"^{text}" if raised and POWER.match(text) else text)
    text = re.sub(rf"{_GAP}(?![^\s.,;:)])", "", "".join(pieces)).replace(_GAP, " ")
    text = re.sub(r"\^(?=\d+\u2044)", " ", text)  # It is the top of a fraction.
    if PAGE_NUMBER in text:
        text = _PAGING.sub(" ", text)
    if code:
        text = text.replace(BREAK, "\n").strip("\n").rstrip()
    else:
        text = "\n".join(filter(None, (" ".join(line.split()) for line in text.split(BREAK))))
    if level and len(text) <= _LONGEST_HEADING:  # A contract sets whole clauses as headings.
        return [Paragraph(" ".join(text.split()), level, bold=True)] if text else []
    return [Paragraph(text, bold=bold and not code)] if text else []


def finished(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yields plain blocks. Many writers make a heading by setting a short line in bold."""
    for block in blocks:
        bold = isinstance(block, Paragraph) and block.bold and not (block.level or block.terms)
        level = _BOLD_LEVEL if bold and _TITLE.fullmatch(block.text) else block.level
        yield Block(block.text, level, block.terms, block.page)


def with_notes(blocks: Iterable[Block], notes: list[Block]) -> Iterator[Block]:
    """Yields blocks and, at each section's end, the notes that reading it has added to `notes`."""
    cited = 0  # Those of a heading belong to the section that it begins.
    for block in blocks:
        if block.level:
            yield from (Block(note.text) for note in notes[:cited])
            del notes[:cited]
        cited = len(notes)
        yield block
    yield from (Block(note.text) for note in notes)


def margins(blocks: Iterable[Block]) -> list[Block]:
    """Returns what headers and footers say, once, and apart from the last section."""
    texts = dict.fromkeys(block.text for block in blocks if re.search(r"\w", block.text))
    return [APART, *map(Block, texts)] if texts else []


def item(blocks: Iterable[Block], marker: str, depth: int = 0) -> list[Block]:
    """Returns an item of a list: its first block follows the marker, and the rest are indented."""
    indent, lines = "  " * depth, []
    for block in blocks:
        if block.level:
            text = f"{marker} {block.text}" if marker not in ("", "-") else block.text
            lines.append(dataclasses.replace(block, text=text))
        else:
            lead = f"{marker}." if marker.isalnum() else marker or " "
            text = f"{indent}{lead} {block.text}".replace("\n", f"\n{indent}  ")
            links = block.links if isinstance(block, Paragraph) else ()
            lines.append(Paragraph(text, 0, block.terms, links=links))
        marker = ""
    return lines


def numeral(number: int, style: str) -> str:
    """Spells an item's number. Its style is given by the first ("a", "I"), or by any format's name.

    Such names are CSS's "lower-alpha", Word's "upperRoman" and PowerPoint's "alphaLcPeriod".
    """
    letters = ""
    if 0 < number < 4000 and re.search(r"(?i)^a$|alpha|latin|letter", style):
        letters = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif 0 < number < 4000 and re.search(r"(?i)^i$|roman", style):
        for spelt, value in _ROMAN.items():
            letters, number = letters + spelt * (number // value), number % value
    if letters:
        return letters.upper() if re.search(r"^[AI]$|upper|Uc", style) else letters
    return f"{number:02}" if style in ("01", "decimalZero") else str(number)


def whole(text: str | None, default: int = 0) -> int:
    """Returns the whole number that an attribute holds."""
    return int(text) if text and re.fullmatch(r"\s*-?\d{1,9}\s*", text) else default
