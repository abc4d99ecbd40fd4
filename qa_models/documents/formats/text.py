"""Plain text, with its underlined headings, indented definitions and wrapped lines."""

import re
from collections.abc import Iterator

from qa_models.documents.blocks import Block
from qa_models.documents.formats.layout import LEADER, Line, Typesetting, is_table_of_contents
from qa_models.documents.words import FUNCTION_WORDS

_RULE = re.compile(r"([-=~^*+#_])\1{2,}|\+")  # Under a heading, around code, or between parts.
_MARKED_HEADING = re.compile(r"(#{1,6}|={1,6}) +(\w.{0,80})")
_CONTENTS = re.compile(r"(?i)\W*(?:(?:table of )?contents|list of \w+)\W*")
_WIDEST_GAP = 3  # In lines, from one entry to the next.
_CODE = re.compile(r"^[$%]+ |^>>> |\S {3,}\S|[{}\\|]$|^[\w.]+ ?= ?\S")


def read(text: str) -> Iterator[Block]:
    """Yields the blocks of a text file."""
    rows = [row.expandtabs().rstrip() for row in text.splitlines()]
    return Typesetting(row.lstrip() for row in rows).blocks(list(_parts(rows)))


def _parts(rows: list[str]) -> Iterator[Block | list[Line]]:
    """Yields headings and paragraphs."""
    underlines: dict[str, int] = {}  # Each kind is a level, in the order in which they appear.
    paragraph: list[Line] = []
    for row in [*_without_contents(rows), ""]:
        content = row.lstrip()
        if content and not _RULE.fullmatch(content):
            paragraph.append(Line(content, len(row) - len(content), len(row), _is_code(content)))
            continue
        if len(paragraph) == 1 and content and abs(len(content) - len(paragraph[0].text)) <= 3:
            level = underlines.setdefault(content[0], len(underlines) + 1)
            yield Block(paragraph[0].text, level)
        elif len(paragraph) == 1 and (marked := _MARKED_HEADING.fullmatch(paragraph[0].text)):
            yield Block(marked[2], len(marked[1]))
        elif paragraph:
            yield paragraph
        paragraph = []


def _without_contents(rows: list[str]) -> list[str]:
    """Drops tables of contents. Only its title tells one from a table of values that rise."""
    dropped: set[int] = set()
    for title in (place for place, row in enumerate(rows) if _CONTENTS.fullmatch(row)):
        entries = [title]
        for place in range(title + 1, len(rows)):
            if place > entries[-1] + _WIDEST_GAP:
                break
            if LEADER.search(rows[place]):
                entries.append(place)
        if is_table_of_contents(rows[place] for place in entries):
            dropped.update(entries)
    return [row for place, row in enumerate(rows) if place not in dropped]


def _is_code(text: str) -> bool:
    """Tells a command, a setting or a row with columns from prose, which has function words."""
    return bool(_CODE.search(text)) or FUNCTION_WORDS.isdisjoint(text.lower().split())
