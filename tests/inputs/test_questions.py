"""Every kind of question file, through `read_questions`: tables, records and their rows."""

import contextlib
import csv
import functools
import io
import json
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from qa_models.errors import InputError
from qa_models.inputs.examples import Example, Reference
from qa_models.inputs.questions import read_questions
from qa_models.inputs.rows import Needs, Row

SAMPLES = Path(__file__).parents[2] / "data" / "samples"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("questions")

    def read(content, name="f.csv", need_answers=True):
        text = content if isinstance(content, str) else json.dumps(content)
        (folder / name).write_bytes(text.encode())
        return read_questions(folder / name, Needs(need_answers)).examples

    return read


def squad(*qas):
    return {"data": [{"title": "T", "paragraphs": [{"context": "In Oslo.", "qas": list(qas)}]}]}


def qa(id_, **fields):
    answers = [{"text": "Oslo", "answer_start": 3}]
    return {"id": id_, "question": "Where?", "answers": answers} | fields


def json_lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


CLEAN = [
    Example("1", "Which agent?", "Agent 007,\nof London.", (Reference("007"),)),
    Example("2", "Which code?", 'The code is "NA".', (Reference("NA"),)),
]
ROWS = 'Which agent?,"Agent 007,\nof London.",007\nWhich code?,"The code is ""NA"".",NA\n'
SEMICOLONS = 'Which agent?;"Agent 007,\nof London.";007\nWhich code?;The code is "NA".;NA\n'
HEADER = "question,context,answer\n"


@pytest.mark.parametrize(
    "text",
    [
        HEADER + ROWS,
        "\ufeff" + ("Question;CONTEXT;Answer\n;;\n\n" + SEMICOLONS + ";;\n").replace("\n", "\r\n"),
        "sep=;\nquestion;context;answer\n" + SEMICOLONS,
        ("question;context;answer\n" + SEMICOLONS).replace(";", "\t"),
        ("question;context;answer\n" + SEMICOLONS).replace(";", "; "),
        'My "quiz, 2024,,\n\n"question","context","answer"\n' + ROWS,
        "question,context,answer,notes,,\n" + ROWS,
        (HEADER + ROWS).replace("\n", "\r").rstrip(),
    ],
    ids=["clean", "excel", "sep", "tabs", "padded", "title", "extra columns", "old mac"],
)
def test_a_spreadsheets_table_reads_like_the_clean_one(read, text, caplog):
    assert read(text) == CLEAN
    assert not caplog.text


def test_plain_tsv_keeps_its_quotation_marks(read):
    (example,) = read('question\tcontext\tanswer\nWho?\t"Go," said Ann.\tAnn\n', "f.tsv")
    assert example.context == '"Go," said Ann.'


def test_a_cell_may_be_as_long_as_a_passage(read):
    assert len(read(f"{HEADER}Who?,{'a' * 1_000_000},a\n")[0].context) == 1_000_000


@pytest.mark.parametrize(
    ("written", "start"), [("3", 3), (" 3.0", 3), ("", None), ("three", -1), ("-4", -1)]
)
def test_answer_start_is_optional_and_only_a_hint(read, written, start):
    (example,) = read(f"question,context,answer,Answer Start\nWhere?,In Oslo.,Oslo,{written}\n")
    assert example.answers == (Reference("Oslo", start),)


def test_the_answer_column_is_needed_only_for_scoring(read):
    text = "context,question\nIn Oslo.,Where?\n"
    assert read(text, need_answers=False) == [Example("1", "Where?", "In Oslo.")]
    with pytest.raises(InputError, match="line 1: there is no column for the answer"):
        read(text)


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (" ,In Oslo.,Oslo", "the question is empty"),
        ("Where?,\u00a0,Oslo", "the context is empty"),
        ("Where?,In Oslo.", "the answer is empty"),
        ("Where?,In Oslo, Norway.,Oslo", "the row has more cells than the header"),
        ("Question,Context,Answer", "the row repeats the header"),
        ("why " * 5000 + ",In Oslo.,Oslo", "the question is longer than the limit of 2,000"),
    ],
    ids=lambda value: value[:30],
)
def test_a_row_that_cannot_be_used_is_named_and_the_rest_are_read(read, caplog, row, reason):
    assert read(f"{HEADER}{ROWS}{row}\n") == CLEAN
    assert reason in caplog.text
    assert "1 question, at line 5." in caplog.text


