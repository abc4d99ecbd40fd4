"""Markdown."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from qa_models.documents.blocks import Block
from qa_models.documents.formats import html

_FRONT_MATTER = re.compile(r"---\r?\n(\w+:.*?)\n---\r?\n", re.DOTALL)
_TITLE = re.compile(r"""^title: *["']?(.*?)["']?\r?$""", re.MULTILINE)


def read(text: str) -> Iterator[Block]:
    """Yields the blocks of a Markdown file. Of its front matter, only the title is kept."""
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        if title := _TITLE.search(front[1]):
            text = f"# {title[1]}\n\n{text}"
    return html.read(MarkdownIt("commonmark").enable("table").render(text))
