"""Taking the port, and stopping."""

import concurrent.futures
import re
import signal
import socket
import subprocess
import sys

import httpx
import pytest

from qa_models.errors import InputError
from qa_models.serving.app import create_app
from qa_models.serving.server import bind, in_background
from tests.fakes import FakeReader

# The command itself, with a model that says when it is busy and then stays so.
SERVE = """
import functools, sys, threading
import qa_models
from qa_models.cli.main import main
from qa_models.serving import app
from tests.fakes import FakeReader

model = FakeReader()
threading.Thread(target=lambda: model.started.wait() and print(flush=True), daemon=True).start()
qa_models.load = lambda *_, **__: model
app.Limits = functools.partial(app.Limits, stop_seconds=0.3)
sys.exit(main(["serve", "--port=0", "--allow_host=a.example,b.example", "--allow_host=c.example"]))
"""


def assert_taken(port):
    with pytest.raises(InputError, match=f"port {port}.*--port"), bind("127.0.0.1", port):
        pass


def test_a_server_that_is_still_loading_holds_its_port_and_refuses_connections():
    with bind("127.0.0.1", 0) as loading:
        assert_taken(loading.getsockname()[1])
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(loading.getsockname())


def test_a_port_is_taken_while_it_serves_and_free_as_soon_as_it_stops():
    with httpx.Client(trust_env=False) as client, in_background(create_app(FakeReader())) as url:
        port = client.get(url).url.port  # The server closes this connection, which then lingers.
        assert_taken(port)
    with bind("127.0.0.1", port):
        assert_taken(port)


def test_sigterm_under_load_gives_a_json_503_and_one_line():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-c", SERVE], **pipes) as server,
        concurrent.futures.ThreadPoolExecutor() as threads,
    ):
        try:
            url = re.match(r"Serving on (\S+)", server.stderr.readline())[1]
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                query = {"question": "wait", "context": "a"}
                busy = threads.submit(client.post, "/answer", json=query)
                server.stdout.readline()
                for host in ("b.example", "c.example"):
                    assert client.get("/health", headers={"Host": host}).status_code == 200
                server.send_signal(signal.SIGTERM)
                response = busy.result()
            log = server.communicate(timeout=60)[1]
        finally:
            server.kill()
    assert (response.status_code, response.json()) == (503, {"detail": "The server is stopping."})
    assert log == "Warning: Stopping. Unanswered requests, which get a 503: 1.\n"
