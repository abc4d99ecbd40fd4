"""Parses HTML into the tree that a browser would build."""

import collections
import html
import re

from selectolax.lexbor import LexborHTMLParser

from qa_models.documents.blocks import UnreadableError
from qa_models.documents.formats import kinds

MAX_DEPTH = 2000  # The parser's time for each tag grows with the depth.
_DECLARED = re.compile(rb"""(?i)<(?:meta[^<>]*charset|\?xml[^<>]*encoding)\s*=\s*["']?([\w-]+)""")
_TAG = re.compile(r"""<(/?)([a-zA-Z][\w:-]*+)((?:[^<>"']++|"[^"<]*+"|'[^'<]*+'|["'])*+)>""")
_CDATA = re.compile(r"<!\[CDATA\[((?:(?!<!\[CDATA\[|\]\]>).)*+)\]\]>", re.DOTALL)
_VOID = {
    "area",
    "base",
    "br",
    "col",
    "embed",
    "hr",
    "img",
    "input",
    "link",
    "meta",
    "param",
    "source",
    "track",
    "wbr",
}
_ENDS_ALL = {"article", "blockquote", "div", "dl", "ol", "section", "table", "ul"}
_ENDS_ITSELF = {"a", "dd", "dt", "li", "option", "p", "td", "th", "tr"}


def parse(page: str | bytes) -> LexborHTMLParser:
    """Returns a page's tree. As in XHTML, `<script/>` is a whole element."""
    text = page if isinstance(page, str) else _decode(page)
    opened: list[str] = []
    counts: collections.Counter[str] = collections.Counter()

    def follow(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        if name in _VOID:
            return tag[0]
        if re.search(r"""(?:^|[\s"'])/$""", tag[3][-2:]):
            return f"{tag[0]}</{name}>"
        if not tag[1] and name not in _ENDS_ITSELF:
            opened.append(name)
            counts[name] += 1
        # The end of a `span` or a `b` does not end a `div` that was begun inside it.
        elif tag[1] and counts[name] and (opened[-1] != "div" or name in _ENDS_ALL):
            while (closed := opened.pop()) != name:
                counts[closed] -= 1
            counts[name] -= 1
        if len(opened) > MAX_DEPTH:
            raise UnreadableError(f"its elements are nested more than {MAX_DEPTH:,} deep")
        return tag[0]

    return LexborHTMLParser(_TAG.sub(follow, _CDATA.sub(lambda data: html.escape(data[1]), text)))


def _decode(page: bytes) -> str:
    declared = _DECLARED.search(page[:4096])
    return kinds.decode(page, declared[1].decode() if declared else None)
