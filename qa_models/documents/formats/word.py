"""Word's `.docx`, as it is printed once its tracked changes are accepted."""

import re
from collections.abc import Iterable, Iterator

from qa_models.documents.blocks import Block, Unread, UnreadableError
from qa_models.documents.formats import (
    charts,
    equations,
    kinds,
    package,
    prose,
    tables,
    word_styles,
)
from qa_models.documents.formats.package import TRUE, Node, Part, find, name_of, value_of
from qa_models.documents.formats.prose import BREAK, Run, whole
from qa_models.documents.formats.word_fields import Fields, in_font, is_page_number
from qa_models.documents.formats.word_styles import Settings, indent_of, is_on, settings_of

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": BREAK, "cr": BREAK, "noBreakHyphen": "-"}
_SILENT = "del", "moveFrom", "rt"  # The last is a guide to pronunciation.
_GENERATED = re.compile(r"toc \w+|table of figures|index (\d|heading)")
_CODE = "html preformatted", "preformatted text", "source code", "code"


def read(data: bytes) -> Iterator[Block | Unread]:
    """Yields the blocks of a Word file. Each section's notes follow it, and headers come last."""
    document = _Document(data)
    yield from prose.finished(document.body())
    yield from prose.margins(document.margins())
    yield from dict.fromkeys(document.unread)


