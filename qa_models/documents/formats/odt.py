"""OpenDocument's `.odt`, as it is printed once its tracked changes are accepted."""

import itertools
import zipfile
from collections.abc import Iterable, Iterator

from qa_models.documents.blocks import Block, Unread, UnreadableError
from qa_models.documents.formats import equations, package, prose, tables
from qa_models.documents.formats.odt_styles import Counter, Styles, attribute_of, tag_of
from qa_models.documents.formats.package import Node
from qa_models.documents.formats.prose import Run, whole

_SILENT = {
    "office:annotation",
    "office:forms",
    "svg-compatible:title",
    "svg-compatible:desc",
    "text:tracked-changes",
    "text:number",
    "text:ruby-text",
    "text:placeholder",
    "text:script",
    "text:table-of-content",
    "text:alphabetical-index",
    "text:illustration-index",
    "text:table-index",
}
_CHARACTERS = {"text:tab": "\t", "text:line-break": prose.BREAK}
_CODE = {"Preformatted_20_Text", "Source_20_Code"}
_Looks = dict[str, bool]


def read(data: bytes) -> Iterator[Block | Unread]:
    """Yields the blocks of a text. Each section's notes follow it, and headers come last."""
    archive = package.unzip(data)
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise UnreadableError("it is locked with a password")
    content, styles = (package.parse(archive.read(f"{n}.xml")) for n in ("content", "styles"))
    if (text := package.find(content, "body/text")) is None:
        raise UnreadableError("it is not a text document, whatever its name says")
    body = _Part(archive, Styles(styles, content), in_margins=False)
    yield from prose.finished(prose.with_notes(body.blocks(text), body.notes))
    margins = _Part(archive, Styles(styles, styles), in_margins=True)
    parts = styles.iterfind("{*}master-styles/{*}master-page/*")
    shown = (part for part in parts if attribute_of(part, "display") != "false")
    yield from prose.margins(block for part in shown for block in margins.blocks(part))
    yield from dict.fromkeys(body.unread)


