"""The routes of a server of documents."""

import concurrent.futures
import dataclasses
import json
import threading
import time

import pytest

from qa_models.answer import Answer, Hit
from qa_models.documents import files
from qa_models.serving import documents, watcher
from tests.serving.test_app import QUERY, served

FILTER = {"question": "When is the filter changed?"}


def eventually(holds):
    for _ in range(1200):
        if holds():
            return True
        time.sleep(0.05)
    return False


def sources(client, **fields):
    return [hit["source"] for hit in client.post("/search", json=FILTER | fields).json()["hits"]]


def test_documents_answer_with_a_place_within_the_folder_and_the_other_hits(manuals, tmp_path):
    question = "When is the filter changed?"
    with served(manuals) as client:
        response = client.post("/answer", json={"question": question})
        about = client.get("/model")
    (answer,), (other,) = response.json()["answers"], response.json()["passages"]
    assert answer == dataclasses.asdict(manuals.answer(question)) | {"notes": []}
    assert answer["passage"][answer["start"] : answer["end"]] == "<b>fortnightly</b>"
    assert (answer["source"], other["source"]) == ("pumps/care.md", "shop.txt")
    assert about.json()["documents"] == {"files": 2, "passages": 2}
    assert tmp_path.name not in response.text + about.text


def test_documents_that_abstain_still_give_their_passages(manuals):
    with served(manuals, min_score=1) as client:
        reply = client.post("/answer", json={"question": "When is the filter changed?"}).json()
        nothing = client.post("/answer", json={"question": "Zebras?"}).json()
    assert (reply["answers"], len(reply["passages"])) == ([], 2)
    assert reply["best_guess"]["source"] == "pumps/care.md"
    assert nothing == {"answers": [], "passages": []}


@pytest.mark.parametrize(("body", "reason"), [({"question": " "}, "is empty"), (QUERY, "context")])
def test_documents_refuse_a_blank_question_and_a_context(manuals, body, reason):
    with served(manuals) as client:
        response = client.post("/answer", json=body)
    assert response.status_code == 422
    assert reason in response.json()["detail"]


def test_search_gives_the_hits_without_the_reader(manuals):
    with served(manuals) as client:
        manuals.model.batches.clear()
        hits = client.post("/search", json=FILTER).json()["hits"]
        assert sources(client, top_k=1) == ["pumps/care.md"]
        assert "/search" in client.get("/openapi.json").json()["paths"]
    assert hits == [dataclasses.asdict(hit) for hit in manuals.search(**FILTER)]
    assert manuals.model.batches == []


def test_a_source_limits_a_question(manuals):
    with served(manuals, min_score=0) as client:
        reply = client.post("/answer", json=FILTER | {"source": "shop.txt"}).json()
        assert sources(client, source="pumps/") == ["pumps/care.md"]
    assert ([each["source"] for each in reply["answers"]], reply["passages"]) == (["shop.txt"], [])


@pytest.mark.parametrize("path", ["/answer", "/search"])
def test_an_unknown_source_and_an_invisible_question_are_refused(manuals, path):
    with served(manuals) as client:
        unknown = client.post(path, json=FILTER | {"source": "ovens"})
        invisible = client.post(path, json={"question": "\u200b"})
    assert (unknown.status_code, invisible.status_code) == (422, 422)
    assert "names no file or folder" in unknown.json()["detail"]


def test_the_folder_is_listed_with_what_was_not_read(manuals, tmp_path):
    with served(manuals) as client:
        first = client.get("/documents").json()
        same = client.get("/documents", params={"unless_version": first["version"]}).json()
        (manuals.path / "plan.png").write_text("")
        assert eventually(lambda: client.get("/documents").json()["version"] != first["version"])
        later = client.get("/documents")
    assert (first["name"], first["skipped"], "files" in same) == ("manuals", [], False)
    assert [file["source"] for file in first["files"]] == ["pumps/care.md", "shop.txt"]
    assert [skip["source"] for skip in later.json()["skipped"]] == ["plan.png"]
    assert tmp_path.name not in later.text


