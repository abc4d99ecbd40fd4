import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa_models.documents.blocks import UnreadableError
from qa_models.documents.formats import tables
from qa_models.documents.formats.grids import Cell


def cells(table):
    """Rows are parted by " / " and cells by "|". A star marks a cell, and ">" or "^" widens it."""
    return [
        [Cell(c.strip("*>^"), 1 + c.count(">"), 1 + c.count("^"), "*" in c) for c in row.split("|")]
        for row in table.split(" / ")
    ]


@pytest.mark.parametrize(
    ("table", "rows"),
    [
        ("*Who|*Where / Ann|Hull", "Who: Ann; Where: Hull"),
        ("Boat|Seats|Hull / Punt|6|wood", "Boat: Punt; Seats: 6; Hull: wood"),
        ("Boat|Price / Punt|free", "Boat: Punt; Price: free"),
        ("Boat|Beam / Punt|1 m / Gig|2 m", "Boat: Punt; Beam: 1 m / Boat: Gig; Beam: 2 m"),
        ("|2029|2030 / Punt|£5|£6", "Punt; 2029: £5; 2030: £6"),
        ("Punt|6|£9 / Gig|4|£7", "Punt | 6 | £9 / Gig | 4 | £7"),
        ("Ann|Cox|Hull / Bo|Bow|York", "Ann | Cox | Hull / Bo | Bow | York"),
        ("Name|Seat|Club / Bo|Bow|York", "Name: Bo; Seat: Bow; Club: York"),
        ("Name|Ann / Phone|555 / Age|40", "Name: Ann / Phone: 555 / Age: 40"),
        ("Role|Boat owner / Town|Hull", "Role: Boat owner / Town: Hull"),
        ("Weight|9 kg / Hull|wood", "Weight: 9 kg / Hull: wood"),
        ("*Name|*Ann / *Role|Cox / *Town|Hull", "Name: Ann / Role: Cox / Town: Hull"),
        (
            "Name:|Ann|Town:|Hull / Age:|40|Club:|Ouse",
            "Name: Ann / Town: Hull / Age: 40 / Club: Ouse",
        ),
        (
            "*Name|Ann|Bo / *Role|Cox|Bow / *Age|40|9",
            "Name: Ann; Role: Cox; Age: 40 / Name: Bo; Role: Bow; Age: 9",
        ),
        (
            "*Day|*Am|*Pm / Mon|shut> / Tue^|9|2 / 8|3",
            "Day: Mon; Am: shut; Pm: shut / Day: Tue; Am: 9; Pm: 2 / Day: Tue; Am: 8; Pm: 3",
        ),
        ("*Boat^|*Hire> / *Hour|*Day / Punt|£9|£30", "Boat: Punt; Hire Hour: £9; Hire Day: £30"),
        ("*Boat|*Hire| / |*Hour|*Day / Punt|£9|£30", "Boat: Punt; Hire Hour: £9; Hire Day: £30"),
        ("Boat|Hire| / |Hour|Day / Punt|£9|£30", "Boat: Punt; Hire Hour: £9; Hire Day: £30"),
        (
            "Fleet>> / Boat|Seats|Hull / Punt|6| / Ask first.>>",
            "Fleet / Hull / Boat: Punt; Seats: 6 / Ask first.",
        ),
        ("*Who|*Age / Ann|40 / *Who|*Age / Bo|9", "Who: Ann; Age: 40 / Who: Bo; Age: 9"),
        ("*Who|*Age / *All|*49 / Bo|9", "Who: All; Age: 49 / Who: Bo; Age: 9"),
    ],
)
def test_each_row_names_its_cells(table, rows):
    assert [row.text for row in tables.rows(cells(table))] == rows.split(" / ")


def test_a_band_across_a_table_stays_with_the_rows_under_it():
    rows = tables.rows(cells("*Boat|*Hire / Summer> / Punt|£9 / Winter> / Punt|£4"))
    assert [(*row.terms, row.text) for row in rows] == [
        ("Summer", "Boat: Punt; Hire: £9"),
        ("Winter", "Boat: Punt; Hire: £4"),
    ]


def test_a_cell_that_covers_millions_of_places_is_refused():
    with pytest.raises(UnreadableError, match="more than 5,000,000 cells"):
        list(tables.rows([[Cell("a", columns=10**9)]]))


TEXTS = st.sampled_from(["", "Name", "Ann", "Bo", "9", "£4", "2030", "Cost:", "It is all over."])
SPANS = st.sampled_from([1, 1, 1, 2, 3])


@given(
    st.lists(st.lists(st.builds(Cell, TEXTS, SPANS, SPANS, st.booleans()), max_size=4), max_size=5)
)
def test_no_cell_is_lost(grid):
    written = " ".join(" ".join([*row.terms, row.text]) for row in tables.rows(grid))
    assert all(cell.text.rstrip(":") in written for row in grid for cell in row)
