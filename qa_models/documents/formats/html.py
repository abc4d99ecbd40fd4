"""HTML, as a browser shows it. Markdown and reStructuredText come through here too."""

import itertools
import re
from collections.abc import Iterable, Iterator

from qa_models.documents.blocks import Block
from qa_models.documents.formats import html_tree, prose
from qa_models.documents.formats.html_blocks import Page, links_of
from qa_models.documents.formats.layout import LISTING_TITLE
from qa_models.documents.formats.prose import Run

_MARGINS = "body > footer, #footer, .footer, [role=contentinfo], [role=banner]"
# Around the text of a generated manual there is only its tool's stamp, the same on every page.
_MADE_BY_A_TOOL = ", ".join(
    f"meta[name=generator][content*={tool} i]"
    for tool in ("asciidoc", "docbook", "docutils", "doxygen", "javadoc", "mkdocs", "sphinx")
)
_LEADS_ON = re.compile(r"(?i)\W*(?:next|prev(?:ious)?|up|home|top|(?:back|skip|go) to .{1,30})\W*")
_MOST_NAMES = 20  # A longer run of links to parts of other pages is an index.


def read(page: str | bytes) -> Iterator[Block]:
    """Yields the blocks of a page. What stands around its main part, such as a footer, is last."""
    tree = html_tree.parse(page)
    if tree.body is None:
        return
    reader = Page(tree)
    mains = list(filter(reader.is_shown, tree.css("main, [role=main]")))
    main = mains[0] if len(mains) == 1 else tree.body
    margins = [n for n in tree.css(_MARGINS) if n.mem_id not in (main.mem_id, tree.body.mem_id)]
    aside = [*margins[::-1], *([tree.body] if len(mains) == 1 else [])]  # Inner ones first.
    reader.passed.update(node.mem_id for node in margins)
    blocks = list(_without_menus(reader.apart(main)))
    title = tree.css_first("head > title")
    if title is not None and not any(block.level == 1 for block in blocks):
        yield from prose.finished(prose.paragraph([Run(title.text())], level=1))
    yield from prose.finished(blocks)
    if tree.css_first(_MADE_BY_A_TOOL):
        return
    reader.passed.add(main.mem_id)
    around = list(map(reader.apart, aside))
    yield from prose.margins(b for part in around[::-1] for b in part if not links_of(b))


def _without_menus(flow: Iterable[Block]) -> Iterator[Block]:
    """Drops links that stand above all text, or list sections. Others may name facts."""
    runs = [list(run) for _, run in itertools.groupby(flow, lambda block: bool(links_of(block)))]
    headed = any(block.level for run in runs for block in run)
    for before, run, after in zip([[], *runs], runs, [*runs[1:], []], strict=False):
        links = [link for block in run for link in links_of(block)]
        many = len(links) > _MOST_NAMES
        anchors = sum(link.startswith("#") or (many and "#" in link) for link in links)
        menu = anchors > max(len(links) / 2, 2) or (headed and not before and len(links) > 1)
        if menu and before:  # They are facts after a colon, or as the whole of a section.
            lead, last = before[-1], not after or after[0].level
            section = lead.level > 1 and last and not (many or LISTING_TITLE.fullmatch(lead.text))
            menu = not (section or lead.text.endswith(":"))
        if not menu:
            yield from (block for block in run if not (links and _LEADS_ON.fullmatch(block.text)))
