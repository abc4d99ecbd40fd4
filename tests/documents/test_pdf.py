import concurrent.futures
import contextlib
import threading
from pathlib import Path

import pytest

from qa_models.documents.blocks import Unread, UnreadableError
from qa_models.documents.formats import pdf
from qa_models.documents.formats.pdf import drawings

FILLER = "The housing is made of cast iron, and it stands on four feet of hard rubber that"
LEFT = [
    "The shop shuts half an hour",
    "before the galleries. Bags must",
    "be left in the big lockers.",
]
RIGHT = ["Tours start from the atrium", "twice a day. The cafe on the top", "floor serves lunch."]
SCAN = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID a EI Q"


def column(lines, x=72, y=700):
    return [(x, y - 12 * i, text) for i, text in enumerate(lines)]


@pytest.fixture
def blocks(make):
    """Gives the text of each block of a PDF, or the cause for a part that was not read."""

    def blocks(*pages, **entries):
        found = pdf.read(make.pdf(pages, **entries))
        return [part.cause if isinstance(part, Unread) else part.text for part in found]

    return blocks


def test_a_pdfs_values_that_rise_past_its_last_page_are_no_table_of_contents(texts, make):
    rows = ["Oil ...... 50", "Filter ...... 100", "Plug ...... 300"]
    page = [(72, 700 - 12 * i, text) for i, text in enumerate(rows)]
    assert texts("a.pdf", make.pdf([page])) == ["Oil: 50\n\nFilter: 100\n\nPlug: 300"]


def test_a_pdf_says_its_header_once_and_loses_its_contents_and_knows_its_pages(read, make):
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
        (2, "11", None, "Pump manual"),
        (2, "11", "Use", f"Use\n\n{FILLER} Use."),
        (3, "12", "Care", f"Care\n\n{FILLER} Care."),
        (4, "13", "Faults", f"Faults\n\n{FILLER} Faults."),
    ]


def test_the_contents_of_a_box_are_no_table_of_contents(texts, make):
    page = [(72, 700 - 12 * i, text) for i, text in enumerate(["Contents", "Bolts 8", "Feet 4"])]
    assert texts("a.pdf", make.pdf([page])) == ["Contents\nBolts 8\nFeet 4"]


def test_a_pdfs_other_words_settle_a_hyphen_at_a_lines_end(read, make):
    lines = [f"{FILLER} is de-", f"scribed. {FILLER} re-", "cover it. Re-cover it often."]
    (passage,) = read("a.pdf", make.pdf([[(72, 700 - 12 * i, t) for i, t in enumerate(lines)]]))
    assert passage.passage == f"{FILLER} is described. {FILLER} re-cover it. Re-cover it often."


def test_a_pdfs_commands_can_be_pasted(texts, make):
    page = [
        (72, 700, "pump --name=\u2018north well\u2019 --log=\u02dc/pump.log", 10, "code"),
        (72, 688, "pump --stop", 10, "code"),
    ]
    found = texts("a.pdf", make.pdf([page]))
    assert found == ["pump --name='north well' --log=~/pump.log\npump --stop"]


def test_an_underscore_that_was_drawn_as_a_rule_is_read(texts, make):
    page = [(72, 700, "Set PUMP", 10, "code"), (121, 700, "_"), (126, 700, "HOME now", 10, "code")]
    assert texts("a.pdf", make.pdf([page])) == ["Set PUMP_HOME now"]


def test_a_footnotes_mark_is_dropped_and_a_power_is_not(texts, make):
    page = [
        *[(72, 700, "Use oil", 10, "code"), (114, 704, "1", 6), (118, 700, " on it all.")],
        *[(72, 670, "It is 4 m", 10, "code"), (126, 674, "2", 6), (130, 670, " in size.")],
        *[(72, 104, "1", 5), (76, 100, "Any oil.", 8)],
    ]
    (text,) = texts("a.pdf", make.pdf([page]))
    assert "Use oil on it all." in text
    assert "4 m^2 in size." in text


def test_a_sentence_that_crosses_pages_stays_whole_on_the_first(read, make):
    pages = [[(72, 100, FILLER)], [(72, 700, "last nine years. Oil them."), (72, 688, "Rest.")]]
    first, second = read("a.pdf", make.pdf(pages))
    assert (first.page, first.passage) == (1, f"{FILLER} last nine years.")
    assert (second.page, second.passage[:9]) == (2, "Oil them.")