class _Document:
    """One reading of a file, from its start to its end."""

    def __init__(self, data: bytes) -> None:
        self._archive = package.unzip(data)
        mains = Part(self._archive).linked("officeDocument")
        main = mains[0] if mains else Part(self._archive, "word/document.xml")
        self._root, self._links = main.root, main.links
        if name_of(self._root) != "document":
            raise UnreadableError("it is not a Word file, whatever its name says")
        self._styles = word_styles.Styles(self._part("styles"))
        self._numbering = word_styles.Numbering(self._part("numbering"))
        self._notes = {
            (f"{name_of(note)}Reference", value_of(note, attribute="id")): note
            for part in map(self._part, ("footnotes", "endnotes"))
            for note in (() if part is None else part)
        }
        self._cited: list[Block] = []  # The notes that are still to be given.
        self._fields = Fields()
        self._floating: list[Block] = []  # From the text boxes of the current paragraph.
        self.unread: list[Unread] = []

    def body(self) -> Iterator[Block]:
        """Yields the text, with its notes."""
        return prose.with_notes(self._blocks(find(self._root, "body")), self._cited)

    def margins(self) -> Iterator[Block]:
        """Yields the headers and footers that are shown. A file keeps those turned off, too."""
        facing = is_on(settings_of(self._part("settings")), "evenAndOddHeaders")
        shown = {"default": True, "even": facing}
        latest: dict[tuple[str, str], str | None] = {}  # A section inherits what it does not set.
        for section in self._root.iter("{*}sectPr"):
            shown["first"] = is_on(settings_of(section), "titlePg")
            for link in section.iterchildren("{*}headerReference", "{*}footerReference"):
                pages = value_of(link, attribute="type") or "default"
                latest[name_of(link), pages] = value_of(link, attribute="id")
            for (_, pages), link in latest.items():
                if shown.get(pages) and link in self._links:
                    yield from self._blocks(Part(self._archive, self._take(link)[1]).root)

    def _part(self, kind: str) -> Node | None:
        name = dict(self._links.values()).get(kind, f"word/{kind}.xml")
        return Part(self._archive, name).root if name in self._archive.namelist() else None

    def _take(self, link: str | None) -> tuple[str, str]:
        """Returns the kind and the name of a linked part, the first time that it is asked for."""
        return self._links.pop(link or "", ("", ""))

    def _blocks(self, parent: Node) -> Iterator[Block]:
        lists: list[tuple[int, int]] = []  # The level and the indent of each open one.
        runs: list[Run] = []
        nodes = list(_content(parent, ("p", "tbl", "altChunk")))
        styles = [value_of(node, "pPr/pStyle") or self._styles.default for node in nodes]
        names = [*map(self._styles.name, styles), None]
        for node, style, name, following in zip(nodes, styles, names, names[1:], strict=False):
            if name_of(node) != "p":
                yield from prose.paragraph(runs)
                runs = []
                yield from self._table(node) if name_of(node) == "tbl" else self._chunk(node)
                continue
            inherited = self._styles.settings(style, "rPr")
            runs += self._runs(node, inherited)
            mark = inherited | settings_of(find(node, "pPr/rPr"))
            if name in _CODE and following == name:
                runs.append(Run(BREAK))
            elif following is None or not (
                mark.keys() & _SILENT or (is_on(mark, "vanish") and not runs)
            ):
                if not _GENERATED.fullmatch(name or ""):
                    yield from self._paragraph(node, style, runs, lists)
                runs, floating, self._floating = [], self._floating, []
                yield from floating

    def _paragraph(
        self, node: Node, style: str | None, runs: list[Run], lists: list[tuple[int, int]]
    ) -> Iterable[Block]:
        settings = self._styles.settings(style, "pPr") | settings_of(find(node, "pPr"))
        name = self._styles.name(style)
        numbered = re.fullmatch(r"heading ?(\d)", name)
        by_name = int(numbered[1]) - 1 if numbered else 9
        outline = whole(value_of(settings.get("outlineLvl")), by_name)
        level = 1 if name == "title" else outline + 2 if outline < 9 else 0
        blocks = prose.paragraph(runs, level, code=name in _CODE)
        marker, place = self._numbering.next(settings, style) or ("", (0, 0))
        if marker:
            # "List Bullet 2" is a list of its own, which only its indent puts inside another.
            lists[:] = [
                o for o in lists if o[0] < place[0] or (o[0] == place[0] and o[1] + 200 < place[1])
            ]
            blocks_of_item = prose.item(blocks, marker, len(lists))
            lists[:] = [] if blocks and blocks[0].level else [*lists, place]
            return blocks_of_item
        if lists and not level and indent_of(settings) > 0:
            return prose.item(blocks, "", len(lists) - 1)
        if blocks:
            lists.clear()
        return blocks

    def _runs(self, paragraph: Node, inherited: Settings) -> Iterator[Run]:
        for node in _content(paragraph, ("r", "oMath", "oMathPara")):
            if name_of(node) != "r":
                yield Run(equations.spell(node))
                continue
            own = settings_of(find(node, "rPr"))
            settings = inherited | self._styles.settings(value_of(own.get("rStyle")), "rPr") | own
            hidden = is_on(settings, "vanish")
            pieces = []
            for child in node:
                if name_of(child) in ("fldChar", "instrText"):
                    pieces.append(self._fields.follow(child))
                elif not hidden and self._fields.in_result:
                    pieces.append(self._text(child))
            if not hidden and (text := "".join(pieces)):
                if is_page_number(value_of(node.getparent(), attribute="instr") or "", node):
                    text = prose.PAGE_NUMBER
                font = value_of(settings.get("rFonts"), attribute="ascii")
                lifted = whole(value_of(settings.get("position"))) > 3  # In half points.
                yield Run(
                    in_font(text, font),
                    bold=is_on(settings, "b"),
                    raised=lifted or value_of(settings.get("vertAlign")) == "superscript",
                    struck=is_on(settings, "strike") or is_on(settings, "dstrike"),
                )

    def _text(self, node: Node) -> str:
        """Returns the text of a part of a run, and keeps what belongs after its paragraph."""
        name = name_of(node)
        if name == "t":
            return node.text or ""
        if name == "sym":
            code = int(value_of(node, attribute="char") or "20", 16)
            return in_font(chr(code), value_of(node, attribute="font"))
        if name == "ruby":
            return "".join(run.text for run in self._runs(node, {}))
        if (note := self._notes.pop((name, value_of(node, attribute="id")), None)) is not None:
            self._cited += self._apart(note)
        for inner in _content(node, ("txbxContent", "relIds", "chart", "OLEObject")):
            link = value_of(inner, attribute="dm") or value_of(inner, attribute="id")
            kind, part = self._take(link)
            if name_of(inner) == "txbxContent":
                self._floating.extend(self._apart(inner))
            elif kind in charts.READERS:
                self._floating += charts.READERS[kind](Part(self._archive, part).root)
            else:
                self.unread.append(Unread("an embedded object was not read"))
        return _CHARACTERS.get(name, "")

    def _apart(self, holder: Node) -> list[Block]:
        """Returns the blocks of a note or a text box, which have text boxes of their own."""
        outer, self._floating = self._floating, []
        blocks, self._floating = list(self._blocks(holder)), outer
        return blocks

    def _table(self, table: Node) -> Iterable[Block]:
        first_row = self._styles.marks(table, "firstRow", 0x20)
        first_column = self._styles.marks(table, "firstCol", 0x80)
        grid: list[list[tables.Box]] = []
        above: dict[int, tables.Box] = {}  # By column.
        header_rows = 0
        for row in _content(table, ("tr",)):
            settings = settings_of(find(row, "trPr"))
            if "del" in settings or is_on(settings, "hidden"):
                continue
            header_rows += header_rows == len(grid) and is_on(settings, "tblHeader")
            at = whole(value_of(settings.get("gridBefore")))
            boxes = [tables.Box([], at)] if at else []
            for cell in _content(row, ("tc",)):
                own = settings_of(find(cell, "tcPr"))
                marked = (first_row and not grid) or (first_column and not at)
                columns = whole(value_of(own.get("gridSpan")), 1)
                if "vMerge" in own and value_of(own["vMerge"]) != "restart" and at in above:
                    above[at].rows += 1
                elif "hMerge" in own and value_of(own["hMerge"]) != "restart" and boxes:
                    boxes[-1].columns += columns
                else:
                    shade = value_of(own.get("shd"), "", "fill"), value_of(cell, "p/pPr/pStyle")
                    above[at] = tables.Box(list(self._blocks(cell)), columns, 1, marked, shade)
                    boxes.append(above[at])
                at += columns
            grid.append(boxes)
        return tables.of_boxes(grid, header_rows)

    def _chunk(self, node: Node) -> Iterator[Block]:
        """Yields a file that a program put in whole, for Word to convert when it opens this one."""
        _, name = self._take(value_of(node, attribute="id"))
        data = self._archive.read(name) if name else b""
        # Such a part may have any name, so its start tells what it is.
        starts = {b"PK": ".docx", b"MIME-": ".mht", b"<": ".html", b"{\\rtf": ".rtf"}
        head = data[:100].lstrip(b"\xef\xbb\xbf\xfe\xff\0").lstrip()  # After any byte order mark.
        ending = next((end for start, end in starts.items() if head.startswith(start)), name)
        for part in kinds.read_inner(f"its part {name or 'that is missing'}", ending, data):
            if isinstance(part, Unread):
                self.unread.append(part)
            else:
                yield part


def _content(parent: Node, names: tuple[str, ...]) -> Iterator[Node]:
    """Yields the outermost elements of these names, through controls, links and insertions."""
    for node in parent:
        name = name_of(node)
        if name in names:
            yield node
        elif not (
            name in _SILENT
            or name.endswith("Pr")
            or (name_of(parent) == "AlternateContent" and node.getprevious() is not None)  # A copy.
            or (name == "sdt" and is_on(settings_of(find(node, "sdtPr")), "showingPlcHdr"))
            or (name in ("anchor", "inline") and value_of(node, "docPr", "hidden") in TRUE)
        ):
            yield from _content(node, names)
