"""Writes run folders: one process at a time, and each file whole or not at all."""

import contextlib
import dataclasses
import json
import shutil
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

import filelock

from qa_models import atomic
from qa_models.errors import InputError
from qa_models.paths import user_path
from qa_models.storage import formats, runs, shipped
from qa_models.storage.runs import SavedRun

Fill = Callable[[Path], object]  # Writes a model's files into an empty folder.

_LOCK = ".lock"


@contextlib.contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Keeps other processes out. The system frees the lock if this one is killed."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / _LOCK)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(
            f"Another process is training in {folder}. Wait, or use another --run_dir."
        ) from None
    try:
        for parent in (folder, folder / runs.CHECKPOINTS):
            for left_by_a_kill in parent.glob(f"{atomic.PREFIX}*"):
                shutil.rmtree(left_by_a_kill, ignore_errors=True)
        yield
    finally:
        lock.release()


def write_run(folder: str | Path, run: SavedRun, fill: Fill, metrics: dict[str, Any]) -> None:
    """Writes a whole run folder, which must be new or empty.

    Args:
        folder: Where to.
        run: What its `config.json` is to say. Its `folder` and `files` are not read.
        fill: Writes `model.keras` and the files that go with it. Their checksums are recorded.
        metrics: What its `metrics.json` is to hold.
    """
    folder = user_path(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not empty. Name a new folder.")
    with atomic.writing(folder) as partial:
        write_files(dataclasses.replace(run, folder=partial, files={}), fill)
        write_metrics(partial, metrics)


def write_files(run: SavedRun, fill: Fill, keep: Collection[str] = ()) -> SavedRun:
    """Adds the files that `fill` writes, except those to `keep`, and records their checksums."""
    with atomic.adding_to(run.folder) as staging:
        fill(staging)
        shipped.credit_pretrained(run, staging)
        for name in keep:
            (staging / name).unlink(missing_ok=True)
        files = sorted(filter(Path.is_file, staging.iterdir()))
        written = {path.name: runs.checksum(path) for path in files}
    run = dataclasses.replace(run, files=run.files | written)
    write_config(run)
    return run


def write_config(run: SavedRun) -> None:
    """Marks the folder as this run's."""
    record = {"format_version": formats.VERSION} | dataclasses.asdict(run)
    del record["folder"]
    _write_json(run.folder / runs.CONFIG, record)


def write_metrics(folder: Path, metrics: dict[str, Any]) -> None:
    """Marks the run as finished."""
    _write_json(folder / runs.METRICS, metrics)


def _write_json(path: Path, content: dict[str, Any]) -> None:
    with atomic.writing(path) as partial:
        partial.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")
