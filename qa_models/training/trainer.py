"""Takes a run's steps, seed after seed, and chooses the weights to keep."""

import contextlib
import logging
import time

import numpy as np
import tensorflow as tf

from qa_models.storage import runs
from qa_models.training import checkpoints
from qa_models.training.checkpoints import Checkpoint
from qa_models.training.devices import Devices
from qa_models.training.folder import RunFolder
from qa_models.training.job import Evaluation
from qa_models.training.learner import Learner
from qa_models.training.monitor import Monitor, diverged
from qa_models.training.schedules import Schedule
from qa_models.training.signals import Signals, Stop
from qa_models.training.summaries import Summaries

_logger = logging.getLogger(__name__)

_PROFILED_STEPS = 10


class Trainer:
    """Carries a `Checkpoint` forward to the end of training.

    Attributes:
        chosen_evaluations: The chosen weights' results, where this process has scored them.
    """

    def __init__(
        self,
        learner: Learner,
        schedule: Schedule,
        checkpoint: Checkpoint,
        folder: RunFolder,
        devices: Devices,
        signals: Signals,
    ) -> None:
        self._learner = learner
        self._schedule = schedule
        self._config = schedule.config
        self._checkpoint = checkpoint
        self._progress = checkpoint.progress
        self._folder = folder
        self._devices = devices
        self._signals = signals
        self._saved_at = time.monotonic()
        self.chosen_evaluations: dict[str, Evaluation] = {}

    def train(self, summaries: Summaries) -> None:
        """Trains until the last seed ends or one solves validation. Saves before any `Stop`."""
        progress = self._progress
        try:
            if progress.attempt == 0:
                self._train_seed(summaries)
            else:
                self._train_restart()
            while not progress.solved and progress.attempt + 1 < self._config.restarts:
                if progress.attempt == 0:
                    self._checkpoint.first = self._checkpoint.chosen
                progress.attempt += 1
                progress.step = progress.scored_step = 0
                self._learner.restart(self._seed)
                self._train_restart()
        except Stop:
            self.save()
            raise
        self.save()

    def save(self) -> None:
        """Writes a checkpoint, unless the weights have gone wrong."""
        self._checkpoint.state = self._learner.state()
        if not all(np.isfinite(array).all() for array in self._checkpoint.state):
            raise diverged(self._progress.step)
        checkpoints.save(self._folder, self._checkpoint)
        self._saved_at = time.monotonic()

    @property
    def _seed(self) -> int:
        return self._config.seed + self._progress.attempt

    def _train_restart(self) -> None:
        _logger.info("Validation is not solved: trying seed %d.", self._seed)
        folder = self._folder.path / runs.TENSORBOARD / f"seed-{self._seed}"
        with contextlib.closing(Summaries(folder)) as summaries:
            self._train_seed(summaries)

    def _train_seed(self, summaries: Summaries) -> None:
        progress, schedule = self._progress, self._schedule
        with (
            self._learner.feed.batches(schedule, self._seed, progress.step) as batches,
            contextlib.closing(Monitor(schedule, progress, summaries)) as monitor,
        ):
            if self._config.profile and progress.attempt == 0:
                # The profile follows as many steps again, to leave the slow first ones out.
                self._advance(batches, monitor, progress.step + _PROFILED_STEPS)
                with summaries.profiling():
                    self._advance(batches, monitor, progress.step + _PROFILED_STEPS)
            self._advance(batches, monitor, schedule.steps)

    def _advance(self, batches: tf.data.Iterator, monitor: Monitor, until: int) -> None:
        """Takes steps, and scores, saves and stops between them as each falls due."""
        progress, schedule = self._progress, self._schedule
        while True:
            # A run that was stopped while it was being scored comes back to this point.
            scoring = schedule.next_scoring(progress.scored_step)
            if progress.scored_step < progress.step == scoring:
                self._score(monitor)
                continue
            if progress.solved or progress.step == min(until, schedule.steps):
                return
            most = min(until, scoring, monitor.next_point()) - progress.step
            with tf.profiler.experimental.Trace("train", step_num=progress.step, _r=1):
                results = self._learner.step(batches, most)
            monitor.count(results)
            if self._devices.anyone(self._signals.received):
                raise Stop
            if time.monotonic() - self._saved_at >= self._config.checkpoint_seconds:
                self.save()

    def _score(self, monitor: Monitor) -> None:
        progress, task = self._progress, self._learner.task
        with self._learner.averaged():
            with self._signals.at_once():
                evaluations = {split: task.evaluate(split) for split in task.epoch_splits}
            if self._config.keep_best or progress.step == self._schedule.steps:
                self._consider(evaluations)
        progress.scored_step = progress.step
        monitor.scored(evaluations)

    def _consider(self, evaluations: dict[str, Evaluation]) -> None:
        """Keeps the present weights if they are the best. A tie goes to a seed's later epoch."""
        progress = self._progress
        validation = evaluations.get("validation", Evaluation({}))
        merit, progress.solved = self._devices.chiefs(
            [[float(value) for value in validation.merit], bool(validation.solved)]
        )
        if (
            progress.chosen_attempt is None
            or merit > progress.chosen_merit
            or (merit == progress.chosen_merit and progress.chosen_attempt == progress.attempt)
        ):
            progress.chosen_attempt, progress.chosen_step = progress.attempt, progress.step
            progress.chosen_merit = merit
            self._checkpoint.chosen = self._learner.task.network.get_weights()
            self.chosen_evaluations = evaluations
