"""What `predict` and `evaluate` write, and what they never write over."""

import csv
import datetime
import json
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from openpyxl.utils.escape import unescape

pytestmark = pytest.mark.usefixtures("loads")

# The fake reader answers with the longest word, and scores it 0.5.
TABLE = """code,question,context,score,note,note
007,Où?,À São_Bernardo,high,a,b
008,,No question,low,c,d
009,Who?,Ann,low,e,f,one too many
"""
HEADINGS = ["code", "question", "context", "input_score", "note", "note (column 6)", "column 7"]
ADDED = ["prediction", "score", "start", "end", "kind", "heading"]


def read_back(name):
    """Returns each row as a dict of text, read by a library that knows nothing of the writer."""
    if name.endswith(".jsonl"):
        rows = list(map(json.loads, Path(name).read_text().splitlines()))
    elif name.endswith(".xlsx"):
        headings, *cells = openpyxl.load_workbook(name).active.values
        rows = [dict(zip(headings, row, strict=True)) for row in cells]
    else:
        with Path(name).open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file, delimiter="," if name.endswith("csv") else "\t"))
    return [{key: "" if cell is None else str(cell) for key, cell in row.items()} for row in rows]


def write_questions(*records):
    Path("in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx", "out.jsonl"])
def test_a_table_has_every_row_with_its_own_columns_and_then_the_answer(command, name):
    Path("in.csv").write_text(TABLE, encoding="utf-8")
    assert command("predict", "--input=in.csv", f"--output={name}").status == 0
    rows = read_back(name)
    answered = "São_Bernardo", "0.5", "2", "14", "", ""
    assert list(rows[2]) == HEADINGS + ADDED
    assert [[row.get(heading, "") for heading in HEADINGS + ADDED] for row in rows] == [
        ["007", "Où?", "À São_Bernardo", "high", "a", "b", "", *answered],
        ["008", "", "No question", "low", "c", "d", *[""] * 7],
        ["009", "Who?", "Ann", "low", "e", "f", "one too many", *[""] * 6],
    ]


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx", "out.jsonl"])
def test_score_reads_the_tables_that_predict_writes(command, name):
    asked = {"question": "Which?", "context": "Use --verbose"}
    write_questions(asked | {"id": "-a", "answer": "--verbose"}, asked | {"answer": "Use"})
    command("predict", "--input=in.jsonl", f"--output={name}")
    result = command("score", "--gold=in.jsonl", f"--predictions={name}")
    assert (json.loads(result.out)["exact_match"], result.err) == (50, "")


FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "--verbose"]


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
def test_no_cell_of_a_text_table_is_a_formula_and_excel_is_told_that_it_is_utf_8(command, name):
    write_questions(*({"question": "Q", "context": text, "=x": "-1.5"} for text in FORMULAS))
    command("predict", "--input=in.jsonl", f"--output={name}")
    assert [(row["context"], row["prediction"], row["'=x"]) for row in read_back(name)] == [
        (f"'{text}", f"'{text.strip()}", "-1.5") for text in FORMULAS
    ]
    assert Path(name).read_bytes().startswith(b"\xef\xbb\xbf")


def test_text_stays_text_in_a_workbook_whatever_it_holds(command):
    texts = [*FORMULAS, "#N/A", "007", "a\x0cb\r\n\ud800", "_x0041_", "<r>a</r>"]
    write_questions(*({"question": "Q", "context": text} for text in texts))
    command("predict", "--input=in.jsonl", "--output=out.xlsx")
    cells = openpyxl.load_workbook("out.xlsx").active["B"][1:]
    assert [(unescape(cell.value), cell.data_type) for cell in cells] == [(t, "s") for t in texts]


