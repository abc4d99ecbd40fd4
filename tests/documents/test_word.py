import pytest

from qa_models.documents.blocks import UnreadableError
from qa_models.documents.formats import package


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
    monkeypatch.setattr(package, "_MAX_XML_BYTES", 2**20)
    with pytest.raises(UnreadableError, match="larger than 1 MiB"):
        read("a.docx", make.docx(paragraph("a" * 2**20)))


def run(text, settings=""):
    return f"<w:r><w:rPr>{settings}</w:rPr><w:t>{text}</w:t></w:r>"


def field(code, result, form=""):
    step = '<w:r><w:fldChar w:fldCharType="{}">{}</w:fldChar></w:r>'.format
    code = code if code.startswith("<") else f"<w:r><w:instrText>{code}</w:instrText></w:r>"
    return step("begin", form) + code + step("separate", "") + result + step("end", "")


def style(name, settings):
    return f'<w:style w:styleId="{name}">{settings}</w:style>'


CHOICES = (
    '<w:ddList><w:result w:val="1"/><w:listEntry w:val="40"/><w:listEntry w:val="55"/></w:ddList>'
)


@pytest.mark.parametrize(
    "runs",
    [
        *(run("40", f"<w:{look}/>") + run("55") for look in ("vanish", "strike", "dstrike")),
        run("40", '<w:rStyle w:val="Secret"/>') + run("55"),
        run("55", '<w:rStyle w:val="Secret"/><w:vanish w:val="0"/>'),
        f"<w:moveFrom>{run('40')}</w:moveFrom><w:ins>{run('55')}</w:ins>",
        f'<w:fldSimple w:instr="REF fee">{run("55")}</w:fldSimple>',
        field("PAGE", run("55")),
        field(field("MERGEFIELD kind", run("member")), run("55")),
        field("FORMDROPDOWN", "", f"<w:ffData>{CHOICES}</w:ffData>"),
        f"<w:sdt><w:sdtContent><w:hyperlink>{run('55')}</w:hyperlink></w:sdtContent></w:sdt>",
        f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>{run('Click here')}</w:sdt>{run('55')}",
        f"<m:oMath>{run('40', '<w:strike/>')}<m:r><m:t>55</m:t></m:r></m:oMath>",
        f"<w:pPr><w:rPr><w:del/></w:rPr></w:pPr></w:p><w:p>{run('55')}",
    ],
)
def test_word_is_read_as_it_is_printed(texts, make, runs):
    styles = style("Hidden", "<w:rPr><w:vanish/></w:rPr>")
    styles += style("Secret", '<w:basedOn w:val="Hidden"/>')
    data = make.docx(f"<w:p>{run('Fee: ')}{runs}</w:p>", styles=styles)
    assert texts("a.docx", data) == ["Fee: 55"]


def test_a_paragraph_that_names_no_style_has_the_default_one(texts, make):
    normal = '<w:style w:type="paragraph" w:default="1" w:styleId="N"><w:rPr><w:vanish/></w:rPr>'
    body = paragraph("Draft.") + paragraph("Fees", "Heading1")
    assert texts("a.docx", make.docx(body, styles=f"{normal}</w:style>")) == ["Fees"]


def test_digits_that_stand_apart_are_not_run_together(texts, make):
    power = run("10") + run("6", '<w:position w:val="8"/>')  # As LibreOffice raises it.
    half = f"<m:f><m:num>{run('1')}</m:num><m:den>{run('2')}</m:den></m:f>"
    body = f"<w:p>{power}{run(' or ')}<m:oMath>{run('2')}{half}</m:oMath></w:p>"
    assert texts("a.docx", make.docx(body)) == ["10^6 or 2 1/2"]


def test_a_shaded_row_is_a_header(lines, make):
    def row(texts, settings=""):
        return "".join(f"<w:tc><w:tcPr>{settings}</w:tcPr>{paragraph(t)}</w:tc>" for t in texts)

    top, body = row("ABC", '<w:shd w:fill="D9D9D9"/>'), row("xyz")
    data = make.docx(f"<w:tbl><w:tr>{top}</w:tr><w:tr>{body}</w:tr></w:tbl>")
    assert lines("a.docx", data) == ["A: x; B: y; C: z"]


def test_a_letter_in_a_font_of_symbols_is_the_symbol(texts, make):
    micro = run("m", '<w:rFonts w:ascii="Symbol"/>')
    tick = '<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>'
    assert texts("a.docx", make.docx(f"<w:p>{micro}{run('g ')}{tick}</w:p>")) == ["\u03bcg \u2713"]


