"""The server on loopback: its throughput and latency beside `answer_batch`, and its memory."""

import concurrent.futures
import contextlib
import http.client
import json
import multiprocessing
import statistics
import time
import urllib.parse
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from experiments.meters import resident_gib
from qa_models.answerer import Answerer
from qa_models.serving.app import create_app
from qa_models.serving.server import in_background


class Row(NamedTuple):
    """One way of asking. A latency runs from sending a request to having read its reply."""

    name: str
    questions_per_second: float
    share_of_answer_batch: float
    median_ms: float | None = None
    p99_ms: float | None = None


def measure(
    model: Answerer, pairs: Sequence[tuple[str, str]], clients: Sequence[int] = (1, 32)
) -> list[Row]:
    """Times `answer_batch`, then the server under each number of clients.

    The warm-up and each row get an equal share of the pairs, so that none is asked twice.

    Each client keeps one connection and asks again as soon as it has a reply. The clients share
    the machine's cores with the server, from a process of their own. That process is spawned, so
    the calling script needs its `if __name__ == "__main__"`.

    Raises:
        RuntimeError: The server refused a request.
    """
    count = 2 + len(clients)
    warm_up, batched, *served = (pairs[first::count] for first in range(count))
    model.answer_batch(warm_up[1:])
    began = time.perf_counter()
    model.answer_batch(batched)
    direct = len(batched) / (time.perf_counter() - began)
    rows = [Row("answer_batch", direct, 1.0)]

    def bodies(some: Sequence[tuple[str, str]]) -> list[bytes]:
        return [json.dumps({"question": q, "context": c}).encode() for q, c in some]

    with _served(model) as load:
        load(bodies(warm_up[:1]), 1)  # Starts the clients' process.
        for count, share in zip(clients, served, strict=True):
            seconds, latencies = load(bodies(share), count)
            cuts = statistics.quantiles(latencies, n=100, method="inclusive")
            name, rate = f"serve, {count} client{'s' * (count > 1)}", len(share) / seconds
            rows.append(Row(name, rate, rate / direct, 1000 * cuts[49], 1000 * cuts[98]))
    return rows


def memory(model: Answerer, pairs: Sequence[tuple[str, str]], step: int = 2000) -> dict[int, float]:
    """Asks each pair once, and returns the server's resident GiB by the requests answered so far.

    Eight clients ask, as in `measure`. Every tenth request is the page's, with five answers and
    an explanation.
    """
    with _served(model) as load:
        gib = {0: resident_gib()}
        for first in range(0, len(pairs), step):
            queries = [{"question": q, "context": c} for q, c in pairs[first : first + step]]
            page = {"top_k": 5, "explain": True}
            bodies = [query if n % 10 else query | page for n, query in enumerate(queries)]
            load([json.dumps(body).encode() for body in bodies], 8)
            gib[first + len(queries)] = resident_gib()
    return gib


@contextlib.contextmanager
def _served(model: Answerer) -> Iterator[Callable[[list[bytes], int], tuple[float, list[float]]]]:
    """Serves `model`, and gives `_load` as another process runs it against that server."""
    with (
        in_background(create_app(model)) as url,
        concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
    ):
        yield lambda bodies, clients: process.submit(_load, url, bodies, clients).result()


def _load(url: str, bodies: Sequence[bytes], clients: int) -> tuple[float, list[float]]:
    """Sends each body once. Returns the seconds that all took, and those that each took."""
    began = time.perf_counter()
    with concurrent.futures.ThreadPoolExecutor(clients) as threads:
        shares = [bodies[first::clients] for first in range(clients)]
        each = list(threads.map(_client, [url] * clients, shares))
    return time.perf_counter() - began, [seconds for own in each for seconds in own]


def _client(url: str, bodies: Sequence[bytes]) -> list[float]:
    latencies = []
    connection = http.client.HTTPConnection(urllib.parse.urlsplit(url).netloc, timeout=120)
    with contextlib.closing(connection):
        for body in bodies:
            began = time.perf_counter()
            connection.request("POST", "/answer", body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            reply = response.read()
            latencies.append(time.perf_counter() - began)
            if response.status != 200:
                raise RuntimeError(f"The server replied {response.status}: {reply.decode()}")
    return latencies
