import pytest

from qa_models.documents.blocks import UnreadableError

FILLER = "The housing is made of cast iron, and it stands on four feet of hard rubber that"


def test_a_pdfs_values_that_rise_past_its_last_page_are_no_table_of_contents(texts, make):
    rows = ["Oil ...... 50", "Filter ...... 100", "Plug ...... 300"]
    page = [(72, 700 - 12 * i, text) for i, text in enumerate(rows)]
    assert texts("a.pdf", make.pdf([page])) == ["\n".join(rows)]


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
    assert "4 m2 in size." in text


def test_a_sentence_that_crosses_pages_stays_whole_on_the_first(read, make):
    pages = [[(72, 100, FILLER)], [(72, 700, "last nine years. Oil them."), (72, 688, "Rest.")]]
    first, second = read("a.pdf", make.pdf(pages))
    assert (first.page, first.passage) == (1, f"{FILLER} last nine years.")
    assert (second.page, second.passage[:9]) == (2, "Oil them.")


def test_a_scan_and_a_locked_pdf_give_their_causes(read, make):
    with pytest.raises(UnreadableError, match="scan"):
        read("a.pdf", make.pdf([[]]))
    lock = f"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>"
    with pytest.raises(UnreadableError, match="password"):
        read("a.pdf", make.pdf([[(72, 700, "Secret")]], trailer=lock))