def test_only_the_headers_that_are_shown_are_read_and_without_page_numbers(texts, make):
    kinds = {"default": "header1", "first": "header2", "even": "header3"}
    links = "".join(f'<w:headerReference w:type="{k}" r:id="{name}"/>' for k, name in kinds.items())
    paged = f"<w:p>{run('Due in May. Page ')}{field('PAGE', run('1'))}</w:p>"
    parts = {"header1": paged, "header2": paragraph("Cover"), "header3": paragraph("Old client")}
    body = f"{paragraph('Row.')}<w:sectPr>{links}<w:titlePg/></w:sectPr>"
    assert texts("a.docx", make.docx(body, **parts)) == ["Row.", "Due in May.\n\nCover"]


def test_items_count_on_and_start_again_as_in_word(lines, make):
    level = (
        '<w:lvl w:ilvl="{}"><w:start w:val="1"/><w:numFmt w:val="{}"/><w:lvlText w:val="{}"/>'
        "</w:lvl>"
    ).format
    levels = (
        level(0, "decimal", "%1") + level(1, "decimal", "%1.%2") + level(2, "lowerRoman", "(%3)")
    )
    again = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{number}"><w:abstractNumId w:val="0"/>{own}</w:num>'
        for number, own in ((1, ""), (2, ""), (3, again))
    )
    item = (
        '<w:p><w:pPr><w:numPr><w:numId w:val="{}"/><w:ilvl w:val="{}"/></w:numPr></w:pPr>{}</w:p>'
    )
    places = (1, 0), (1, 1), (1, 2), (1, 2), (2, 0), (2, 1), (3, 0), (3, 0), (0, 0)
    body = "".join(item.format(*place, run("a")) for place in places)
    assert lines("a.docx", make.docx(body, numbering=numbering)) == [
        *["1. a", "  1.1 a", "    (i) a", "    (ii) a", "2. a", "  2.1 a"],
        *["7. a", "8. a", "a"],
    ]


@pytest.mark.parametrize(
    ("look", "rows"), [("0020", ["Who: Ann; Where: Hull"]), ("0000", ["Who: Where", "Ann: Hull"])]
)
@pytest.mark.parametrize("mark", ["<w:rPr><w:b/></w:rPr>", "<w:tcPr><w:shd/></w:tcPr>"])
def test_a_tables_style_marks_its_header(lines, make, look, rows, mark):
    row = "<w:tr><w:tc>{}</w:tc><w:tc>{}</w:tc></w:tr>".format
    settings = f'<w:tblPr><w:tblStyle w:val="Grid"/><w:tblLook w:val="{look}"/></w:tblPr>'
    cells = row(paragraph("Who"), paragraph("Where")) + row(paragraph("Ann"), paragraph("Hull"))
    styles = style("Grid", f'<w:tblStylePr w:type="firstRow">{mark}</w:tblStylePr>')
    assert lines("a.docx", make.docx(f"<w:tbl>{settings}{cells}</w:tbl>", styles=styles)) == rows


def test_text_boxes_diagrams_and_notes_follow_their_paragraph(lines, unread, make):
    box = f"<w:txbxContent>{paragraph('Box.')}</w:txbxContent>"
    drawn = f'<w:drawing>{box}<w:relIds r:dm="diagramData"/><w:OLEObject/></w:drawing>'
    body = f'<w:p>{run("Row.")}<w:r>{drawn}<w:footnoteReference w:id="2"/></w:r></w:p>'
    note = f'<w:footnote w:id="2">{paragraph("Note.")}</w:footnote>'
    data = make.docx(body + paragraph("Rest."), footnotes=note, diagramData=paragraph("Shape."))
    assert lines("a.docx", data) == ["Row.", "Box.", "Shape.", "Rest.", "Note."]
    assert unread("a.docx", data) == ["an embedded object was not read"]


def test_a_file_inside_a_word_file_is_read_or_named(lines, unread, make):
    parts = {
        "page": "<p>Oars.".encode("utf-16"),
        "inner": make.docx(paragraph("Pins.")),
        "old": b"{\\rtf1 x}",
    }
    data = make.docx("".join(f'<w:altChunk r:id="{name}"/>' for name in parts), **parts)
    assert lines("a.docx", data) == ["Oars.", "Pins."]
    assert unread("a.docx", data) == [
        "its part word/old.xml was not read: files of its kind are not read"
    ]


def test_a_word_file_fetches_no_entity(texts, make, write, folder):
    write({"secret.txt": "hidden"})
    entity = f'<!DOCTYPE hdr [<!ENTITY x SYSTEM "{(folder / "secret.txt").as_uri()}">]>'
    header = f"{entity}<hdr><p><r><t>Row.&x;</t></r></p></hdr>".encode()
    body = '<w:sectPr><w:headerReference r:id="header"/></w:sectPr>'
    assert texts("a.docx", make.docx(body, header=header)) == ["Row."]