def test_many_bad_rows_are_all_counted(read, caplog):
    read(HEADER + ROWS + "Where?,,Oslo\n" * 25)
    assert "25 questions, at line 5; line 6;" in caplog.text
    assert "line 24; and 5 more" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("f.csv", "", "no column for the question .* or the context"),
        ("f.csv", "Quiz\nq;passage\n", r"for the question \(question\) among .*'q', 'passage'"),
        ("f.csv", "\n" * 100 + HEADER + ROWS, "must be within the first 100 lines"),
        ("f.csv", HEADER, "no question that can be used"),
        (
            "f.csv",
            HEADER + "Where?,,Oslo\n",
            "can be used.*context is empty: 1 question, at line 2",
        ),
        ("f.csv", "question,context,answer,Answer\n", "line 1: both 'answer' and 'Answer'"),
        ("f.csv", HEADER + ROWS + 'Who?,"Ann,Ann\nWho?,Bo,Bo\n', "line 5: a cell begins with a"),
        ("f.csv", "id,question,context,answer\nx,a,b,b\nx,c,d,d\n", "line 2 and line 3 .* 'x'"),
        ("f.json", squad(qa("x"), qa("x")), "question 1 and .*question 2 have the same id, 'x'"),
        ("f.json", "", "no question that can be used"),
        ("f.json", {"q1": "Oslo"}, '''only the keys 'q1'.*orient="records"'''),
        (
            "f.json",
            {"data": [{"paragraphs": [{"qas": 1}]}]},
            'no list "qas" at article 1, paragraph 1',
        ),
        ("f.json", '{"data": [\n{"title": "T"', "line 2, column 14: this is not valid JSON"),
        ("f.jsonl", '{"a": 1}\n\n{"a": 2}\n{"a": \n{"a": 4}\n', "line 4, column 6: this is not"),
        ("f.txt", "1 Ann went home.\n2 Where is Ann?\thome\t1\n", "in bAbI's format"),
    ],
)
def test_a_malformed_file_gets_a_message_that_names_the_cause(read, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(content, name)


FLAT = {"id": 7, "title": "T", "question": "Where?", "context": "In Oslo."}
HUGGING_FACE = FLAT | {"answers": {"text": ["Oslo"], "answer_start": [3]}}


@pytest.mark.parametrize(
    "content",
    [
        squad(qa("7")),
        json.dumps(squad(qa(7)), indent=2),
        json_lines(HUGGING_FACE),
        [HUGGING_FACE],
        {"data": [HUGGING_FACE]},
        {key.upper(): value for key, value in HUGGING_FACE.items()},
        FLAT | {"answer": "Oslo", "answer_start": 3.0},
    ],
)
def test_each_shape_of_json_gives_the_same_example_whatever_its_name(read, content):
    assert read(content, "f") == [Example("7", "Where?", "In Oslo.", (Reference("Oslo", 3),), "T")]


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (FLAT | {"question": ["Where?"], "answer": "Oslo"}, "the question is not text"),
        (FLAT | {"context": None, "answer": "Oslo"}, "the context is empty"),
        (FLAT | {"answer": float("nan")}, "the answer is empty"),
        (FLAT | {"Question": "Who?", "answer": "Oslo"}, "name one of them question, and no other)"),
        ("text", "not a JSON object"),
    ],
)
def test_a_bad_record_is_named_and_the_rest_are_read(read, caplog, record, reason):
    text = json_lines(HUGGING_FACE | {"id": "a"}, HUGGING_FACE | {"id": "b"}, record)
    assert [example.id for example in read(text, "f.jsonl")] == ["a", "b"]
    assert f"{reason}: 1 question, at line 3" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        squad(qa("7", is_impossible=False), qa("no", answers=[], is_impossible=True)),
        json_lines(HUGGING_FACE, FLAT | {"id": "no", "answers": {"text": [], "answer_start": []}}),
    ],
)
def test_unanswerable_questions_are_kept_and_marked(read, caplog, content):
    marked = [(e.id, len(e.answers), e.unanswerable) for e in read(content, "f.json")]
    assert marked == [("7", 1, False), ("no", 0, True)]
    assert not caplog.text


