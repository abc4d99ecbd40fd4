"""Turns the elements of a page that are shown into blocks."""

import dataclasses
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import lxml.html
from selectolax.lexbor import LexborHTMLParser, LexborNode

from qa_models.documents.blocks import Block
from qa_models.documents.formats import equations, html_styles, prose, tables
from qa_models.documents.formats.prose import BREAK, Paragraph, Run, whole

_CLUTTER = """
    script, style, title, noscript, template, svg, iframe, audio, video, nav, rt, rp, .indexdiv,
    button:not([aria-expanded], :is(p, li, td, h1, h2, h3, h4, h5, h6) > *), dialog:not([open]),
    [role=navigation], [role=search], .navheader, .navfooter, .navigation, .navbar, .breadcrumb,
    .breadcrumbs, div.toc, div#toc, .toctree-wrapper, .headerlink, .linenos, .footnote-reference,
    sup > a[href^='#'], a[href^='#'] > sup, .MsoFootnoteReference, p[class^=MsoToc],
    .indextable, .genindex-jumpbox, option:not([selected])
"""
# A click shows these, so they are not hidden.
_FOLDED = """
    [hidden=until-found], [role=tabpanel], [role=region][aria-labelledby], .tab-pane, .collapse,
    :is([aria-expanded], :has(> [aria-expanded])) + *
"""
_ANY_BLOCK = """
    address article aside blockquote body caption center dd details div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main ol p pre section summary table
    tbody td tfoot th thead tr ul
"""
_BLOCKS = set(_ANY_BLOCK.split())
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_STRUCTURES = {"ul", "ol", "dl", "table", "pre", *_HEADINGS}
_LOOKS = {"b": "bold", "strong": "bold", "sup": "raised"}
_LOOKS |= dict.fromkeys(("del", "s", "strike"), "struck")
# LibreOffice turns the browser's markers off, and writes its own.
_TYPED_MARKER = re.compile(r"(?:(\d{1,3}\.|\(?\w{1,3}\))|[\u2022\u25e6\u25aa]) ")


class Look(NamedTuple):
    """What an element passes on to its text. `link` leads to another part of the same site."""

    bold: bool = False
    raised: bool = False
    struck: bool = False
    invisible: bool = False
    link: str | None = None


