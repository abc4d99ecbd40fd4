import pytest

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


def test_text_keeps_the_lines_of_lists_and_commands(texts):
    text = f"- {FILLER}\n- {FILLER}\n\npump --start --speed=3 --log=/tmp/pump.log\npump --stop"
    assert texts("a.txt", text) == [text]


def test_text_loses_a_table_of_contents_but_not_a_table_of_values(texts):
    contents = "Contents\n========\n\nUse ...... 1\nCare ...... 4\n\nFaults ...... 9"
    values = "Stop the pump first.\n\nOil ...... 50\nFilter ...... 100\nPlug ...... 300"
    assert texts("a.txt", f"{contents}\n\n{values}") == [values]
