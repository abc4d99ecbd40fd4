"""Plain text, with its underlined headings, indented definitions, tables and wrapped lines."""

import itertools
import re
from collections.abc import Iterator

from qa_models.documents.blocks import Block
from qa_models.documents.formats import layout, tables
from qa_models.documents.formats.layout import MARKER, Line, Typesetting, title_key
from qa_models.english import FUNCTION_WORDS

_RULE = re.compile(r"([-=~^*+#_])\1{2,}|\+")  # Under a heading, around code, or between parts.
_MARKED_HEADING = re.compile(r"(#{1,6}|={1,6}) +(\w.{0,80})")
_WIDEST_GAP = 3  # In lines, from one entry to the next.
_BORDER = re.compile(r"(?=.*[-=]{3})[-=+|: ]*")
_CELL = re.compile(r"\S+(?: \S+)*")
_CODE = re.compile(r"^[$%]+ |^>>> |\S {3,}\S|[{}\\|]$|\);$|^[\w.]+ ?= ?\S")


def read(text: str) -> Iterator[Block]:
    """Yields the blocks of a text file."""
    rows = [row.rstrip() for row in text.splitlines()]
    return Typesetting(row.lstrip() for row in rows).blocks(list(_parts(rows)))


def _parts(rows: list[str]) -> Iterator[Block | list[Line]]:
    """Yields headings, the rows of tables, and paragraphs."""
    underlines: dict[str, int] = {}  # Each kind is a level, in the order in which they appear.
    for _, run in itertools.groupby(_without_contents(rows), bool):
        own = list(run)
        titled = len(own) > 2 and not _BORDER.fullmatch(own[0]) and len(_cells(own[0])) == 1
        start = (2 if _RULE.fullmatch(own[1].lstrip()) else 1) if titled else 0
        table = _table(own[start:])
        yield from _paragraphs(own[:start] if table else own, underlines)
        yield from table


def _paragraphs(rows: list[str], underlines: dict[str, int]) -> Iterator[Block | list[Line]]:
    paragraph: list[Line] = []
    for row in [*map(str.expandtabs, rows), ""]:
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


def _cells(row: str) -> list[str]:
    """Returns a row's cells, which bars, tabs or runs of spaces part."""
    if " | " in row or row.lstrip().startswith("|"):
        return row.strip().strip("|").split("|")
    return _CELL.findall(row)


def _table(rows: list[str]) -> list[Block]:
    """Returns the rows of a table, if every line has the same cells and the first names them."""
    lines = [row for row in rows if not _BORDER.fullmatch(row)]
    names = _cells(lines[0]) if len(lines) > 2 else []
    underlined = bool(names) and bool(_BORDER.fullmatch(rows[rows.index(lines[0]) + 1]))
    if len(names) < 3 - underlined or not all(name.strip()[:1].isupper() for name in names[1:]):
        return []
    sentences = not underlined and any(line.endswith((".", ",", "\\")) for line in lines)
    if sentences or any(len(_cells(line)) != len(names) for line in lines):
        return []
    return list(tables.rows(map(_cells, lines), 1 if underlined else None))


def _without_contents(rows: list[str]) -> list[str]:
    """Drops a table of contents: dotted lines under its title, most of which name another line."""
    keys: set[str] = set()
    dropped: set[int] = set()
    end = -1
    for title, row in enumerate(rows):
        if title <= end or len(row) > 80 or not layout.LISTING_TITLE.fullmatch(row):
            continue
        entries, end = {}, title
        for place in range(title + 1, len(rows)):
            if place > end + _WIDEST_GAP:
                break
            if leader := layout.LEADER.search(rows[place]):
                entries[place], end = title_key(rows[place][: leader.start()].lstrip()), place
        if entries and not keys:
            keys = {title_key(row.lstrip(" #=")) for row in rows}
        repeats = [place for place, key in entries.items() if key and key in keys]
        if len(repeats) > max(1, len(entries) / 2):
            dropped.update([title, *repeats])
    return [row for place, row in enumerate(rows) if place not in dropped]


def _is_code(text: str) -> bool:
    """Tells a command, a setting or a row with columns from prose, which has function words."""
    if marker := MARKER.match(text):
        return bool(_CODE.search(text, marker.end()))
    return bool(_CODE.search(text)) or FUNCTION_WORDS.isdisjoint(text.lower().split())
