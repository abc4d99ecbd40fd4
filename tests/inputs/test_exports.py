"""Other tools' files: their names for columns, their nestings and their containers."""

import csv
import datetime
import gzip
import json
import sys
import zipfile

import numpy as np
import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa_models.errors import InputError
from qa_models.inputs import text
from qa_models.inputs.cells import as_answers
from qa_models.inputs.examples import Example, Reference
from qa_models.inputs.questions import read_questions
from qa_models.inputs.rows import Needs

ASKED = {"question": "Where?", "context": "In Oslo."}
OSLO = Example("q7", "Where?", "In Oslo.", (Reference("Oslo", 3),))
HUGGING_FACE = {"id": "q7", **ASKED, "answers": {"text": ["Oslo"], "answer_start": [3]}}
SPAN = {"start": 3, "end": 7, "text": "Oslo", "labels": ["Answer"]}


def read(path, answers=True):
    return read_questions(path, Needs(answers)).examples


def write(path, *records):
    """Writes flat records in the format that the name says."""
    rows = [list(records[0]), *(list(record.values()) for record in records)]
    if path.suffix == ".csv":
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    elif path.suffix == ".xlsx":
        write_book(path, Sheet=rows)
    elif path.suffix == ".parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), path)
    elif path.suffix == ".json":
        path.write_text(json.dumps(records))
    else:
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def write_book(path, answer_format=None, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        if answer_format:
            sheet["C2"].number_format = answer_format
    book.save(path)
    return path


@pytest.fixture(params=["csv", "xlsx", "parquet", "json", "jsonl"])
def path(request, tmp_path):
    return tmp_path / f"f.{request.param}"


@pytest.mark.parametrize(
    "names",
    [
        ("qid", "question", "passage", "answer_text", "answer_start"),
        ("QID", "Question", "Paragraph", "Answers", "Answer Start"),
        ("id", "question", "text", "answers.text", "answers.answer_start"),
    ],
)
def test_other_names_are_read_in_every_format(path, names):
    record = dict(zip(names, ["q7", "Where?", "In Oslo.", "Oslo", 3], strict=True))
    assert read(write(path, record)) == [OSLO]


def test_the_first_name_of_a_field_wins_over_its_others(path):
    others = {"qid": "x", "text": "x", "passage": "x", "answer_text": "x"}
    record = others | {"id": "q7", **ASKED, "answer": "Oslo", "answer_start": 3}
    assert read(write(path, record)) == [OSLO]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"text": "a", "passage": "b"}, "both 'text' and 'passage' .*'question', 'text', 'pass"),
        ({"story": "a"}, r"context \(context, passage, paragraph, text\).*\('question', 'story'\)"),
        ({"context": "a", "gold": "a"}, r"answer \(answer, answers, .*'context', 'gold'\)"),
    ],
)
def test_columns_that_are_ambiguous_or_unknown_are_listed(path, record, message):
    with pytest.raises(InputError, match=message):
        read(write(path, {"question": "Where?"} | record))


@pytest.mark.parametrize(("yes", "no"), [(True, False), ("TRUE", ""), (1, 0), ("yes", "no")])
def test_every_format_can_mark_a_question_as_unanswerable(path, yes, no):
    rows = [ASKED | {"answer": "Oslo", "is_impossible": mark} for mark in (yes, no)]
    marked = [(example.unanswerable, len(example.answers)) for example in read(write(path, *rows))]
    assert marked == [(True, 0), (False, 1)]


def test_a_question_needs_no_context_where_the_caller_says_so(path):
    file = read_questions(write(path, {"question": "Where, then?"}), Needs(False, context=False))
    assert file.examples == [Example("1", "Where, then?", "")]


QA = {"qid": "q7", "question": "Where?", "answers": [{"text": "Oslo", "answer_start": 3}]}
TASK = {"id": "q7", "data": {"text": "In Oslo.", "question": "Where?"}}
ANNOTATION = {"id": 1, "result": [{"type": "labels", "value": SPAN}], "was_cancelled": False}


@pytest.mark.parametrize(
    ("name", "records"),
    [
        ("f.json", [{"context": "In Oslo.", "qas": [QA]}]),
        ("f.parquet", [{"context": "In Oslo.", "qas": [QA]}]),
        ("f.parquet", [HUGGING_FACE]),
        ("f.jsonl", [{"header": {}}, {"id": "p1", "context": "In Oslo.", "qas": [QA]}]),
        ("f.json", [{"id": "q7", **ASKED, "answer": ["Oslo"], "answer_start": [3]}]),
        ("f.json", [TASK | {"annotations": [ANNOTATION | {"was_cancelled": True}, ANNOTATION]}]),
        ("f.json", [{"id": "q7", **TASK["data"], "answer": [SPAN], "annotator": 1}]),
        ("f.csv", [{"id": "q7", **TASK["data"], "answer": json.dumps([SPAN])}]),
        ("f.jsonl", [{key: {"0": value} for key, value in HUGGING_FACE.items()}]),
    ],
    ids=[
        *("simpletransformers", "nested parquet", "datasets parquet", "mrqa", "list"),
        *("label studio", "label studio min", "label studio csv", "pandas"),
    ],
)
def test_other_nestings_give_the_same_example(tmp_path, name, records):
    assert read(write(tmp_path / name, *records)) == [OSLO]


