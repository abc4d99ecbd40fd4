"""Watches one seed's steps: the progress bar, the log, the curves and the profile."""

import contextlib
import logging
import math
import sys
import time
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from tqdm import tqdm

from qa_models.storage import runs
from qa_models.training.checkpoints import Progress
from qa_models.training.job import Evaluation, Job
from qa_models.training.schedule import Schedule
from qa_models.training.summaries import Summaries

_logger = logging.getLogger(__name__)

_CURVE_POINTS = 100
_MOST_STEPS_A_POINT = 100
_EXAMPLES_SECONDS = 300.0
_PROFILED_STEPS = 10


class Monitor:
    """Counts steps, examples and time into a run's `Progress`, and shows them."""

    def __init__(self, job: Job, schedule: Schedule, progress: Progress, folder: Path) -> None:
        self._job, self._schedule, self._progress = job, schedule, progress
        restart = f"seed-{job.config.seed + progress.attempt}" if progress.attempt else ""
        self._summaries = Summaries(folder / runs.TENSORBOARD / restart, job)
        if not progress.steps_taken:
            self._summaries.settings()
        self._profile = contextlib.ExitStack()
        self._profile_edges = []
        if job.config.profile and not progress.attempt:
            # The profile follows as many steps again, to leave the slow first ones out.
            self._profile_edges = [progress.step + n * _PROFILED_STEPS for n in (1, 2)]
        self._steps_a_point = min(math.ceil(schedule.steps / _CURVE_POINTS), _MOST_STEPS_A_POINT)
        self._unplotted: list[np.ndarray] = []
        self._counted_at = self._plotted_at = self._examples_at = time.monotonic()
        self._began, self._waited = self._counted_at, 0.0
        self._bar = tqdm(
            total=schedule.steps,
            initial=progress.step,
            unit="step",
            dynamic_ncols=True,
            smoothing=0.05,
            miniters=1,
            mininterval=0.2 if sys.stderr.isatty() else 30,  # A log keeps every update.
        )

    def next_point(self) -> int:
        """Returns the next step after which there is something to record."""
        point = self._schedule.next_multiple(self._progress.step, self._steps_a_point)
        return min([point, *self._profile_edges])

    def count(self, results: np.ndarray) -> None:
        """Takes what `Learner.train` returned."""
        progress = self._progress
        losses, _, sizes, waits, _ = results.T
        progress.step += len(results)
        progress.steps_taken += len(results)
        progress.examples += int(sizes.sum())
        self._waited += waits.sum()
        self._count_time()
        self._unplotted.append(results)
        if progress.step % self._steps_a_point == 0:
            self._plot()
        if progress.step in self._profile_edges:
            del self._profile_edges[0]
            self._profile.close()
            if self._profile_edges:
                self._profile.enter_context(self._summaries.profiling())
        epoch = f"{self._schedule.epochs_begun(progress.step)}/{self._schedule.epochs}"
        speed = progress.examples / max(progress.seconds, 1e-9)
        self._bar.set_description(f"epoch {epoch}", refresh=False)
        waiting = self._waited / max(self._counted_at - self._began, 1e-9)
        self._bar.set_postfix_str(
            f"loss {losses.mean():.4f}, {speed:,.0f} examples/s, data wait {waiting:.0%}",
            refresh=False,
        )
        self._bar.update(len(results))

    def scored(self, evaluations: Mapping[str, Evaluation], loss: float | None) -> None:
        """Shows an epoch's scores and validation loss, and says so if they end training."""
        step, steps = self._progress.step, self._schedule.steps
        epoch = self._schedule.epochs_begun(step)
        for split, evaluation in evaluations.items():
            self._summaries.scalars(split, evaluation.scores, step)
            scores = ", ".join(f"{name} {score:.3f}" for name, score in evaluation.scores.items())
            self._log(
                f"Epoch {epoch}, {split} ({len(self._job.splits[split]):,} questions): {scores}"
            )
        if loss is not None:
            self._summaries.scalars("validation", {"loss": loss}, step)
        if self._progress.solved and step < steps:
            reason = f"Stopping early, at step {step:,} of {steps:,}: validation is solved."
            self._log(reason)
            self._summaries.text("stopped", reason, step)
        if time.monotonic() - self._examples_at > _EXAMPLES_SECONDS:
            self._summaries.examples(evaluations, step)
            self._examples_at = time.monotonic()
        self._count_time()

    def close(self) -> None:
        """Plots the last steps, and ends the bar's line."""
        self._bar.close()
        self._profile.close()
        with contextlib.closing(self._summaries):
            if self._unplotted:
                self._plot()

    def _log(self, line: str) -> None:
        with tqdm.external_write_mode(file=sys.stderr):
            _logger.info("%s", line)

    def _count_time(self) -> None:
        now = time.monotonic()
        self._progress.seconds += now - self._counted_at
        self._counted_at = now

    def _plot(self) -> None:
        losses, norms, sizes, waits, _ = np.concatenate(self._unplotted).T
        step, now = self._progress.step, time.monotonic()
        rates, seconds = self._schedule.rates(step - 1), max(now - self._plotted_at, 1e-9)
        scalars = {
            "loss": losses.mean(),
            "learning_rate": rates.learning_rate,
            "examples_per_second": sizes.sum() / seconds,
            "share_waiting_for_data": waits.sum() / seconds,
        }
        if np.isfinite(norms).any():  # Loss scaling overflows now and then, by design.
            scalars["gradient_norm"] = norms[np.isfinite(norms)].mean()
        if self._schedule.config.optimizer == "sgd":
            scalars["momentum"] = rates.momentum
        self._summaries.scalars("training", scalars, step)
        self._unplotted.clear()
        self._plotted_at = now