def test_a_file_with_its_answers_withheld_can_be_answered(read):
    assert read(squad(qa("7", answers=[])), "f.json", need_answers=False)[0].answers == ()


def test_only_stories_are_stories(tmp_path):
    (tmp_path / "quiz.txt").write_text("2024 quiz\n" + HEADER + ROWS)
    files = [*SAMPLES.glob("questions.*"), SAMPLES / "stories.txt", tmp_path / "quiz.txt"]
    story = Row(place="", question="A story?", context="Yes.")
    read = functools.partial(read_questions, needs=Needs(False), stories=lambda *_: [story])
    assert [path.name for path in files if read(path).examples[0].context == "Yes."] == [
        "stories.txt"
    ]


def test_quotation_marks_on_two_rows_of_plain_tsv_do_not_join_them(read):
    contexts = ['"Go, said Ann.', "Bo left.", 'It measures 12"']
    text = "question\tcontext\tanswer\n" + "".join(f"Who?\t{one}\tAnn\n" for one in contexts)
    assert [example.context for example in read(text, "f.tsv")] == contexts


def test_a_name_that_starts_with_a_tilde_is_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~draft.csv").write_text(HEADER + ROWS)
    assert read_questions("~draft.csv", Needs(True)).examples == CLEAN


CELLS = st.text(st.sampled_from('ab7 ,;|\t\n"\\{é\u2028😀'), min_size=1).filter(str.strip)
TRIPLES = st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=4)


def as_table(triples, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("question", "context", "answer"), *triples])
    return text.getvalue()


def as_json_lines(triples):
    return json_lines(*({"question": q, "context": c, "answers": [a]} for q, c, a in triples))


def as_squad(triples):
    paragraphs = [
        {"context": c, "qas": [{"question": q, "answers": [{"text": a}]}]} for q, c, a in triples
    ]
    return json.dumps({"data": [{"paragraphs": paragraphs}]}, indent=1)


WRITERS = pytest.mark.parametrize(
    "write",
    [lambda rows: as_table(rows, ","), lambda rows: as_table(rows, "\t"), as_json_lines, as_squad],
    ids=["csv", "tsv", "jsonl", "squad"],
)


@WRITERS
@given(triples=TRIPLES)
def test_what_is_written_is_read_back(read, write, triples):
    lines = list(filter(str.strip, write(triples).split("\n")))
    # Such a file is plain TSV too, and is read as that.
    assume(len(lines) == len(triples) + 1 or any(line.count("\t") != 2 for line in lines))
    assert read(write(triples), "f") == [
        Example(str(number), question.strip(), context, (Reference(answer.strip()),))
        for number, (question, context, answer) in enumerate(triples, 1)
    ]


@WRITERS
@given(triples=TRIPLES, at=st.integers(0, 300), cut=st.integers(0, 9), patch=st.text(max_size=3))
def test_a_damaged_file_gives_sound_examples_or_a_message(read, write, triples, at, cut, patch):
    text = write(triples)
    at %= len(text)
    with contextlib.suppress(InputError):
        examples = read(text[:at] + patch + text[at + cut :], "f")
        assert len({example.id for example in examples}) == len(examples) > 0
        assert all(e.question.strip() and e.context.strip() and e.answers for e in examples)