@pytest.mark.parametrize(
    "unlabelled",
    [
        TASK | {"annotations": []},
        TASK | {"annotations": [ANNOTATION | {"result": []}]},
        ASKED | {"answers": [], "is_impossible": False},
    ],
)
def test_a_question_that_nobody_labelled_is_not_unanswerable(tmp_path, unlabelled, caplog):
    path = write(tmp_path / "f.json", HUGGING_FACE, unlabelled | {"id": "other"})
    assert read(path) == [OSLO]
    assert "the answer is empty: 1 question" in caplog.text


def test_a_file_with_every_answer_withheld_is_not_scored_as_unanswerable(tmp_path):
    with pytest.raises(InputError, match=r"Every list of answers .* mark them with is_impossible"):
        read(write(tmp_path / "f.json", ASKED | {"answers": []}))


@pytest.mark.parametrize("extra", [{"answer": True}, {"title": [1]}, {"is_impossible": "maybe"}])
def test_a_field_that_is_not_needed_costs_no_row(tmp_path, extra):
    assert len(read(write(tmp_path / "f.json", ASKED | extra), answers=False)) == 1


@given(st.lists(st.text("a '\"\\\n,[]é(dtype=", min_size=1).filter(str.strip), max_size=12))
def test_answers_are_read_back_however_they_were_printed(texts):
    starts = list(range(0, 100 * len(texts), 100))
    words, numbers = np.array(texts, object), np.array(starts, np.int32)
    objects = [{"text": t, "answer_start": s} for t, s in zip(texts, starts, strict=True)]
    expected = [Reference(t.strip(), s) for t, s in zip(texts, starts, strict=True)]
    for answer, start in [
        (str({"text": words, "answer_start": numbers}), None),  # datasets' to_csv
        (str({"text": list(np.array(texts, str)), "answer_start": list(numbers)}), None),
        (str(np.array(objects)), None),
        (json.dumps(objects), None),
        (str(texts), str(starts)),
        (str(words), str(numbers)),  # NumPy leaves out the commas.
    ]:
        assert as_answers(answer, start, "") == expected


@pytest.mark.parametrize(
    ("cell", "context"), [("[1]", "See [1]."), ("['a']", "Type ['a']."), ("[sic]", "No.")]
)
def test_an_answer_in_brackets_stays_as_it_is(cell, context):
    assert as_answers(cell, None, context) == [Reference(cell)]


@pytest.mark.parametrize("cell", ["{'text': array(['Os", '["a", ' * 5000], ids=["cut", "deep"])
def test_a_printed_list_that_cannot_be_read_is_named(tmp_path, cell):
    with pytest.raises(InputError, match="a printed list or object that cannot be read"):
        read(write(tmp_path / "f.csv", ASKED | {"answer": cell}))


@pytest.mark.parametrize(
    ("value", "number_format", "typed"),
    [
        (1932, "General", "1932"),
        (2.5, "General", "2.5"),
        (0.125, "0.00%", "12.50%"),
        (0.07, "0%", "7%"),
        (50, '0"%"', "50%"),
        (50, r"0\%", "50%"),
        (0.5, "%0", "%50"),
        (1200, '#,##0,"k"', "1200"),
        (7, "000", "007"),
        (1200, "#,##0", "1,200"),
        (5, r'"$"#,##0_);[Red]\("$"#,##0\)', "$5"),
        (9.5, r"#,##0.00\ [$€-407]", "9.50 €"),
        (1.234, "0.0", "1.234"),
        (True, "General", "TRUE"),
        (datetime.datetime(1932, 5, 3), "d-mmm-yy", "3 May 1932"),
        (datetime.datetime(1932, 5, 1), "mmm-yy", "May 1932"),
        (datetime.time(9, 30), "h:mm", "9:30"),
    ],
)
def test_an_answer_that_excel_made_a_number_is_read_as_typed(tmp_path, value, number_format, typed):
    rows = [["question", "context", "answer"], ["What?", f"It is {typed}.", value]]
    (example,) = read(write_book(tmp_path / "f.xlsx", number_format, Quiz=rows))
    assert example.answers == (Reference(typed),)


def test_a_date_whose_wording_is_lost_is_named(tmp_path):
    with pytest.raises(InputError, match=r"format the cell as text.*at row 2"):
        read(write(tmp_path / "f.xlsx", ASKED | {"answer": datetime.date(1932, 5, 3)}))


def test_the_sheet_with_the_questions_is_found_and_two_are_refused(tmp_path):
    rows = [["My quiz"], [], [None, *ASKED], [None, "Where?", "In_x000D_\nOslo.", "a note"], []]
    path = write_book(tmp_path / "f.xlsx", Notes=[["Read me"]], Quiz=rows)
    assert read(path, answers=False) == [Example("1", "Where?", "In\nOslo.")]
    with pytest.raises(InputError, match="several sheets: 'A', 'B'"):
        read(write_book(path, A=rows, B=rows))


