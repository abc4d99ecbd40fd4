"""Markdown."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

from qa_models.documents.blocks import Block
from qa_models.documents.formats import html

_FRONT_MATTER = re.compile(r"---\s*\n([\w-]+:.*\n(?:(?:[\w-]+:|[ \t#]|- ).*\n|\n)*?)---[ \t]*\n")
_TITLE = re.compile(r"""^title: *["']?(.*?)["']?[ \t]*$""", re.MULTILINE)
_TAG = re.compile(r"\s*</?([\w-]+)")
_NEED_NO_END = {"br", "hr", "img", "wbr", "p", "li"}


def read(text: str) -> Iterator[Block]:
    """Yields the blocks of a Markdown file. Of its front matter, only the title is kept."""
    text = re.sub(r"\r\n?", "\n", text)
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        if title := _TITLE.search(front[1]):
            text = f"# {title[1]}\n\n{text}"
    markdown = MarkdownIt("commonmark").enable("table")
    tokens = markdown.parse(text)
    _keep_placeholders(tokens, text)
    for token in tokens:
        _keep_placeholders(token.children or (), token.content)
    return html.read(markdown.renderer.render(tokens, markdown.options, {}))


def _keep_placeholders(tokens: Sequence[Token], source: str) -> None:
    """Makes text of each tag that their source never closes, such as the one in `/home/<user>`."""
    closed = _NEED_NO_END.union(re.findall(r"</([\w-]+)", source.lower()))
    for token in tokens:
        tag = _TAG.match(token.content) if token.type.startswith("html_") else None
        if tag and tag[1].lower() not in closed:
            token.type = "code_block" if token.block else "text"
