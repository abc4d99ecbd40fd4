import dataclasses
from pathlib import Path

import pytest

from qa_models.errors import InputError
from qa_models.inputs.download import Download
from qa_models.inputs.examples import Example, Reference
from qa_models.inputs.sources import (
    data_folder,
    fingerprint,
    load_source,
    split_validation,
)


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("QA_MODELS_DATA", str(tmp_path))


def load(source, data_dir=None):
    return load_source(
        source,
        data_dir,
        name="Quiz",
        folder="quiz",
        downloads=[Download("http://127.0.0.1:9/quiz.txt", 1, "")],
        layout="quiz.txt",
        files=lambda path: path.name,
        builder=lambda *_: pytest.fail("TFDS is not needed"),
        tfds=lambda builder: "downloaded",
        sample=lambda: "generated",
    )


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("auto", ("files", "quiz")),
        ("official", ("files", "quiz")),
        ("sample", ("sample", "generated")),
    ],
)
def test_files_that_are_there_are_used_unless_the_sample_is_asked_for(tmp_path, source, expected):
    (tmp_path / "quiz" / "part").mkdir(parents=True)
    assert load(source) == expected


def test_auto_falls_back_and_says_why(tmp_path, caplog):
    (tmp_path / "quiz").mkdir()
    (tmp_path / "quiz" / ".DS_Store").touch()
    assert load("auto") == ("sample", "generated")
    assert f"Quiz is not in {tmp_path}, and http://127.0.0.1:9/quiz.txt cannot be" in caplog.text
    assert "not benchmark scores" in caplog.text


@pytest.mark.parametrize(("source", "typed"), [("official", False), ("auto", True)])
def test_official_and_a_typed_folder_never_fall_back(tmp_path, source, typed):
    with pytest.raises(InputError, match=f"cannot be reached .*Put quiz.txt in {tmp_path}/quiz"):
        load(source, str(tmp_path) if typed else None)


def test_a_host_that_answers_badly_is_an_error_and_not_a_fallback(mirror):
    with pytest.raises(InputError, match=r"Cannot download Quiz: .*HTTP 404"):
        load("auto")


def test_the_data_folder_is_the_flag_then_the_variable_then_the_cache(monkeypatch):
    monkeypatch.setenv("QA_MODELS_DATA", "variable")
    monkeypatch.setenv("XDG_CACHE_HOME", "/cache")
    assert (data_folder("flag"), data_folder(None)) == (Path("flag"), Path("variable"))
    monkeypatch.delenv("QA_MODELS_DATA")
    assert data_folder(None) == Path("/cache/qa-models")


@pytest.mark.parametrize(
    ("change", "same"),
    [
        ({"id": "other"}, True),
        ({"question": "Where?I", "context": "n Oslo."}, False),
        ({"answers": (Reference("Oslo", 4),)}, False),
        ({"context": "In Oslo\ud800"}, False),
    ],
)
def test_the_fingerprint_follows_the_content(change, same):
    example = Example("1", "Where?", "In Oslo.", (Reference("Oslo", 3),))
    assert (fingerprint([example]) == fingerprint([dataclasses.replace(example, **change)])) == same


def test_validation_takes_the_groups_that_hash_lowest_whatever_the_order():
    # SHA-256 begins ca97 for "a", 3e23 for "b", 2e7d for "c" and 18ac for "d".
    examples = [Example(str(i), "Q?", str(i), group=group) for i, group in enumerate("abcdabcd")]
    for order in (examples, examples[::-1]):
        train, validation = split_validation(order, 0.5)
        assert train == [example for example in order if example.group in "ab"]
        assert validation == [example for example in order if example.group in "cd"]


def test_one_passage_always_stays_in_training():
    examples = [Example("1", "Who?", "Passage"), Example("2", "Why?", "Passage")]
    assert split_validation(examples, 0.9) == (examples, [])


def test_a_group_that_would_be_most_of_the_file_stays_in_training():
    groups = "d" * 451 + "abc" * 10
    examples = [Example(str(i), "Q?", str(i), group=group) for i, group in enumerate(groups)]
    _, validation = split_validation(examples, 0.25)
    assert [example.group for example in validation] == ["c"] * 10