class Page:
    """Walks a page. Only lists and tables cost a call for each level, so depth costs little."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._looks = html_styles.looks(tree)
        controls = (node.attributes["aria-controls"] or "" for node in tree.css("[aria-controls]"))
        opened = set(" ".join(controls).split())
        folded = {node.mem_id for node in tree.css(_FOLDED)}
        folded.update(node.mem_id for node in tree.css("[id]") if node.id in opened)
        hidden = {mem_id for mem_id, looks in self._looks.items() if looks.get("absent")}
        hidden.update(node.mem_id for node in tree.css("[hidden], [aria-hidden=true]"))
        self._unseen = (hidden - folded) | {node.mem_id for node in tree.css(_CLUTTER)}
        for node in tree.css("html, body"):  # A script shows a page that hides all of itself.
            self._unseen.discard(node.mem_id)
            self._looks.pop(node.mem_id, None)
        self.passed = set(self._unseen)  # With the elements that are read at another time.

    def is_shown(self, node: LexborNode | None) -> bool:
        """Tells whether neither an element nor any that holds it is hidden."""
        while node is not None and node.mem_id not in self._unseen:
            node = node.parent
        return node is None

    def apart(self, node: LexborNode) -> list[Block]:
        """Returns the blocks of an element that is read out of turn, as those around it set it."""
        holders = [node]
        while (outer := holders[-1].parent) is not None and outer.is_element_node:
            holders.append(outer)
        look = Look()
        for holder in reversed(holders):
            look = self._look(holder, look)
        return list(self.blocks(node, look)) if self.is_shown(node) else []

    def blocks(self, parent: LexborNode, look: Look) -> Iterator[Block]:
        """Yields the blocks inside an element. The text between two blocks is a paragraph."""
        pieces: list[tuple[str, Look]] = []
        holder = parent
        for piece, own in itertools.chain(self._flow(parent, look, _STRUCTURES), [(parent, look)]):
            if isinstance(piece, str):
                pieces.append((piece, own))
                continue
            yield from _paragraph(pieces, holder)
            pieces, holder = [], piece
            if piece is not parent and piece.tag in _STRUCTURES:
                yield from self._structure(piece, own)

    def _flow(
        self, parent: LexborNode, look: Look, whole_ones: set[str]
    ) -> Iterator[tuple[str | LexborNode, Look]]:
        """Yields the text inside an element, each block as it begins, and `parent` as one ends."""
        stack = [(parent, look, self._children(parent, look))]
        while stack:
            node, look = next(stack[-1][2], (None, stack[-1][1]))
            if node is None:
                ended = stack.pop()[0]
                if ended.tag in _BLOCKS and stack:
                    yield parent, look
                elif stack and self._stands_apart(ended, stack[-1][0]):
                    yield " ", look
            elif (text := _own_text(node)) is not None:
                yield "" if look.invisible else text, look
            else:
                if node.tag in _BLOCKS:
                    yield node, look
                if node.tag not in whole_ones:
                    stack.append((node, look, self._children(node, look)))

    def _stands_apart(self, node: LexborNode, parent: LexborNode) -> bool:
        """Tells an element that is laid out in a box of its own, whatever its tag."""
        own, outer = (self._looks.get(each.mem_id, {}) for each in (node, parent))
        return own.get("apart") or outer.get("spread") or parent.attributes.get("role") == "row"

    def _children(self, parent: LexborNode, look: Look) -> Iterator[tuple[LexborNode, Look]]:
        """Yields the nodes that are shown, each with its look."""
        for node in parent.iter(include_text=True):
            if node.is_text_node:
                yield node, look
            elif node.is_element_node and node.mem_id not in self.passed:
                yield node, self._look(node, look)

    def _look(self, node: LexborNode, outer: Look) -> Look:
        own = {_LOOKS[node.tag]: True} if node.tag in _LOOKS else {}
        own |= self._looks.get(node.mem_id, {})
        link = node.attributes.get("href") if node.tag == "a" else None
        return Look(
            own.get("bold", outer.bold),
            own.get("raised") or outer.raised,
            own.get("struck") or outer.struck,
            own.get("invisible", outer.invisible),
            link if link and not re.match(r"\w+:|//", link) else outer.link,
        )

    def _structure(self, node: LexborNode, look: Look) -> Iterable[Block]:
        """Returns the blocks of any element, by its kind."""
        if node.is_text_node:
            return _paragraph([(node.text_content or "", look)], node.parent or node)
        if node.tag not in _STRUCTURES:
            return self.blocks(node, look)
        if node.tag in ("ul", "ol"):
            return self._items(node, look)
        if node.tag == "dl":
            return self._definitions(node, look)
        if node.tag == "table":
            return self._table(node, look)
        flow = self._flow(node, look, set())
        runs = [Run(part if isinstance(part, str) else BREAK, *own[:3]) for part, own in flow]
        if node.tag == "pre":
            return prose.paragraph(runs, code=True)
        runs = [run._replace(text=run.text.replace("\xb6", "")) for run in runs]
        return prose.paragraph(runs, _HEADINGS[node.tag or ""])

    def _items(self, node: LexborNode, look: Look) -> Iterator[Block]:
        given = node.attributes
        styled = re.search(r"(?:lower|upper)-\w+", given.get("style") or "")
        style = styled[0] if styled else given.get("type") or "1"
        children = list(self._children(node, look))
        step = -1 if "reversed" in given else 1
        first = sum(child.tag == "li" for child, _ in children) if step < 0 else 1
        number = whole(given.get("start"), first)
        for child, own in children:
            if child.tag == "li":
                number = whole(child.attributes.get("value"), number)
                marker = f"{prose.numeral(number, style)}." if node.tag == "ol" else "-"
                number += step
                blocks = list(self.blocks(child, own))
                if blocks and (typed := _TYPED_MARKER.match(blocks[0].text)):
                    blocks[0] = dataclasses.replace(blocks[0], text=blocks[0].text[typed.end() :])
                    marker = typed[1] or "-"
                if child.first_child and child.first_child.tag in ("ul", "ol"):
                    marker = ""  # An item that only holds a list has no line for it.
                yield from prose.item(blocks, marker)
            elif child.tag in _STRUCTURES:  # Editors put an inner list beside the items.
                yield from prose.item(self._structure(child, own), "")
            else:
                holds_items = not child.is_text_node and child.css_first("li")
                yield from (self._items if holds_items else self._structure)(child, own)

    def _definitions(self, node: LexborNode, look: Look) -> Iterator[Block]:
        names: list[Block] = []
        described = False
        for group, outer in self._children(node, look):
            grouped = group.tag == "div" and group.css_first("dt, dd")
            for child, own in self._children(group, outer) if grouped else [(group, outer)]:
                blocks = list(self._structure(child, own))
                if child.is_text_node:
                    yield from blocks
                elif child.tag == "dt":
                    names, described = [*([] if described else names), *blocks], False
                elif blocks or not described:
                    term = (", ".join(name.text for name in names),) if names else ()
                    for b in blocks:
                        yield Block(b.text, b.level, () if b.level else term + b.terms)
                    yield from () if blocks else names
                    described = True
        if not described:
            yield from names

    def _table(self, table: LexborNode, look: Look) -> Iterator[Block]:
        grid: list[list[tables.Box]] = []
        header_rows = 0
        groups = sorted(self._children(table, look), key=lambda group: group[0].tag == "tfoot")
        for group, outer in groups:
            if group.tag == "caption":
                yield from (Block(block.text) for block in self.blocks(group, outer))
            rows = [row for row in self._children(group, outer) if row[0].tag == "tr"]
            for number, row in enumerate(rows):
                cells = [cell for cell in self._children(*row) if cell[0].tag in ("td", "th")]
                all_names = len(cells) > 1 and all(cell.tag == "th" for cell, _ in cells)
                header_rows += (group.tag == "thead" or all_names) and header_rows == len(grid)
                grid.append([self._box(*cell, len(rows) - number) for cell in cells])
        blocks = [block for row in grid for box in row for block in box.blocks]
        values = (b for b in blocks if not (links_of(b) or re.fullmatch(r"\W*|[\d.]*\.", b.text)))
        menu = any(map(links_of, blocks)) and not (header_rows or any(values))
        if menu or table.attributes.get("role") == "presentation":
            yield from blocks
        else:
            yield from tables.of_boxes(grid, header_rows)

    def _box(self, cell: LexborNode, look: Look, rows_left: int) -> tables.Box:
        blocks = list(self.blocks(cell, look))
        if not blocks:  # A tick is often a picture.
            pictures = filter(self.is_shown, cell.css("img[alt]"))
            blocks += prose.paragraph(Run(f"{one.attributes['alt'] or ''} ") for one in pictures)
        columns, rows = (whole(cell.attributes.get(name), 1) for name in ("colspan", "rowspan"))
        rows = min(rows or rows_left, rows_left)
        holders = cell.attributes, (cell.parent or cell).attributes
        shade = tuple(own.get(name) for own in holders for name in ("class", "style", "bgcolor"))
        return tables.Box(blocks, min(columns, 1000), rows, cell.tag == "th", shade)


def _own_text(node: LexborNode) -> str | None:
    """Returns the text of a node that is not read by its children."""
    if node.is_text_node:
        return (node.text_content or "").replace(BREAK, " ")
    if node.tag == "math":
        return equations.spell(lxml.html.fragment_fromstring(node.html))
    if node.tag == "input":
        kind = (node.attributes.get("type") or "").lower()
        if kind in ("checkbox", "radio"):
            return "\u2612 " if "checked" in node.attributes else "\u2610 "
        shown = kind not in ("hidden", "password", "submit", "button", "reset", "image")
        return f" {node.attributes.get('value') or ''} " if shown else ""
    return BREAK if node.tag == "br" else None


def _paragraph(pieces: list[tuple[str, Look]], holder: LexborNode) -> Iterator[Block]:
    for block in prose.paragraph(Run(text, *look[:3]) for text, look in pieces):
        worded = [(text, look.link) for text, look in pieces if re.search(r"[^\W\d]", text)]
        # An address is a fact, wherever it leads.
        if all(link and not re.search(r"@|://|www\.", text) for text, link in worded):
            links = dict.fromkeys(link for _, link in worded if link)
            block = dataclasses.replace(block, links=tuple(links))
        # Word saves an item as a paragraph that begins with its marker.
        listed = re.search(r"mso-list: ?l\d+ level(\d)", holder.attributes.get("style") or "")
        marker, _, text = block.text.partition(" ")
        if listed and text:
            bullet = len(marker) == 1 and not marker.isdigit()
            yield from prose.item([Block(text)], "-" if bullet else marker, int(listed[1]) - 1)
        else:
            yield block


def links_of(block: Block) -> tuple[str, ...]:
    """Returns where a block leads within its site, if it has nothing but such links."""
    return block.links if isinstance(block, Paragraph) else ()
