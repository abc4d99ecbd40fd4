"""Opens a PDF with PDFium, and reads what stands on each of its pages."""

import contextlib
import dataclasses
import re
import threading

import pypdfium2
from pypdfium2 import raw

from qa_models.documents.blocks import UnreadableError
from qa_models.documents.formats.layout import SOFT_HYPHEN
from qa_models.documents.formats.pdf import drawings, forms, pieces
from qa_models.documents.formats.pdf.printed import Page

# PDFium is not thread-safe, even between documents. Its objects are all closed under the lock,
# since the garbage collector would close them on any thread.
_PDFIUM = threading.Lock()
# Unless they are told to, these break no words, so a hyphen at a line's end is the word's own.
_NO_HYPHENATION = re.compile(r"Microsoft|Word|Office|Skia")
_MAKER = b"Creator", b"Producer"


def read_pages(data: bytes) -> list[Page]:
    """Returns every page."""
    with _PDFIUM:
        try:
            document = pypdfium2.PdfDocument(data)
        except pypdfium2.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_PASSWORD:
                raise UnreadableError("it is locked with a password") from None
            raise
        with document:
            document.init_forms()
            pages = [_page(document, index) for index in range(len(document))]
            maker = " ".join(forms.string(raw.FPDF_GetMetaText, document, key) for key in _MAKER)
    for page in pages if _NO_HYPHENATION.search(maker) else []:
        page.pieces = [
            dataclasses.replace(piece, text=piece.text.replace(SOFT_HYPHEN, "-"))
            for piece in page.pieces
        ]
    return pages


def _page(document: pypdfium2.PdfDocument, index: int) -> Page:
    try:
        page = document[index]
    except pypdfium2.PdfiumError:
        return Page(fault="damaged")
    with contextlib.closing(page):
        # PDFium orders text as it is shown, so the page is turned until its text is upright.
        page.set_rotation(0)
        text = page.get_textpage()
        if quarters := pieces.usual_direction(text):
            page.set_rotation(90 * quarters)
            text = page.get_textpage()
        turn = (-1j) ** quarters  # A point is a complex number, which this sets upright.
        left, bottom, right, top = page.get_bbox()
        low, high = sorted((at * turn).imag for at in (complex(left, bottom), complex(right, top)))
        drawing = drawings.read(page, turn)
        upright, turned = pieces.read(text, drawing, turn)
        return Page(
            label=forms.string(raw.FPDF_GetPageLabel, document, index),
            bottom=low,
            top=high,
            pictured=min(drawing.pictures / max((right - left) * (top - bottom), 1), 1),
            drawing=drawing,
            pieces=forms.filled_in(upright, page, turn),
            turned=turned,
            fault="in a font with no known letters" if pieces.is_garbled(text) else "",
        )
