import json
from pathlib import Path

import pytest

from qa_models import Answer
from tests.fakes import FakeReader

pytestmark = pytest.mark.usefixtures("loads")


@pytest.mark.parametrize(
    ("context", "sentence"),
    [
        ("It rains. A kingfisher\r\n  sang! It ends.", "A [kingfisher] sang!"),
        ("kingfisher", "[kingfisher]"),
        ('"Go." It was a kingfisher. It ends.', "It was a [kingfisher.]"),
        ("Birds\n\nOne 2.5 kg kingfisher sang", "One 2.5 kg [kingfisher] sang"),
        ("下雨了。 一只 kingfisher 在唱。完了。", "一只 [kingfisher] 在唱。"),
        ("a " * 99 + "kingfisher" + " b" * 99, f"...{'a ' * 80}[kingfisher]{' b' * 80}..."),
        ("A \x1b[2J kingfisher", r"A \x1b[2J [kingfisher]"),
    ],
    ids=["middle", "whole", "last word", "heading", "chinese", "endless", "control"],
)
def test_the_answer_is_shown_inside_its_sentence(command, context, sentence):
    heading, shown = command("ask", "--question=Who?", f"--context={context}").out.splitlines()
    assert heading.startswith("kingfisher")
    assert heading.endswith("  (score 0.500)")
    assert shown == f"  {sentence}"


@pytest.mark.parametrize("flags", [[], ["--context_file=passage.txt"]])
def test_offsets_are_those_of_the_file_with_its_own_line_ends(command, flags):
    data = "🐝\r\n kingfisher sang\r\n".encode("utf-8-sig")
    Path("passage.txt").write_bytes(data)
    result = command("ask", "--question=Who?", "--json", "--top_k=2", *flags, stdin=data)
    rest = {"notes": [], "kind": None, "heading": None}
    assert json.loads(result.out)["answers"] == [
        {"text": "kingfisher", "score": 0.5, "start": 4, "end": 14} | rest,
        {"text": "sang", "score": 0.25, "start": 15, "end": 19} | rest,
    ]


def test_below_min_score_it_abstains_and_shows_its_best_guess(command):
    flags = "ask", "--question=Who?", "--context=Paris", "--min_score=0.6"
    result = command(*flags)
    assert result.out == "No answer found.\nBest guess: Paris  (score 0.500)\n  [Paris]\n"
    assert result.status == 0
    guess = {"text": "Paris", "score": 0.5, "start": 0, "end": 5, "notes": [], "kind": None}
    guess |= {"heading": None}
    assert json.loads(command(*flags, "--json").out) == {"answers": [], "best_guess": guess}


def test_it_abstains_by_the_models_own_threshold_unless_told_otherwise(command, monkeypatch):
    monkeypatch.setattr(FakeReader, "thresholds", {"auto": 0.6})
    flags = "ask", "--question=Who?", "--context=Paris"
    assert command(*flags).out.startswith("No answer found.")
    assert command(*flags, "--min_score=0").out.startswith("Paris")
    command(*flags, "--min_score=strict").assert_refused("no strict threshold")


def test_notes_are_warnings_on_a_terminal_and_fields_in_json(command, monkeypatch):
    noted = Answer("barn", 0.5, notes=("Zed is new.",))
    monkeypatch.setattr(FakeReader, "_rank", lambda *_: [[noted]])
    flags = "ask", "--question=Who?", "--context=Zed ran."
    result = command(*flags)
    assert (result.out, result.err) == ("barn  (score 0.500)\n", "Warning: Zed is new.\n")
    assert json.loads(command(*flags, "--json").out)["answers"][0]["notes"] == ["Zed is new."]


def test_it_fails_after_refusing_every_piped_question(command):
    result = command("ask", "--context=Paris", stdin=b"refuse\n\nrefuse\n")
    assert (result.status, result.out) == (1, "")
    assert result.err.endswith("Error: Every question was refused.\n")


def test_without_a_question_it_loads_once_and_goes_on_past_a_bad_one(command, loads):
    flags = "--context=Paris", "--json", "--vectors=folder"
    result = command("ask", *flags, stdin=b"Where?\n\nrefuse\r\nWhat?")
    assert [len(json.loads(line)["answers"]) for line in result.out.splitlines()] == [1, 0, 1]
    assert (result.status, result.err) == (0, "Error: That is not a question.\n")
    assert loads == [(None, "folder")]


@pytest.mark.parametrize(
    ("flags", "stdin", "cause"),
    [
        (["--question= ", "--context=Paris"], b"", "The question is empty"),
        (["--question=Who?", "--context="], b"Paris", "--context is empty"),
        (["--question=Who?"], b"Paris\ncaf\xe9", "Standard input is not UTF-8"),
        (["--question=Who?", "--context_file=absent.txt"], b"", "Cannot read absent.txt"),
        (["--context=Paris", "--context_file=passage.txt"], b"", "not both"),
        ([], b"Paris", "Give --question"),
    ],
)
def test_a_mistake_is_named_before_the_model_loads(command, loads, flags, stdin, cause):
    command("ask", *flags, stdin=stdin).assert_refused(cause)
    assert loads == []


def test_a_typed_line_that_is_not_utf8_is_refused_alone(command):
    result = command("ask", "--context=Paris", "--json", stdin=b"O\xf9?\nWhere?\n")
    assert [len(json.loads(line)["answers"]) for line in result.out.splitlines()] == [0, 1]
    assert "not UTF-8" in result.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_context_file_may_be_as_windows_saves_it(command, encoding):
    Path("menu.txt").write_bytes("At the café,\r\nsoup is £19.50/£21 a bowl.".encode(encoding))
    out = command("ask", "--question=How much?", "--context_file=menu.txt", "--json").out
    (answer,) = json.loads(out)["answers"]
    assert (answer["text"], answer["start"]) == ("£19.50/£21", 22)


@pytest.mark.parametrize(
    ("heading", "text", "kind", "shown"),
    [
        ("Not covered", "Floods in\na cellar.", "sentence",
         ["Floods in a cellar.  (score 0.500)", "  Under: Not covered"]),
        ("Not covered:", "- floods\r\n\r\n  - in a cellar", "list",
         ["- floods", "  - in a cellar", "  (score 0.500)", "  Under: Not covered:"]),
        (None, "Not floods.", "sentence", ["Not floods.  (score 0.500)"]),
    ],
)  # fmt: skip
def test_a_long_answer_is_shown_once_with_its_heading(
    command, monkeypatch, heading, text, kind, shown
):
    answer = Answer(text, 0.5, 0, len(text), kind=kind, heading=heading)
    monkeypatch.setattr(FakeReader, "_rank", lambda *_: [[answer]])
    flags = "ask", "--question=Floods?", f"--context={text}"
    assert command(*flags).out.splitlines() == shown
    assert json.loads(command(*flags, "--json").out)["answers"][0]["kind"] == kind
