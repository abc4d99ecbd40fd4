"""OpenDocument's `.odt`, as it is printed once its tracked changes are accepted."""

import io
import itertools
from collections.abc import Iterable, Iterator

from odfdo import Document, Element

from qa_models.documents.blocks import Block, Unread, UnreadableError
from qa_models.documents.formats import equations, package, prose, tables
from qa_models.documents.formats.odt_styles import Counter, Styles, value_of
from qa_models.documents.formats.prose import Run, whole

_SILENT = {
    *("text:tracked-changes", "office:annotation", "office:forms", "text:number", "text:ruby-text"),
    *("text:table-of-content", "text:alphabetical-index", "text:illustration-index"),
    *("text:table-index", "text:placeholder", "text:script", "svg:title", "svg:desc"),
}
_CHARACTERS = {"text:tab": "\t", "text:line-break": prose.BREAK}
_CODE = {"Preformatted_20_Text", "Source_20_Code"}
_Looks = dict[str, bool]


def read(data: bytes) -> Iterator[Block | Unread]:
    """Yields the blocks of a text. Each section's notes follow it, and headers come last."""
    archive = package.unzip(data)
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise UnreadableError("it is locked with a password")
    document = Document(io.BytesIO(data))
    if document.body.tag != "office:text":
        raise UnreadableError("it is not a text document, whatever its name says")
    body, margins = _Part(document, "content"), _Part(document, "styles")
    yield from prose.finished(prose.with_notes(body.blocks(document.body), body.notes))
    shown = "//style:master-page/*[not(@style:display='false')]"
    parts = document.styles.get_elements(shown)
    yield from prose.margins(block for part in parts for block in margins.blocks(part))
    yield from dict.fromkeys(body.unread)