class _Part:
    """One reading of the text, or of the headers and footers."""

    def __init__(self, archive: zipfile.ZipFile, styles: Styles, *, in_margins: bool) -> None:
        self._archive, self._styles, self._in_margins = archive, styles, in_margins
        self._headings = Counter()
        self._lists: dict[str, Counter] = {}  # By a list's id, and the last one by its style.
        self.notes: list[Block] = []
        self.unread: list[Unread] = []

    def blocks(
        self, parent: Node, listed: tuple[str, Counter, int] | None = None
    ) -> Iterator[Block]:
        """Yields the blocks in an element. In a list, `listed` is its style, counter and depth."""
        for code, nodes in itertools.groupby(filter(_is_shown, parent), self._is_code):
            if code:
                lines = ([*self._runs(node, {}, []), Run(prose.BREAK)] for node in nodes)
                yield from prose.paragraph(itertools.chain.from_iterable(lines), code=True)
                continue
            for node in nodes:
                if tag_of(node) in ("text:p", "text:h"):
                    yield from self._paragraph(node, numbered=listed is None)
                elif tag_of(node) == "text:list":
                    yield from self._list(node, listed)
                elif tag_of(node) == "table:table":
                    yield from self._table(node)
                else:
                    yield from self.blocks(node)

    def _lineage(self, node: Node) -> dict[str, Node]:
        return self._styles.lineage("paragraph", attribute_of(node, "style-name"))

    def _is_code(self, node: Node) -> bool:
        return tag_of(node) == "text:p" and not _CODE.isdisjoint(self._lineage(node))

    def _paragraph(self, node: Node, numbered: bool) -> Iterable[Block]:
        if not all(map(_is_shown, node.iter("{*}hidden-paragraph"))):
            return []
        outline = whole(attribute_of(node, "outline-level"), 1) if tag_of(node) == "text:h" else 0
        level = 1 if "Title" in self._lineage(node) else outline and min(outline, 10) + 1
        floating: list[Block] = []
        blocks = prose.paragraph(self._runs(node, {}, floating), level)
        if numbered and 0 < outline <= 10 and attribute_of(node, "is-list-header") != "true":
            start = attribute_of(node, "start-value")
            marker = self._headings.next(self._styles.outline, outline, start)
            return [*(prose.item(blocks, marker) if marker else blocks), *floating]
        return [*blocks, *floating]

    def _runs(self, node: Node, looks: _Looks, floating: list[Block]) -> Iterator[Run]:
        """Yields an element's text, and adds that of its frames to `floating`."""
        family = "paragraph" if tag_of(node) in ("text:p", "text:h") else "text"
        looks = looks | self._styles.looks(family, attribute_of(node, "style-name"))

        def run(text: str | None) -> list[Run]:
            flags = (looks.get(look, False) for look in ("bold", "raised", "struck"))
            return [Run(text, *flags)] if text and not looks.get("hidden") else []

        yield from run(node.text)
        for child in node:
            tag = tag_of(child)
            if not _is_shown(child) or (looks.get("hidden") and tag not in ("text:span", "text:a")):
                pass
            elif tag == "text:s":
                yield from run(" " * min(whole(attribute_of(child, "c"), 1), 100))
            elif tag in _CHARACTERS:
                yield from run(_CHARACTERS[tag])
            elif tag in ("text:page-number", "text:page-count") and self._in_margins:
                yield from run(prose.PAGE_NUMBER)
            elif tag == "text:note":
                self.notes += self.blocks(child)
            elif tag.startswith("drawing:") and tag != "drawing:a":
                yield from run(self._embedded(child))
                floating += self.blocks(child)
            else:
                yield from self._runs(child, looks, floating)
            yield from run(child.tail)

    def _embedded(self, frame: Node) -> str:
        """Returns the equation in a frame. Any other object is named as unread."""
        for held in frame.iterchildren("{*}object", "{*}object-ole"):
            name = f"{attribute_of(held, 'href').removeprefix('./').rstrip('/')}/content.xml"
            if name in self._archive.namelist():
                root = package.parse(self._archive.read(name))
                if package.name_of(root) == "math":
                    return equations.spell(root)
            self.unread.append(Unread("a chart or an embedded object was not read"))
        return ""

    def _list(self, node: Node, outer: tuple[str, Counter, int] | None) -> Iterator[Block]:
        style, counter, depth = outer or ("", Counter(), 0)
        style = attribute_of(node, "style-name") or style
        if outer is None:
            goes_on = attribute_of(node, "continue-numbering") == "true"
            before = attribute_of(node, "continue-list") or f"style {style}" * goes_on
            counter = self._lists.get(before or "?", counter)
            self._lists[attribute_of(node, "id")] = self._lists[f"style {style}"] = counter
        for entry in node:
            marker = ""
            # An item that only holds a list has no number.
            if tag_of(entry) == "text:list-item" and len(entry) and tag_of(entry[0]) != "text:list":
                scheme = self._styles.of_list(style)
                if scheme is None and tag_of(entry[0]) == "text:h":
                    scheme = self._styles.outline
                marker = counter.next(scheme, depth + 1, attribute_of(entry, "start-value"))
            yield from prose.item(self.blocks(entry, (style, counter, depth + 1)), marker)

    def _table(self, table: Node) -> Iterable[Block]:
        rows = (r for r in table.iter("{*}table-row") if next(r.iterancestors("{*}table")) is table)
        grid = [list(self._boxes(row)) for row in rows]
        return tables.of_boxes(grid, len(table.findall("{*}table-header-rows/*")))

    def _boxes(self, row: Node) -> Iterator[tables.Box]:
        for cell in row.iterfind("{*}table-cell"):
            counts = "columns-spanned", "rows-spanned", "columns-repeated"
            columns, rows, times = (whole(attribute_of(cell, f"number-{c}"), 1) for c in counts)
            shade = self._styles.shade("table-cell", cell), self._styles.shade("table-row", row)
            box = tables.Box(list(self.blocks(cell)), columns, rows, shade=shade)
            yield from [box] * min(times, 64)


def _is_shown(node: Node) -> bool:
    hidden = attribute_of(node, "display") == "none" or attribute_of(node, "is-hidden") == "true"
    return not hidden and tag_of(node) not in _SILENT
