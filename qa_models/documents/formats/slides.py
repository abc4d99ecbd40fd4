"""PowerPoint's `.pptx`."""

import io
import itertools
from collections.abc import Iterator
from typing import Any

import pptx

from qa_models.documents.blocks import Block, Unread
from qa_models.documents.formats import equations, package, prose, tables
from qa_models.documents.formats.package import Node, find, name_of, value_of
from qa_models.documents.formats.prose import Run, whole

_TITLES, _MARGINS = ("title", "ctrTitle"), ("ftr", "hdr", "dt")
_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}


def read(data: bytes) -> Iterator[Block | Unread]:
    """Yields each slide under its title, with its notes. A slide's number is its page."""
    package.unzip(data)
    margins: list[Block] = []
    for number, slide in enumerate(pptx.Presentation(io.BytesIO(data)).slides, 1):
        if slide.element.get("show") in ("0", "false"):
            yield Unread(f"slide {number} is hidden")
            continue
        for choice in slide.element.findall(".//{*}spTree/{*}AlternateContent/{*}Choice/*"):
            choice.getparent().getparent().addprevious(choice)  # A shape that holds an equation.
        titles: list[str] = []
        parts: list[Block | Unread] = []
        for shape in _shapes(slide.shapes):
            own = list(_shape(shape, number))
            if (role := value_of(shape.element, "nvSpPr/nvPr/ph", "type")) in _TITLES:
                titles += [" ".join(part.text.split()) for part in own if isinstance(part, Block)]
            elif role in _MARGINS:
                margins += [part for part in own if isinstance(part, Block)]
            elif role != "sldNum":
                parts += own
        if not (titles or parts) and find(slide.element, "cSld").find(".//{*}blip") is not None:
            yield Unread(f"slide {number} is a picture with no text")
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
            parts += _text(find(notes.element, "txBody"), [])
        yield Block(" ".join(titles), 1, page=number)
        for part in parts:
            yield Block(part.text, 0, part.terms, number) if isinstance(part, Block) else part
    yield from prose.margins(margins)


def _shapes(group: Any) -> Iterator[Any]:
    """Yields the shapes that are shown, from the top down and from left to right."""
    for shape in sorted(group, key=lambda shape: (round((shape.top or 0) / 2e5), shape.left or 0)):
        if value_of(shape.element[0], "cNvPr", "hidden") not in ("1", "true"):
            yield from _shapes(shape.shapes) if name_of(shape.element) == "grpSp" else [shape]


def _shape(shape: Any, number: int) -> Iterator[Block | Unread]:
    if shape.has_text_frame:
        yield from _text(find(shape.element, "txBody"), _inherited(shape))
    elif getattr(shape, "has_table", False):
        yield from tables.of_boxes(list(_grid(shape.table)))
    elif getattr(shape, "has_chart", False):
        yield from _chart(shape.chart, number)
    elif link := value_of(shape.element, "graphic/graphicData/relIds", "dm"):
        yield from map(Block, package.diagram_texts(shape.part.related_part(link).blob))
    elif name_of(shape.element) == "graphicFrame":
        yield Unread(f"an embedded object on slide {number} was not read")


def _inherited(shape: Any) -> list[Node]:
    """Returns the styles that a shape has from its layout and its master, nearest first."""
    if not shape.is_placeholder:
        return []
    layout = shape.part.slide_layout
    base = layout.placeholders.get(idx=shape.placeholder_format.idx)
    styles = [None if base is None else find(base.element, "txBody/lstStyle")]
    if value_of(shape.element, "nvSpPr/nvPr/ph", "type") in (None, "body", "obj"):
        styles.append(find(layout.slide_master.element, "txStyles/bodyStyle"))
    return styles


def _text(body: Node | None, inherited: list[Node]) -> Iterator[Block]:
    counts: dict[int, int] = {}  # By level.
    paragraphs = [] if body is None else body.findall("{*}p")
    for paragraph in paragraphs:
        if not (blocks := prose.paragraph(_runs(paragraph))):
            continue
        level = whole(value_of(paragraph, "pPr", "lvl"))
        styles = (find(each, f"lvl{level + 1}pPr") for each in [find(body, "lstStyle"), *inherited])
        layers = (layer for layer in [find(paragraph, "pPr"), *styles] if layer is not None)
        bullets = (
            b
            for layer in layers
            for b in layer.iterchildren("{*}buNone", "{*}buChar", "{*}buBlip", "{*}buAutoNum")
        )
        bullet = next(bullets, None)
        before = counts.get(level)
        counts = {at: count for at, count in counts.items() if at < level}
        if bullet is None or name_of(bullet) == "buNone":
            yield from blocks
        elif scheme := bullet.get("type"):  # Such as "alphaLcParenR".
            counts[level] = whole(bullet.get("startAt"), 1) if before is None else before + 1
            marker = prose.numeral(counts[level], _NUMERALS.get(scheme[:7], "1"))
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
                bold=value_of(node, "rPr", "b") in ("1", "true"),
                raised=whole(value_of(node, "rPr", "baseline")) > 0,
                struck=value_of(node, "rPr", "strike") in ("sngStrike", "dblStrike"),
            )


def _grid(table: Any) -> Iterator[list[tables.Box]]:
    for number, row in enumerate(table.rows):
        yield [
            tables.Box(
                [
                    block
                    for p in cell.text_frame.paragraphs
                    for block in prose.paragraph(_runs(p._element))
                ],
                cell.span_width,
                cell.span_height,
                marked=(table.first_row and not number) or (table.first_col and not at),
            )
            for at, cell in enumerate(row.cells)
            if not cell.is_spanned
        ]


def _chart(chart: Any, number: int) -> Iterator[Block | Unread]:
    """Yields a chart's title, and its values as a table."""
    if chart.has_title and chart.chart_title.has_text_frame:
        yield from prose.paragraph([Run(chart.chart_title.text_frame.text)])
    try:
        plots = [(list(plot.categories), list(plot.series)) for plot in chart.plots]
    except (ValueError, NotImplementedError):  # The library lacks a few kinds.
        plots = [([], [])]
    for categories, series in plots:
        if not categories:
            yield Unread(f"a chart on slide {number} was not read")
            continue
        values = (["" if value is None else f"{value:.15g}" for value in s.values] for s in series)
        rows = itertools.zip_longest(categories, *values, fillvalue="")
        yield from tables.rows([["", *(each.name for each in series)], *rows], header_rows=1)
