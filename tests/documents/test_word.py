import pytest

from qa_models.documents.blocks import UnreadableError
from qa_models.documents.formats import word


def paragraph(text, style=None, run=""):
    properties = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' if style else ""
    return f"<w:p>{properties}<w:r>{run}<w:t>{text}</w:t></w:r></w:p>"


def test_word_keeps_headings_and_rows_and_loses_its_table_of_contents(read, make):
    row = "<w:tr><w:tc>{}</w:tc><w:tc>{}</w:tc></w:tr>".format
    bold = "<w:rPr><w:b/></w:rPr>"
    body = (
        paragraph("Care 3", "TOC1")
        + paragraph("Care", "Heading1")
        + paragraph("Spares", run=bold)
        + f"<w:tbl>{row(paragraph('Part', run=bold), paragraph('Life', run=bold))}"
        + f"{row(paragraph('Seal'), paragraph('2 years'))}</w:tbl>"
    )
    (passage,) = read("a.docx", make.docx(body))
    assert passage.passage == "Care\n\nSpares\n\nPart: Seal; Life: 2 years"
    assert passage.heading == "Care > Spares"


def test_a_swollen_word_file_gives_its_cause(read, make, monkeypatch):
    monkeypatch.setattr(word, "_MAX_XML_BYTES", 2**20)
    with pytest.raises(UnreadableError, match="larger than 1 MiB"):
        read("a.docx", make.docx(paragraph("a" * 2**20)))
