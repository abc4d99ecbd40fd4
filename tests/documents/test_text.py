import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qa_models.documents.blocks import Block
from qa_models.documents.formats import text
from qa_models.documents.formats.layout import Typesetting

FILLER = "The housing is made of cast iron, and it stands on four feet of hard rubber that"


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
def test_a_wrapped_path_or_option_is_whole_again(texts, end, start, joined):
    assert texts("a.txt", f"{FILLER} {end}\n{start}") == [f"{FILLER} {joined}"]


def blocks(content):
    return [block.text for block in text.read(content)]


def test_commands_keep_their_lines():
    commands = "pump --start --speed=3 --log=/tmp/pump.log\npump --stop"
    assert blocks(commands) == [commands]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_each_item_of_a_list_is_a_block_with_its_wrapped_lines_joined(end):
    lines = ["Bring:", f"* {FILLER}", "  rubber feet", "    \u2022 Nuts", "* Oil", "Then rest."]
    lines += ["", "1. Open it", f"2) {FILLER}", "go on.", "(b) Shut it"]
    assert blocks(end.join(lines)) == [
        *["Bring:", f"- {FILLER} rubber feet", "  - Nuts", "- Oil", "Then rest."],
        *["1. Open it", f"2) {FILLER} go on.", "(b) Shut it"],
    ]


@pytest.mark.parametrize("start", ["- as it were - last.", "12. They last."])
def test_a_sentence_that_wraps_before_a_dash_or_a_number_is_no_list(start):
    assert blocks(f"{FILLER}\n{start}") == [f"{FILLER} {start}"]


def test_a_numbered_clause_is_a_paragraph_and_no_term():
    clauses = "4.1 The tenant shall pay the\n    rent in advance.\n4.2 The landlord shall mend it."
    assert list(text.read(clauses)) == [
        Block("4.1 The tenant shall pay the rent in advance."),
        Block("4.2 The landlord shall mend it."),
    ]


def test_a_table_of_contents_is_dropped_if_its_headings_follow():
    contents = "Contents\n========\n\n1 Use ...... 1\n2 Care ...... 4\n\nFaults ...... 9"
    found = blocks(f"{contents}\n\nUse\n---\nRun it.\n\n# 2. Care\n\nOil it.")
    assert found == ["Faults: 9", "Use", "Run it.", "2. Care", "Oil it."]


@pytest.mark.parametrize("title", ["Contents", "List of extensions", "Price index"])
def test_values_under_the_title_of_a_listing_are_kept(title):
    values = "Reception ...... 100\nStores ...... 101\nSecurity ...... 199"
    assert blocks(f"{title}\n\n{values}") == [
        title,
        "Reception: 100",
        "Stores: 101",
        "Security: 199",
    ]


@pytest.mark.parametrize(
    "table",
    [
        "Part    Life      Price\nSeal    2 years      $4\nO ring  1 year      $12",
        "Part\tLife\tPrice\nSeal\t2 years\t$4\nO ring\t1 year\t$12",
        "+--+---+\n| Part | Life | Price |\n+====+\n| Seal | 2 years | $4 |\n|O ring|1 year|$12|",
    ],
)
@pytest.mark.parametrize("title", [[], ["Spares"]])
def test_a_tables_rows_have_their_columns_names(table, title):
    assert blocks("\n".join([*title, table])) == [
        *title,
        "Part: Seal; Life: 2 years; Price: $4",
        "Part: O ring; Life: 1 year; Price: $12",
    ]


@pytest.mark.parametrize("between", [" ", "    ", ": ", " . . . . . ", "........"])
def test_each_line_with_a_name_and_a_value_is_a_block(between):
    pairs = [("May 2031", "130"), ("Lost key", "$15.50"), ("Late rent", "2%")]
    assert blocks("\n".join(map(between.join, pairs))) == [": ".join(pair) for pair in pairs]


def test_a_line_of_an_address_is_no_name_and_value():
    assert blocks("Oakfield Hire\nUnit 4\nLeeds") == ["Oakfield Hire\nUnit 4\nLeeds"]


def test_a_log_keeps_its_lines():
    log = "\n".join(f"2031-05-01 10:00:{n:02} the pump was started by a timer" for n in range(60))
    assert blocks(log) == [log]


def test_joining_a_line_never_goes_over_the_lines_before_it(monkeypatch):
    seen, opened = [], Typesetting.opened
    monkeypatch.setattr(Typesetting, "opened", lambda *call: seen.append(call[1]) or opened(*call))
    assert blocks("\n".join([FILLER] * 500)) == [" ".join([FILLER] * 500)]
    assert set(seen) == {FILLER}


@given(st.lists(st.sampled_from(["- ", "1. ", "Oil ", "of ", "a|", "\t", "  ", "\n", "4 ", "x:"])))
@settings(derandomize=True)
def test_no_word_is_lost(parts):
    content = "".join(parts)
    found = " ".join(" ".join([*block.terms, block.text]) for block in text.read(content))
    assert set(re.findall(r"\w+", found)) == set(re.findall(r"\w+", content))
