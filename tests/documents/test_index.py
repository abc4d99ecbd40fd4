import contextlib
import io
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from qa_models import Documents
from qa_models.documents import collection, embeddings, files, indexing
from qa_models.documents.blocks import Unread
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
    assert files_read == ["a.jsonl", "b.txt", "a.jsonl"]


def test_hidden_folders_and_links_out_are_skipped(write, index, folder, tmp_path, caplog):
    write({"a/b.txt": "Pump 1.", ".git/c.txt": "Pump 2.", "d.png": "", "~$e.docx": ""})
    (tmp_path / "outside.txt").write_text("Pump 3.")
    (folder / "file.txt").symlink_to(tmp_path / "outside.txt")
    (folder / "up").symlink_to(tmp_path)
    (folder / "a/loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.txt")
    documents = index()
    assert sources(documents) == ["a/b.txt"]
    assert documents.skipped == [
        ("d.png", ".png files are not read"),
        ("file.txt", "it is a link out of the folder"),
        ("pipe.txt", "it is a broken link, or not a regular file"),
        ("up", "it is a link out of the folder"),
    ]
    assert "Skipped file.txt, up: it is a link out of the folder." in caplog.messages


def test_a_file_with_no_text_and_a_part_that_was_not_read_are_named(write, index, make):
    typed = [(72, 700, "The pump is red.")]
    write({"a.txt": "Pump 1.", "empty.txt": "", "b.pdf": make.pdf([typed])})
    read, unread = files.read_passages, Unread("page 2 is a scan")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "read_passages", lambda p: [*read(p), unread][: 1 + (p.stem == "b")])
        index(exclude="empty.txt")
    documents = index()
    assert documents.skipped == [("b.pdf", "page 2 is a scan"), ("empty.txt", "it has no text")]
    assert documents.sources == ["a.txt", "b.pdf"]


def test_a_link_to_a_document_and_sphinxs_sources_are_not_read_again(write, index, folder):
    write({"a.html": "Pump 1.", "_sources/a.rst.txt": "Pump 1.", "searchindex.js": ""})
    (folder / "b.html").symlink_to("a.html")
    assert index().files == 1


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
from qa_models.documents import index, indexing
indexing.COMMIT_SECONDS, text_of = 0, index.searched_text
index.searched_text = lambda p: os.kill(os.getpid(), 9) if p.record == "5" else text_of(p)
qa_models.Documents(sys.argv[1], index_dir=sys.argv[2], search="words")
"""
    killed = subprocess.run([sys.executable, "-c", script, folder, tmp_path / "indexes"])
    assert killed.returncode == -signal.SIGKILL
    documents = index()
    assert "35 passages" in capsys.readouterr().err
    assert documents.passages == len(sources(documents)) == 40


@pytest.mark.slow
def test_two_processes_can_build_one_index(write, index, folder, tmp_path):
    write({"a.jsonl": CORPUS})
    script = """
