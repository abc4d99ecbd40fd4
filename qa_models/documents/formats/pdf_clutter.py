"""Takes running headers, tables of contents and indexes out of a PDF's pages."""

import collections
import itertools
import re
from collections.abc import Iterator

from qa_models.documents.formats.layout import LEADER, is_table_of_contents
from qa_models.documents.formats.pdf_lines import Page

_LISTING_TITLE = re.compile(
    r"(?i)(?:table of )?contents|list of \w+|(?P<index>(?:[\w ]{1,40} )?index)"
)
_ENTRY = re.compile(r"[\s.](?:(\d{1,4})(?:\u2013\d{1,4})?,?|[ivx]{1,6})$")


def drop_running_lines(pages: list[Page], largest: float) -> None:
    """Removes headers and footers, and takes a page's label from them if the file gives none.

    They stand at one height on many pages, and there most lines repeat or count the pages.
    Type larger than `largest` is a heading.
    """
    bands = collections.defaultdict(list)
    for index, page in enumerate(pages):
        heights = sorted({round(line.y) for line in page.lines})
        for line in page.lines:
            if round(line.y) in heights[:2] + heights[-2:] and line.size <= largest:
                bands[round(line.y)].append((index, line, set(_signs(line.text, index))))
    for band in bands.values():
        seen = collections.Counter(sign for _, sign in {(i, s) for i, _, own in band for s in own})
        repeats = [index for index, _, own in band if any(seen[sign] > 1 for sign in own)]
        if len(repeats) < 0.6 * len(band) or len(set(repeats)) < 0.4 * len(pages):
            continue
        for index, line, own in band:
            page = pages[index]
            page.lines.remove(line)
            for sign in own:
                if sign[1] is not None and seen[sign] > 1 and not page.label:
                    page.label = str(index + sign[1])


def _signs(text: str, page: int) -> Iterator[tuple[str, int | None]]:
    """Yields what a running line shares with others: its words, or its number's lead on `page`."""
    yield text, None
    for number in re.finditer(r"(?<![\w.])\d{1,4}(?![\w.])", text):
        rest = text[: number.start()] + text[number.end() :]
        if number.start() == 0 or number.end() == len(text):
            yield "", int(number[0]) - page
        elif not text.endswith("."):
            yield rest, int(number[0]) - page


def drop_listings(pages: list[Page]) -> None:
    """Removes the entries of tables of contents and of indexes, which would match any question."""
    title = None  # Of the listing that the last page was part of.
    for page in pages:
        texts, start = [line.text for line in page.lines], 0
        if title is None:
            start = next((i for i, text in enumerate(texts) if _LISTING_TITLE.fullmatch(text)), 0)
            title = _LISTING_TITLE.fullmatch(texts[start]) if texts else None
        if title and _lists_pages(texts[start:], in_order=not title["index"]):
            entries = {i for i in range(start, len(texts)) if _ENTRY.search(texts[i])}
            # The line before an entry is its beginning, or the letter that it is listed under.
            dropped = {start, *entries, *(i - 1 for i in entries if i > start)}
        else:
            title = None
            leaders = {i for i, text in enumerate(texts) if LEADER.search(text)}
            dropped = leaders if is_table_of_contents(texts, len(pages)) else set()
        page.lines = [line for i, line in enumerate(page.lines) if i not in dropped]


def _lists_pages(texts: list[str], in_order: bool) -> bool:
    """Tells page numbers from the quantities under "Contents" in a list of parts."""
    entries = list(filter(None, map(_ENTRY.search, texts)))
    numbers = [int(entry[1]) for entry in entries if entry[1]]
    falls = sum(after < before for before, after in itertools.pairwise(numbers))
    return len(entries) > 0.4 * len(texts) and not (in_order and falls > 0.1 * len(numbers))
