"""Takes out of a PDF's pages what only repeats other text: running lines, contents and indexes."""

import collections
import dataclasses
import functools
import itertools
import re
from collections.abc import Iterator, Sequence

from qa_models.documents.formats.layout import LEADER, LISTING_TITLE, title_key
from qa_models.documents.formats.pdf.printed import Page, Piece, baselines, joined, lines

_MARGIN, _MOST_LINES = 0.2, 4  # Running lines are within this share of the page from an edge.
# A page's number says that it is one, or stands apart. "Invoice 12" may be a fact.
_APART = "[-\u2013\u2014|\u2022\xb7]"
_COUNT = r"(\d{1,4})(?: ?(?:of|/) ?\d+)?"
_NUMBER = re.compile(
    rf"(?i)(?:{_APART} )?\bpage:? {_COUNT}\b(?: {_APART})?|(?:^|{_APART} ){_COUNT}(?:$| {_APART})"
)
_ENTRY = re.compile(r"[\s.,](\d{1,4}|[ivx]{1,6})(?:(?:\u2013|, )\d{1,4}){0,40},?$")


@dataclasses.dataclass(frozen=True, eq=False)
class _Edge:
    """A page's outermost line. `lead` is its number's lead on the page's place in the file."""

    index: int
    pieces: list[Piece]
    heads_table: bool
    rest: list[Piece]  # Without the number.
    lead: int | None = None
    doubtful: bool = False  # Whether the number is a bare one that may well be a value.

    @property
    def text(self) -> str:
        return " ".join(sorted(piece.text for piece in self.rest))


def thin_running_lines(pages: Sequence[Page], largest: float) -> None:
    """Takes out the pages' numbers, and sets a header or footer aside on the first page to have it.

    A line stays on its page if other pages say something else in its place. Type larger than
    `largest` is a heading's. A page that the file gives no label has its printed number for one.
    """
    headings = {
        title_key(joined(line).text)
        for page in pages
        for line in lines(piece for piece in page.pieces if piece.size > largest)
    }
    for from_top in (True, False):
        rows = {
            index: baselines(page.pieces)[:: 1 if from_top else -1]
            for index, page in enumerate(pages)
        }
        for _ in range(_MOST_LINES):
            edges = {}  # Each with its distance from the page's edge.
            for index, own in rows.items():
                if own and max(piece.size for piece in own[0]) <= largest:
                    page = pages[index]
                    inset = page.top - own[0][0].y if from_top else own[0][0].y - page.bottom
                    if inset < _MARGIN * (page.top - page.bottom):
                        edges[_edge(index, own, from_top)] = inset
            thinned = [e for band in _bands(edges) for e in _thin(band, pages, headings)]
            rows = {edge.index: rows[edge.index][1:] for edge in thinned}
    for page in pages:  # Roman numbers, which are on too few pages to be seen to count.
        if (rows_ := baselines(page.pieces)) and re.fullmatch("[ivx]+", page.label):
            numbers = [p for p in rows_[0] + rows_[-1] if p.text == page.label]
            page.pieces = [piece for piece in page.pieces if piece not in numbers]


def _edge(index: int, rows: list[list[Piece]], from_top: bool) -> _Edge:
    row, inner = rows[0], rows[1] if rows[1:] else []
    in_table = len(row) > 1 < len(inner) and abs(row[0].y - inner[0].y) < 2.6 * row[0].size
    heads = in_table and from_top
    for piece in reversed(row):
        if number := _NUMBER.search(piece.text):
            text = " ".join(_NUMBER.sub("", piece.text, count=1).split())
            rest = [dataclasses.replace(p, text=text) if p is piece else p for p in row]
            lead = int(number[1] or number[2]) - index
            doubtful = not number[1] and (in_table or lead > 2)
            return _Edge(index, row, heads, [p for p in rest if p.text], lead, doubtful)
    return _Edge(index, row, heads, row)


def _bands(insets: dict[_Edge, float]) -> list[list[_Edge]]:
    """Returns the lines that stand at each height, in the order of their pages."""
    bands: list[list[_Edge]] = []
    for edge in sorted(insets, key=insets.__getitem__):
        if not bands or insets[edge] > insets[bands[-1][0]] + 3:
            bands.append([])
        bands[-1].append(edge)
    return [sorted(band, key=lambda edge: edge.index) for band in bands]


