import json
import logging
import os
import signal
import subprocess
import sys

import pytest

from qa_models import Documents
from qa_models.documents import collection, files, meanings
from qa_models.errors import InputError

CORPUS = "".join(json.dumps({"id": n, "text": f"Pump number {n}."}) + "\n" for n in range(40))


@pytest.fixture
def files_read(monkeypatch):
    names, read = [], files.read_passages
    monkeypatch.setattr(files, "read_passages", lambda path: names.append(path.name) or read(path))
    return names


def sources(documents):
    return sorted(hit.source for hit in documents.search("pump", top_k=100))


def test_a_later_run_reads_only_what_changed_and_forgets_what_is_gone(
    write, index, folder, files_read
):
    write({"same.txt": "Pump 1.", "edited.txt": "Pump 2.", "gone.txt": "Pump 3."})
    index()
    files_read.clear()
    before = (folder / "edited.txt").stat()
    write({"edited.txt": "Pump 4.", "new.txt": "Pump 5."})
    os.utime(folder / "edited.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    (folder / "gone.txt").unlink()
    documents = index()
    assert files_read == ["edited.txt", "new.txt"]
    assert {hit.passage for hit in documents.search("pump")} == {"Pump 1.", "Pump 4.", "Pump 5."}
    assert (documents.files, documents.passages) == (3, 3)


def test_a_bad_file_is_named_on_every_run_and_stops_nothing(write, index, caplog, files_read):
    write({"a.jsonl": CORPUS + "oops", "b.txt": "Pump 1."})
    for _ in range(2):
        caplog.clear()
        assert sources(index()) == ["b.txt"]
        assert "Skipped a.jsonl: line 41 is not JSON." in caplog.text
    assert files_read == ["a.jsonl", "b.txt"]


def test_hidden_folders_and_links_out_are_skipped(write, index, folder, tmp_path, caplog):
    write({"a/b.txt": "Pump 1.", ".git/c.txt": "Pump 2.", "d.png": "", "~$e.docx": ""})
    (tmp_path / "outside.txt").write_text("Pump 3.")
    (folder / "file.txt").symlink_to(tmp_path / "outside.txt")
    (folder / "up").symlink_to(tmp_path)
    (folder / "a/loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.txt")
    with caplog.at_level(logging.INFO):
        assert sources(index()) == ["a/b.txt"]
    assert caplog.messages == [
        "Skipped file.txt: it is a link out of the folder.",
        "Skipped pipe.txt: it is a broken link, or not a regular file.",
        "Skipped up: it is a link out of the folder.",
        "Left out files of other kinds: .png (1).",
    ]


def test_a_link_to_a_document_and_sphinxs_sources_are_not_read_again(write, index, folder):
    write({"a.html": "Pump 1.", "_sources/a.rst.txt": "Pump 1.", "searchindex.js": ""})
    (folder / "b.html").symlink_to("a.html")
    assert index().files == 1


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"include": "*.md"}, ["en/b.md", "old/en/c.md"]),
        ({"include": ["**/*.txt", "b.md"]}, ["a.txt", "en/b.md"]),
        ({"exclude": "old/"}, ["a.txt", "en/b.md"]),
        ({"include": "en", "exclude": "./old/**"}, ["en/b.md"]),
    ],
)
def test_patterns_choose_files_and_folders(write, index, options, expected):
    write({"a.txt": "Pump 1.", "en/b.md": "Pump 2.", "old/en/c.md": "Pump 3."})
    assert sources(index(**options)) == expected


def test_a_single_file_of_any_name_is_a_collection(write, folder, tmp_path):
    write({"notes.log": "Pump 1.", "other.txt": "Pump 2."})
    documents = Documents(folder / "notes.log", index_dir=tmp_path / "i", search="words")
    assert sources(documents) == ["notes.log"]


def test_the_index_is_private_and_never_among_the_documents(write, folder, tmp_path, monkeypatch):
    write({"a.txt": "Pump 1."})
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    Documents(folder, search="words")
    (place,) = (tmp_path / "cache/qa-models/indexes").iterdir()
    assert place.stat().st_mode & 0o077 == 0
    with pytest.raises(InputError, match="among the documents"):
        Documents(folder, index_dir=folder / "index")
    assert [path.name for path in folder.iterdir()] == ["a.txt"]


def test_a_missing_or_empty_folder_is_refused(index, tmp_path):
    with pytest.raises(InputError, match="no folder or file"):
        Documents(tmp_path / "missing")
    with pytest.raises(InputError, match="no text to read"):
        index()


def test_a_killed_build_goes_on_where_it_was(write, index, folder, tmp_path, capsys):
    write({"a.jsonl": CORPUS})
    script = """
import os, sys, qa_models
from qa_models.documents import index
index.COMMIT_SECONDS, text_of = 0, index.searched_text
index.searched_text = lambda p: os.kill(os.getpid(), 9) if p.record == "5" else text_of(p)
qa_models.Documents(sys.argv[1], index_dir=sys.argv[2], search="words")
"""
    killed = subprocess.run([sys.executable, "-c", script, folder, tmp_path / "indexes"])
    assert killed.returncode == -signal.SIGKILL
    documents = index()
    assert "35 passages" in capsys.readouterr().err
    assert documents.passages == len(sources(documents)) == 40


def test_two_processes_can_build_one_index(write, index, folder, tmp_path):
    write({"a.jsonl": CORPUS})
    script = """
import sys, qa_models
from qa_models.documents import index
index.COMMIT_SECONDS = 0
assert qa_models.Documents(sys.argv[1], index_dir=sys.argv[2], search="words").passages == 40
"""
    command = [sys.executable, "-c", script, folder, tmp_path / "indexes"]
    assert [process.wait() for process in [subprocess.Popen(command) for _ in "ab"]] == [0, 0]
    assert len(sources(index())) == 40


def test_an_open_collection_is_not_disturbed_by_a_later_update(write, index, folder):
    write({"a.txt": "Pump 1.", "b.txt": "Pump 2."})
    earlier = index()
    (folder / "a.txt").unlink()
    assert sources(index()) == ["b.txt"]
    assert sources(earlier) == ["a.txt", "b.txt"]


def test_a_damaged_index_is_built_again(write, index, make, tmp_path):
    write({"a.txt": "Pump 1."})
    index(embedder=make.embedder())
    for name in ("meta.json", "*.sqlite"):
        next((tmp_path / "indexes").rglob(name)).write_text("not what it was" * 20)
    assert sources(index(embedder=make.embedder())) == ["a.txt"]


def test_stopped_embedding_goes_on_and_no_passage_is_embedded_twice(
    write, index, make, monkeypatch
):
    write({"a.jsonl": CORPUS, "b.txt": "A dog."})
    monkeypatch.setattr(meanings, "BATCH", 10)
    stopped, later = make.embedder(), make.embedder()
    embed = stopped.embed
    stopped.embed = lambda texts: sys.exit() if stopped.seen else embed(texts)
    with pytest.raises(SystemExit):
        index(embedder=stopped)
    index(embedder=later)
    index(embedder=later, include="b.txt")
    write({"copy.jsonl": CORPUS})
    index(embedder=later)
    assert len(later.seen) == 31


def test_auto_says_when_it_does_not_embed(write, index, make, monkeypatch, caplog):
    write({"a.jsonl": CORPUS})
    monkeypatch.setattr(collection, "MAX_EMBEDDED", 39)
    embedder = make.embedder()
    index(embedder=embedder)
    assert not embedder.seen
    assert "by words alone" in caplog.text
    index(embedder=embedder, search="hybrid")
    assert len(embedder.seen) == 40
