"""The rules, dots and pictures of a page, from PDFium."""

import ctypes
import itertools
from collections.abc import Iterator

import pypdfium2
from pypdfium2 import raw

from qa_models.documents.formats.pdf.printed import Drawing, Rule

_THICKEST = 3.2  # Of a rule, in points. Rules that are nearer than this are one.
_MOST_SEGMENTS = 5000  # A path with more is a picture.


def read(page: pypdfium2.PdfPage, turn: complex) -> Drawing:
    """Returns what is drawn on a page, once it is turned by `turn`."""
    drawing = Drawing()
    upright = pypdfium2.PdfMatrix(turn.real, turn.imag, -turn.imag, turn.real)
    for index in range(raw.FPDFPage_CountObjects(page)):
        _add(drawing, raw.FPDFPage_GetObject(page.raw, index), upright)
    drawing.across, drawing.down = _merged(drawing.across), _merged(drawing.down)
    return drawing


def _add(drawing: Drawing, drawn: raw.FPDF_PAGEOBJECT, outer: pypdfium2.PdfMatrix) -> None:
    kind = raw.FPDFPageObj_GetType(drawn)
    if kind == raw.FPDF_PAGEOBJ_TEXT:
        return
    own = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(drawn, own)
    matrix = pypdfium2.PdfMatrix.from_raw(own).multiply(outer)
    if kind == raw.FPDF_PAGEOBJ_FORM:
        for index in range(raw.FPDFFormObj_CountObjects(drawn)):
            _add(drawing, raw.FPDFFormObj_GetObject(drawn, index), matrix)
    elif kind == raw.FPDF_PAGEOBJ_IMAGE:
        drawing.pictures += abs(matrix.a * matrix.d - matrix.b * matrix.c)
    elif kind == raw.FPDF_PAGEOBJ_PATH:
        filled, stroked = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(drawn, filled, stroked)
        colour = [ctypes.c_uint() for _ in "RGBA"]
        raw.FPDFPageObj_GetFillColor(drawn, *colour)
        shade = int.from_bytes([part.value for part in colour]) if filled.value else 0
        for points in _outlines(drawn, matrix):
            _add_outline(drawing, points, bool(stroked.value), shade)


def _outlines(path: raw.FPDF_PAGEOBJECT, matrix: pypdfium2.PdfMatrix) -> Iterator[list[complex]]:
    points: list[complex] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(min(raw.FPDFPath_CountSegments(path), _MOST_SEGMENTS)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        if points and raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
            yield points
            points = []
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append(complex(*matrix.on_point(x.value, y.value)))
    if points:
        yield points


def _add_outline(drawing: Drawing, points: list[complex], stroked: bool, shade: int = 0) -> None:
    xs, ys = [point.real for point in points], [point.imag for point in points]
    left, right, bottom, top = min(xs), max(xs), min(ys), max(ys)
    short, long = sorted((right - left, top - bottom))
    drawing.curves += len(points) > 8
    if shade and short > 7 and len(points) < 6:
        drawing.shades.append((complex(left, bottom), complex(right, top), shade))
    if 2 < short <= long < min(7, 1.2 * short):
        drawing.dots.append(complex(left + right, bottom + top) / 2)
    elif short < _THICKEST and long > max(2, 2 * short):
        if right - left > top - bottom:
            drawing.across.append(Rule((bottom + top) / 2, left, right))
        else:
            drawing.down.append(Rule((left + right) / 2, bottom, top))
    elif stroked and len(points) > 2:
        for start, end in itertools.pairwise(points):
            if min(abs((end - start).real), abs((end - start).imag)) < 0.1:
                _add_outline(drawing, [start, end], stroked)


def _merged(rules: list[Rule]) -> list[Rule]:
    """Makes one rule of the strokes that a border is drawn in, cell by cell or doubled."""
    groups: list[list[Rule]] = []
    for rule in sorted(rules):
        if not groups or rule.at - groups[-1][0].at > _THICKEST:
            groups.append([])
        groups[-1].append(rule)
    merged: list[Rule] = []
    for group in groups:
        first, *others = sorted(group, key=lambda rule: rule.start)
        merged.append(first)
        for rule in others:
            if rule.start > (last := merged[-1]).end + _THICKEST:
                merged.append(rule)
            else:
                merged[-1] = Rule(last.at, last.start, max(last.end, rule.end))
    return sorted(merged)
