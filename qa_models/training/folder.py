"""Writes run folders: one process at a time, and each file whole or not at all."""

import contextlib
import json
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import filelock

from qa_models.errors import InputError
from qa_models.storage import runs
from qa_models.storage.config import TrainingConfig
from qa_models.training import identity
from qa_models.training.job import Job

_LOCK = ".lock"


class RunFolder:
    """The folder of one run, which may not exist yet."""

    def __init__(self, path: Path, job: Job, config: TrainingConfig) -> None:
        self.path = path
        self._job = job
        self._config = config

    def finished_metrics(self) -> dict[str, Any] | None:
        """Returns the metrics if the run is over. Raises `InputError` if it is another run."""
        metrics = self.path / runs.METRICS
        if self._saved() and metrics.exists() and runs.has_model(self.path):
            return runs.read_json(metrics)
        return None

    def recorded_steps(self) -> int | None:
        """Returns the steps that an earlier start settled on."""
        saved = self._saved()
        return saved.steps if saved else None

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """Keeps other processes out. The system frees the lock if this one is killed."""
        self.path.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self.path / _LOCK)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise InputError(
                f"Another process is training in {self.path}. Wait, or use another --run_dir."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def write_config(self, steps: int) -> None:
        """Marks the folder as this run's."""
        record = {
            "format_version": runs.FORMAT_VERSION,
            "dataset": self._job.dataset,
            "config": identity.settings(self._config),
            "hashes": dict(self._job.hashes),
            "steps": steps,
        }
        self.write_json(runs.CONFIG, record)

    def write_json(self, name: str, content: dict[str, Any]) -> None:
        """Writes one JSON file."""
        text = json.dumps(content, indent=2) + "\n"
        self.write(lambda staging: (staging / name).write_text(text, encoding="utf-8"))

    def write(self, fill: Callable[[Path], object]) -> None:
        """Has `fill` write into an empty folder, then moves its files to the same places here."""
        staging = self.path / runs.STAGING
        shutil.rmtree(staging, ignore_errors=True)  # A killed process leaves one behind.
        staging.mkdir()
        try:
            fill(staging)
            for path in sorted(filter(Path.is_file, staging.rglob("*"))):
                with path.open("rb+") as file:
                    os.fsync(file.fileno())
                target = self.path / path.relative_to(staging)
                target.parent.mkdir(parents=True, exist_ok=True)
                path.replace(target)
        finally:
            shutil.rmtree(staging, ignore_errors=True)

    def _saved(self) -> runs.SavedRun | None:
        """Returns this run's record, or None if the folder is free. Anything else is refused."""
        if not self.path.exists():
            return None
        if not self.path.is_dir():
            raise InputError(f"--run_dir must be a folder, and {self.path} is a file.")
        if not (self.path / runs.CONFIG).exists():
            if any(not entry.name.startswith(".") for entry in self.path.iterdir()):
                raise InputError(f"{self.path} holds files and no run. Use another --run_dir.")
            return None
        saved = runs.read_config(self.path)
        if differences := identity.differences(saved, self._job, self._config):
            raise InputError(
                f"{self.path} holds a different run: {'; '.join(differences)}. "
                "Use another --run_dir, or delete that one."
            )
        return saved
