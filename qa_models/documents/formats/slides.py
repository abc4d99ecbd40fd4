"""PowerPoint's `.pptx`."""

from collections.abc import Iterator

from qa_models.documents.blocks import Block, Unread, UnreadableError
from qa_models.documents.formats import charts, equations, package, prose, tables
from qa_models.documents.formats.package import TRUE, Node, Part, find, name_of, value_of
from qa_models.documents.formats.prose import Run, whole

_TITLES, _MARGINS = ("title", "ctrTitle"), ("ftr", "hdr", "dt")
_BULLETS = "buNone", "buChar", "buBlip", "buAutoNum"
_ONE_ROW = 200_000  # Shapes whose tops are this near, which is about 5 mm, stand side by side.


def read(data: bytes) -> Iterator[Block | Unread]:
    """Yields each slide under its title, with its notes. A slide's number is its page."""
    deck = next(iter(Part(package.unzip(data)).linked("officeDocument")), None)
    if deck is None or name_of(deck.root) != "presentation":
        raise UnreadableError("it is not a presentation, whatever its name says")
    margins: list[Block] = []
    for number, entry in enumerate(deck.root.iterfind("{*}sldIdLst/*"), 1):
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        slide = Part(deck.archive, deck.links[link][1])
        if slide.root.get("show") in ("0", "false"):
            yield Unread(f"slide {number} is hidden")
        else:
            yield from _slide(slide, number, margins)
    yield from prose.margins(margins)


def _slide(slide: Part, number: int, margins: list[Block]) -> Iterator[Block | Unread]:
    layouts = slide.linked("slideLayout")
    masters = [master for layout in layouts for master in layout.linked("slideMaster")]
    bases = {_placeholder(shape, "idx"): shape for shape in _shapes(layouts)}
    titles: list[str] = []
    parts: list[Block | Unread] = []
    for shape in _in_order(find(slide.root, "cSld/spTree")):
        role, inherited = _placeholder(shape, "type"), []
        if role is not None:
            inherited.append(find(bases.get(_placeholder(shape, "idx")), "txBody/lstStyle"))
        if role in ("", "body", "obj"):
            inherited += [find(master.root, "txStyles/bodyStyle") for master in masters]
        blocks = list(_text(find(shape, "txBody"), inherited))
        if role in _TITLES:
            titles += [" ".join(block.text.split()) for block in blocks]
        elif role in _MARGINS:
            margins += blocks
        elif role != "sldNum":
            parts += _graphic(shape, slide, number) if name_of(shape) == "graphicFrame" else blocks
    if not parts and slide.root.find(".//{*}pic") is not None:
        yield Unread(f"slide {number} has a picture in place of text")
    for shape in _shapes(slide.linked("notesSlide")):
        if _placeholder(shape, "type") == "body":
            parts += _text(find(shape, "txBody"), [])
    yield Block(" ".join(titles), 1, page=number)
    for part in parts:
        yield Block(part.text, 0, part.terms, number) if isinstance(part, Block) else part


def _shapes(parts: list[Part]) -> list[Node]:
    return [shape for part in parts for shape in part.root.iter("{*}sp")]


def _placeholder(shape: Node, attribute: str) -> str | None:
    """Returns the `type` or the `idx` of the place in a layout that a shape fills, if it does."""
    place = shape.find("*/{*}nvPr/{*}ph")
    return None if place is None else place.get(attribute, "")


def _in_order(group: Node) -> Iterator[Node]:
    """Yields the shapes that are shown: a layout's in its order, then the rest row by row."""

    def place(shape: Node) -> tuple[int, ...]:
        corner: Node = next(shape.iterfind(".//{*}xfrm/{*}off"), {})
        row = round(whole(corner.get("y")) / _ONE_ROW), whole(corner.get("x"))
        return row if _placeholder(shape, "idx") is None else ()

    # A shape with an equation is the first of two choices, and its picture is the second.
    for shape in sorted([*group, *group.iterfind("{*}AlternateContent/{*}Choice/*")], key=place):
        if all(own.get("hidden") not in TRUE for own in shape.iterfind("*/{*}cNvPr")):
            yield from _in_order(shape) if name_of(shape) == "grpSp" else [shape]


def _graphic(frame: Node, slide: Part, number: int) -> list[Block | Unread]:
    """Returns a table's rows, a chart's values or a diagram's text."""
    held = find(frame, "graphic/graphicData")
    link = value_of(held, "chart", "id") or value_of(held, "relIds", "dm")
    kind, name = slide.links.get(link or "", ("", ""))
    if (table := find(held, "tbl")) is not None:
        return list(tables.of_boxes(list(_grid(table))))
    if kind in charts.READERS:
        return list(charts.READERS[kind](Part(slide.archive, name).root))
    return [Unread(f"an embedded object on slide {number} was not read")]


def _text(body: Node | None, inherited: list[Node]) -> Iterator[Block]:
    counts: dict[int, int] = {}  # By level.
    paragraphs = [] if body is None else body.findall("{*}p")
    for paragraph in paragraphs:
        if not (blocks := prose.paragraph(_runs(paragraph))):
            continue
        level = whole(value_of(paragraph, "pPr", "lvl"))
        styles = (find(each, f"lvl{level + 1}pPr") for each in [find(body, "lstStyle"), *inherited])
        layers = (layer for layer in [find(paragraph, "pPr"), *styles] if layer is not None)
        bullet = next((b for layer in layers for b in layer if name_of(b) in _BULLETS), None)
        before = counts.get(level)
        counts = {at: count for at, count in counts.items() if at < level}
        if bullet is None or name_of(bullet) == "buNone":
            yield from blocks
        elif scheme := bullet.get("type"):  # Such as "alphaLcParenR".
            counts[level] = whole(bullet.get("startAt"), 1) if before is None else before + 1
            marker = prose.numeral(counts[level], scheme)
            form = "({})" if scheme.endswith("Both") else "{})" if scheme.endswith("R") else "{}."
            yield from prose.item(blocks, form.format(marker), level)
        else:
            yield from prose.item(blocks, "-", level)


def _runs(paragraph: Node) -> Iterator[Run]:
    for node in paragraph:
        if name_of(node) == "br":
            yield Run(prose.BREAK)
        elif name_of(node) == "m":
            yield Run(equations.spell(node))
        elif node.get("type") == "slidenum":
            yield Run(prose.PAGE_NUMBER)
        elif (text := find(node, "t")) is not None:
            yield Run(
                text.text or "",
                bold=value_of(node, "rPr", "b") in TRUE,
                raised=whole(value_of(node, "rPr", "baseline")) > 0,
                struck=value_of(node, "rPr", "strike") in ("sngStrike", "dblStrike"),
            )


def _grid(table: Node) -> Iterator[list[tables.Box]]:
    top, side = (value_of(table, "tblPr", part) in TRUE for part in ("firstRow", "firstCol"))
    for number, row in enumerate(table.iterfind("{*}tr")):
        yield [
            tables.Box(
                [block for p in cell.iter("{*}p") for block in prose.paragraph(_runs(p))],
                whole(cell.get("gridSpan"), 1),
                whole(cell.get("rowSpan"), 1),
                marked=(top and not number) or (side and not at),
            )
            for at, cell in enumerate(row.iterfind("{*}tc"))
            if {cell.get("hMerge"), cell.get("vMerge")}.isdisjoint(TRUE)
        ]