def _thin(band: list[_Edge], pages: Sequence[Page], headings: set[str]) -> Iterator[_Edge]:
    """Thins the lines that stand at one height, and yields those that were running lines."""
    if len(band) < 0.4 * len(pages):
        return
    leads = collections.Counter(edge.lead for edge in band if edge.lead is not None)
    counts = {lead for lead, n in leads.items() if n > 1 or (lead == 1 and len(pages) < 3)}
    counts -= {edge.lead for edge in band if edge.doubtful and len(band) < 4}
    if sum(leads[lead] for lead in counts) < 0.6 * len(band):
        counts = set()
    band = [
        e if e.lead in counts else dataclasses.replace(e, rest=e.pieces, lead=None) for e in band
    ]
    texts = collections.Counter(edge.text for edge in band if edge.text)
    facing = len({(edge.text, edge.index % 2) for edge in band if edge.text}) == 2
    constant = (len(texts) == 1 or facing) and min(texts.values()) > 1
    said: dict[str, int] = {}  # The last page that had each text.
    for edge in band:
        if edge.lead is None and (edge.heads_table or not constant):
            continue
        page = pages[edge.index]
        page.pieces = [piece for piece in page.pieces if piece not in edge.pieces]
        if edge.lead is not None:
            page.label = page.label or str(edge.index + edge.lead)
        if edge.rest and title_key(joined(edge.rest).text) not in headings:
            if constant and edge.text not in said:
                page.asides.append(joined(edge.rest).text)
            elif not constant and said.get(edge.text, -3) < edge.index - 2:
                page.pieces = sorted(page.pieces + edge.rest, key=lambda piece: piece.order)
        said[edge.text] = edge.index
        yield edge


def drop_listings(pages: Sequence[Page]) -> None:
    """Removes tables of contents and indexes, whose entries would match any question.

    Only the pages that its entries point to can tell a listing from a list of prices or phones.
    """
    rows = [lines(page.pieces) for page in pages]
    texts = [[joined(line).text for line in own] for own in rows]
    places = {str(index + 1): index for index in range(len(pages))}
    places |= {page.label: index for index, page in enumerate(pages) if page.label}
    keys = functools.cache(lambda index: list(map(title_key, texts[index])))
    title = None  # Of the listing that the last page was part of.
    for index, (page, own) in enumerate(zip(pages, texts, strict=True)):
        titled = next((i for i, text in enumerate(own) if LISTING_TITLE.fullmatch(text)), None)
        title = title if titled is None else LISTING_TITLE.fullmatch(own[titled])
        entries = {  # Each with its title, and the page that it points to.
            i: (title_key(text[: entry.start()]), places.get(entry[1]))
            for i, text in enumerate(own)
            if (title or LEADER.search(text)) and (entry := _ENTRY.search(text))
        }
        is_index = bool(title and title["index"])
        true = [
            i
            for i, (key, at) in entries.items()
            if key and at is not None and not (is_index and at >= index)
            if (_mentions if is_index else _has_line)(keys(at), key)
        ]
        initials = [key[:1] for key, _ in entries.values()]
        falls = sum(after < before for before, after in itertools.pairwise(initials))
        if len(true) < max(2, 0.5 * len(entries)) or (is_index and falls > len(entries) / 5 - 1):
            title = title if titled is not None and titled > len(own) - 3 else None
            continue
        listed = {
            i
            for i, (_, at) in entries.items()
            if at is not None and (true[0] <= i <= true[-1] or LEADER.search(own[i]))
        }
        # Of the other lines, some begin an entry, and some are the letter that it is listed under.
        between = {
            i for i in range(len(own)) if i + 1 in listed and (i - 1 in listed or len(own[i]) == 1)
        }
        dropped = {*listed, *between, titled}
        page.pieces = [p for i, line in enumerate(rows[index]) if i not in dropped for p in line]


def _has_line(keys: list[str], key: str) -> bool:
    """Tells whether a page has a heading, which may be wrapped there or in the contents."""
    return any(key == k or (len(k) > 25 and (key.startswith(k) or k.endswith(key))) for k in keys)


def _mentions(keys: list[str], key: str) -> bool:
    return max(key.split(), key=len)[:5] in " ".join(keys)
