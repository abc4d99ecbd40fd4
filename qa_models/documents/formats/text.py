"""Plain text, with its underlined headings, indented definitions and wrapped lines."""

import re
from collections.abc import Iterator

from qa_models.documents.blocks import Block
from qa_models.documents.formats.layout import LEADER, Line, Typesetting

_RULE = re.compile(r"([-=~^*+#_])\1{2,}|\+")  # Under a heading, around code, or between parts.
_MARKED_HEADING = re.compile(r"(#{1,6}|={1,6}) +(\w.{0,80})")
_COMMAND = re.compile(r"[$%>]+ ")


def read(text: str) -> Iterator[Block]:
    """Yields the blocks of a text file."""
    rows = [row.expandtabs().rstrip() for row in text.splitlines()]
    typesetting = Typesetting(row.lstrip() for row in rows)
    underlines: dict[str, int] = {}  # Each kind is a level, in the order in which they appear.
    paragraph: list[Line] = []
    for row in [*rows, ""]:
        content = row.lstrip()
        if content and not _RULE.fullmatch(content):
            paragraph.append(Line(content, len(row) - len(content), len(row), _is_code(content)))
            continue
        if sum(bool(LEADER.search(line.text)) for line in paragraph) >= 3 and _in_order(paragraph):
            paragraph = []  # A table of contents.
        if len(paragraph) == 1 and content and abs(len(content) - len(paragraph[0].text)) <= 3:
            level = underlines.setdefault(content[0], len(underlines) + 1)
            yield typesetting.heading(paragraph[0].text, level)
        elif len(paragraph) == 1 and (marked := _MARKED_HEADING.fullmatch(paragraph[0].text)):
            yield typesetting.heading(marked[2], len(marked[1]))
        elif paragraph:
            yield from typesetting.blocks(paragraph)
        paragraph = []


def _is_code(text: str) -> bool:
    """Tells whether a line is a command, a setting, or a row with columns."""
    return bool(_COMMAND.match(text) or re.search(r"\S {3,}\S|[;{}\\|]$|^[\w.]+ ?= ?\S", text))


def _in_order(lines: list[Line]) -> bool:
    """Tells page numbers, which rise, from a table of values that has dots between its columns."""
    leaders = (LEADER.search(line.text) for line in lines)
    pages = [int(leader[1]) for leader in leaders if leader and leader[1].isdecimal()]
    return pages == sorted(pages)
