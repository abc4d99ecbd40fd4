"""What was filled into a form's fields, or typed onto a page. Neither is in the page's own text."""

import ctypes
import functools
from collections.abc import Callable

import pypdfium2
from pypdfium2 import raw

from qa_models.documents.blocks import tidy
from qa_models.documents.formats.pdf.printed import Piece

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13  # Among a text field's flags.
_TICKED, _UNTICKED = "[x]", "[ ]"


def filled_in(pieces: list[Piece], page: pypdfium2.PdfPage, turn: complex) -> list[Piece]:
    """Returns the page's pieces, with each value after its label."""
    printed, values, box = list(pieces), [], raw.FS_RECTF()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        if value := " ".join(tidy(_value(note, page.formenv)).split()):
            raw.FPDFAnnot_GetRect(note, box)
            corners = complex(box.left, box.bottom) * turn, complex(box.right, box.top) * turn
            name = string(raw.FPDFAnnot_GetFormFieldAlternateName, page.formenv, note)
            name = name or string(raw.FPDFAnnot_GetFormFieldName, page.formenv, note)
            values.append(_placed(value, name, corners, printed))
        raw.FPDFPage_CloseAnnot(note)
    return sorted(printed + values, key=lambda piece: piece.order)


def _value(note: raw.FPDF_ANNOTATION, form: pypdfium2.PdfFormEnv | None) -> str:
    subtype = raw.FPDFAnnot_GetSubtype(note)
    if raw.FPDFAnnot_GetFlags(note) & _UNSEEN:
        return ""
    if subtype == raw.FPDF_ANNOT_FREETEXT:
        return string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
    if subtype != raw.FPDF_ANNOT_WIDGET:
        return ""
    kind = raw.FPDFAnnot_GetFormFieldType(form, note)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return _TICKED if raw.FPDFAnnot_IsChecked(form, note) else _UNTICKED
    if kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        options = range(raw.FPDFAnnot_GetOptionCount(form, note))
        if chosen := [at for at in options if raw.FPDFAnnot_IsOptionSelected(form, note, at)]:
            label = functools.partial(string, raw.FPDFAnnot_GetOptionLabel, form, note)
            return ", ".join(map(label, chosen))
    elif kind < 0:  # Joining PDFs often loses the form, and keeps its fields.
        return string(raw.FPDFAnnot_GetStringValue, note, b"V")
    elif raw.FPDFAnnot_GetFormFieldFlags(form, note) & _PASSWORD:
        return ""
    return string(raw.FPDFAnnot_GetFormFieldValue, form, note)


def string(get: Callable[..., int], *arguments: object) -> str:
    """Returns the text that a function of PDFium's writes to a buffer, even if it is malformed."""
    size = get(*arguments, None, 0)  # In bytes of UTF-16, with a closing zero.
    buffer = ctypes.create_string_buffer(size)
    get(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "ignore")


def _placed(value: str, name: str, corners: tuple[complex, complex], printed: list[Piece]) -> Piece:
    """Returns a value beside or under its label, or else with its field's name."""
    left, right = sorted(corner.real for corner in corners)
    bottom, top = sorted(corner.imag for corner in corners)
    beside = [piece for piece in printed if bottom - 3 < piece.y < top - 2]
    after = [p for p in beside if -2 < p.left - right < 1.5 * p.size]
    before = [p for p in beside if p.left < left]
    above = [
        p for p in printed if -2 < p.y - top < 2 * p.size and p.left < right and p.right > left
    ]
    if value in (_TICKED, _UNTICKED) and after:
        order, right = after[0].order - 0.01, after[0].left
        return Piece(value, left, right, after[0].y, after[0].size, order)
    label = max(before, key=lambda piece: (round(piece.y), piece.left), default=None)
    over = min(above, key=lambda piece: piece.y, default=None)
    y = top - 10
    if label and (label.text.endswith(":") or not over or abs(over.left - left) > 6):
        y = label.y
    elif over:
        label = over
    else:
        earlier = [piece.order for piece in printed if piece.y > top]
        label = Piece("", left, right, y, 10, max(earlier, default=-1))
        value = f"{name}: {value}" if name else value
    right = min(right, left + len(value) * label.size / 2)
    return Piece(value, left, right, y, label.size, label.order + 0.5 + left / 1e5)