def test_only_the_text_of_an_indexed_file_is_sent(manuals, tmp_path):
    (tmp_path / "outside.txt").write_text("Secret.")
    (manuals.path / ".hidden.txt").write_text("Secret.")
    others = "../outside.txt", str(tmp_path / "outside.txt"), ".hidden.txt", "pumps", ""
    with served(manuals) as client:
        text = client.post("/text", json={"source": "pumps/care.md"}).json()
        assert {client.post("/text", json={"source": s}).status_code for s in others} == {422}
    assert text["passages"][0]["passage"].startswith("Care\n\nGo on.")  # Not "# Care".


def test_a_long_file_is_sent_in_stretches(manuals, monkeypatch):
    monkeypatch.setattr(documents, "TEXT_PASSAGES", 4)
    lines = (json.dumps({"id": n, "text": f"Pump {n}."}) for n in range(20))
    (manuals.path / "a.jsonl").write_text("\n".join(lines))
    manuals.refresh()
    with served(manuals) as client:
        around = client.post("/text", json={"source": "a.jsonl", "passage": "Pump 9."}).json()
        last = client.post("/text", json={"source": "a.jsonl", "start": 18}).json()
    assert [each["record"] for each in around["passages"]] == ["7", "8", "9", "10"]
    assert (around["start"], around["found"], around["total"]) == (7, 2, 20)
    assert [each["record"] for each in last["passages"]] == ["18", "19"]


def test_while_a_changed_file_is_read_the_others_answer_and_it_is_named(manuals, monkeypatch):
    go_on, read = threading.Event(), files.read_passages
    monkeypatch.setattr(files, "read_passages", lambda path: go_on.wait(60) and read(path))
    with served(manuals, min_score=0) as client:
        (manuals.path / "pumps/care.md").write_text("The filter is changed semiannually")
        meanwhile = client.post("/answer", json=FILTER).json()
        text = client.post("/text", json={"source": "pumps/care.md"})
        go_on.set()
        assert eventually(lambda: "pumps/care.md" in sources(client))
        after = client.post("/answer", json=FILTER).json()
    assert (meanwhile["answers"][0]["source"], text.status_code) == ("shop.txt", 422)
    assert meanwhile["changed"] == ["pumps/care.md"]
    assert (after["answers"][0]["text"], "changed" in after) == ("semiannually", False)


def test_a_search_does_not_wait_for_the_reader(manuals):
    (manuals.path / "wait.txt").write_text("Please wait.")
    manuals.refresh()
    with served(manuals) as client, concurrent.futures.ThreadPoolExecutor() as threads:
        threads.submit(client.post, "/answer", json={"question": "wait"})
        assert manuals.model.started.wait(60)
        assert sources(client, top_k=1) == ["pumps/care.md"]
        manuals.model.go.set()


def test_a_refresh_that_fails_is_reported_and_tried_again(manuals, monkeypatch, caplog):
    def fail():
        raise OSError("No space left in /srv/cache")

    monkeypatch.setattr(watcher, "_RETRY_SECONDS", 0.05)
    monkeypatch.setattr(manuals, "refresh", fail)
    with served(manuals) as client:
        assert eventually(lambda: client.get("/documents").json()["problem"])
        assert "/srv" not in client.get("/documents").text
        monkeypatch.delattr(manuals, "refresh")
        assert eventually(lambda: not client.get("/documents").json()["problem"])
    assert caplog.text.count("No space left") == 1


@pytest.mark.parametrize(
    ("hit", "guess", "close"), [(0.5, 0.0, True), (0.1, 0.2, True), (0.1, 0.01, False)]
)
def test_a_good_hit_or_a_fair_guess_is_close(hit, guess, close):
    assert documents.is_close([Hit(passage="a", score=hit)], [Answer("a", guess)]) == close