def test_an_abbreviation_ends_no_sentence_that_crosses_pages(read, make):
    pages = [[(72, 100, f"{FILLER} Dr.")], [(72, 700, "Rowe and Mr. Tull chose. Oil them.")]]
    first, _ = read("a.pdf", make.pdf(pages))
    assert first.passage.split()[-6:] == ["Dr.", "Rowe", "and", "Mr.", "Tull", "chose."]


@pytest.mark.parametrize(
    "left",
    [
        ["The ferry leaves the north quay at", "seven each morning."],
        ["The meeting is held in the", "Town Hall on the first of", "March. All of us may vote."],
    ],
)
def test_short_columns_and_those_full_of_names_are_no_table(blocks, left):
    page = sorted(column(left) + column(left, 320), key=lambda line: -line[1])
    assert " ".join(blocks(page)).split() == " ".join(left * 2).split()


def test_an_index_points_to_no_later_page(blocks):
    towns = ["Ashby", "Brent", "Colne", "Derby", "Ely", "Frome"]
    first = column(["Air quality index", *(f"{town} 2" for town in towns)])
    assert "Colne: 2" in blocks(first, [(72, 500, " ".join(towns))])


def test_a_scan_and_a_locked_pdf_give_their_causes(read, make):
    with pytest.raises(UnreadableError, match="scan"):
        read("a.pdf", make.pdf([[]]))
    lock = f"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>"
    with pytest.raises(UnreadableError, match="password"):
        read("a.pdf", make.pdf([[(72, 700, "Secret")]], trailer=lock))


@pytest.mark.parametrize("y", [760, 400, 40])
@pytest.mark.parametrize("totals", [(450, 120, 120), (120, 450, 120, 120, 120), (7, 8, 9)])
def test_a_line_stays_on_each_page_if_other_pages_say_something_else_there(blocks, totals, y):
    found = blocks(
        *([(72, 500, f"Job {n}."), (72, y, f"Total due: {t}")] for n, t in enumerate(totals))
    )
    assert [text for text in found if "Total" in text] == [f"Total due: {t}" for t in totals]


@pytest.mark.parametrize("number", ["{}", "- {} -", "Page {}", "Page {} of 3", "{}/3"])
@pytest.mark.parametrize("apart", [True, False])
def test_a_footer_is_kept_once_without_the_pages_number(blocks, number, apart):
    def footer(own):
        return (
            [(72, 40, "Call 555 0101"), (500, 40, own)]
            if apart
            else [(72, 40, f"Call 555 0101 | {own.strip('- ')}")]
        )

    found = blocks(*([(72, 700, f"Step {n}."), *footer(number.format(n))] for n in (1, 2, 3)))
    assert found == ["Call 555 0101", "Step 1.", "Step 2.", "Step 3."]


@pytest.mark.parametrize("first", [1, 120])
def test_values_at_the_foot_of_two_pages_are_no_page_numbers(blocks, first):
    def page(name, value):
        return [(72, 72, f"Spare {name}"), (200, 72, "9"), (72, 60, name), (200, 60, str(value))]

    found = blocks(page("Bolts", first), page("Feet", first + 1))
    assert found[1::2] == [f"Bolts: {first}", f"Feet: {first + 1}"]


def test_a_header_that_changes_stays_where_it_does(blocks):
    names = ["Acme", "Acme", "Birch"]
    pages = [
        [(72, 760, f"For {name}"), (500, 760, f"Page {n}"), (72, 500, f"Job {n}.")]
        for n, name in enumerate(names, 1)
    ]
    assert blocks(*pages) == ["For Acme", "Job 1.", "Job 2.", "For Birch", "Job 3."]


@pytest.mark.parametrize("title", ["Contents", "List of rooms", "Comfort index"])
@pytest.mark.parametrize("dots", ["", " ....."])
def test_values_that_could_be_pages_are_kept_if_they_point_to_no_heading(blocks, title, dots):
    lines = [title, *(f"{name}{dots} {n}" for n, name in enumerate(["Hall", "Library", "Snug"], 2))]
    others = [[(72, 500, f"{n} like the hall, the library and the snug.")] for n in range(3)]
    assert blocks(column(lines), *others)[:4] == [title, "Hall: 2", "Library: 3", "Snug: 4"]


