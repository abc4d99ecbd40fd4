"""The readers' feed alone, and a training step, beside an earlier release's in the same run.

Each side has a process of its own, and they take turns. The feed is timed by CPU time, and a step
by the clock. Nothing here imports `qa_models` before a process has been told which copy to use.
"""

import concurrent.futures
import contextlib
import dataclasses
import functools
import io
import itertools
import multiprocessing
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from absl import app, flags

from experiments import tables, workers

_ROOT = Path(__file__).parents[1]
_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"  # For both sides, whatever their defaults.

_RELEASE = flags.DEFINE_string("release", "a953546", "The commit to compare with.")
_PRESETS = flags.DEFINE_list("presets", "fast,careful", "The presets, as that release has them.")
_EXAMPLES = flags.DEFINE_integer("examples", None, "Questions to encode at most.", 1)
_BATCHES = flags.DEFINE_integer("batches", 100, "Batches to time the feed on.", 5)
_STEPS = flags.DEFINE_integer("steps", 10, "Training steps to time.", 0)
_CORES = flags.DEFINE_integer("cores", 2, "The cores that each side has, in its turn.", 1)

_own: dict[str, Any] = {}  # What a side's process keeps from one call to the next.


def main(_: Sequence[str]) -> None:
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        command = "git", "-C", str(_ROOT), "archive", _RELEASE.value, "qa_models"
        with tarfile.open(fileobj=io.BytesIO(subprocess.check_output(command))) as archive:
            archive.extractall(folder, filter="data")
        context, cores = multiprocessing.get_context("spawn"), workers.cores()[-_CORES.value :]
        sides = [
            stack.enter_context(
                concurrent.futures.ProcessPoolExecutor(1, context, _settle, (tree, cores))
            )
            for tree in (folder, str(_ROOT))
        ]
        for rows in (_feed_rows, _step_rows) if _STEPS.value else (_feed_rows,):
            for preset in _PRESETS.value:
                header = f"`{preset}`", "Release", "Now", "Now / release"
                print(tables.markdown(header, rows(sides, preset)), end="\n\n", flush=True)


def _feed_rows(sides: list[Any], preset: str) -> Iterator[list[str]]:
    """Both sides make the same examples into batches."""
    settings = sides[0].submit(_preset, preset).result() | {"max_train_examples": _EXAMPLES.value}
    yield _row("Encoding, once, s", _totals(sides, 1, _prepare, settings), 1)
    seconds, examples, size = _totals(sides, _BATCHES.value // 5, _make, preset, 5)
    yield _row("Examples a second", examples / seconds)
    yield _row("Bytes an example", size / examples)


def _step_rows(sides: list[Any], preset: str) -> Iterator[list[str]]:
    _totals(sides, 1, _start_training, preset)
    yield _row(
        "A step with its batch, ms", 1000 * _totals(sides, _STEPS.value, _step) / _STEPS.value
    )


def _totals(sides: list[Any], turns: int, function: Callable[..., Any], *args: Any) -> np.ndarray:
    """Returns the sums of what a function gives, with a column for each side."""
    each = [[side.submit(function, *args).result() for side in sides] for _ in range(turns)]
    return np.sum(each, axis=0).T


def _row(name: str, values: np.ndarray, digits: int = 0) -> list[str]:
    return [name, *(f"{value:,.{digits}f}" for value in values), f"{values[1] / values[0]:.2f}"]


def _settle(tree: str, cores: Sequence[int]) -> None:
    sys.path.insert(0, tree)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, cores)
    os.environ["CUDA_VISIBLE_DEVICES"] = "-1"


def _preset(name: str) -> dict[str, Any]:
    from qa_models import squad

    config = squad.PRESETS[name]
    own = {"source": "official", "encoder": _ENCODER if config.reread else None}
    return dataclasses.asdict(config) | own


def _prepare(settings: dict[str, Any]) -> float:
    from qa_models import squad

    known = {field.name for field in dataclasses.fields(squad.SquadConfig)} & settings.keys()
    job = squad.prepare(squad.SquadConfig(**{name: settings[name] for name in known}))
    job.encode = functools.cache(job.encode)  # type: ignore[method-assign]
    began = time.process_time()
    batches, rng = job.encode("train"), np.random.default_rng(0)
    plan = itertools.cycle(batches.plan(rng))
    made = (batches.collate(indices, rng) for indices in plan)
    _own[job.config.preset] = job, made
    next(made)  # The first builds the search for distractors.
    return time.process_time() - began


def _make(preset: str, count: int) -> tuple[float, int, int]:
    """Returns the seconds, the examples and the bytes of the next batches."""
    began, examples, size = time.process_time(), 0, 0
    for inputs, targets, weights in itertools.islice(_own[preset][1], count):
        examples += len(targets)
        size += sum(array.nbytes for array in (*inputs.values(), targets, weights))
    return time.process_time() - began, examples, size


def _start_training(preset: str) -> int:
    import tensorflow as tf

    from qa_models.training.schedule import Schedule
    from qa_models.training.step import Learner

    job, _ = _own[preset]
    learner, feed = Learner(job, job.network(), tf.distribute.get_strategy()), job.feed("train")
    _own["feeding"] = feeding = feed.iterate(tf.data.Dataset.range(2**20), seed=0)
    schedule = Schedule.planned(job.config, feed.steps_per_epoch)
    _own["step"] = functools.partial(learner.train, feeding.__enter__(), schedule, 0, 1)
    return len(_own["step"]())  # The first step optimises the graph.


def _step() -> float:
    began = time.perf_counter()
    _own["step"]()
    return time.perf_counter() - began


if __name__ == "__main__":
    app.run(main)