def test_numbers_dates_and_nested_values_keep_their_types(command):
    own = '"big": 12345678901234567890, "price": 1.50, "n": 3, "tags": [1, {"a": null}]'
    Path("in.jsonl").write_text(f'{{"question": "Q", "context": "C", {own}}}')
    command("predict", "--input=in.jsonl", "--output=out.jsonl")
    assert own in Path("out.jsonl").read_text()
    command("predict", "--input=in.jsonl", "--output=out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    row = [cell.value for cell in book.active[2]]
    assert row[2:] == [
        "12345678901234567890",
        "1.50",
        3,
        '[1, {"a": null}]',
        "C",
        0.5,
        0,
        1,
        None,
        None,
    ]

    book.active["C2"], book.active["D2"] = datetime.datetime(1932, 5, 3), 0.5
    book.active["D2"].number_format = "0%"
    book.save("in.xlsx")
    command("predict", "--input=in.xlsx", "--output=out.xlsx")
    date, share = openpyxl.load_workbook("out.xlsx").active[2][2:4]
    assert (date.value.year, share.value, share.number_format) == (1932, 0.5, "0%")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *((f"out.{suffix}", "not among the formats") for suffix in ("parquet", "csv.gz", "XLS")),
        ("out.xlsx", "limit of 32,767 characters"),
        ("read-only.json", "read-only"),
        ("run/config.json", "belongs to a model"),
        ("run/model.keras", "belongs to a model"),
        ("link.json", "belongs to a model"),
        ("absent/../run/config.json", "belongs to a model"),
        ("absent/../in.jsonl", "it is the input"),
        ("report.docx", "it is a document"),
    ],
)
def test_an_output_that_would_mislead_or_destroy_is_refused_before_any_work(
    command, loads, name, cause
):
    write_questions({"question": "Q", "context": "word " * 7_000})
    Path("run").mkdir()
    kept = [
        Path("read-only.json"),
        Path("run/config.json"),
        Path("run/model.keras"),
        Path("report.docx"),
    ]
    for path in kept:
        path.write_text("kept")
    kept[0].chmod(0o444)
    Path("link.json").symlink_to("run/config.json")
    command("predict", "--input=in.jsonl", f"--output={name}").assert_refused(name, cause)
    assert (loads, {path.read_text() for path in kept}) == ([], {"kept"})


def test_predictions_may_be_kept_in_a_run_folder(command):
    write_questions({"question": "Q", "context": "C"})
    Path("model.keras").touch()
    Path("predictions.json").write_text("earlier")
    command("predict", "--input=in.jsonl", "--output=predictions.json")
    assert json.loads(Path("predictions.json").read_text()) == {"1": "C"}


def test_wrong_answers_follow_the_extension_too(command):
    write_questions({"question": "Q", "context": "Ann sang", "answer": "Ann"})
    command("evaluate", "--input=in.jsonl", "--wrong_file=wrong.csv")
    (row,) = read_back("wrong.csv")
    assert (row["answers"], row["prediction"]) == ('["Ann"]', "sang")


@pytest.mark.parametrize("name", ["/dev/stdout", "job.log", "/dev/fd/{}"])
def test_an_output_that_is_a_log_is_added_to(tmp_path, monkeypatch, name):
    script = """
import sys, qa_models
from qa_models.cli.main import main
from tests.fakes import FakeReader
qa_models.load = lambda *_, **__: FakeReader()
sys.exit(main())
"""
    monkeypatch.chdir(tmp_path)
    write_questions({"question": "Q", "context": "Ann sang", "answer": "Ann"})
    Path("job.log").write_text("earlier\n")
    with Path("job.log").open("a") as log:
        flags = ["--input=in.jsonl", f"--wrong_file={name.format(log.fileno())}"]
        subprocess.run(
            [sys.executable, "-c", script, "evaluate", *flags],
            stdout=subprocess.DEVNULL if "fd" in name else log,
            pass_fds=[log.fileno()],
            check=True,
        )
    first, *scores, wrong = Path("job.log").read_text().splitlines()
    assert (first, json.loads(wrong)["prediction"]) == ("earlier", "sang")
    assert "fd" in name or "exact_match" in scores[0]