import sys, qa_models
from qa_models.documents import indexing
indexing.COMMIT_SECONDS = 0
assert qa_models.Documents(sys.argv[1], index_dir=sys.argv[2], search="words").passages == 40
"""
    command = [sys.executable, "-c", script, folder, tmp_path / "indexes"]
    assert [process.wait() for process in [subprocess.Popen(command) for _ in "ab"]] == [0, 0]
    assert len(sources(index())) == 40


def test_an_open_collection_is_not_disturbed_by_one_with_other_patterns(write, index):
    write({"a.txt": "Pump 1.", "b.txt": "Pump 2."})
    whole, part = index(), index(exclude="a.txt")
    assert (sources(whole), sources(part)) == (["a.txt", "b.txt"], ["b.txt"])
    index()
    part.refresh()
    assert sources(part) == ["b.txt"]


def test_a_removed_files_text_leaves_the_disk(write, index, folder, tmp_path):
    def on_disk(word):
        paths = filter(os.path.isfile, (tmp_path / "indexes").rglob("*"))
        return any(word in path.read_bytes() for path in paths)

    write({"a.jsonl": CORPUS, "secret.txt": "xyzzyq"})
    index()
    (place,) = (tmp_path / "indexes").iterdir()
    shutil.copytree(place, f"{place}-v2")  # As a past release named it.
    assert on_disk(b"xyzzyq")
    (folder / "secret.txt").unlink()
    index()
    assert not on_disk(b"xyzzyq")
    assert not on_disk(b"secret")
    assert on_disk(b"Pump number")
    shutil.rmtree(folder)
    with pytest.raises(InputError, match="no folder or file"):
        index()
    assert not on_disk(b"Pump number")


@pytest.mark.parametrize("hybrid", [False, True])
def test_after_any_history_the_hits_are_those_of_a_new_index(write, folder, tmp_path, make, hybrid):
    chance = random.Random(hybrid)
    words = ["pump", "dog", "car", "lid", "filter", "valve", "red", "not", "7", "12"]
    names = [f"{above}{name}.md" for above in ("", "york/", "leeds/") for name in "abc"]

    def text(length):
        return " ".join(chance.choices(words, k=chance.randint(1, length)))

    def opened(name, **patterns):
        search = {"embedder": make.embedder()} if hybrid else {"search": "words"}
        return Documents(folder, make.reader(), tmp_path / name, **search, **patterns)

    write({"york/kept.md": "Pump 1.", "kept.txt": "Pump 1."})
    running = opened("old")
    for step in range(7):
        for name in chance.sample(names, 3):
            write({name: "".join(f"# Part\n{text(4)}\n" for _ in range(chance.randrange(40)))})
        if chance.random() < 0.6:
            (folder / chance.choice(names)).unlink(missing_ok=True)
        patterns = chance.choice([{}, {}, {"exclude": "york"}, {"include": "*.md"}])
        if patterns or chance.random() < 0.3:
            old = opened("old", **patterns)
        else:
            (old := running).refresh()
        new = opened(f"new{step}", **patterns)
        assert (old.sources, old.passages, old.skipped) == (new.sources, new.passages, new.skipped)
        for question in [text(5) for _ in range(5)]:
            assert old.search(question) == new.search(question)


@pytest.mark.parametrize("error", [PermissionError(13, "Permission denied"), MemoryError()])
def test_a_passing_failure_is_not_remembered(write, index, monkeypatch, error):
    write({"a.txt": "Pump 1.", "b.txt": "Pump 2."})
    open_file = Path.open

    def refuse(path, *arguments, **options):
        if path.name == "a.txt":
            raise error
        return open_file(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", refuse)
        running = index()
    assert [source for source, _ in running.skipped] == ["a.txt"]
    assert sources(index()) == ["a.txt", "b.txt"]
    running.refresh()
    assert (sources(running), running.skipped) == (["a.txt", "b.txt"], [])


def test_files_are_read_again_when_our_reading_changes(write, index, monkeypatch, files_read):
    write({"a.txt": "Pump 1."})
    index()
    monkeypatch.setattr(indexing, "_how_we_read", lambda: 1)
    assert index().passages == 1
    assert files_read == ["a.txt", "a.txt"]


def test_a_change_to_where_sentences_end_is_a_change_to_our_reading(monkeypatch):
    before, read = indexing._how_we_read.__wrapped__(), Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: read(path) * (path.name != "english.py"))
    assert indexing._how_we_read.__wrapped__() != before


def test_an_embedder_never_gets_the_vectors_of_another_of_its_class(write, index, make):
    write({"a.txt": "The automobile is red.", "b.txt": "The hound is brown."})
    index(embedder=make.embedder())
    other = make.embedder()
    other.TOPICS = other.TOPICS[::-1]
    assert index(embedder=other).search("Which car?")[0].score > 0.5


def flip(path):
    data = bytearray(path.read_bytes() or b"0")
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize("damage", [flip, Path.unlink, lambda path: os.truncate(path, 9)])
def test_no_damage_to_any_file_of_an_index_changes_a_result(write, index, make, tmp_path, damage):
    write({"a.jsonl": CORPUS, "b.txt": "A dog."})
    expected = index(embedder=make.embedder()).search("dog pump 7", top_k=50)
    kinds = {path.suffix or path.name for path in (tmp_path / "indexes").glob("*/**/*.*")}
    assert {".store", ".idx", ".sqlite"} < kinds
    for kind in sorted(kinds - {".json"} | {"meta.json", "notes.json", "seal.json"}):
        damage(next((tmp_path / "indexes").rglob(f"*{kind}")))
        assert index(embedder=make.embedder()).search("dog pump 7", top_k=50) == expected, kind


@pytest.mark.parametrize("room", [0, 1500, 6000])
def test_a_full_disk_is_named_and_spoils_nothing(write, index, make, room):
    write({"a.jsonl": CORPUS})
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with contextlib.redirect_stderr(io.StringIO()), pytest.raises(InputError) as error:
            index(embedder=make.embedder())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert error.match("Cannot keep an index in")
    assert len(sources(index(embedder=make.embedder()))) == 40


def test_a_file_that_has_changed_or_gone_gives_no_answer_until_a_refresh(write, index, folder):
    write({"a.txt": "Pump leave: 27 days.", "b.txt": "Pump fee: 5.", "c.txt": "Pump 3."})
    documents = index()
    write({"a.txt": "Pump leave: 32 days."})
    (folder / "b.txt").unlink()
    assert sources(documents) == ["c.txt"]
    assert documents.search("leave", source="a.txt") == []
    documents.refresh()
    assert documents.answer("Pump leave?", min_score=0).text == "32"
    assert documents.sources == ["a.txt", "c.txt"]


def test_a_refresh_follows_a_folder_that_goes_and_comes_back(write, index, folder, make):
    write({"a.txt": "Pump 1."})
    documents = index(embedder=make.embedder())
    shutil.rmtree(folder)
    documents.refresh()
    assert (documents.answer("Pump?").text, documents.files) == ("", 0)
    write({"b.txt": "Pump 2."})
    documents.refresh()
    assert sources(documents) == ["b.txt"]


def test_questions_are_answered_while_a_refresh_reads(write, index, monkeypatch):
    write({"a.txt": "Pump 1.", "b.txt": "Pump 2."})
    documents, read = index(), files.read_passages
    reading, go_on = threading.Event(), threading.Event()
    monkeypatch.setattr(
        files, "read_passages", lambda p: (reading.set(), go_on.wait(30)) and read(p)
    )
    write({"b.txt": "Pump 22."})
    refresh = threading.Thread(target=documents.refresh)
    refresh.start()
    assert reading.wait(30)
    meanwhile = sources(documents)
    go_on.set()
    refresh.join()
    assert (meanwhile, sources(documents)) == (["a.txt"], ["a.txt", "b.txt"])


def test_a_refresh_reads_a_damaged_file_only_once(write, index, files_read):
    write({"a.jsonl": "oops", "b.txt": "Pump 1."})
    documents = index()
    write({"c.txt": "Pump 2."})
    documents.refresh()
    assert files_read == ["a.jsonl", "b.txt", "c.txt"]


def test_a_collection_knows_its_documents_by_any_path(write, index, folder, tmp_path):
    write({"a.txt": "Pump 1.", "bad.pdf": "oops", "b.png": ""})
    (tmp_path / "link").symlink_to(folder / "a.txt")
    paths = [tmp_path / "link", *(folder / name for name in ("bad.pdf", "b.png", "new.txt"))]
    assert list(map(index().holds, paths)) == [True, True, False, False]


def test_stopped_embedding_goes_on_and_no_passage_is_embedded_twice(
    write, index, make, monkeypatch
):
    write({"a.jsonl": CORPUS, "b.txt": "A dog."})
    monkeypatch.setattr(embeddings, "BATCH", 10)
    stopped, later = make.embedder(), make.embedder()
    embed = stopped.embed
    stopped.embed = lambda texts: sys.exit() if stopped.seen else embed(texts)
    with pytest.raises(SystemExit):
        index(embedder=stopped)
    index(embedder=later)
    write({"c.txt": "A car."})
    index(embedder=later, include="c.txt")
    write({"copy.jsonl": CORPUS})
    index(embedder=later)
    assert len(set(later.seen) - set(stopped.seen)) == 33  # With the probe, it had made ten.
    assert len(later.seen) <= 33 + 3 * embeddings.CHECKED


def test_auto_says_when_it_does_not_embed(write, index, make, monkeypatch, caplog):
    write({"a.jsonl": CORPUS})
    monkeypatch.setattr(collection, "MAX_EMBEDDED", 39)
    embedder = make.embedder()
    index(embedder=embedder)
    assert not embedder.seen
    assert "by words alone" in caplog.text
    index(embedder=embedder, search="hybrid")
    assert sum("Pump" in text for text in embedder.seen) == 40
