import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa_models.documents import files
from qa_models.documents.blocks import UnreadableError
from qa_models.documents.formats import word
from qa_models.documents.passages import split

FILLER = "The housing is made of cast iron, and it stands on four feet of hard rubber that"


@pytest.fixture
def read(folder, write):
    def read(name, content):
        write({name: content})
        return list(files.read_passages(folder / name))

    return read


def texts(passages):
    return [passage.passage for passage in passages]


def paragraph(text, style=None, run=""):
    properties = f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' if style else ""
    return f"<w:p>{properties}<w:r>{run}<w:t>{text}</w:t></w:r></w:p>"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Care\n====\n\nThe filter of this pump is changed after\nninety days.\n"),
        (
            "README",
            "\ufeffCare\r\n----\r\nThe \ufb01lter of this pump is changed after ninety days.",
        ),
        (
            "a.md",
            "---\ntags: x\n---\n# Care\nThe *filter* of this pump is changed after\nninety days.",
        ),
        (
            "a.RST",
            "Care\n====\n\nThe :term:`filter <f>` of this pump is changed after ninety days.",
        ),
        ("a.htm", "<h2>Care</h2>The fil&shy;ter of <b>this</b> pump is changed after ninety days."),
    ],
)
@pytest.mark.parametrize("packed", [False, True])
def test_every_format_gives_the_same_passage(read, name, content, packed):
    (passage,) = (
        read(f"{name}.gz", gzip.compress(content.encode())) if packed else read(name, content)
    )
    assert passage.passage == "Care\n\nThe filter of this pump is changed after ninety days."
    assert passage.heading == "Care"


def test_html_loses_its_scripts_menus_anchors_and_table_of_contents(read):
    page = """<title>Pump</title><style>p {}</style><nav>Home</nav><script>go()</script>
    <ul><li>1. <a href="#care">Care</a><li><a href="b.html">Repairs</a></ul><!-- draft -->
    <h2>Care<a class="headerlink" href="#care">\xb6</a></h2>
    <p>See <a href="b.html">Repairs</a> first.<sup><a href="#n">1</a></sup>
    <p><a href="https://example.org/x">https://example.org/x</a><div class="footer">2020</div>"""
    (passage,) = read("a.html", page)
    assert passage.passage == "Pump\n\nCare\n\nSee Repairs first.\n\nhttps://example.org/x"
    assert passage.heading == "Pump > Care"


def test_html_keeps_lists_code_and_rows_with_their_columns_names(read):
    page = """<ul><li>Oil<li>2<sup>10</sup> litres</ul><pre>if hot:\n    stop --now</pre>
    <table><tr><th>Part<th>Life<tr><td>Seal<td>2 years</table>
    <table><tr><td>Weight<td>9 kg</table>"""
    assert read("a.html", page)[0].passage.split("\n\n") == [
        "Oil",
        "2^10 litres",
        "if hot:\n    stop --now",
        "Part: Seal; Life: 2 years",
        "Weight | 9 kg",
    ]


def test_html_is_read_in_the_encoding_that_it_names(read):
    page = '<meta charset="windows-1252"><p>Caf\xe9'.encode("cp1252")
    assert texts(read("a.html", page)) == ["Caf\xe9"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", "<dl><dt>-q<dt>--quiet<dd>Say less.<dt>-v<dd>Say more.</dl>Done."),
        ("a.txt", "-q::\n--quiet::\n\tSay less.\n\n-v::\n\tSay more.\n\nDone."),
        ("a.txt", "  -q, --quiet\n      Say less.\n  -v\n      Say more.\n\nDone."),
        ("a.txt", "-q\n\n--quiet\n\n    Say less.\n\n-v\n\n    Say more.\n\nDone."),
        ("a.rst", ".. option:: -q, --quiet\n\n   Say less.\n\n-v\n   Say more.\n\nDone."),
    ],
)
def test_each_definition_is_a_passage_with_its_term(read, name, content):
    assert texts(read(name, content)) == ["-q, --quiet\nSay less.", "-v\nSay more.", "Done."]


def test_every_part_of_a_long_definition_has_its_term(read):
    found = texts(read("a.html", f"<dl><dt>--deep<dd>{'It goes on. ' * 300}</dl>"))
    assert len(found) > 2
    assert all(text.startswith("--deep\nIt goes") and text.endswith("on.") for text in found)


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("/etc/pump/", "rules.conf today", "/etc/pump/rules.conf today"),
        ("/usr/local/", "bin today", "/usr/local/bin today"),
        ("/etc/pump/", "and nowhere else", "/etc/pump/ and nowhere else"),
        ("/etc/pump/", "unless it moved", "/etc/pump/ unless it moved"),
        ("/etc/pump/", "directory", "/etc/pump/ directory"),
        ("--dry-", "run", "--dry-run"),
        ("PUMP_", "HOME", "PUMP_HOME"),
        ("pre-", "and post-war", "pre- and post-war"),
        ("https://docs.", "example.org/a", "https://docs.example.org/a"),
    ],
)
def test_a_wrapped_path_or_option_is_whole_again(read, end, start, joined):
    assert texts(read("a.txt", f"{FILLER} {end}\n{start}")) == [f"{FILLER} {joined}"]


