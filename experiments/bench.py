"""Measures speed and memory, each beside its peer in the same run: `make bench`.

Run it on idle cores. Every side gets all of them, in a process of its own.
"""

import concurrent.futures
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from absl import app, flags

from experiments import (
    bench_answering,
    bench_cells,
    bench_scaling,
    bench_serving,
    bench_training,
    speed_picture,
    tables,
)
from qa_models.inputs.examples import Example
from qa_models.inputs.sources import stable_hash
from qa_models.squad.config import SquadConfig
from qa_models.squad.data.sources import load_data

_T = TypeVar("_T")

_PARTS = flags.DEFINE_list(
    "parts",
    "training,cells,memory,answering,serving,lengths",
    "What to measure. Also: feed, large_file, server_memory.",
)
_QUESTIONS = flags.DEFINE_integer("questions", 256, "Dev questions in each timing.", 64, 900)
_SIDES = flags.DEFINE_list("sides", list(bench_answering.LABELS), "The models that answer.")
_RESULTS = flags.DEFINE_string("results", "", "Where to write answering's figures, as JSON.")
_PICTURE = flags.DEFINE_string("picture", "", "Where to draw F1 against speed, as a PNG.")
_PEERS_PYTHON = flags.DEFINE_string(
    "peers_python", sys.executable, "The Python that has the bench extra, to export the peers."
)


def main(_: Sequence[str]) -> None:
    every = _training, _cells, _memory, _answering, _serving, _lengths, _large_file, _server_memory
    parts = {part.__name__.lstrip("_"): part for part in (*every, _feed)}
    if unknown := set(_PARTS.value) - set(parts):
        raise app.UsageError(f"--parts takes {', '.join(parts)}, not {', '.join(unknown)}.")
    sides, known = set(_SIDES.value), bench_answering.LABELS
    if sides - set(known) or bench_answering.BASELINE not in sides:
        raise app.UsageError(f"--sides takes {', '.join(known)}, with {bench_answering.BASELINE}.")
    print(f"{os.cpu_count()} cores.", flush=True)
    for name in _PARTS.value:
        parts[name]()


def _training() -> None:
    rows = []
    for name, ms in _apart(bench_training.measure).items():
        ratios = min(ms["graph"], ms["xla"]) / ms["tuned"], ms["tuned"] / ms["products"]
        rows.append([name, *(f"{value:.0f}" for value in ms.values()), *map(_times, ratios)])
    forms = "Plain, graph", "Plain, XLA", "Tuned", "Products alone"
    _table(["`match-lstm`, ms", *forms, "Best plain / tuned", "Tuned / products"], rows)


def _feed() -> None:
    """Has a command of its own, since its processes must not have imported this copy's package."""
    subprocess.run([sys.executable, "-m", "experiments.bench_feed"], check=True)


def _cells() -> None:
    rows = []
    for task in bench_cells.TASKS:
        ms = _apart(bench_cells.measure, task)
        times = f"{ms['plain']:.1f}", f"{ms['tuned']:.1f}", _times(ms["plain"] / ms["tuned"])
        rows.append([f"Task {task}", *times])
    _table(["`optimal`'s step, ms", "Plain, graph", "Tuned", "Plain / tuned"], rows)


def _memory() -> None:
    gib = _apart(bench_training.peak_memory)
    _table(["Training", "Peak GiB"], [["`match-lstm`, 766 by 100 tokens, batch 32", f"{gib:.2f}"]])


