import datetime
import io

import openpyxl
import pytest

CLEAN = "Boat,Seats,Hire\nPunt,6,9 pounds\nGig,4,7 pounds\n"
ROWS = ["Boat: Punt; Seats: 6; Hire: 9 pounds", "Boat: Gig; Seats: 4; Hire: 7 pounds"]


def workbook(rows, change=lambda sheet: None):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", ", ", ",,")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", "\n,,\n", ",\n")),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("9 pounds", '"9\npounds"'),
        CLEAN + CLEAN.partition("\n")[0],
    ],
)
def test_a_csv_file_gives_the_same_rows_however_it_was_saved(lines, text):
    assert lines("a.csv", text) == ROWS


def test_titles_and_notes_are_not_taken_for_a_header_or_a_row(lines):
    text = f"Fleet, by size\nPrinted on,3 May\n\n{CLEAN}\nPrices include tax.\n"
    assert lines("a.csv", text) == [
        "Fleet: by size",
        "Printed on: 3 May",
        *ROWS,
        "Prices include tax.",
    ]


def test_a_second_table_has_a_header_of_its_own(lines):
    text = f"{CLEAN}\nWorkshop\nDay,Opens,Shuts\nMonday,9:30,17:00\n"
    assert lines("a.csv", text) == [*ROWS, "Workshop", "Day: Monday; Opens: 9:30; Shuts: 17:00"]


def test_decimal_commas_and_a_stray_quotation_mark_stay_in_their_cells(lines):
    text = 'Part;Price\n"Oar;2,50\nPin;0,75\n'
    assert lines("a.csv", text) == ['Part: "Oar; Price: 2,50', "Part: Pin; Price: 0,75"]


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (2.675, "0.00", "2.68"),
        (50, '0"%"', "50%"),
        (42, "00000", "00042"),
        (True, "General", "TRUE"),
        (datetime.date(2030, 3, 9), "mm-dd-yy", "2030-03-09"),
        (datetime.date(2030, 3, 1), "mmm\\-yy", "Mar-2030"),
        (datetime.datetime(2030, 3, 9, 14, 5), "d/m/yy h:mm", "2030-03-09 14:05"),
        (datetime.time(14, 5), "h:mm AM/PM", "2:05 PM"),
        (datetime.timedelta(hours=37.5), "[h]:mm", "37:30"),
    ],
)
def test_a_cell_is_read_as_it_is_shown(lines, value, number_format, shown):
    data = workbook([["It", value]], lambda s: setattr(s["B1"], "number_format", number_format))
    assert lines("a.xlsx", data) == [f"It: {shown}"]


def test_a_formula_with_no_result_is_named(lines, unread):
    data = workbook([["Punts", 2], ["Oars", "=B1*2"]])
    assert lines("a.xlsx", data) == ["Punts: 2", "Oars"]
    assert "never calculated, from cell B2" in unread("a.xlsx", data)[0]


def test_rows_that_a_filter_hides_are_read(lines):
    def narrow(sheet):
        sheet.auto_filter.ref = "A1:C3"
        sheet.auto_filter.add_filter_column(0, ["Gig"])
        sheet.row_dimensions[2].hidden = True

    assert lines("a.xlsx", workbook([row.split(",") for row in CLEAN.splitlines()], narrow)) == ROWS