def test_an_index_is_dropped(blocks):
    parts = ["axle", "bolt", "cable", "drum", "filter", "gasket"]
    pages = [[(72, 500, f"Oil the {part}.")] for part in parts]
    index = column(["Index", *(f"{part}, {n}" for n, part in enumerate(parts, 1))])
    assert blocks(*pages, index) == [f"Oil the {part}." for part in parts]


@pytest.mark.parametrize("shown", [0, 90, 180, 270])
@pytest.mark.parametrize(
    "matrix", ["1 0 0 1 0 0", "0 1 -1 0 750 0", "-1 0 0 -1 612 792", "0 -1 1 0 -150 700"]
)
def test_a_page_reads_the_same_however_it_is_turned(blocks, shown, matrix):
    assert blocks([f"{matrix} cm", *column(LEFT)], page=f"/Rotate {shown}") == [" ".join(LEFT)]


def test_a_watermark_is_kept_once_and_out_of_the_text(blocks):
    mark = "BT /body 40 Tf .7 .7 -.7 .7 100 660 Tm (DRAFT) Tj ET"
    first, second = column(LEFT), column(RIGHT)
    found = blocks([first[0], mark, *first[1:]], [mark, *second])
    assert found == ["DRAFT", " ".join(LEFT), " ".join(RIGHT)]


@pytest.mark.parametrize("by_rows", [False, True])
@pytest.mark.parametrize("count", [2, 3])
def test_columns_are_read_one_after_another(blocks, by_rows, count):
    texts = [LEFT, RIGHT, LEFT][:count]
    page = [line for n, lines in enumerate(texts) for line in column(lines, 40 + 180 * n)]
    (found,) = blocks(sorted(page, key=lambda line: -line[1]) if by_rows else page)
    assert found.split() == " ".join(" ".join(lines) for lines in texts).split()


@pytest.mark.parametrize(
    ("script", "rise", "read"),
    [("6", 4, "10^6"), ("-3", 4, "10^-3"), ("th", 4, "10th"), ("2", -2, "102")],
)
@pytest.mark.parametrize("size", [6, 10])
def test_a_raised_number_is_a_power(blocks, script, rise, read, size):
    line = f"BT /body 10 Tf 72 700 Td (It is 10) Tj /body {size} Tf {rise} Ts ({script}) Tj"
    assert blocks([f"{line} /body 10 Tf 0 Ts ( in all.) Tj ET"]) == [f"It is {read} in all."]


def test_a_form_has_each_value_with_its_label(blocks):
    def field(x, y, entries, width=150):
        return f"<</Type/Annot/Subtype/Widget/Rect[{x} {y - 4} {x + width} {y + 12}]{entries}>>"

    tick = "/FT/Btn/T({0})/V/{1}/AS/{1}/AP<</N<</Yes 1 0 R>>>>".format
    others = [
        field(150, 700, "/FT/Tx/T(a)/V(Cedar Room)"),
        field(150, 640, "/FT/Ch/Ff 131072/T(b)/Opt[[(1)(Tea)][(2)(Lunch)]]/V(2)"),
        field(72, 564, "/FT/Tx/T(c)/V(Ines Varga)"),
        field(72, 500, tick("d", "Yes"), 12),
        field(72, 440, tick("e", "Off"), 12),
        field(72, 380, "/FT/Tx/T(f)/TU(Deposit)/V(85 pounds)"),
        field(72, 320, "/FT/Tx/T(g)/F 2/V(hidden)"),
        field(72, 260, "/FT/Tx/T(h)/Ff 8192/V(password)"),
        "<</Type/Annot/Subtype/FreeText/Rect[150 196 300 212]/Contents(9 May)>>",
    ]
    fields = " ".join(f"{100 + n} 0 R" for n in range(len(others)))
    labels = [(72, 700, "Room: ______________"), (72, 640, "Meal:"), (72, 580, "Booked by")]
    labels += [(90, 500, "Parking"), (90, 440, "Projector"), (72, 200, "Signed on:")]
    form = f"/AcroForm<</Fields[{fields}]>>"
    found = blocks(labels, page=f"/Annots[{fields}]", catalog=form, others=others)
    assert " ".join(found).replace("\n", " ") == (
        "Room: Cedar Room Meal: Lunch Booked by Ines Varga [x] Parking [ ] Projector "
        "Deposit: 85 pounds Signed on: 9 May"
    )


