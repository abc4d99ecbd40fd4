import dataclasses
import socket
from pathlib import Path

import pytest

from qa_models.errors import InputError
from qa_models.inputs import download
from qa_models.inputs.examples import Example, Reference
from qa_models.inputs.sources import (
    data_folder,
    fingerprint,
    load_source,
    mirrored,
    split_validation,
)


def load(source, folder):
    return load_source(
        source,
        str(folder),
        name="Quiz",
        folder="quiz",
        url="http://127.0.0.1:9/quiz.txt",
        layout="quiz.txt",
        files=lambda path: path.name,
        builder=lambda path: pytest.fail("TFDS is not needed"),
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
    assert load(source, tmp_path) == expected


def test_auto_falls_back_and_says_why(tmp_path, caplog):
    (tmp_path / "quiz").mkdir()
    (tmp_path / "quiz" / ".DS_Store").touch()
    assert load("auto", tmp_path) == ("sample", "generated")
    assert f"Quiz is not in {tmp_path}, and http://127.0.0.1:9/quiz.txt cannot be" in caplog.text
    assert "not benchmark scores" in caplog.text


def test_auto_does_not_wait_for_a_silent_host(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "_HOST_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("QA_MODELS_MIRROR", f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert load("auto", tmp_path) == ("sample", "generated")


def test_official_says_what_to_put_where(tmp_path):
    with pytest.raises(InputError, match=f"cannot be reached. Put quiz.txt in {tmp_path}/quiz"):
        load("official", tmp_path)


def test_a_mistyped_mirror_is_an_error_and_not_a_fallback(tmp_path, monkeypatch):
    monkeypatch.setenv("QA_MODELS_MIRROR", "127.0.0.1:9")
    with pytest.raises(InputError, match="not an http or https address"):
        load("auto", tmp_path)


def test_the_data_folder_is_the_flag_then_the_variable_then_the_cache(monkeypatch):
    monkeypatch.setenv("QA_MODELS_DATA", "variable")
    monkeypatch.setenv("XDG_CACHE_HOME", "/cache")
    assert (data_folder("flag"), data_folder(None)) == (Path("flag"), Path("variable"))
    monkeypatch.delenv("QA_MODELS_DATA")
    assert data_folder(None) == Path("/cache/qa-models")


def test_the_mirror_replaces_all_but_the_file_name(monkeypatch):
    monkeypatch.setenv("QA_MODELS_MIRROR", "http://127.0.0.1:9/copies/")
    assert mirrored("https://host.invalid/a/b.json") == "http://127.0.0.1:9/copies/b.json"
    monkeypatch.delenv("QA_MODELS_MIRROR")
    assert mirrored("https://host.invalid/a/b.json") == "https://host.invalid/a/b.json"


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