def test_text_keeps_the_lines_of_lists_and_commands(read):
    text = f"- {FILLER}\n- {FILLER}\n\npump --start --speed=3 --log=/tmp/pump.log\npump --stop"
    assert texts(read("a.txt", text)) == [text]


def test_text_loses_a_table_of_contents_but_not_a_table_of_values(read):
    contents = "Contents\n========\n\nUse ...... 1\nCare ...... 4\n\nFaults ...... 9"
    values = "Stop the pump first.\n\nOil ...... 50\nFilter ...... 100\nPlug ...... 300"
    assert texts(read("a.txt", f"{contents}\n\n{values}")) == [values]


def test_a_pdfs_values_that_rise_past_its_last_page_are_no_table_of_contents(read, make):
    rows = ["Oil ...... 50", "Filter ...... 100", "Plug ...... 300"]
    page = [(72, 700 - 12 * i, text) for i, text in enumerate(rows)]
    assert texts(read("a.pdf", make.pdf([page]))) == ["\n".join(rows)]


@pytest.mark.parametrize(
    ("content", "kept"),
    [
        ("Give --config <path> in /home/<user>/.", "Give --config <path> in /home/<user>/."),
        ("Add a <script> tag.\n\nThen </script>.", "Add a <script> tag.\n\nThen"),
        ("<name>\n\nIt is required.", "<name>\n\nIt is required."),
        ("Press <kbd>Esc</kbd>.<!-- or --><br>Wait.", "Press Esc.\nWait."),
        ("--- \rtitle: Pump \rtags: x\r--- \rIt is red.", "Pump\n\nIt is red."),
        ("<div>\n\nIt is red.\n\n</div>", "It is red."),
        ("---\nNote: not as root.\n\nIt wipes it.\n\n---\nRest.", "Note: not as root."),
    ],
)
def test_markdown_keeps_what_only_looks_like_markup(read, content, kept):
    assert texts(read("a.md", content))[0].startswith(kept)


@pytest.mark.parametrize(
    ("page", "kept"),
    [
        ("<ul><li><a href='https://sqlite.org'>SQLite</a></ul>", "SQLite"),
        ("<table><tr><td><a href='a.html'>Aqua</a><td>$249</table>", "Aqua | $249"),
        ("<table><tr><td>1.<td><a href='a.html'>Aqua</a></table>Rest", "Rest"),
        ("<p>Click <button>Reset</button>.</p><button>Top</button>", "Click Reset."),
        ("<h2><button aria-expanded=false>Life?</button></h2><p hidden>Long", "Life?\n\nLong"),
        ("<p>Shown<p hidden>Loading", "Shown"),
    ],
)
def test_html_keeps_facts_in_links_buttons_and_folded_sections(read, page, kept):
    assert texts(read("a.html", page)) == [kept]


def test_rst_keeps_sphinx_code_and_notes_and_includes_no_file(read, write, folder):
    write({"secret.txt": "hidden"})
    text = f"""
.. toctree::

   other

.. include:: {folder}/secret.txt

.. csv-table::
   :file: {folder}/secret.txt

.. code-block:: sh
   :caption: Start

   pump --on

.. note:: Wear *gloves*.
"""
    assert texts(read("a.rst", text)) == ["pump --on\n\nWear gloves."]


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


def test_a_pdf_loses_its_running_lines_and_contents_and_knows_its_pages(read, make):
    contents = [(72, 700, "Contents", 16, "bold"), (72, 670, "Use 11"), (72, 658, "Care 12")]
    pages = [contents] + [
        [
            (72, 750, "Pump manual"),
            (72, 700, title, 16, "bold"),
            (72, 670, f"{FILLER} {title}."),
            (280, 40, f"Page {number} of 40"),
        ]
        for number, title in ((11, "Use"), (12, "Care"), (13, "Faults"))
    ]
    assert [
        (p.page, p.page_label, p.heading, p.passage) for p in read("a.pdf", make.pdf(pages))
    ] == [
        (2, "11", "Use", f"Use\n\n{FILLER} Use."),
        (3, "12", "Care", f"Care\n\n{FILLER} Care."),
        (4, "13", "Faults", f"Faults\n\n{FILLER} Faults."),
    ]


