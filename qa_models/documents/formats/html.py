"""HTML. Markdown, reStructuredText and Word come through here too."""

import re
from collections.abc import Iterable, Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from qa_models.documents.blocks import Block, UnreadableError
from qa_models.documents.formats import tables

_CLUTTER = """
    script, style, noscript, template, svg, iframe, select, nav,
    button:not([aria-expanded], :is(p, li, td, h1, h2, h3, h4, h5, h6) > *),
    [hidden]:not([hidden=until-found], [role=tabpanel], [role=region],
        :is([aria-expanded], :has(> [aria-expanded])) + *),
    [aria-hidden=true], [role=navigation], [role=search], [role=banner], [role=contentinfo],
    body > footer, #footer, .footer, .navheader, .navfooter, .navigation, .navbar, .breadcrumb,
    .breadcrumbs, div.toc, div#toc, .toctree-wrapper, .headerlink, .linenos, .footnote-reference,
    sup > a[href^='#'], a[href^='#'] > sup
"""
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_TITLE_LEVEL, _BOLD_LEVEL = 1, 7
_ANY_BLOCK = """
    address, article, aside, blockquote, caption, center, dd, details, div, dl, dt, fieldset,
    figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hr, li, main, ol, p, pre,
    section, summary, table, tbody, td, tfoot, th, thead, tr, ul
"""
_BLOCKS = {tag.strip() for tag in _ANY_BLOCK.split(",")}
_TITLE = re.compile(r"(?!(?:Table|Figure|Example) \w*\.?\d).{0,80}[^.:!]")  # Not a caption.
_Terms = tuple[str, ...]


def read(page: str | bytes) -> Iterator[Block]:
    """Yields the blocks of a page. Bytes are UTF-8, unless the page names another encoding."""
    tree = LexborHTMLParser(page, encoding=True)
    try:
        tree.raw_html.decode("utf-8")
    except UnicodeDecodeError:
        raise UnreadableError("it is not UTF-8. Save it as UTF-8") from None
    for node in reversed(tree.css(_CLUTTER)):  # Inner ones first.
        if node.tag not in ("html", "body"):
            node.decompose()
    mains = tree.css("main, [role=main]")
    root = mains[0] if len(mains) == 1 else tree.body
    if root is None:
        return
    title = tree.css_first("title")
    if title is not None and root.css_first("h1") is None and (text := _text([title])):
        yield Block(text, _TITLE_LEVEL)
    yield from _contents(root, ())


def _contents(parent: LexborNode, terms: _Terms) -> Iterator[Block]:
    """Yields the blocks inside an element. Each run of inline nodes is a paragraph."""
    inline: list[LexborNode] = []
    for node in parent.iter(include_text=True):
        if node.tag in _BLOCKS or (node.is_element_node and node.css_first(_ANY_BLOCK)):
            yield from _paragraph(inline, terms, may_head=False)
            inline = []
            yield from _element(node, terms)
        elif not node.is_comment_node:
            inline.append(node)
    in_list = parent.parent is not None and parent.parent.tag in ("li", "td")
    yield from _paragraph(inline, terms, may_head=parent.tag == "p" and not (terms or in_list))


def _element(node: LexborNode, terms: _Terms) -> Iterator[Block]:
    if node.tag in _HEADINGS:
        if text := " ".join(_text([node]).split()).rstrip(" \xb6"):
            yield Block(text, _HEADINGS[node.tag])
    elif node.tag == "pre":
        if code := _raw_text(node, "\n").strip("\n").rstrip():
            yield Block(code, terms=terms)
    elif node.tag in ("ul", "ol"):
        yield from _items(node, terms)
    elif node.tag == "dl":
        yield from _definitions(node, terms)
    elif node.tag == "table" and not node.css_first("td table, h1, h2, h3, h4"):  # Else a layout.
        yield from _rows(node, terms)
    else:
        yield from _contents(node, terms)


