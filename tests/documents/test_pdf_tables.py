import random
import re
from pathlib import Path

import pytest

from qa_models.documents.formats import pdf

SAVED = Path(__file__).parent / "saved"
EDGES = [60, 190, 350, 430]
TABLE = [
    ["Part", "Use", "Price"],
    ["Seal", "Keeps the water from\nreaching the motor", "$4.50"],
    ["Long hose with a\nbrass coupling", "Fills the tank", "$120.00"],
    ["Plug", "Drains it", "$2.00"],
]
ROWS = [
    "Part: Seal; Use: Keeps the water from reaching the motor; Price: $4.50",
    "Part: Long hose with a brass coupling; Use: Fills the tank; Price: $120.00",
    "Part: Plug; Use: Drains it; Price: $2.00",
]
ORDERS = {
    "cell by cell": lambda row, column, y: (row, column),
    "line by line": lambda row, column, y: (-y, column),
    "column by column": lambda row, column, y: (column, row),
}


def drawn(table, rules="", order="cell by cell", drop=0.0, top=700):
    """Sets prices flush right. `drop` is 0 to set a cell's text at its top, and 1 at its bottom."""
    texts, tops = [], [top]
    for down, row in enumerate(table):
        height = max(cell.count("\n") for cell in row)
        for at, cell in enumerate(row):
            for n, line in enumerate(cell.splitlines(), 1):
                x = EDGES[at + 1] - 4 - 5.56 * (len(line) - 0.5) if "$" in line else EDGES[at] + 4
                y = tops[-1] - 12 * (n + drop * (height - cell.count("\n")))
                texts.append((ORDERS[order](down, at, y), (x, y, line)))
        tops.append(tops[-1] - 12 * height - 17)
    across = tops if "rows" in rules else tops[1:2] if "header" in rules else []
    lines = [f"{EDGES[0]} {y} m {EDGES[-1]} {y} l S" for y in across]
    if "columns" in rules:
        lines += [f"{x} {tops[-1]} 0.5 {top - tops[-1]} re f" for x in EDGES]
    return lines + [text for _, text in sorted(texts, key=lambda pair: pair[0])]


@pytest.fixture
def blocks(make):
    return lambda *pages: [block.text for block in pdf.read(make.pdf(pages))]


@pytest.mark.parametrize("rules", ["", "header", "rows", "rows, columns", "header, columns"])
@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("drop", [0, 0.5, 1])
def test_a_table_reads_the_same_however_it_is_drawn(blocks, rules, order, drop):
    page = [(64, 720, "These are the parts:"), *drawn(TABLE, rules, order, drop)]
    assert blocks([*page, (64, 590, "Tax is extra.")]) == [
        "These are the parts:",
        *ROWS,
        "Tax is extra.",
    ]


@pytest.mark.parametrize("rules", ["", "rows, columns"])
@pytest.mark.parametrize("repeated", [0, 1])
@pytest.mark.parametrize("cut", [1, 2, 3])
def test_a_table_that_runs_over_a_page_keeps_its_header(make, rules, repeated, cut):
    first, second = drawn(TABLE[:cut], rules, top=300), drawn(TABLE[:repeated] + TABLE[cut:], rules)
    found = pdf.read(make.pdf([[*first, (300, 40, "1")], [*second, (300, 40, "2")]]))
    assert [(b.page, b.text) for b in found] == [(1 + (n >= cut), r) for n, r in enumerate(ROWS, 1)]


@pytest.mark.parametrize("rules", ["", "rows, columns"])
def test_a_table_on_the_next_page_keeps_a_header_of_its_own(blocks, rules):
    other = [
        ["Job", "Takes", "Fee"],
        ["Fitting", "An hour", "$9.00"],
        ["Tuning", "A day", "$30.00"],
    ]
    assert blocks(drawn(TABLE, rules), drawn(other, rules)) == [
        *ROWS,
        "Job: Fitting; Takes: An hour; Fee: $9.00",
        "Job: Tuning; Takes: A day; Fee: $30.00",
    ]


def test_an_empty_cell_moves_no_value_to_another_column(blocks):
    table = [["Entry", "Paid in", "Paid out"], ["Rent", "", "$90.00"], ["Wages", "$70.00", ""]]
    assert blocks(drawn(table)) == [
        "Entry: Rent; Paid out: $90.00",
        "Entry: Wages; Paid in: $70.00",
    ]


def test_code_with_comments_in_a_column_is_no_table(blocks):
    lines = [("pump --on", "# Start it"), ("pump --off", "# Stop it")]
    page = [
        part
        for n, (code, note) in enumerate(lines)
        for part in [(72, 700 - 12 * n, code, 10, "code"), (250, 700 - 12 * n, note)]
    ]
    assert blocks(page) == ["pump --on # Start it\npump --off # Stop it"]


