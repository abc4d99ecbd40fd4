"""The server, over real loopback connections."""

import concurrent.futures
import contextlib
import json
import mimetypes
import socket

import httpx
import pytest

from qa_models import Answer
from qa_models.errors import InputError
from qa_models.serving.admission import Limits
from qa_models.serving.app import create_app
from qa_models.serving.hosts import host_pattern
from qa_models.serving.server import in_background
from tests.fakes import FakeCarefulReader, FakeReader, FakeStoryModel

QUERY = {"question": "Which word?", "context": "a 🐝 kingfisher sang"}
BEST = {"text": "kingfisher", "score": 0.5, "start": 4, "end": 14, "notes": [], "kind": None}
BEST |= {"heading": None}
WAIT = QUERY | {"question": "wait"}


@contextlib.contextmanager
def served(model, limits=None, **options):
    with (
        in_background(create_app(model, limits, **options)) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def client():
    with served(FakeReader(thresholds={"auto": 0.01, "strict": 0.3})) as client:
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
        ({"top_k": 4, "min_score": "strict"}, ["kingfisher"]),
        ({"question": "doubt"}, []),
        ({"question": "doubt", "min_score": "auto"}, []),
        ({"question": "doubt", "min_score": 0}, ["kingfisher"]),
    ],
)
def test_top_k_and_min_score_choose_the_answers(client, options, texts):
    answers = client.post("/answer", json=QUERY | options).json()["answers"]
    assert [answer["text"] for answer in answers] == texts


def test_the_servers_min_score_holds_where_a_request_gives_none():
    with served(FakeReader(), min_score=0.6) as client:
        assert client.post("/answer", json=QUERY).json() == {"answers": [], "best_guess": BEST}
        assert client.post("/answer", json=QUERY | {"min_score": 0}).json() == {"answers": [BEST]}


def test_a_model_with_no_strict_threshold_says_so():
    with served(FakeReader()) as client:
        response = client.post("/answer", json=QUERY | {"min_score": "strict"})
    assert response.status_code == 422
    assert "no strict threshold" in response.json()["detail"]


def test_an_answer_carries_its_kind():
    model = FakeReader(_answers=lambda *_: [Answer("sang", 0.5, 15, 19, kind="sentence")])
    with served(model) as client:
        assert client.post("/answer", json=QUERY).json()["answers"][0]["kind"] == "sentence"


def test_an_answer_carries_its_notes():
    with served(FakeStoryModel()) as client:
        (answer,) = client.post("/answer", json=QUERY | {"context": "Priya ran."}).json()["answers"]
    assert answer["notes"] == ["The model does not know 'priya'."]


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
def test_a_long_passage_is_explained_around_each_answer(before):
    context = "a " * before + "kingfisher" + " b" * (6000 - before) + " c" * 2000 + " heron"
    query = QUERY | {"context": context, "top_k": 2, "explain": True}
    with served(FakeCarefulReader()) as client:
        seen = client.post("/answer", json=query).json()["explanation"]
    (other,) = seen["other_views"].values()
    assert len(seen["context_tokens"]) == len(seen["attention"][0]) == len(other[0]) == 1000
    assert {before, before + 200, 7801, 8001} <= set(seen["context_positions"])
    assert seen["context_tokens"][seen["start"].index(1)] == "kingfisher"
    assert [context[start:end] for start, end in seen["context_spans"]] == seen["context_tokens"]


def test_a_long_story_is_explained_by_its_most_attended_sentences():
    story = "Mary went to the garden.\n" + "John slept.\n" * 3000
    with served(FakeStoryModel()) as client:
        reply = client.post("/answer", json=QUERY | {"context": story, "explain": True}).json()
    assert reply["answers"] == [
        BEST | {"text": "garden", "score": 0.75, "start": None, "end": None}
    ]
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
        (QUERY | {"min_score": "high"}, 422, "min_score must be auto, strict or a number"),
        (QUERY | {"min_score": True}, 422, "min_score"),
    ],
)
def test_a_bad_request_gets_a_4xx_with_its_reason(client, body, status, reason):
    response = client.post("/answer", content=body if isinstance(body, bytes) else json.dumps(body))
    assert response.status_code == status
    assert reason in response.json()["detail"]


def test_a_failure_of_the_model_is_logged_without_the_clients_words(client, caplog):
    response = client.post("/answer", json=QUERY | {"question": "crash on my secret"})
    assert response.status_code == 500
    assert "RuntimeError" in caplog.text
    assert "in _answers" in caplog.text
    assert "secret" not in caplog.text + response.text
    assert client.post("/answer", json=QUERY).status_code == 200


def test_a_million_characters_fit_in_a_body_however_they_are_spelled(client):
    body = json.dumps(QUERY | {"context": "🐝" * 1_000_000})
    assert client.post("/answer", content=body).json()["answers"][0]["end"] == 1_000_000


def test_an_oversized_body_is_refused_before_it_is_all_sent():
    with served(FakeReader(), Limits(body_bytes=200, queued_bytes=200)) as client:
        assert status_of_unfinished(client, b"Content-Length: 201\r\n\r\n") == 413
        chunk = b"Transfer-Encoding: chunked\r\n\r\nc9\r\n" + b" " * 201 + b"\r\n"
        assert status_of_unfinished(client, chunk) == 413
        assert "200 bytes" in client.post("/answer", content=b" " * 10**6).json()["detail"]
        assert client.post("/answer", json=QUERY).status_code == 200


