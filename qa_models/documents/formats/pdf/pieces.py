"""The text of a page, from PDFium, in pieces that each have a place and a type."""

import cmath
import ctypes
import dataclasses
import itertools
import math
import re
import statistics
import sys
from collections.abc import Iterator, Sequence

import pypdfium2
from pypdfium2 import raw

from qa_models.documents.blocks import tidy
from qa_models.documents.formats.layout import SOFT_HYPHEN
from qa_models.documents.formats.pdf.printed import Drawing, Piece, Rule, between
from qa_models.documents.formats.prose import POWER

_WORD = re.compile(r"[^\s\x02]+\x02?")  # PDFium gives U+0002 for a hyphen that ends a line.
_ACCENTS = {"\xa8": "\u0308", "\xb4": "\u0301"}  # TeX prints an accent, and then its letter.
_LOOSE_ACCENT = re.compile(r"([\xa8\xb4])([aeiouAEIOU])")
_FIXED_WIDTH = re.compile(r"(?i)mono|courier|consol|menlo|typewriter|(?:cm|sf|cms|sfs|cmi|cmsl)tt")
_BOLD = re.compile(r"(?i)bold|black|cmb|sfbx|-medi")
# Typesetters print these in place of what a command needs. Word's ticks are private characters.
_TYPED = str.maketrans(
    "\u2018\u2019\u201c\u201d\u2212\u02dc\u223c\u02c6\u2217\uf0fc\uf0fb",
    "''\"\"-~~^*\u2713\u2717",
)
_UNIT = re.compile(r"(?:^|[\d\s/(])(?:[cdkm]?m|ft|in|yd|s|\w)$")


@dataclasses.dataclass(frozen=True, eq=False)
class _Type:
    """How one string is drawn. `turn` would set it upright, and `y` is its baseline once it is."""

    turn: complex
    y: float
    size: float
    bold: bool
    code: bool


@dataclasses.dataclass(slots=True)
class _Run:
    """A word, or as much of one as is drawn at once, with the white space before it.

    PDFium adds a space where it sees a gap. A space that is `typed` is in the file itself.
    """

    text: str
    space: str
    typed: bool
    left: float
    right: float
    type: _Type


