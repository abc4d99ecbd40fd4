import csv
import json
from pathlib import Path

import pytest

import qa_models
from qa_models.answer import FoundAnswer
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
    rows = read_csv("out.csv")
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


@pytest.fixture
def offices():
    for name, hour in ("leeds", 8), ("york", 10):
        Path("manuals", name).mkdir()
        Path("manuals", name, "office.md").write_text(f"The office opens at {hour} daily.")


def read_csv(name):
    return list(csv.DictReader(Path(name).read_text("utf-8-sig").splitlines()))


def test_ask_can_be_limited_to_a_folder(command, offices):
    flags = "ask", *FLAGS, "--question=When does the office open?"
    assert command(*flags, "--source=york/").out.startswith("10  (score")
    assert "york" not in command(*flags, "--source=leeds/office.md").out
    assert "'hull' names no file" in command(*flags, "--source=hull").err
    command("ask", FILTER, "--context=Text.", "--source=york").assert_refused("--documents")


def test_the_source_column_limits_each_question(command, offices):
    rows = ["Question,Source,answer", "Office opens?,york,10", "Office opens?, leeds ,8"]
    Path("in.csv").write_text("\n".join([*rows, "When is the light changed?,,3"]))
    predicted = json.loads(command("predict", *FLAGS, "--input=in.csv").out)
    assert predicted == {"1": "10", "2": "8", "3": "3"}
    result = json.loads(command("evaluate", *FLAGS, "--input=in.csv", "--json").out)
    assert result["exact_match"] == 100
    assert list(result["breakdowns"]["right_passage_rank"]) == ["1"]


def test_a_source_that_is_not_indexed_is_an_error_only_with_documents(command):
    Path("in.csv").write_text("id,question,context,source\nq7,When?,At 4.,Wikipedia\n")
    result = command("predict", *FLAGS, "--input=in.csv")
    assert (result.status, result.out) == (1, "")
    assert "Question 'q7': The source 'Wikipedia' names no file" in result.err
    assert json.loads(command("predict", "--input=in.csv", "--min_score=0").out) == {"q7": "4"}


def test_each_file_gets_a_row_and_each_question_a_column(command):
    Path("manuals/torn.pdf").write_bytes(b"%PDF-1.4")
    Path("manuals/fields.txt").write_text("What is changed, and when?\n\n2 xylophones\n")
    flags = "predict", *FLAGS, "--input=manuals/fields.txt", "--each_file", "--min_score=0"
    assert command(*flags, "--output=out.csv").status == 0
    rows, asked = read_csv("out.csv"), ["What is changed, and when?", "2 xylophones"]
    headings = [f"{one}{part}" for one in asked for part in ("", " (score)", " (page)")]
    assert list(rows[0]) == ["source", *headings, "not read"]
    assert [[row[key] for key in ("source", asked[0], headings[2], asked[1])] for row in rows] == [
        ["oven.pdf", "3", "2", ""],
        ["pump.md", "90", "", ""],
        ["torn.pdf", "", "", ""],
    ]
    assert [(bool(row[headings[1]]), bool(row["not read"])) for row in rows] == [
        *[(True, False)] * 2,
        (False, True),
    ]
    assert json.loads(command(*flags).out)["pump.md"] == {asked[0]: "90", asked[1]: ""}


def test_each_file_needs_documents_and_no_source_column(command):
    Path("in.csv").write_text("question,source\nWhen?,pump.md\n")
    command("predict", "--input=in.csv", "--each_file").assert_refused("goes with --documents")
    command("predict", *FLAGS, "--input=in.csv", "--each_file").assert_refused("name a source")


def found(text, score, source, passage="Leave is 25 days, or 30 days:\n- ask\n- book", kind=None):
    start = passage.index(text)
    place = {"passage": passage, "source": source, "heading": "Leave"}
    return FoundAnswer(text, score, start, start + len(text), kind=kind, **place)


def test_a_passage_is_shown_once_with_all_its_answers(command, monkeypatch):
    texts = {"30 days": "phrase", "- ask\n- book": "list", "days:": "phrase"}
    ranked = [found(text, 0.25, "a.md", kind=kind) for text, kind in texts.items()]
    monkeypatch.setattr(qa_models.Documents, "rank", lambda *_: ranked)
    assert command("ask", *FLAGS, FILTER, "--top_k=3", "--min_score=0").out.splitlines() == [
        *("30 days  (score 0.250)", "- ask", "- book", "  (score 0.250)", "days:  (score 0.250)"),
        *("  a.md, Leave", "    Leave is 25 days, or [30 days]:", "    [- ask - book]"),
    ]


@pytest.mark.parametrize(
    ("score", "source", "shown"), [(0.4, "b.md", True), (0.2, "b.md", False), (0.4, "a.md", False)]
)
def test_a_near_answer_from_another_document_is_shown_too(
    command, monkeypatch, score, source, shown
):
    ranked = [found("25 days", 0.5, "a.md"), found("30 days", score, source)]
    monkeypatch.setattr(qa_models.Documents, "rank", lambda *_: ranked)
    flags = "ask", *FLAGS, FILTER, "--min_score=0.1"
    rival = "answers differently:\n30 days  (score 0.400)\n  b.md, Leave\n"
    assert (rival in (out := command(*flags).out), "[30 days]" in out) == (shown, shown)
    result = json.loads(command(*flags, "--json").out)
    assert (len(result["answers"]), len(result["rivals"])) == (1, shown)


def test_an_exclude_is_taken_as_typed_and_must_fit(command):
    Path("manuals/pump.md").rename("manuals/Smith, J.md")
    assert "Smith" not in command("ask", *FLAGS, FILTER, "--exclude=manuals/Smith, J.md").out
    for idle in ("--exclude=manuals/private", "--exclude="):
        command("ask", *FLAGS, FILTER, idle).assert_refused("fits nothing")