def test_a_passage_merged_down_its_questions_belongs_to_each(tmp_path, caplog):
    book = openpyxl.Workbook()
    for row in [list(ASKED), ["Who?", "Ann."], ["Why?"], [], ["How?", "Bo."], ["When?"]]:
        book.active.append(row)
    book.active.merge_cells("B2:B4")
    book.save(tmp_path / "f.xlsx")
    assert [e.context for e in read(tmp_path / "f.xlsx", answers=False)] == ["Ann.", "Ann.", "Bo."]
    assert "the context is empty: 1 question, at row 6" in caplog.text


@pytest.mark.parametrize("name", ["f.csv", "f.json", "f.jsonl"])
def test_a_packed_file_reads_like_the_plain_one(tmp_path, name):
    plain = write(tmp_path / name, {"id": "q7", **ASKED, "answer": "Oslo", "answer_start": 3})
    (tmp_path / f"{name}.GZ").write_bytes(gzip.compress(plain.read_bytes()))
    with zipfile.ZipFile(tmp_path / "f.zip", "w") as archive:
        archive.write(plain, name)
        archive.writestr(f"__MACOSX/._{name}", b"\0")
    assert read(tmp_path / f"{name}.GZ") == read(tmp_path / "f.zip") == [OSLO]


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "csv.gz"])
@pytest.mark.parametrize("kept", [1, -30])
def test_a_damaged_container_is_named(tmp_path, suffix, kept):
    path = write(tmp_path / f"f.{suffix}", ASKED)
    whole = gzip.compress(b"question,context\n" + b"a,b\n" * 99) if "gz" in suffix else b""
    path.write_bytes((whole or path.read_bytes())[:kept])
    with pytest.raises(InputError, match=f"Cannot read .*f.{suffix}"):
        read(path)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_the_size_limit_counts_what_a_table_holds_unpacked(tmp_path, monkeypatch, suffix):
    path = write(tmp_path / f"f.{suffix}", *[{"question": "Why?", "context": "a" * 9_000}] * 20)
    monkeypatch.setattr(text.check_size, "__defaults__", (100_000,))
    assert path.stat().st_size < 100_000
    with pytest.raises(InputError, match="more than the limit of 100,000 bytes"):
        read(path, answers=False)


def test_without_parquets_library_one_line_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(InputError, match=r"needs: pip install pyarrow$"):
        read(tmp_path / "f.parquet")


@pytest.mark.parametrize(
    ("cell", "stale", "answer"),
    [
        ("><f>D2</f><v/>", True, None),  # From openpyxl.
        ("><f>D2</f><v>0</v>", True, None),  # From XlsxWriter.
        ('><f t="shared" si="0"/>', False, None),
        (' t="e"><f>D2</f><v>#REF!</v>', False, None),
        ("><f>D2</f><v>0</v>", False, "0"),
        ("><f>D2</f><v>7</v>", True, "7"),
    ],
)
def test_a_formula_is_read_only_if_it_has_a_result(tmp_path, cell, stale, answer):
    with (
        zipfile.ZipFile(write(tmp_path / "f.xlsx", ASKED | {"answer": 5})) as plain,
        zipfile.ZipFile(path := tmp_path / "g.xlsx", "w") as edited,
    ):
        for name in plain.namelist():
            xml = plain.read(name).decode().replace(' t="n"><v>5</v>', cell)
            edited.writestr(name, xml if stale else xml.replace('fullCalcOnLoad="1"', ""))
    if answer:
        assert read(path)[0].answers == (Reference(answer),)
    else:
        with pytest.raises(InputError, match=r"answer is a formula .* never calculated.*row 2"):
            read(path)


def test_a_date_gains_no_time_of_day(tmp_path):
    times = {"due": datetime.date(2031, 5, 3), "sent": datetime.datetime(2031, 5, 3, 9, 30)}
    (entry,) = read_questions(write(tmp_path / "f.xlsx", ASKED | times), Needs(False)).entries
    assert [str(entry.columns[name]) for name in times] == ["2031-05-03", "2031-05-03 09:30:00"]


@pytest.mark.parametrize(
    ("value", "kind", "shown"),
    [
        (10**18 + 1, pyarrow.timestamp("ns"), "2001-09-09 01:46:40.000000001"),
        (10**18 + 1, pyarrow.timestamp("ns", "UTC"), "2001-09-09 01:46:40.000000001"),
        ({"at": [1]}, pyarrow.struct({"at": pyarrow.list_(pyarrow.timestamp("ns"))}), "00001"),
        (253_402_300_800_000, pyarrow.timestamp("ms"), "10000-01-01"),
        (1, pyarrow.duration("ns"), "1"),
    ],
)
def test_a_time_that_python_cannot_hold_is_kept_as_text(tmp_path, value, kind, shown):
    table = pyarrow.Table.from_pylist([ASKED]).append_column("when", pyarrow.array([value], kind))
    pyarrow.parquet.write_table(table, tmp_path / "f.parquet")
    (entry,) = read_questions(tmp_path / "f.parquet", Needs(False)).entries
    assert entry.read
    assert shown in str(entry.columns["when"])