def test_the_contents_of_a_box_are_no_table_of_contents(read, make):
    page = [(72, 700 - 12 * i, text) for i, text in enumerate(["Contents", "Bolts 8", "Feet 4"])]
    assert texts(read("a.pdf", make.pdf([page]))) == ["Contents\nBolts 8\nFeet 4"]


def test_a_pdfs_other_words_settle_a_hyphen_at_a_lines_end(read, make):
    lines = [f"{FILLER} is de-", f"scribed. {FILLER} re-", "cover it. Re-cover it often."]
    (passage,) = read("a.pdf", make.pdf([[(72, 700 - 12 * i, t) for i, t in enumerate(lines)]]))
    assert passage.passage == f"{FILLER} is described. {FILLER} re-cover it. Re-cover it often."


def test_a_pdfs_commands_can_be_pasted(read, make):
    page = [
        (72, 700, "pump --name=\u2018north well\u2019 --log=\u02dc/pump.log", 10, "code"),
        (72, 688, "pump --stop", 10, "code"),
    ]
    found = texts(read("a.pdf", make.pdf([page])))
    assert found == ["pump --name='north well' --log=~/pump.log\npump --stop"]


def test_an_underscore_that_was_drawn_as_a_rule_is_read(read, make):
    page = [(72, 700, "Set PUMP", 10, "code"), (121, 700, "_"), (126, 700, "HOME now", 10, "code")]
    assert texts(read("a.pdf", make.pdf([page]))) == ["Set PUMP_HOME now"]


def test_a_footnotes_mark_is_dropped_and_a_power_is_not(read, make):
    page = [
        *[(72, 700, "Use oil", 10, "code"), (114, 704, "1", 6), (118, 700, " on it all.")],
        *[(72, 670, "It is 4 m", 10, "code"), (126, 674, "2", 6), (130, 670, " in size.")],
        *[(72, 104, "1", 5), (76, 100, "Any oil.", 8)],
    ]
    (text,) = texts(read("a.pdf", make.pdf([page])))
    assert "Use oil on it all." in text
    assert "4 m2 in size." in text


def test_a_sentence_that_crosses_pages_stays_whole_on_the_first(read, make):
    pages = [[(72, 100, FILLER)], [(72, 700, "last nine years. Oil them."), (72, 688, "Rest.")]]
    first, second = read("a.pdf", make.pdf(pages))
    assert (first.page, first.passage) == (1, f"{FILLER} last nine years.")
    assert (second.page, second.passage[:9]) == (2, "Oil them.")


def test_a_corpus_keeps_each_records_id_and_title(read):
    rows = [{"id": 7, "title": "Oil", "text": "Use 5W."}, {"text": ""}, {"text": "Rest \ud800it."}]
    found = read("a.jsonl", "\n\n".join(map(json.dumps, rows)))
    assert [(p.record, p.heading, p.passage) for p in found] == [
        ("7", "Oil", "Use 5W."),
        (None, None, "Rest it."),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "caf\xe9".encode("cp1252"), "not UTF-8"),
        ("a.md", "text".encode("utf-16-le"), "not UTF-8"),
        ("a.html", "<p>caf\xe9".encode("cp1252"), "not UTF-8"),
        ("a.txt.gz", gzip.compress(b"words " * 50)[:-9], "damaged"),
        ("a.txt.gz", gzip.compress(b"a" * 2**21), "larger than the limit of 1 MiB"),
        ("a.pdf", b"%PDF-1.4 and no more", "damaged"),
        ("a.docx", b"PK and no more", "damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0", "locked"),
        ("a.jsonl", b'{"text": "a"}\n{', "line 2 is not JSON"),
        ("a.jsonl", b'{"body": "a"}', 'line 1 is not an object with a "text"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_gives_its_cause(read, monkeypatch, name, content, cause):
    monkeypatch.setattr(files, "MAX_BYTES", 2**20)
    with pytest.raises(UnreadableError, match=cause):
        read(name, content)


def test_a_scan_a_locked_pdf_and_a_swollen_word_file_give_their_causes(read, make, monkeypatch):
    with pytest.raises(UnreadableError, match="scan"):
        read("a.pdf", make.pdf([[]]))
    lock = f"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>"
    with pytest.raises(UnreadableError, match="password"):
        read("a.pdf", make.pdf([[(72, 700, "Secret")]], trailer=lock))
    monkeypatch.setattr(word, "_MAX_XML_BYTES", 2**20)
    with pytest.raises(UnreadableError, match="larger than 1 MiB"):
        read("a.docx", make.docx(paragraph("a" * 2**20)))


@given(st.lists(st.sampled_from(["word ", "End. ", "\n", "x" * 400]), max_size=60).map("".join))
def test_splitting_loses_nothing_and_leaves_no_long_part(text):
    parts = list(split(text))
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert max(map(len, parts)) <= 1300
