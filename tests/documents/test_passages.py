import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa_models.documents.blocks import Block
from qa_models.documents.passages import pack, split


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
def test_each_definition_is_a_passage_with_its_term(texts, name, content):
    assert texts(name, content) == ["-q, --quiet\nSay less.", "-v\nSay more.", "Done."]


def test_every_part_of_a_long_definition_has_its_term(texts):
    found = texts("a.html", f"<dl><dt>--deep<dd>{'It goes on. ' * 300}</dl>")
    assert len(found) > 2
    assert all(text.startswith("--deep\nIt goes") and text.endswith("on.") for text in found)


@given(st.lists(st.sampled_from(["word ", "End. ", "\n", "x" * 400]), max_size=60).map("".join))
def test_splitting_loses_nothing_and_leaves_no_long_part(text):
    parts = list(split(text))
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert max(map(len, parts)) <= 1300


def items(count, marker="-"):
    return [f"{marker} Item {number} {'is kept dry and ' * 5}clean." for number in range(count)]


@pytest.mark.parametrize("marker", ["-", "3.", "(b)", "iv)", "2.1", "\u2022", "Step 2:"])
def test_a_list_stays_whole_with_the_sentence_that_leads_into_it(marker):
    listed = ["Bring these.", *items(10, marker), "  Its second paragraph.", *items(10, marker)]
    found = [p.passage for p in pack(map(Block, ["It rains. " * 60, *listed, "Then leave."]))]
    assert found[1:] == ["\n\n".join(listed), "Then leave."]


def test_a_long_paragraph_gives_its_last_sentence_to_the_list():
    found = [p.passage for p in pack(map(Block, ["It rains. " * 90 + "Bring these:", *items(20)]))]
    assert found[-1] == "\n\n".join(["Bring these:", *items(20)])
    assert " ".join(found).count("It rains.") == 90


def test_a_longer_list_is_cut_between_its_outermost_items():
    listed = [text for item in items(30, "1.") for text in (item, *items(2, "  -"))]
    found = [p.passage for p in pack(map(Block, listed))]
    assert "\n\n".join(found) == "\n\n".join(listed)
    assert all(text.startswith("1. ") and len(text) <= 2500 for text in found)
