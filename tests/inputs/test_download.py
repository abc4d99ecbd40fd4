"""Downloads of data sets and of the hub's files, from servers on loopback."""

import hashlib
import socket
import time

import huggingface_hub.constants
import pytest

from qa_models.errors import InputError
from qa_models.inputs import download
from qa_models.inputs.download import Download, Unreachable, fetch
from qa_models.inputs.hub import REVISIONS, hub_file

BODY = b"quiz\n" * 100
QUIZ = Download("http://127.0.0.1:9/a/quiz.txt", len(BODY), hashlib.sha256(BODY).hexdigest())


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(download, "_SILENCE_SECONDS", 0.2)
    monkeypatch.setattr(time, "sleep", lambda seconds: None)


@pytest.fixture
def quiz(mirror):
    mirror.files["quiz.txt"] = BODY
    return mirror


@pytest.mark.parametrize("fault", ["stalled", "silent", "cut", 429, 503])
def test_a_passing_fault_is_retried_twice(quiz, tmp_path, fault):
    quiz.faults = [fault] * 2
    assert fetch(QUIZ, tmp_path).read_bytes() == BODY
    assert quiz.fetched == ["/copies/quiz.txt"] * 3


@pytest.mark.parametrize(
    ("fault", "tries", "message"),
    [
        ("stalled", 3, "was silent for 0.2 seconds, on the last of 3 tries"),
        ("silent", 3, "was silent"),
        ("cut", 3, "was cut off"),
        (404, 1, "HTTP 404 Not Found"),
        ("altered", 1, "wrong checksum"),
    ],
)
def test_a_lasting_fault_is_named_and_the_next_run_succeeds(quiz, tmp_path, fault, tries, message):
    quiz.faults = [fault] * tries
    with pytest.raises(InputError, match=message):
        fetch(QUIZ, tmp_path)
    assert len(quiz.fetched) == tries
    assert fetch(QUIZ, tmp_path).read_bytes() == BODY


def test_a_closed_port_is_out_of_reach_unless_the_file_is_on_disk_under_any_name(tmp_path):
    with pytest.raises(Unreachable, match=r"127\.0\.0\.1:9/quiz\.txt cannot be reached .*refused"):
        fetch(QUIZ, tmp_path)
    (tmp_path / "quiz").mkdir()
    (tmp_path / "quiz" / "renamed").write_bytes(BODY)
    assert fetch(QUIZ, tmp_path) == tmp_path / "quiz" / "renamed"


@pytest.mark.parametrize(
    ("mirror_url", "proxy", "message"),
    [
        ("https://{}", "", "no secure connection .*SSL"),
        ("https://127.0.0.1:9", "http://{}", "the proxy .*407 Proxy Authentication Required"),
        ("http://127.0.0.1:9", "http://{}", "407 Proxy Authentication Required"),
        ("http://{}", "http://127.0.0.1:9", "the proxy .*refused"),
        ("http://{}", "socks5://127.0.0.1:9", "SOCKS|the proxy .*refused"),
        ("{}", "", "not an http or https address"),
    ],
)
def test_a_fault_on_the_way_gives_its_real_cause(
    quiz, tmp_path, monkeypatch, mirror_url, proxy, message
):
    host, quiz.faults = f"127.0.0.1:{quiz.server_port}", [407]
    monkeypatch.setenv("QA_MODELS_MIRROR", mirror_url.format(host))
    for name, value in {"http": proxy.format(host), "https": proxy.format(host), "no": ""}.items():
        monkeypatch.setenv(f"{name}_proxy", value)
    with pytest.raises(InputError, match=message):
        fetch(QUIZ, tmp_path)


@pytest.fixture
def hub(mirror, tmp_path, monkeypatch):
    """Makes `mirror` the model hub, with an empty cache. It gives the pinned model's name."""
    name, revision = next(iter(REVISIONS.items()))
    mirror.files["tokenizer.json"] = BODY
    mirror.headers = {"X-Repo-Commit": revision, "ETag": '"abc"'}
    endpoint = f"http://127.0.0.1:{mirror.server_port}"
    for setting, value in {
        "HF_HUB_CACHE": str(tmp_path),
        "ENDPOINT": endpoint,
        "HUGGINGFACE_CO_URL_TEMPLATE": endpoint + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_DISABLE_TELEMETRY": True,
        "HF_HUB_OFFLINE": False,
    }.items():
        monkeypatch.setattr(huggingface_hub.constants, setting, value)
    return name


def test_the_hub_is_asked_for_the_pinned_revision_despite_a_429_and_then_never_again(
    hub, mirror, monkeypatch
):
    mirror.faults = [429] * 2
    path = hub_file(hub, "tokenizer.json")
    assert path.read_bytes() == BODY
    assert set(mirror.fetched) == {f"/{hub}/resolve/{REVISIONS[hub]}/tokenizer.json"}
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a network call"))
    assert hub_file(hub, "tokenizer.json") == path


def test_when_the_hub_fails_the_error_gives_the_cause_and_says_what_to_put_where(hub, mirror):
    mirror.faults = [503] * 10
    with pytest.raises(InputError, match=r"503 .*config\.json, tokenizer\.json and model\.safet"):
        hub_file(hub, "tokenizer.json")


def test_a_silent_hub_is_waited_for_once(hub, mirror, monkeypatch):
    monkeypatch.setattr("qa_models.inputs.hub._SILENCE_SECONDS", 0.2)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_ETAG_TIMEOUT", 0.2)
    mirror.faults = ["silent"]
    with pytest.raises(InputError, match="timed out"):
        hub_file(hub, "tokenizer.json")
    assert len(mirror.fetched) == 1
