"""The lines of a PDF, each with its place and its type, from PDFium."""

import ctypes
import dataclasses
import math
import re

import pypdfium2
from pypdfium2 import raw

from qa_models.documents.blocks import UnreadableError, tidy
from qa_models.documents.formats.layout import SOFT_HYPHEN

# PDFium gives U+FFFE, and no line feed, for a hyphen that ends a line.
_LINE = re.compile(r"[^\s\ufffe](?:[^\r\n\ufffe]*[^\s\ufffe])?")
_FOOTNOTE_MARK = re.compile(r"(?<=[^\d\s])(?:\r\n)?(\d{1,2})(?!\w)")
_ACCENTS = {"\xa8": "\u0308", "\xb4": "\u0301"}  # TeX prints an accent, and then its letter.
_LOOSE_ACCENT = re.compile(r"([\xa8\xb4])([aeiouAEIOU])")
_FIXED_WIDTH = re.compile(r"(?i)mono|courier|consol|menlo|typewriter|(?:cm|sf|cms|sfs|cmi|cmsl)tt")
_BOLD = re.compile(r"(?i)bold|black|cmb|sfbx|-medi")
# Typesetters print these in place of what a command needs. Word's bullets are private characters.
_TYPED = str.maketrans(
    "\u2018\u2019\u201c\u201d\u2212\u02dc\u223c\u02c6\u2217\uf0b7\uf0a7",
    "''\"\"-~~^*\u2022\u2022",
)


@dataclasses.dataclass(frozen=True)
class PrintedLine:
    """A line. Its place and `size` are in points, and `y` is its baseline's height on the page."""

    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool
    code: bool


@dataclasses.dataclass
class Page:
    """A page's lines in reading order, and the number that the file gives it, if any."""

    label: str
    lines: list[PrintedLine]


@dataclasses.dataclass(frozen=True)
class _Glyph:
    x: float
    y: float
    size: float
    font: str


@dataclasses.dataclass(frozen=True)
class _Row:
    start: int
    end: int
    first: _Glyph
    last: _Glyph


def read_pages(data: bytes) -> list[Page]:
    """Returns every page, without the marks that point to its footnotes."""
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise UnreadableError("it is locked with a password") from None
        raise
    with document:
        pages = []
        for index in range(len(document)):
            page = document[index]
            pages.append(
                Page(document.get_page_label(index), _lines(page.get_textpage(), _rules(page)))
            )
            page.close()
    return pages


def _rules(page: pypdfium2.PdfPage) -> list[tuple[float, float]]:
    """Returns the middle of each short, thin rule: TeX draws one in place of an underscore."""
    middles = []
    left, bottom, right, top = edges = [ctypes.c_float() for _ in range(4)]
    for index in range(raw.FPDFPage_CountObjects(page)):
        drawn = raw.FPDFPage_GetObject(page.raw, index)
        if raw.FPDFPageObj_GetType(drawn) == raw.FPDF_PAGEOBJ_PATH:
            raw.FPDFPageObj_GetBounds(drawn, *edges)
            if 2 < right.value - left.value < 9 and top.value - bottom.value < 1.5:
                middles.append(((left.value + right.value) / 2, (top.value + bottom.value) / 2))
    return middles


def _lines(page: pypdfium2.PdfTextPage, rules: list[tuple[float, float]]) -> list[PrintedLine]:
    # PDFium counts UTF-16 units, so a character beyond them stays as two until its line is cut.
    units = page.get_text_range().encode("utf-16-le", "surrogatepass")
    text = "".join(map(chr, memoryview(units).cast("H")))
    rows = _rows(page, text)
    notes = {  # A footnote begins with its number, raised.
        number[0]
        for row in rows
        if (number := re.match(r"\d{1,2}", text[row.start : row.end]))
        and _is_raised(row.first, row.last)
    }
    lines = []
    for row in rows:
        glyphs = row.first, _glyph(page, (row.start + row.end) // 2), row.last
        _, usual, _ = sorted(glyphs, key=lambda glyph: glyph.size)
        content = text[row.start : row.end]
        if on_line := [x for x, y in rules if abs(y - usual.y) < 1]:
            content = _underscored(page, content, row.start, on_line)
        for mark in reversed(list(_FOOTNOTE_MARK.finditer(content))):
            if mark[1] in notes and _is_raised(_glyph(page, row.start + mark.start(1)), usual):
                content = content[: mark.start()] + content[mark.end() :]
        if content := _typed(content):
            fonts = [glyph.font for glyph in glyphs if glyph.font] or [""]
            lines.append(
                PrintedLine(
                    text=content + SOFT_HYPHEN * text.startswith("\ufffe", row.end),
                    left=row.first.x,
                    right=row.last.x + usual.size / 2,
                    y=usual.y,
                    size=usual.size,
                    bold=all(map(_BOLD.search, fonts)),
                    code=all(map(_FIXED_WIDTH.search, fonts)),
                )
            )
    return lines


def _rows(page: pypdfium2.PdfTextPage, text: str) -> list[_Row]:
    """Returns the lines' spans. PDFium also starts a line at a raised character, so those merge."""
    rows: list[_Row] = []
    for span in _LINE.finditer(text):
        start, first = span.start(), _glyph(page, span.start())
        if rows and first.x > rows[-1].last.x and abs(first.y - rows[-1].last.y) < 0.7 * first.size:
            before = rows.pop()
            start, first = before.start, before.first
        rows.append(_Row(start, span.end(), first, _glyph(page, span.end() - 1)))
    return rows


def _underscored(page: pypdfium2.PdfTextPage, text: str, start: int, rules: list[float]) -> str:
    def fill(space: re.Match[str]) -> str:
        before, after = (_glyph(page, start + space.start() + step) for step in (-1, 1))
        return "_" if any(before.x < x < after.x for x in rules) else " "

    return re.sub(r"(?<=\w) (?=\w)", fill, text)


def _typed(printed: str) -> str:
    """Returns a line as it would be typed."""
    text = printed.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
    text = re.sub(r"[\ufffe\x00-\x08\x80-\x9f]|\r\n(?=[.,;:)])", "", text)
    text = _LOOSE_ACCENT.sub(lambda found: found[2] + _ACCENTS[found[1]], text)
    return " ".join(tidy(text).translate(_TYPED).split()).replace("~ /", "~/")


def _is_raised(glyph: _Glyph, line: _Glyph) -> bool:
    return glyph.size < 0.9 * line.size and glyph.y > line.y + 0.15 * line.size


def _glyph(page: pypdfium2.PdfTextPage, offset: int) -> _Glyph:
    index = raw.FPDFText_GetCharIndexFromTextIndex(page, offset)
    if index > 0 and raw.FPDFText_IsGenerated(page, index) == 1:
        index -= 1  # A space that PDFium put between two words has no type of its own.
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetCharOrigin(page, index, x, y)
    raw.FPDFText_GetMatrix(page, index, matrix)
    raw.FPDFText_GetFontInfo(page, index, name, len(name), None)
    size = raw.FPDFText_GetFontSize(page, index) * math.hypot(matrix.c, matrix.d)
    return _Glyph(x.value, y.value, round(size, 1), name.value.decode("latin-1"))