def _paragraph(nodes: list[LexborNode], terms: _Terms, may_head: bool) -> Iterator[Block]:
    if (text := _text(nodes)) and not _only_links(nodes, text):
        # Many writers make a heading by setting a short line in bold.
        bold = (node for node in nodes if node.tag in ("b", "strong"))
        heads = may_head and _TITLE.fullmatch(text) and _text(bold) == text
        yield Block(text, _BOLD_LEVEL if heads else 0, terms)


def _definitions(node: LexborNode, terms: _Terms) -> Iterator[Block]:
    names: list[str] = []
    described = False
    for group in node.iter():
        for child in group.iter() if group.tag == "div" else [group]:
            if child.tag == "dt":
                names, described = [*([] if described else names), _text([child])], False
                continue
            term = ", ".join(filter(None, names))
            described = True
            own = list(_contents(child, (*terms, term) if term else terms))
            yield from own or ([Block(term, terms=terms)] if term else [])
    if not described and not _only_links([node], _text([node])):
        yield from (Block(name, terms=terms) for name in names if name)


def _rows(table: LexborNode, terms: _Terms) -> Iterator[Block]:
    if caption := _text(table.css("caption")):
        yield Block(caption, terms=terms)
    rows = ([cell for cell in row.iter() if cell.tag in ("td", "th")] for row in table.css("tr"))
    named = table.css_first("th") is not None
    grid = [[_cell(cell) for cell in row] for row in rows if named or not _is_menu(row)]
    for row in tables.rows(grid):
        yield Block(row.text, terms=(*terms, *row.terms))


def _cell(node: LexborNode) -> tables.Cell:
    spans = (node.attributes.get(name) or "" for name in ("colspan", "rowspan"))
    columns, rows = (max(int(span), 1) if span.isdecimal() else 1 for span in spans)
    text = _text([node])
    return tables.Cell(
        text, columns, rows, node.tag == "th" or _text(node.css("b, strong")) == text
    )


def _items(node: LexborNode, terms: _Terms) -> Iterator[Block]:
    for number, item in enumerate(node.iter(), 1):
        marker = f"{number}. " if node.tag == "ol" else "- "
        for block in _contents(item, terms):
            yield Block(marker + block.text.replace("\n", "\n  "), block.level, block.terms)
            marker = "  "


def _is_menu(cells: list[LexborNode]) -> bool:
    """Tells a row of links, which may be numbered, from a linked name with its values."""
    values = (re.search(r"\w", _text([cell])) for cell in cells[1:] if not cell.css_first("a"))
    return _only_links(cells, _text(cells)) and not any(values)


def _only_links(nodes: list[LexborNode], text: str) -> bool:
    """Tells a menu or an entry in a table of contents: it only points to the site's own pages."""
    links = [
        link
        for node in nodes
        if node.is_element_node
        for link in node.css("a[href]:not([href*='://'], [href^='mailto:'])")
        if not re.search(r"@|://|^www\.|^[\d\s()+-]{7,}$", link.text())  # An address is a fact.
    ]
    linked = sum(len(re.findall(r"[^\W\d]", link.text())) for link in links)
    return bool(links) and linked >= 0.9 * len(re.findall(r"[^\W\d]", text))


def _text(nodes: Iterable[LexborNode]) -> str:
    """Returns the text as a browser would set it, with a line feed for each `<br>`."""
    lines = "".join(_raw_text(node, "\0") for node in nodes).split("\0")
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def _raw_text(node: LexborNode, line_break: str) -> str:
    if node.is_text_node:
        return node.text_content or ""
    if node.tag == "br":
        return line_break
    inner = "".join(_raw_text(child, line_break) for child in node.iter(include_text=True))
    if node.tag == "sup" and re.fullmatch(r"[-\u2212]?\d+", inner):
        return f"^{inner}"  # Or 2 to the 31st would read 231.
    return inner + line_break if node.tag in _BLOCKS else inner
