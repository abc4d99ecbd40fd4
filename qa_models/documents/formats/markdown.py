"""Markdown."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

from qa_models.documents.blocks import Block, Unread
from qa_models.documents.formats import html, prose

_FRONT_MATTER = re.compile(r"---\s*\n([\w-]+:.*\n(?:(?:[\w-]+:|[ \t#]|- ).*\n|\n)*?)---[ \t]*\n")
_TITLE = re.compile(r"""^title: *["']?(.*?)["']?[ \t]*$""", re.MULTILINE)
_FIELD = re.compile(r"^[\w-]+:.*(?:\n[ \t-].*)*", re.MULTILINE)
# These are for the program that makes a site.
_SETTING = re.compile(
    r"(?i)(?:(?:short|link)?title|tags|categories|keywords|layout|template|permalink|slug|id|aliases"
    r"|weight|order|draft|toc|hide|image|cspell|versions|\w*(?:nav|sidebar|redirect|menu)[\w-]*):"
)
_FOOTNOTE = re.compile(r"^\[\^[\w-]+\]:[ \t]*", re.MULTILINE)  # It would pass for a link's address.
_MAX_NESTING = 100  # A list takes two for each level.
_TAG = re.compile(r"\s*</?([\w-]+)")
_NEED_NO_END = {"br", "hr", "img", "wbr", "p", "li"}


def read(text: str) -> Iterator[Block | Unread]:
    """Yields the blocks of a Markdown file. What its front matter says of it comes last."""
    text, fields = re.sub(r"\r\n?", "\n", text), []
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        if title := _TITLE.search(front[1]):
            text = f"# {title[1]}\n\n{text}"
        fields = [" ".join(field.split()) for field in _FIELD.findall(front[1])]
    markdown = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING})
    markdown.enable(["table", "strikethrough"])
    tokens = markdown.parse(_FOOTNOTE.sub("\n", text))
    if any(token.level >= _MAX_NESTING - 1 for token in tokens):
        depth = _MAX_NESTING // 2
        yield Unread(f"what follows a list or a quotation {depth} levels deep was not read")
    _keep_placeholders(tokens, text)
    for token in tokens:
        _keep_placeholders(token.children or (), token.content)
    yield from html.read(markdown.renderer.render(tokens, markdown.options, {}))
    yield from prose.margins(Block(field) for field in fields if not _SETTING.match(field))


def _keep_placeholders(tokens: Sequence[Token], source: str) -> None:
    """Makes text of each tag that their source never closes, such as the one in `/home/<user>`."""
    closed = _NEED_NO_END.union(re.findall(r"</([\w-]+)", source.lower()))
    for token in tokens:
        tag = _TAG.match(token.content) if token.type.startswith("html_") else None
        if tag and tag[1].lower() not in closed:
            token.type = "code_block" if token.block else "text"