def _answering() -> None:
    examples, count = _questions(), _QUESTIONS.value
    title, results = f"{2 * count} dev questions, on {os.cpu_count()} cores", {}
    for side in _SIDES.value:
        bench_answering.prepare(side, _PEERS_PYTHON.value)
        results[side] = _apart(bench_answering.measure, side, examples, count)
        if _RESULTS.value:
            sides = {name: result._asdict() for name, result in results.items()}
            text = json.dumps({"title": title, "sides": sides}, indent=2)
            Path(_RESULTS.value).write_text(text + "\n", encoding="utf-8")

    def cell(result: bench_answering.Result, name: str, digits: int) -> str:
        value, baseline = getattr(result, name), getattr(results[bench_answering.BASELINE], name)
        return f"{value:.{digits}f} ({value / baseline:.2f}x)"

    columns = {
        "One at a time, a second": ("alone", 1),
        "Batched, a second": ("batched", 1),
        f"{bench_answering.LONG_WORDS:,} words, s": ("long_seconds", 2),
        "Cold start, s": ("cold_seconds", 2),
        "Peak GiB": ("peak_gib", 3),
    }
    _table(
        [f"{2 * count} dev questions", "F1", *columns],
        (
            [
                bench_answering.LABELS[side],
                f"{result.f1:.1f} ± {result.f1_error:.1f}",
                *(cell(result, *column) for column in columns.values()),
            ]
            for side, result in results.items()
        ),
    )
    if _PICTURE.value:
        speed_picture.draw(results, title, Path(_PICTURE.value))


def _serving() -> None:
    _table(
        ["Shipped reader", "Questions a second", "Share of `answer_batch`", "Median ms", "99% ms"],
        (
            [
                row.name,
                f"{row.questions_per_second:.0f}",
                f"{row.share_of_answer_batch:.2f}",
                *("" if ms is None else f"{ms:.0f}" for ms in (row.median_ms, row.p99_ms)),
            ]
            for row in _apart(_serve, _questions()[: 4 * _QUESTIONS.value])
        ),
    )


def _serve(examples: list[Example]) -> list[bench_serving.Row]:
    import qa_models

    return bench_serving.measure(qa_models.load(), [(e.question, e.context) for e in examples])


def _server_memory() -> None:
    data = load_data(SquadConfig(source="official"))
    by_passage = {each.context: each for each in (*data.train, *data.validation, *data.dev)}
    pairs = [(each.question, each.context) for each in by_passage.values()][:20_000]
    rows = ([f"{count:,}", f"{gib:.3f}"] for count, gib in _apart(_serve_all, pairs).items())
    _table(["Shipped reader: requests, each with a new passage", "Resident GiB"], rows)


def _serve_all(pairs: list[tuple[str, str]]) -> dict[int, float]:
    import qa_models

    return bench_serving.memory(qa_models.load(), pairs)


def _lengths() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        _apart(bench_scaling.train_memory, Path(scratch))
        stories = {n: _apart(bench_scaling.story, Path(scratch), n) for n in (10_000, 40_000)}
    _growth("`memory`: sentences", "Extra GiB", stories)
    dev = load_data(SquadConfig(source="official")).dev
    text = " ".join(dict.fromkeys(example.context for example in dev))
    passages = {n: _apart(bench_scaling.passage, text[:n]) for n in (100_000, 1_000_000)}
    _growth("Shipped reader: characters", "Extra GiB", passages)


def _large_file() -> None:
    costs = {}
    with tempfile.TemporaryDirectory() as scratch:
        for copies in (1, 10):
            path = Path(scratch, f"{copies}.json")
            _apart(bench_scaling.write_copies, path, copies)
            costs[copies] = _apart(bench_scaling.training, path)
    _growth("Preparing to train: copies of SQuAD", "Peak GiB of the run", costs)


def _growth(size: str, memory: str, costs: dict[int, tuple[float, float]]) -> None:
    least, _ = costs[min(costs)]
    _table(
        [size, "Seconds", "Against the first", memory],
        (
            [f"{count:,}", f"{seconds:.2f}", _times(seconds / least), f"{gib:.2f}"]
            for count, (seconds, gib) in costs.items()
        ),
    )


def _questions() -> list[Example]:
    """Returns dev questions with no two about one passage, so that no side can reuse its work."""
    dev = load_data(SquadConfig(source="official")).dev
    shuffled = sorted(dev, key=lambda example: stable_hash(example.id))
    return list({example.context: example for example in shuffled}.values())


def _apart(function: Callable[..., _T], *arguments: Any) -> _T:
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _times(ratio: float) -> str:
    return f"{ratio:.1f}x"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n{tables.markdown(header, rows)}", flush=True)


if __name__ == "__main__":
    app.run(main)