@pytest.mark.parametrize("rules", ["", "rows, columns"])
def test_a_table_under_another_keeps_a_header_of_its_own(blocks, rules):
    other = [["Day", "Name", "Shift"], ["Monday", "Omar", "Early"], ["Friday", "Lena", "Late"]]
    assert blocks([*drawn(TABLE, rules), (64, 592, "Staff"), *drawn(other, rules, top=586)]) == [
        *[*ROWS, "Staff"],
        *["Day: Monday; Name: Omar; Shift: Early", "Day: Friday; Name: Lena; Shift: Late"],
    ]


def test_a_title_in_the_middle_names_no_column(blocks):
    assert blocks([(230, 702, "Spares"), *drawn(TABLE)]) == ["Spares", *ROWS]


def test_an_underline_in_a_cell_is_no_border(blocks):
    assert blocks([*drawn(TABLE, "rows, columns"), "192 669 m 300 669 l S"]) == ROWS


def test_the_wide_spaces_of_justified_lines_are_no_table(blocks):
    def line(y, *words):  # Each ends at the same margin, in type of a fixed width.
        gap = (40 - len("".join(words))) * 1000 * 0.6 / max(len(words) - 1, 1)
        shown = f" {-gap} ".join(f"({word})" for word in words)
        return f"BT /code 10 Tf 72 {y} Td [{shown}] TJ ET"

    texts = [
        ["The pump is started by a timer, and then"],
        ["it", "runs", "until", "everything", "downstream"],
        ["is", "full", "again,", "notwithstanding", "the"],
        ["hour of the day or the day of the month."],
    ]
    (found,) = blocks([line(700 - 12 * n, *words) for n, words in enumerate(texts)])
    assert found.split() == " ".join(" ".join(words) for words in texts).split()


@pytest.mark.parametrize("seed", range(4))
def test_no_word_is_lost_wherever_text_and_rules_stand(make, seed):
    rng = random.Random(seed)
    for _ in range(25):
        pages, words = [[], []], set()
        for page in pages:
            places = [(60 + 90 * x, 300 + 14 * y) for x in range(4) for y in range(7)]
            for x, y in sorted(
                rng.sample(places, rng.randint(1, 28)),
                key=rng.choice([lambda p: -p[1], lambda p: p[0], lambda _: rng.random()]),
            ):
                word = rng.choice(["w{}", "W{}", "{}", "${}", "a{} of it all."]).format(
                    1000 + len(words)
                )
                words.add(str(1000 + len(words)))
                page.append((x + rng.choice([0, 0, 20]), y, word, 10, rng.choice(["body", "bold"])))
            for x, y in rng.sample(places, rng.choice([0, 14, 28])):
                page += rng.sample(
                    [
                        f"{x - 4} {y - 3} m {x + 86} {y - 3} l S",
                        f"{x - 4} {y - 3} m {x - 4} {y + 11} l S",
                    ],
                    rng.randint(1, 2),
                )
        found = " ".join(" ".join([*b.terms, b.text]) for b in pdf.read(make.pdf(pages)))
        assert set(re.findall(r"\d{4}", found)) == words


@pytest.mark.parametrize("name", ["prices-ruled.pdf", "prices-unruled.pdf"])
def test_a_price_list_that_libreoffice_saved(name):
    found = [block.text for block in pdf.read((SAVED / name).read_bytes())]
    tools = [
        ("Claw hammer", "each"),
        (
            "Cordless drill with two batteries, a charger and a Carrying Case for site work",
            "per day",
        ),
        ("Ladder", "per week"),
        ("Floor sander", "per day"),
        ("Wallpaper stripper", "per weekend or bank holiday"),
    ]
    assert found[:3] == [
        "Oakfield Hire Prices for 2031",
        "Call 0113 496 0101 for help",
        "Price list",
    ]
    assert found[4:50] == [
        *(
            f"Code: T{100 + n}; Item: {tool}; Unit: {unit}; Price: \xa3{n * 37 % 190 + 2}.50"
            for n, (tool, unit) in enumerate(tools * 9)
        ),
        "All prices include VAT.",
    ]
    assert {
        "Service: Swim; Members Peak: \xa34.00; Members Off-peak: \xa33.00; "
        "Visitors Peak: \xa36.00; Visitors Off-peak: \xa35.00",
        "Branch: North; Service: Laminating; Fee: $3",
        "Branch: South; Service: Faxing; Fee: $4",
        "Role: Key holder; Name: Lena Koch; Duty: Opens the building and sets the alarm at night",
        "Drink: Juice; Large: 3.10",
        "Phone: 0113 496 0000",
    } <= set(found)


@pytest.mark.parametrize("rules", ["", "rows and columns"])
def test_a_shaded_row_is_a_header(blocks, rules):
    table = [["Tree", "Bark", "Leaf"], ["Oak", "ridged", "lobed"], ["Ash", "grey", "paired"]]
    shade = "0.8 g 60 683 370 17 re f 0 g"
    assert blocks([shade, *drawn(table, rules)])[0] == "Tree: Oak; Bark: ridged; Leaf: lobed"
    assert blocks(drawn(table, rules))[0] == "Tree | Bark | Leaf"