@pytest.mark.parametrize("stamp", [[], [(72, 20, "Scanned by the post room")]])
def test_scanned_pages_are_named(blocks, stamp):
    typed, scan = column(LEFT), [SCAN, *stamp]
    assert blocks(typed, scan)[0].startswith("page 2 is scanned")
    assert blocks(scan, typed, [], scan, scan)[0].startswith("pages 1, 4-5 are scanned")


def test_a_scan_with_the_text_from_ocr_is_read(blocks):
    assert blocks([SCAN, "3 Tr", *column([FILLER] * 8)]) == [" ".join([FILLER] * 8)]


def test_a_damaged_page_is_named_and_the_others_are_read(make):
    data = make.pdf([column(LEFT), []]).replace(b"5 0 R]", b"77 0 R]")
    unread, block = pdf.read(data)
    assert (unread, block.text) == (Unread("page 2 is damaged"), " ".join(LEFT))


def test_a_page_in_a_font_with_no_known_letters_is_named(make):
    glyphs = f"BT /code 10 Tf 72 700 Td <{'01030405060708' * 9}> Tj ET"
    unread, *_ = pdf.read(make.pdf([column(LEFT), [glyphs]]))
    assert unread == Unread("page 2 is in a font with no known letters")


def test_a_list_that_runs_over_a_page_stays_whole(read, make):
    first = [(72, 112, "Bring these:"), (72, 100, "\u2022"), (90, 100, FILLER), (72, 40, "Call us")]
    second = [
        (90, 700, "last for years."),
        (72, 688, "\u2022"),
        (90, 688, "Oil"),
        (72, 40, "Call us"),
    ]
    (passage,) = read("a.pdf", make.pdf([first, second]))
    assert passage.passage.endswith(f"Bring these:\n\n- {FILLER} last for years.\n\n- Oil")


def test_a_word_processors_hyphen_at_a_lines_end_is_the_words_own(blocks):
    page = column([f"{FILLER} is rust-", "free."])
    info = {"trailer": "/Info 100 0 R", "others": ["<</Producer(LibreOffice 7.4)>>"]}
    assert blocks(page, **info) == [f"{FILLER} is rust-free."]


def test_two_threads_are_never_in_pdfium_at_once(blocks, monkeypatch):
    meeting, met, draw = threading.Barrier(2), [], drawings.read

    def wait(*arguments):
        with contextlib.suppress(threading.BrokenBarrierError):
            met.append(meeting.wait(0.3))
        return draw(*arguments)

    monkeypatch.setattr(drawings, "read", wait)
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        assert list(pool.map(blocks, [column(LEFT)] * 2)) == [[" ".join(LEFT)]] * 2
    assert not met


def test_terms_that_libreoffice_saved():
    found = list(pdf.read((Path(__file__).parent / "saved" / "terms.pdf").read_bytes()))
    long = (
        "The hire desk is open on every working day, and all of the tools that leave it are tested "
        "before they go. Customers who bring a tool back late pay for each further day at the rate "
        "that is shown below."
    )
    assert [("#" if block.level else "") + block.text for block in found] == [
        *["#Tenancy terms", "#1. Rent", "1.1 The tenant shall pay monthly."],
        *[f"1.2 The tenant shall note this. {long}", "1.3 The landlord shall mend the roof."],
        *["#Moving in", "Bring these:", "- Passport", f"- {long}", "- Two references"],
        "  - From an employer",
        "The fee is 55 pounds for 10^6 cycles in 4 m^2 from the 1st of May, with CO2 alarms.",
        *[long, long, long, "To leave, do this:", "1. Give notice", f"2. {long}"],
        *["3. Clean the flat", f"4. {long}", "5. Read the meters", "6. Lock up", f"7. {long}"],
        *["8. Return the keys", "#Charges", "Lost key: \xa315", "Late rent: \xa325"],
        *["#Hours", "Monday: 9 to 5", "Tuesday: 9 to 1", "Saturday: Closed"],
        *[text for n in range(7) for text in (f"#News {n}", long)],  # These are in two columns.
        *[
            "Branch: North; Service: Printing; Fee: $1",
            "Branch: North; Service: Laminating; Fee: $3",
        ],
        *["Branch: North; Service: Binding; Fee: $6", long],
    ]