class _Part:
    """One reading of the text, or of the headers and footers."""

    def __init__(self, document: Document, part: str) -> None:
        self._document, self._styles = document, Styles(document, part)
        self._in_margins = part == "styles"
        self._headings = Counter()
        self._lists: dict[str, Counter] = {}  # By a list's id, and the last one by its style.
        self.notes: list[Block] = []
        self.unread: list[Unread] = []

    def blocks(
        self, parent: Element, listed: tuple[str, Counter, int] | None = None
    ) -> Iterator[Block]:
        """Yields the blocks in an element. In a list, `listed` is its style, counter and depth."""
        for code, nodes in itertools.groupby(filter(_is_shown, parent.children), self._is_code):
            if code:
                lines = ([*self._runs(node, {}, []), Run(prose.BREAK)] for node in nodes)
                yield from prose.paragraph(itertools.chain.from_iterable(lines), code=True)
                continue
            for node in nodes:
                if node.tag in ("text:p", "text:h"):
                    yield from self._paragraph(node, numbered=listed is None)
                elif node.tag == "text:list":
                    yield from self._list(node, listed)
                elif node.tag == "table:table":
                    yield from self._table(node)
                else:
                    yield from self.blocks(node)

    def _lineage(self, node: Element) -> dict[str, Element]:
        return self._styles.lineage("paragraph", value_of(node, "text:style-name"))

    def _is_code(self, node: Element) -> bool:
        return node.tag == "text:p" and not _CODE.isdisjoint(self._lineage(node))

    def _paragraph(self, node: Element, numbered: bool) -> Iterable[Block]:
        if node.get_element(".//text:hidden-paragraph[@text:is-hidden='true']") is not None:
            return []
        outline = whole(value_of(node, "text:outline-level"), 1) if node.tag == "text:h" else 0
        level = 1 if "Title" in self._lineage(node) else outline and min(outline, 10) + 1
        floating: list[Block] = []
        blocks = prose.paragraph(self._runs(node, {}, floating), level)
        if numbered and 0 < outline <= 10 and value_of(node, "text:is-list-header") != "true":
            marker = self._headings.next(
                self._styles.outline, outline, value_of(node, "text:start-value")
            )
            return [*(prose.item(blocks, marker) if marker else blocks), *floating]
        return [*blocks, *floating]

    def _runs(self, node: Element, looks: _Looks, floating: list[Block]) -> Iterator[Run]:
        """Yields an element's text, and adds that of its frames to `floating`."""
        family = "paragraph" if node.tag in ("text:p", "text:h") else "text"
        looks = looks | self._styles.looks(family, value_of(node, "text:style-name"))

        def run(text: str | None) -> list[Run]:
            flags = (looks.get(look, False) for look in ("bold", "raised", "struck"))
            return [Run(text, *flags)] if text and not looks.get("hidden") else []

        yield from run(node.text)
        for child in node.children:
            if not _is_shown(child) or (
                looks.get("hidden") and child.tag not in ("text:span", "text:a")
            ):
                pass
            elif child.tag == "text:s":
                yield from run(" " * min(whole(value_of(child, "text:c"), 1), 100))
            elif child.tag in _CHARACTERS:
                yield from run(_CHARACTERS[child.tag])
            elif child.tag in ("text:page-number", "text:page-count") and self._in_margins:
                yield from run(prose.PAGE_NUMBER)
            elif child.tag == "text:note":
                self.notes += self.blocks(child)
            elif child.tag.startswith("draw:") and child.tag != "draw:a":
                yield from run(self._embedded(child))
                floating += self.blocks(child)
            else:
                yield from self._runs(child, looks, floating)
            yield from run(child.tail)

    def _embedded(self, frame: Element) -> str:
        """Returns the equation in a frame. Any other object is named as unread."""
        for held in frame.get_elements("draw:object | draw:object-ole"):
            name = f"{value_of(held, 'xlink:href').removeprefix('./').rstrip('/')}/content.xml"
            if name in self._document.parts:
                root = package.parse(self._document.container.get_part(name))
                if package.name_of(root) == "math":
                    return equations.spell(root)
            self.unread.append(Unread("a chart or an embedded object was not read"))
        return ""

    def _list(self, node: Element, outer: tuple[str, Counter, int] | None) -> Iterator[Block]:
        style, counter, depth = outer or ("", Counter(), 0)
        style = value_of(node, "text:style-name") or style
        if outer is None:
            goes_on = value_of(node, "text:continue-numbering") == "true"
            before = value_of(node, "text:continue-list") or (f"style {style}" if goes_on else None)
            counter = self._lists.get(before or "?", counter)
            self._lists[value_of(node, "xml:id")] = self._lists[f"style {style}"] = counter
        for entry in node.children:
            marker = ""
            # An item that only holds a list has no number.
            if entry.tag == "text:list-item" and any(
                first.tag != "text:list" for first in entry.children[:1]
            ):
                scheme = self._styles.of_list(style)
                if scheme is None and entry.children[0].tag == "text:h":
                    scheme = self._styles.outline
                marker = counter.next(scheme, depth + 1, value_of(entry, "text:start-value"))
            yield from prose.item(self.blocks(entry, (style, counter, depth + 1)), marker)

    def _table(self, table: Element) -> Iterable[Block]:
        rows = table.get_elements("table:table-row | *[not(self::table:table-row)]/table:table-row")
        grid = [
            [
                tables.Box(
                    list(self.blocks(cell)),
                    whole(value_of(cell, "table:number-columns-spanned"), 1),
                    whole(value_of(cell, "table:number-rows-spanned"), 1),
                )
                for cell in row.get_elements("table:table-cell")
                for _ in range(min(whole(value_of(cell, "table:number-columns-repeated"), 1), 64))
            ]
            for row in rows
        ]
        return tables.of_boxes(grid, len(table.get_elements("table:table-header-rows/*")))


def _is_shown(node: Element) -> bool:
    hidden = value_of(node, "text:display") == "none" or value_of(node, "text:is-hidden") == "true"
    return not hidden and node.tag not in _SILENT
