"""Every relative link in the manual leads to a file, and to a heading if it names one."""

import collections
import itertools
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

PROJECT = Path(__file__).parents[1]
PATTERNS = "*.md", "data/README.md", "docs/*.md", "experiments/documents/README.md"
PAGES = sorted(page for pattern in PATTERNS for page in PROJECT.glob(pattern))


def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    """Yields GitHub's name for each heading, which numbers those that repeat."""
    tokens, seen = parse(page), collections.Counter()
    for opening, heading in itertools.pairwise(tokens):
        if opening.type == "heading_open":
            text = "".join(part.content for part in heading.children)
            name = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            yield f"{name}-{seen[name]}" if seen[name] else name
            seen[name] += 1


def broken_links(page):
    parts = (part for token in parse(page) for part in token.children or ())
    for link in filter(None, (part.attrGet("href") or part.attrGet("src") for part in parts)):
        scheme, _, path, _, anchor = map(unquote, urlsplit(link))
        target = page.parent / path if path else page
        if not scheme and not (target.exists() and (not anchor or anchor in anchors(target))):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(PROJECT).as_posix())
def test_every_link_leads_somewhere(page):
    assert list(broken_links(page)) == []


def test_a_missing_file_picture_or_heading_is_found(tmp_path):
    (tmp_path / "other.md").write_text("# Table 3: `optimal`\n# Twice\n# Twice\n```\n# Code\n```")
    page = tmp_path / "page.md"
    page.write_text(
        "# Top\n[a](#top) [b](other.md#table-3-optimal) [c](other.md#twice-1) `[d](code.md)`\n"
        "[e](https://example.com/gone) [f](gone.md) ![g](gone.png) [h](#gone)\n\n"
        "| Cell |\n|---|\n| [i](other.md#code) |\n"
    )
    assert list(broken_links(page)) == ["gone.md", "gone.png", "#gone", "other.md#code"]