def _sample(page: pypdfium2.PdfTextPage) -> list[int]:
    count = page.count_chars()
    spread = range(0, count, count // 40 + 1)
    return [at for at in spread if not raw.FPDFText_IsGenerated(page, at)]


def is_garbled(page: pypdfium2.PdfTextPage) -> bool:
    """Tells whether much of the text is in a font that does not say which letters it draws."""
    codes = [raw.FPDFText_GetUnicode(page, at) for at in _sample(page)]
    unknown = sum(code < 0x20 or 0xE000 <= code < 0xF900 or code == 0xFFFD for code in codes)
    return unknown > max(0.3 * len(codes), 5)


def usual_direction(page: pypdfium2.PdfTextPage) -> int:
    """Returns the quarter turns, anticlockwise, by which most of the text is drawn."""
    turns = (_type(page, at).turn for at in _sample(page))
    return statistics.mode([round(-2 * cmath.phase(turn) / math.pi) % 4 for turn in turns] or [0])


def read(
    page: pypdfium2.PdfTextPage, drawing: Drawing, turn: complex
) -> tuple[list[Piece], list[Piece]]:
    """Returns the pieces that `turn` sets upright, and the others.

    Struck words are left out, and so are the marks that point to footnotes.
    """
    runs = list(_runs(page))
    spaced = sum(run.typed for run in runs) > 0.2 * sum(bool(run.space) for run in runs)
    notes = {  # A footnote begins with its number, raised.
        run.text
        for before, run, after in zip([None, *runs], runs, runs[1:], strict=False)
        if run.type.size < 0.9 * after.type.size and _is_raised(run.type, after.type)
        if not (before and _is_beside(before, run))
    }
    _underscore(runs, [rule for rule in drawing.across if rule.end - rule.start < 9])
    groups: list[list[_Run]] = []
    for run in runs:
        if not (groups and _goes_on(groups[-1][-1], run, spaced, drawing.down)):
            groups.append([])
        groups[-1].append(run)
    closed = [after[0].typed for after in groups[1:]]
    wraps_typed = any(after[0].typed and "\n" in after[0].space for after in groups[1:])
    upright, turned = [], []
    for order, group in enumerate(groups):
        own = group[0].type.turn
        piece = _piece(group, order, notes, drawing if own == turn else Drawing())
        if piece and own == turn:
            cut = wraps_typed and closed[order : order + 1] == [False]
            upright.append(dataclasses.replace(piece, cut=True) if cut else piece)
        elif piece:
            at = complex(piece.middle, piece.y + piece.size / 3) / own * turn
            turned.append(dataclasses.replace(piece, left=at.real, right=at.real, y=at.imag))
    return upright, turned


def _runs(page: pypdfium2.PdfTextPage) -> Iterator[_Run]:
    handle, box, end = page.raw, raw.FS_RECTF(), 0
    x, y = ctypes.c_double(), ctypes.c_double()
    codes = map(raw.FPDFText_GetUnicode, itertools.repeat(handle), range(page.count_chars()))
    text = "".join([chr(code) if code <= sys.maxunicode else "\0" for code in codes])
    types: dict[bytes, _Type] = {}

    def string(at: int) -> bytes:
        return bytes(raw.FPDFText_GetTextObject(handle, at))

    for word in _WORD.finditer(text):
        places = range(*word.span())
        first = string(places[0])
        whole = first == string(places[-1])
        for key, part in [(first, places)] if whole else itertools.groupby(places, string):
            start, *_ = own = list(part)
            type_ = types.get(key) or types.setdefault(key, _type(page, start))
            raw.FPDFText_GetCharOrigin(handle, start, x, y)
            raw.FPDFText_GetLooseCharBox(handle, own[-1], box)
            left = (complex(x.value, y.value) * type_.turn).real
            corners = complex(box.left, box.bottom), complex(box.right, box.top)
            right = max(left, (corners[0] * type_.turn).real, (corners[1] * type_.turn).real)
            space = text[end:start]
            spaces = (at for at in range(end, start) if text[at] == " ")
            typed = any(not raw.FPDFText_IsGenerated(handle, at) for at in spaces)
            end = own[-1] + 1
            yield _Run(text[start:end], space, typed, left, right, type_)


def _type(page: pypdfium2.PdfTextPage, at: int) -> _Type:
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetCharOrigin(page, at, x, y)
    raw.FPDFText_GetMatrix(page, at, matrix)
    raw.FPDFText_GetFontInfo(page, at, name, len(name), None)
    font, size = name.value.decode("latin-1"), raw.FPDFText_GetFontSize(page, at)
    quarters = 2 * cmath.phase(complex(matrix.a, matrix.b) * size) / math.pi
    # The text that OCR lays over a scan is a little askew.
    turn = (-1j) ** (round(quarters) % 4 if abs(quarters - round(quarters)) < 0.1 else quarters)
    size = max(round(abs(size) * math.hypot(matrix.c, matrix.d), 1), 1)
    baseline = (complex(x.value, y.value) * turn).imag
    return _Type(turn, baseline, size, bool(_BOLD.search(font)), bool(_FIXED_WIDTH.search(font)))


def _underscore(runs: list[_Run], dashes: list[Rule]) -> None:
    """Joins the words between which TeX drew a short rule, as it does for an underscore."""
    for before, run in itertools.pairwise(runs if dashes else []):
        for rule in between(dashes, run.type.y - 1, run.type.y + 1):
            if before.right - 1 < rule.start < rule.end < run.left + 1 < rule.end + 4:
                run.text, run.left = f"_{run.text}", before.right
                run.space = "" if before.text[-1].isalnum() else run.space


def _is_raised(small: _Type, line: _Type) -> bool:
    return small.size <= line.size and 0.15 < (small.y - line.y) / line.size < 0.7


def _is_beside(before: _Run, run: _Run) -> bool:
    one, other = before.type, run.type
    size = max(one.size, other.size)
    script = min(one.size, other.size) < 0.9 * size or run.left - before.right < 0.15 * size
    near = abs(one.y - other.y) < (0.7 if script else 0.3) * size
    return near and abs(one.turn - other.turn) < 0.01 and run.left > before.left - size / 2


def _goes_on(before: _Run, run: _Run, spaced: bool, down: Sequence[Rule]) -> bool:
    """Tells whether no more than a space parts two runs. A `spaced` page types all its spaces."""
    gap = (run.left - before.right) / max(before.type.size, run.type.size)
    if run.type is before.type:
        widest = 1.6 if run.typed and not run.type.code else 0.9  # Justified lines stretch spaces.
    elif not _is_beside(before, run):
        return False
    else:
        widest = 0.15 if spaced and run.space and not run.typed else 0.9
    if gap < 0.1 or gap > widest or not down:
        return gap < widest
    return not any(rule.covers(run.type.y) for rule in between(down, before.right, run.left))


def _piece(runs: list[_Run], order: int, notes: set[str], drawing: Drawing) -> Piece | None:
    usual = max(runs, key=lambda run: (run.type.size * min(len(run.text), 2), len(run.text))).type
    y, size, left = usual.y, usual.size, runs[0].left
    runs = _unstruck(runs, between(drawing.across, y + 0.18 * size, y + 0.45 * size), size)
    text, raised = "", False
    for before, run in zip([None, *runs], runs, strict=False):
        was_raised, raised = raised, _is_raised(run.type, usual)
        if before is None:
            glue = ""
        elif raised and not was_raised and run.left - before.right < 0.2 * size:
            if run.text in notes and not (text[-1].isdigit() or _UNIT.search(text)):
                continue
            glue = "^" if POWER.match(run.text) else ""
        elif was_raised and not raised and before is runs[0]:
            glue = " "
        else:  # PDFium also ends a line where the baseline moves.
            touches = "\n" in run.space and run.left - before.right < 0.15 * size
            glue = " " if run.space and (run.typed or not touches) else ""
        text += glue + run.text
    if not (text := _typed(text)):
        return None
    for dot in drawing.dots:  # A browser draws its bullets.
        if 0.1 * size < dot.imag - y < 0.6 * size and 0.3 * size < left - dot.real < 1.5 * size:
            text, left = f"\u2022 {text}", dot.real
            break
    types = [run.type for run in runs if run.type.size > 0.9 * size] or [usual]
    bold, code = all(each.bold for each in types), all(each.code for each in types)
    under = [c for a, b, c in drawing.shades if a.real <= left < b.real and a.imag < y < b.imag]
    shade = under[-1] if under else 0
    return Piece(text, left, runs[-1].right, y, size, order, bold, code, shade=shade)


def _unstruck(runs: list[_Run], rules: Sequence[Rule], size: float) -> list[_Run]:
    """Leaves out what a rule runs through, if the rule begins and ends with those words."""
    for rule in rules:
        struck = [run for run in runs if rule.covers(run.left, 1) and rule.covers(run.right, 1.5)]
        if struck and max(struck[0].left - rule.start, rule.end - struck[-1].right) < 0.65 * size:
            at = runs.index(struck[0])
            runs = runs[:at] + runs[at + len(struck) :]
            if at < len(runs):
                runs[at].space = runs[at].space or struck[0].space
    return runs


def _typed(printed: str) -> str:
    """Returns a piece as it would be typed, without the blank that a form leaves to write on."""
    text = printed.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
    text = re.sub(r"[\ufffe\x00-\x08\x80-\x9f]|_{4,}", "", re.sub("\x02(?!$)", "-", text))
    text = _LOOSE_ACCENT.sub(lambda found: found[2] + _ACCENTS[found[1]], text)
    text = " ".join(tidy(text).translate(_TYPED).split()).replace("~ /", "~/")
    text = re.sub(r"^[\ue000-\uf8ff](?= |$)", "\u2022", text)  # A bullet from a font of symbols.
    return text + SOFT_HYPHEN * (bool(text) and printed.endswith(("\x02", SOFT_HYPHEN)))
