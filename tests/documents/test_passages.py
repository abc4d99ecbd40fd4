import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa_models.documents.passages import split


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