def test_a_stalled_client_gives_up_its_place():
    with served(FakeReader(), Limits(requests=1, body_seconds=0.5)) as client:
        assert status_of_unfinished(client, b"Content-Length: 50\r\n\r\n{") == 408
        assert client.post("/answer", json=QUERY).status_code == 200


@pytest.mark.parametrize("limit", [Limits(requests=1), Limits(queued_bytes=100)])
def test_a_busy_server_refuses_what_it_cannot_hold_and_stays_healthy(limit):
    model = FakeReader()
    with served(model, limit) as client, concurrent.futures.ThreadPoolExecutor() as threads:
        first = threads.submit(client.post, "/answer", json=WAIT)
        assert model.started.wait(60)
        refused, health = client.post("/answer", json=QUERY), client.get("/health")
        model.go.set()
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert health.json() == {"status": "ok", "dataset": "squad"}
        assert first.result().status_code == client.post("/answer", json=QUERY).status_code == 200


def test_32_clients_each_get_their_own_answers_while_health_replies():
    model = FakeReader()
    words = [f"word{number}" for number in range(160)]
    with served(model) as client, concurrent.futures.ThreadPoolExecutor(32) as threads:
        replies = threads.map(lambda w: client.post("/answer", json=WAIT | {"context": w}), words)
        assert model.started.wait(60)
        assert {client.get("/health").status_code for _ in range(5)} == {200}
        model.go.set()
        assert [reply.json()["answers"][0]["text"] for reply in replies] == words


def test_a_huge_passage_holds_up_no_small_request():
    model = FakeReader()
    with served(model) as client, concurrent.futures.ThreadPoolExecutor() as threads:
        huge = threads.submit(client.post, "/answer", json=WAIT | {"context": "x" * 100_000})
        assert model.started.wait(60)
        small = client.post("/answer", json=QUERY)
        assert not huge.done()
        model.go.set()
        assert small.status_code == huge.result().status_code == 200


def test_a_request_whose_client_has_gone_gives_up_its_place_unanswered(caplog):
    model = FakeReader()
    with (
        served(model, Limits(requests=2)) as client,
        concurrent.futures.ThreadPoolExecutor() as threads,
    ):
        threads.submit(client.post, "/answer", json=WAIT)
        assert model.started.wait(60)
        with pytest.raises(httpx.ReadTimeout):
            client.post("/answer", json=QUERY | {"question": "abandoned"}, timeout=0.3)
        # A bad body gets its 400 only once there is a place for it.
        assert any(client.post("/answer", content="{").status_code == 400 for _ in range(200))
        model.go.set()
        assert client.post("/answer", json=QUERY).status_code == 200
    assert model.batches[-2:] == [["wait"], [QUERY["question"]]]
    assert caplog.text == ""


def test_the_model_is_warm_before_the_first_request():
    model = FakeReader()
    create_app(model)
    assert model.batches


@pytest.mark.parametrize("path", ["/health", "/"])
def test_head_is_answered(client, path):
    assert client.head(path).status_code == 200


def test_scripts_keep_their_type_where_the_system_calls_them_plain_text():
    mimetypes.add_type("text/plain", ".js")
    with served(FakeReader()) as client:
        assert client.get("/page/main.js").headers["Content-Type"].startswith("text/javascript")


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "127.0.0.1:80", "[::1]:8000"])
def test_a_loopback_host_is_accepted(client, host):
    assert client.get("/health", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("host", ["qa.example", "localhost.qa.example", "192.0.2.7", ""])
@pytest.mark.parametrize("path", ["/", "/health", "/model", "/answer", "/page/main.js"])
def test_another_host_is_refused_with_the_flag_that_allows_it(client, host, path):
    response = client.get(path, headers={"Host": host})
    assert response.status_code == 400
    assert "--allow_host" in response.json()["detail"]


def test_an_allowed_host_is_accepted_however_it_was_typed():
    typed = " https://QA.example:8443/", "*.team.example", "2001:db8::7", "192.0.2.7:8000"
    sent = "qa.example", "a.team.example:80", "[2001:db8::7]:80", "192.0.2.7", "localhost"
    with served(FakeReader(), hosts=[host_pattern(each) for each in typed]) as client:
        statuses = [client.get("/", headers={"Host": host}).status_code for host in sent]
        assert statuses == [200] * 5
        assert client.get("/", headers={"Host": "other.example"}).status_code == 400


@pytest.mark.parametrize("typed", ["", "qa*.example", "qa example", "qa.example/page"])
def test_what_is_not_a_host_cannot_be_allowed(typed):
    with pytest.raises(InputError, match="is not a host"):
        host_pattern(typed)


def test_openapi_describes_the_request_and_the_replies(client):
    description = client.get("/openapi.json").json()
    post = description["paths"]["/answer"]["post"]
    schema = post["requestBody"]["content"]["application/json"]["schema"]
    assert set(schema["properties"]) == {"question", "context", "top_k", "min_score", "explain"}
    assert schema["required"] == ["question", "context"]
    assert {"200", "400", "413", "422", "503"} <= set(post["responses"])
    assert list(description["components"]["schemas"]["Answer"]["properties"]) == list(BEST)


@pytest.mark.parametrize("path", ["/docs", "/redoc"])
def test_there_is_no_documentation_page_that_loads_from_other_hosts(client, path):
    assert client.get(path).status_code == 404
