"""Parses HTML into the tree that a browser would build."""

import collections
import html
import re

from selectolax.lexbor import LexborHTMLParser

from qa_models.documents.blocks import UnreadableError
from qa_models.documents.formats import kinds

MAX_DEPTH = 2000  # The parser's time for each tag grows with the depth.
MAX_NESTED = 100  # Of the elements that are read by recursion.
_NESTED = "dl", "ol", "table", "ul"
_DECLARED = re.compile(rb"""(?i)<(?:meta[^<>]*charset|\?xml[^<>]*encoding)\s*=\s*["']?([\w-]+)""")
_MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z)
    | <(?P<raw>script|style)\b[^<>]*+(?<!/)>.*?(?:</(?P=raw)|\Z)
    | <!\[CDATA\[(?P<text>.*?)(?:\]\]>|\Z)
    | <(?P<end>/?)(?P<name>[a-z][\w:-]*+)(?:[^<>"']++|"[^"<]*+"|'[^'<]*+'|["'])*+>?""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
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
_ENDS_ITSELF = {"a", "option", "p", "td", "th", "tr"}


def parse(page: str | bytes) -> LexborHTMLParser:
    """Returns a page's tree. As in XHTML, `<script/>` is a whole element."""
    text = page if isinstance(page, str) else _decode(page)
    opened: list[str] = []
    counts: collections.Counter[str] = collections.Counter()

    def follow(tag: re.Match[str]) -> str:
        name = (tag["name"] or "").lower()
        if not name or name in _VOID:
            return tag[0] if tag["text"] is None else html.escape(tag["text"])
        if re.search(r"""(?:^<[\w:-]+|[\s"'])/>$""", tag[0]):
            return f"{tag[0]}</{name}>"
        name = "dd" if name == "dt" else name
        if not tag["end"]:
            if name not in _ENDS_ITSELF and (name not in ("dd", "li") or opened[-1:] != [name]):
                opened.append(name)
                counts[name] += 1
        # The end of a `span` or a `b` does not end a `div` that was begun inside it.
        elif counts[name] and (opened[-1] != "div" or name in _ENDS_ALL):
            while (closed := opened.pop()) != name:
                counts[closed] -= 1
            counts[name] -= 1
        if len(opened) > MAX_DEPTH:
            raise UnreadableError(f"its elements are nested more than {MAX_DEPTH:,} deep")
        if name in _NESTED and sum(counts[each] for each in _NESTED) > MAX_NESTED:
            raise UnreadableError(f"its lists and tables are nested more than {MAX_NESTED} deep")
        return tag[0]

    return LexborHTMLParser(_MARKUP.sub(follow, text))


def _decode(page: bytes) -> str:
    declared = _DECLARED.search(page[:4096])
    return kinds.decode(page, declared[1].decode() if declared else None)
