"""Takes running headers, tables of contents and indexes out of a PDF's pages."""

import collections
import re
from collections.abc import Iterator

from qa_models.documents.formats.layout import LEADER
from qa_models.documents.formats.pdf_lines import Page, PrintedLine

_LISTING_TITLE = re.compile(r"(?i)(?:table of )?contents|list of \w+|(?:[\w ]{1,40} )?index")
_ENTRY = re.compile(r"[\s.](?:\d{1,4}(?:\u2013\d{1,4})?,?|[ivx]{1,6})$")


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
    listing = False
    for page in pages:
        titles = [i for i, line in enumerate(page.lines) if _LISTING_TITLE.fullmatch(line.text)]
        start = titles[0] if titles and not listing else 0
        rest = page.lines[start:]
        entries = [line for line in rest if _ENTRY.search(line.text)]
        if listing or titles:
            listing = len(entries) >= max(2, 0.4 * len(rest))
        if listing or _has_rising_leaders(rest):
            last = rest.index(entries[-1])
            first = 0 if listing else rest.index(entries[0])
            del page.lines[start + first : start + last + 1]


def _has_rising_leaders(lines: list[PrintedLine]) -> bool:
    leaders = (LEADER.search(line.text) for line in lines)
    numbers = [int(leader[1]) for leader in leaders if leader and leader[1].isdecimal()]
    return len(numbers) >= 3 and numbers == sorted(numbers)
