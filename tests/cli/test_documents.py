import csv
import json
from pathlib import Path

import pytest

import qa_models
from tests.documents.conftest import NumberReader, docx, pdf

FLAGS = "--documents=manuals", "--search=words", "--index_dir=indexes"
FILTER = "--question=When is the filter changed?"


@pytest.fixture(autouse=True)
def manuals(command, monkeypatch):
    """Writes two manuals, and lists the names of the models that are loaded."""
    Path("manuals").mkdir()
    Path("manuals/pump.md").write_text("# Care\nThe filter is changed after 90 days.")
    Path("manuals/oven.pdf").write_bytes(pdf([[], [(72, 700, "The light is changed at 3 years.")]]))
    names = []
    monkeypatch.setattr(qa_models, "load", lambda name, **_: names.append(name) or NumberReader())
    return names


def test_ask_shows_the_place_and_the_marked_passage_and_uses_careful(command, manuals):
    first, *rest = command("ask", *FLAGS, FILTER).out.splitlines()
    assert first.startswith("90  (score ")
    assert rest == ["  pump.md, Care", "    Care", "", "    The filter is changed after [90] days."]
    assert manuals == ["careful"]


def test_ask_gives_the_place_in_json_for_each_typed_question(command):
    out = command("ask", *FLAGS, "--json", stdin=b"When is the light changed?\nXylophones?").out
    found, none = map(json.loads, out.splitlines())
    (answer,) = found["answers"]
    assert (answer["source"], answer["page"], answer["heading"]) == ("oven.pdf", 2, None)
    assert answer["passage"][answer["start"] : answer["end"]] == "3"
    assert none == {"answers": [], "best_guess": None, "passages": []}


def test_ask_shows_the_best_passages_when_it_abstains(command):
    out = command("ask", *FLAGS, "--question=Which planet gives Jupiter light?").out
    assert out.startswith("No answer found.\n")
    assert out.endswith("  oven.pdf, page 2\n    The light is changed at 3 years.\n")


@pytest.mark.parametrize(
    "patterns", [["--exclude=*.md"], ["--include=oven.*,*.PDF", "--include=*.pdf"]]
)
def test_patterns_leave_files_out(command, patterns):
    assert "pump.md" not in (out := command("ask", *FLAGS, FILTER, *patterns).out)
    assert "oven.pdf" in out


def test_flags_that_do_not_go_together_are_refused(command):
    command("ask", *FLAGS, FILTER, "--context=Text.").assert_refused("not both")
    command("ask", FILTER, "--context=Text.", "--search=words").assert_refused("--documents")
    command("ask", FILTER, "--documents=missing").assert_refused("no folder or file")


def test_a_context_file_may_be_pdf_or_word(command):
    Path("a.docx").write_bytes(docx("<w:p><w:r><w:t>The filter is changed at 7.</w:t></w:r></w:p>"))
    Path("scan.pdf").write_bytes(pdf([[]]))
    assert "changed at [7]." in command("ask", FILTER, "--context_file=a.docx").out
    assert "[3] years" in command("ask", FILTER, "--context_file=manuals/oven.pdf").out
    command("ask", FILTER, "--context_file=scan.pdf").assert_refused("scan.pdf", "no text")


def test_predict_needs_no_context_and_writes_each_answers_place(command):
    Path("in.csv").write_text("question\nWhen is the light changed?\nXylophones?\n")
    assert command("predict", *FLAGS, "--input=in.csv", "--output=out.csv").status == 0
    rows = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert [(row["prediction"], row["source"], row["page"]) for row in rows] == [
        ("3", "oven.pdf", "2"),
        ("", "", ""),
    ]


def test_evaluate_tells_the_searchs_misses_from_the_readers(command):
    rows = [
        {"question": "When is the filter changed?", "answer": "90"},
        {"question": "What is changed at 3 years?", "answer": "light"},
        {"question": "Xylophones?", "answer": "90"},
        {"question": "Filter life?", "answer": "90", "context": "In another text it is 90 hours."},
    ]
    Path("in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    result = json.loads(command("evaluate", *FLAGS, "--input=in.jsonl", "--json").out)
    assert (result["exact_match"], result["retrieved"]) == (50, 50)
    by_rank = result["breakdowns"]["right_passage_rank"]
    assert {rank: part["questions"] for rank, part in by_rank.items()} == {
        "1": 2,
        "not retrieved": 2,
    }
    assert "retrieved" in command("evaluate", *FLAGS, "--input=in.jsonl").out.splitlines()[0]


@pytest.mark.parametrize("start", ["predict --output", "evaluate --wrong_file"])
@pytest.mark.parametrize(
    ("documents", "output"),
    [
        ("manuals/corpus.jsonl", "manuals/corpus.jsonl"),
        ("manuals", "manuals/corpus.jsonl"),
        ("manuals", "manuals/absent/../corpus.jsonl"),
        ("manuals", "link.jsonl"),
        ("linked", "manuals/corpus.jsonl"),
        (".", "linked/corpus.jsonl"),
    ],
)
def test_no_output_replaces_a_document(command, start, documents, output):
    Path("in.csv").write_text("question,answer\nWhen is the light changed?,4\n")
    Path("manuals/corpus.jsonl").write_text(corpus := '{"text": "The light lasts 3 years."}')
    Path("link.jsonl").symlink_to("manuals/corpus.jsonl")
    Path("linked").symlink_to("manuals")
    result = command(*f"{start}={output}".split(), f"--documents={documents}", "--input=in.csv")
    result.assert_refused(f"Cannot write {output}")
    assert Path("manuals/corpus.jsonl").read_text() == corpus


def test_an_output_may_be_put_among_the_documents(command):
    Path("in.csv").write_text("question\nWhen is the light changed?\n")
    Path("manuals/out.json").write_text("earlier")
    command("predict", *FLAGS, "--input=in.csv", "--output=manuals/out.json")
    assert json.loads(Path("manuals/out.json").read_text()) == {"1": "3"}
    result = command("predict", *FLAGS, "--input=in.csv", "--output=manuals/out.jsonl")
    assert result.status == 0
    assert "out.jsonl will be read as one of the documents" in result.err
