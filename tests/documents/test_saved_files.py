"""Files that LibreOffice saved."""

from pathlib import Path

import pytest

SAVED = Path(__file__).with_name("saved")
HIRE = ["Boat: Canoe; Hire Hour: £6; Hire Day: £30", "Boat: Punt; Hire Hour: £9; Hire Day: £30"]


def saved(name):
    return name, (SAVED / name).read_bytes()


@pytest.mark.parametrize("name", ["club.docx", "club.odt"])
def test_a_text_is_read_as_it_is_printed(lines, unread, name):
    """It also has hidden, struck and deleted words, a comment, and a footer with page numbers."""
    assert lines(*saved(name)) == [
        "1. Fees",
        "The fee is 55 pounds.",
        "The lake is open from 1 April, and holds 10^6 litres.",
        *HIRE,
        "Children pay half.",
        "2. Launching",
        "Do this:",
        "1. Sign the book.",
        "2. Take these:",
        "  (a) a paddle",
        "  (b) a whistle",
        "Then, at the water:",
        "3. Untie the boat.",
        "Limits",
        "- No dogs",
        "The load is (a+b)/2 at most.",
        "The warden is Odile.",
        "Review due in June 2031",
    ]
    assert unread(*saved(name)) == []


def test_a_workbook_is_read_as_it_is_shown(lines, unread):
    assert lines(*saved("club.xlsx")) == [
        *["Hire", *HIRE, "Repairs", "Repairs in 2030"],
        "Boat: Canoe; Cost: £1,250.50; Share: 33%; Due: 9 March 2030",
        "Boat: Punt; Cost: £2,501.00",
        *["Workshop", "Day: Monday; Opens: 09:30"],
    ]
    assert unread(*saved("club.xlsx")) == [
        'sheet "Repairs" has hidden rows or columns, from cell E3',
        'sheet "Wages" is hidden',
    ]


def test_slides_are_read_from_the_top_with_their_notes(read, lines):
    assert lines(*saved("club.pptx")) == [
        *["Launching", "1. Sign the book.", "  - Use ink.", "2. Untie the boat."],
        *["The fee is 55 pounds.", "The warden is Odile.", "Hire", *HIRE],
    ]
    hidden, *shown = read(*saved("club.pptx"))
    assert hidden.cause == "slide 2 is hidden"
    assert [(passage.page, passage.heading) for passage in shown] == [(1, "Launching"), (3, "Hire")]
