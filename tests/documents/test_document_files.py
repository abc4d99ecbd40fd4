import gzip
import json
import tracemalloc
from unittest import mock

import pytest

from qa_models.documents import files
from qa_models.documents.blocks import UnreadableError
from qa_models.documents.formats import rst


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Care\n====\n\nThe filter of this pump is changed after\nninety days.\n"),
        (
            "README",
            "\ufeffCare\r\n----\r\nThe \ufb01lter of this pump is changed after ninety days.",
        ),
        (
            "a.md",
            "---\ntags: x\n---\n# Care\nThe *filter* of this pump is changed after\nninety days.",
        ),
        (
            "a.RST",
            "Care\n====\n\nThe :term:`filter <f>` of this pump is changed after ninety days.",
        ),
        ("a.htm", "<h2>Care</h2>The fil&shy;ter of <b>this</b> pump is changed after ninety days."),
    ],
)
@pytest.mark.parametrize("packed", [False, True])
def test_every_format_gives_the_same_passage(read, name, content, packed):
    (passage,) = (
        read(f"{name}.gz", gzip.compress(content.encode())) if packed else read(name, content)
    )
    assert passage.passage == "Care\n\nThe filter of this pump is changed after ninety days."
    assert passage.heading == "Care"


def test_a_corpus_keeps_each_records_id_and_title(read):
    rows = [{"id": 7, "title": "Oil", "text": "Use 5W."}, {"text": ""}, {"text": "Rest \ud800it."}]
    found = read("a.jsonl", "\n\n".join(map(json.dumps, rows)))
    assert [(p.record, p.heading, p.passage) for p in found] == [
        ("7", "Oil", "Use 5W."),
        (None, None, "Rest it."),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "\u65e5\u672c\u8a9e\u3001\u3067\u3059".encode("shift_jis"), "not UTF-8"),
        ("a.xls", b"\xd0\xcf\x11\xe0\0\0", r"its kind \(.xls\) are not read"),
        ("a.RTF", b"{\\rtf1 Text}", r"its kind \(.rtf\) are not read"),
        *((f"a.{kind}", b"PK and no more", "damaged") for kind in ("xlsx", "pptx", "odt")),
        *((f"a.{kind}", b"\xd0\xcf\x11\xe0", "locked") for kind in ("xlsx", "pptx")),
        ("a.md", "text".encode("utf-16-le"), "not UTF-8"),
        ("a.html", b"<div>" * 2001, "nested more than 2,000 deep"),
        ("a.html", b"<ul><li><table><td>" * 51, "nested more than 100 deep"),
        ("a.txt.gz", gzip.compress(b"words " * 50)[:-9], "damaged"),
        ("a.txt.gz", gzip.compress(b"a" * 2**21), "larger than the limit of 1 MiB"),
        ("a.pdf", b"%PDF-1.4 and no more", "damaged"),
        ("a.docx", b"PK and no more", "damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0", "locked"),
        ("a.jsonl", b'{"text": "a"}\n{', "line 2 is not JSON"),
        ("a.jsonl", b'{"body": "a"}', 'line 1 is not an object with a "text"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_gives_its_cause(read, monkeypatch, name, content, cause):
    monkeypatch.setattr(files, "MAX_BYTES", 2**20)
    with pytest.raises(UnreadableError, match=cause):
        read(name, content)


def test_a_library_that_runs_out_of_stack_costs_only_its_file(read, monkeypatch):
    # Really to reach the limit would fail any finalizer that happened to run there.
    monkeypatch.setattr(rst.core, "publish_parts", mock.Mock(side_effect=RecursionError))
    with pytest.raises(UnreadableError, match="nested too deeply"):
        read("a.rst", "Row.")


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.rst", "a.html", "a.csv", "a.log"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_a_file_is_read_as_windows_saves_it(texts, name, encoding):
    text = "Soup at the caf\xe9 costs \xa34.50 \u2013 or \u20ac5 on Sundays."
    assert texts(name, text.encode(encoding)) == [text]


@pytest.mark.parametrize(
    "text", ["Price\n\xa39.50", "Use Punt\u2122 and its oars.", "\u2514\u2500 root"]
)
def test_utf_8_is_never_taken_for_windows_1252(texts, text):
    assert texts("a.txt", text) == [text]


def test_a_small_file_takes_little_memory(texts):
    texts("a.txt", "This loads the format.")
    tracemalloc.start()
    texts("a.txt", "Small.")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**22
