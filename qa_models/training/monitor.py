"""Watches one seed's steps: the progress bar, the curves, and the check for NaN."""

import logging
import math
import sys
import time
from collections.abc import Mapping

import numpy as np
from tqdm import tqdm

from qa_models.errors import InputError
from qa_models.training.checkpoints import Progress
from qa_models.training.job import Evaluation
from qa_models.training.schedules import Schedule
from qa_models.training.summaries import Summaries

_logger = logging.getLogger(__name__)

_CURVE_POINTS = 100
_MOST_STEPS_A_POINT = 100
_EXAMPLES_SECONDS = 300.0


class Monitor:
    """Counts steps, examples and time into a run's `Progress`, and shows them."""

    def __init__(self, schedule: Schedule, progress: Progress, summaries: Summaries) -> None:
        self._schedule = schedule
        self._progress = progress
        self._summaries = summaries
        self._steps_a_point = min(math.ceil(schedule.steps / _CURVE_POINTS), _MOST_STEPS_A_POINT)
        self._unplotted: list[np.ndarray] = []
        self._counted_at = self._plotted_at = self._examples_at = time.monotonic()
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
        """Returns the step after which the curves get their next point."""
        return self._schedule.next_multiple(self._progress.step, self._steps_a_point)

    def count(self, results: np.ndarray) -> None:
        """Takes what a `Step` returned. Raises `InputError` if one has gone wrong."""
        progress, point = self._progress, self.next_point()
        losses, _, sizes, healthy = results.T
        if not healthy.all():
            raise diverged(progress.step + 1 + int(healthy.argmin()))
        progress.step += len(results)
        progress.steps_taken += len(results)
        progress.examples += int(sizes.sum())
        self._count_time()
        self._unplotted.append(results)
        if progress.step == point:
            self._plot()
        epoch = f"{self._schedule.epochs_begun(progress.step)}/{self._schedule.epochs}"
        speed = progress.examples / max(progress.seconds, 1e-9)
        self._bar.set_description(f"epoch {epoch}", refresh=False)
        self._bar.set_postfix_str(
            f"loss {losses.mean():.4f}, {speed:,.0f} examples/s", refresh=False
        )
        self._bar.update(len(results))

    def scored(self, evaluations: Mapping[str, Evaluation]) -> None:
        """Shows an epoch's scores."""
        step = self._progress.step
        for split, evaluation in evaluations.items():
            self._summaries.scalars(split, evaluation.scores, step)
            with tqdm.external_write_mode(file=sys.stderr):
                _logger.info(
                    "Epoch %d, %s: %s",
                    self._schedule.epochs_begun(step),
                    split,
                    ", ".join(f"{name} {score:.3f}" for name, score in evaluation.scores.items()),
                )
        if time.monotonic() - self._examples_at > _EXAMPLES_SECONDS:
            for split, evaluation in evaluations.items():
                self._summaries.examples(split, evaluation, step)
            self._examples_at = time.monotonic()
        self._count_time()

    def close(self) -> None:
        """Ends the bar's line."""
        self._bar.close()

    def _count_time(self) -> None:
        now = time.monotonic()
        self._progress.seconds += now - self._counted_at
        self._counted_at = now

    def _plot(self) -> None:
        losses, norms, sizes, _ = np.concatenate(self._unplotted).T
        step, now = self._progress.step, time.monotonic()
        rates = self._schedule.rates(step - 1)
        scalars = {
            "loss": losses.mean(),
            "learning_rate": rates.learning_rate,
            "examples_per_second": sizes.sum() / max(now - self._plotted_at, 1e-9),
        }
        if np.isfinite(norms).any():  # Loss scaling overflows now and then, by design.
            scalars["gradient_norm"] = norms[np.isfinite(norms)].mean()
        if self._schedule.config.optimizer == "sgd":
            scalars["momentum"] = rates.momentum
        self._summaries.scalars("training", scalars, step)
        self._unplotted.clear()
        self._plotted_at = now


def diverged(step: int) -> InputError:
    """Returns the error for a step whose numbers are no longer finite."""
    return InputError(
        f"Training stopped at step {step}: the loss or its gradient turned NaN or infinite. "
        "The last good checkpoint is kept. Try a lower --learning_rate, or --clip_norm."
    )
