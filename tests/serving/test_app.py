"""The server, over real loopback connections."""

import concurrent.futures
import contextlib
import json
import socket

import httpx
import pytest

from qa_models.errors import InputError
from qa_models.serving.admission import Limits
from qa_models.serving.app import create_app
from qa_models.serving.server import bind, in_background
from tests.fakes import FakeReader, FakeStoryModel

QUERY = {"question": "Which word?", "context": "a 🐝 kingfisher sang"}
BEST = {"text": "kingfisher", "score": 0.5, "start": 4, "end": 14}


@contextlib.contextmanager
def served(model, **limits):
    with (
        in_background(create_app(model, Limits(**limits))) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def client():
    with served(FakeReader()) as client:
        yield client


def status_of_unfinished(client, rest):
    """Sends the start of a request and no more, and returns the status of the reply."""
    with socket.create_connection((client.base_url.host, client.base_url.port), 60) as connection:
        connection.sendall(b"POST /answer HTTP/1.1\r\nHost: localhost\r\n" + rest)
        return int(connection.recv(1024).split()[1])


def test_the_reply_is_the_best_answer_with_offsets_in_code_points(client):
    assert client.post("/answer", json=QUERY).json() == {"answers": [BEST]}


@pytest.mark.parametrize(
    ("options", "texts"),
    [
        ({"top_k": 2}, ["kingfisher", "sang"]),
        ({"top_k": 4, "min_score": 0.25}, ["kingfisher", "sang"]),
        ({"min_score": 1}, []),
    ],
)
def test_top_k_and_min_score_choose_the_answers(client, options, texts):
    answers = client.post("/answer", json=QUERY | options).json()["answers"]
    assert [answer["text"] for answer in answers] == texts


def test_a_body_with_a_byte_order_mark_and_no_type_is_read(client):
    body = json.dumps(QUERY, ensure_ascii=False).encode("utf-8-sig")
    assert client.post("/answer", content=body).json() == {"answers": [BEST]}


def test_an_explanation_has_a_weight_for_each_label_and_token(client):
    seen = client.post("/answer", json=QUERY | {"explain": True}).json()["explanation"]
    assert seen["context_spans"] == [[0, 1], [2, 3], [4, 14], [15, 19]]
    assert seen["attention_labels"] == ["Which", "word?"]
    assert [len(row) for row in seen["attention"]] == [4, 4]
    assert seen["start"] == [0, 0, 1, 0]


@pytest.mark.parametrize("before", [0, 3000, 6000])
def test_a_long_passage_is_explained_around_its_answer(client, before):
    context = "a " * before + "kingfisher" + " b" * (6000 - before)
    reply = client.post("/answer", json=QUERY | {"context": context, "explain": True}).json()
    seen = reply["explanation"]
    assert len(seen["context_tokens"]) == len(seen["attention"][0]) == 1000
    assert seen["context_tokens"][seen["start"].index(1)] == "kingfisher"
    assert [context[start:end] for start, end in seen["context_spans"]] == seen["context_tokens"]


def test_a_long_story_is_explained_by_its_most_attended_sentences():
    story = "Mary went to the garden.\n" + "John slept.\n" * 3000
    with served(FakeStoryModel()) as client:
        reply = client.post("/answer", json=QUERY | {"context": story, "explain": True}).json()
    assert reply["answers"] == [{"text": "garden", "score": 0.75, "start": None, "end": None}]
    assert len(reply["explanation"]["context_tokens"]) == 1000
    assert reply["explanation"]["context_tokens"][0] == "Mary went to the garden."


@pytest.mark.parametrize(
    ("body", "status", "reason"),
    [
        (b"", 400, "Invalid JSON"),
        (b'{"question": "Who', 400, "Invalid JSON"),
        (b'{"question": "\xff", "context": "a"}', 400, "Invalid JSON"),
        (rb'{"question": "\ud800", "context": "a"}', 400, "Invalid JSON"),
        pytest.param(b"[" * 100_000, 400, "Invalid JSON", id="nested"),
        ([QUERY], 422, "object"),
        ({"question": "Who?"}, 422, "context: Field required"),
        (QUERY | {"question": 7}, 422, "question"),
        (QUERY | {"question": " "}, 422, "The question is empty"),
        (QUERY | {"context": "\u00a0\n"}, 422, "The context is empty"),
        (QUERY | {"question": "why " * 5000}, 422, "the limit is"),
        (QUERY | {"top_k": 0}, 422, "top_k"),
        (QUERY | {"top_k": True}, 422, "top_k"),
        (QUERY | {"topk": 2}, 422, "topk"),
        (QUERY | {"min_score": float("nan")}, 422, "min_score"),
    ],
)
def test_a_bad_request_gets_a_4xx_with_its_reason(client, body, status, reason):
    response = client.post("/answer", content=body if isinstance(body, bytes) else json.dumps(body))
    assert response.status_code == status
    assert reason in response.json()["detail"]


def test_a_failure_of_the_model_is_logged_and_not_sent(client, caplog):
    response = client.post("/answer", json=QUERY | {"question": "crash"})
    assert response.status_code == 500
    assert "secret" in caplog.text
    assert "secret" not in response.text
    assert client.post("/answer", json=QUERY).status_code == 200


def test_a_million_characters_fit_in_a_body_however_they_are_spelled(client):
    body = json.dumps(QUERY | {"context": "🐝" * 1_000_000})
    assert client.post("/answer", content=body).json()["answers"][0]["end"] == 1_000_000


def test_an_oversized_body_is_refused_before_it_is_all_sent():
    with served(FakeReader(), body_bytes=200, queued_bytes=200) as client:
        assert status_of_unfinished(client, b"Content-Length: 201\r\n\r\n") == 413
        chunk = b"Transfer-Encoding: chunked\r\n\r\nc9\r\n" + b" " * 201 + b"\r\n"
        assert status_of_unfinished(client, chunk) == 413
        assert "200 bytes" in client.post("/answer", content=b" " * 10**6).json()["detail"]
        assert client.post("/answer", json=QUERY).status_code == 200


def test_a_stalled_client_gives_up_its_place():
    with served(FakeReader(), requests=1, body_seconds=0.5) as client:
        assert status_of_unfinished(client, b"Content-Length: 50\r\n\r\n{") == 408
        assert client.post("/answer", json=QUERY).status_code == 200


@pytest.mark.parametrize("limit", [{"requests": 1}, {"queued_bytes": 100}])
def test_a_busy_server_refuses_what_it_cannot_hold_and_stays_healthy(limit):
    model = FakeReader()
    model.go.clear()
    with served(model, **limit) as client, concurrent.futures.ThreadPoolExecutor() as threads:
        first = threads.submit(client.post, "/answer", json=QUERY)
        assert model.started.wait(60)
        refused, health = client.post("/answer", json=QUERY), client.get("/health")
        model.go.set()
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert health.json() == {"status": "ok", "dataset": "squad"}
        assert first.result().status_code == client.post("/answer", json=QUERY).status_code == 200


def test_32_clients_each_get_their_own_answers_while_health_replies():
    model = FakeReader()
    model.go.clear()
    words = [f"word{number}" for number in range(160)]
    with served(model) as client, concurrent.futures.ThreadPoolExecutor(32) as threads:
        replies = threads.map(lambda w: client.post("/answer", json=QUERY | {"context": w}), words)
        assert model.started.wait(60)
        assert {client.get("/health").status_code for _ in range(5)} == {200}
        model.go.set()
        assert [reply.json()["answers"][0]["text"] for reply in replies] == words


def test_openapi_describes_the_request_and_the_replies(client):
    description = client.get("/openapi.json").json()
    post = description["paths"]["/answer"]["post"]
    schema = post["requestBody"]["content"]["application/json"]["schema"]
    assert list(schema["properties"]) == ["question", "context", "top_k", "min_score", "explain"]
    assert schema["required"] == ["question", "context"]
    assert {"200", "400", "413", "422", "503"} <= set(post["responses"])
    assert list(description["components"]["schemas"]["Answer"]["properties"]) == list(BEST)


@pytest.mark.parametrize("path", ["/docs", "/redoc"])
def test_there_is_no_documentation_page_that_loads_from_other_hosts(client, path):
    assert client.get(path).status_code == 404


def test_a_taken_port_is_named(client):
    port = client.base_url.port
    with pytest.raises(InputError, match=f"port {port}.*--port"), bind("127.0.0.1", port):
        pass
