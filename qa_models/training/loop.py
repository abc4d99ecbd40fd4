"""The training loop: steps, scoring and checkpoints, for one seed after another."""

import contextlib
import dataclasses
import logging
import time
from pathlib import Path

import numpy as np
import tensorflow as tf

from qa_models.errors import InputError
from qa_models.training import checkpoints, devices
from qa_models.training.batches import Batch
from qa_models.training.checkpoints import Checkpoint
from qa_models.training.job import Evaluation, Job
from qa_models.training.monitor import Monitor
from qa_models.training.schedule import Schedule
from qa_models.training.signals import Signals, Stop
from qa_models.training.step import Learner

_logger = logging.getLogger(__name__)

_MOST_LOSS_BATCHES = 32
_SAMPLE_BATCHES = 48
_MOST_TIMED_STEPS = 500
_MOST_TIMED_SECONDS = 20.0


def train(
    job: Job, learner: Learner, schedule: Schedule, folder: Path, signals: Signals
) -> Checkpoint:
    """Trains from the folder's last checkpoint until validation is solved or the last seed ends."""
    config, checkpoint = job.config, _resume(learner, folder)
    progress = checkpoint.progress
    try:
        _train_seed(job, learner, schedule, checkpoint, folder, signals)
        while not progress.solved and progress.attempt + 1 < config.restarts:
            checkpoint.first = checkpoint.first or checkpoint.chosen
            progress.attempt += 1
            progress.step = progress.scored_step = 0
            seed = config.seed + progress.attempt
            _logger.info("Validation is not solved: trying seed %d.", seed)
            learner.restart(job.network(type(learner.network), seed))
            _train_seed(job, learner, schedule, checkpoint, folder, signals)
    except Stop:
        _save(learner, checkpoint, folder)
        raise
    _save(learner, checkpoint, folder)
    return checkpoint


def _train_seed(
    job: Job,
    learner: Learner,
    schedule: Schedule,
    checkpoint: Checkpoint,
    folder: Path,
    signals: Signals,
) -> None:
    config, progress, saved_at = job.config, checkpoint.progress, time.monotonic()
    held_out = _validation_batches(job, schedule)
    steps = tf.data.Dataset.range(progress.step, schedule.steps)
    seed = config.seed + progress.attempt
    with (
        job.feed("train").iterate(steps, seed, config.feed_workers) as batches,
        contextlib.closing(Monitor(job, schedule, progress, folder)) as monitor,
    ):
        while True:
            # Scoring comes first, since a run that was stopped in the middle of it resumes here.
            if progress.scored_step < progress.step == schedule.next_scoring(progress.scored_step):
                with learner.averaged():
                    with signals.at_once():
                        results = {s: job.evaluate(learner.network, s) for s in job.watched}
                        loss = learner.loss(held_out) if held_out else None
                    if config.keep_best or progress.step == schedule.steps:
                        _keep_if_best(learner, checkpoint, results.get("validation"))
                progress.scored_step = progress.step
                monitor.scored(results, loss)
            if progress.solved or progress.step == schedule.steps:
                return

            until = min(schedule.next_scoring(progress.step), monitor.next_point())
            with tf.profiler.experimental.Trace("train", step_num=progress.step, _r=1):
                taken = learner.train(batches, schedule, progress.step, until - progress.step)
            if not (healthy := taken[:, -1]).all():
                raise _diverged(progress.step + 1 + int(healthy.argmin()))
            monitor.count(taken)

            if devices.find().anyone(signals.received):
                raise Stop
            if time.monotonic() - saved_at >= config.checkpoint_seconds:
                _save(learner, checkpoint, folder)
                saved_at = time.monotonic()


def _validation_batches(job: Job, schedule: Schedule) -> list[Batch]:
    """Returns a few batches, always the same ones, for the curve of the validation loss."""
    count = min(max(schedule.scoring_period // 10, 1), _MOST_LOSS_BATCHES)  # Cheap beside training.
    try:
        return job.feed("validation").first(count) if "validation" in job.watched else []
    except InputError:  # None of it could be trained on, as when every answer lies past a cut.
        return []


def _keep_if_best(learner: Learner, checkpoint: Checkpoint, validation: Evaluation | None) -> None:
    """Keeps the present weights if they are the best. A tie goes to a seed's later epoch."""
    progress, validation = checkpoint.progress, validation or Evaluation({})
    merit, progress.solved = devices.find().chiefs(
        [[float(value) for value in validation.merit], bool(validation.solved)]
    )
    if (
        progress.chosen_attempt is None
        or merit > progress.chosen_merit
        or (merit == progress.chosen_merit and progress.chosen_attempt == progress.attempt)
    ):
        progress.chosen_attempt, progress.chosen_step = progress.attempt, progress.step
        progress.chosen_merit = merit
        checkpoint.chosen = checkpoints.values(learner.weights)


def _resume(learner: Learner, folder: Path) -> Checkpoint:
    """Restores the chief's latest checkpoint and returns it, or else saves the first."""
    if content := devices.find().chiefs_bytes(checkpoints.latest(folder)):
        checkpoint = Checkpoint.read(content)
        checkpoints.restore(learner.variables, checkpoint.state)
        _logger.info("Resuming from step %d.", checkpoint.progress.step)
    else:
        checkpoint = Checkpoint()
        _save(learner, checkpoint, folder)
    return checkpoint


def _save(learner: Learner, checkpoint: Checkpoint, folder: Path) -> None:
    """Writes a checkpoint, unless the weights have gone wrong."""
    checkpoint.state = checkpoints.values(learner.variables)
    if not all(np.isfinite(array).all() for array in checkpoint.state.values()):
        raise _diverged(checkpoint.progress.step)
    checkpoints.save(folder, checkpoint)


def _diverged(step: int) -> InputError:
    return InputError(
        f"Training stopped at step {step}: the loss or its gradient turned NaN or infinite. "
        "The last good checkpoint is kept. Try a lower --learning_rate, or --clip_norm."
    )


def fit_into(minutes: float, job: Job, learner: Learner, schedule: Schedule) -> Schedule:
    """Times real steps, undoes them, and returns the schedule cut to what fits in the time."""
    _logger.info("Measuring speed, to fit the run into %g minutes.", minutes)
    budget, began, state = 60 * minutes, time.monotonic(), checkpoints.values(learner.variables)

    def time_steps(period: int, most: int, limit: float) -> tuple[int, float]:
        """Cycles through the first `period` batches for `most` steps or `limit` seconds."""
        cycle = tf.data.Dataset.range(period).repeat()
        with job.feed("train").iterate(cycle, job.config.seed, job.config.feed_workers) as batches:
            began, steps = time.monotonic(), 0
            while steps < most:
                steps += len(learner.train(batches, schedule, steps, most - steps))
                if devices.find().anyone(time.monotonic() - began > limit):
                    break
            return steps, time.monotonic() - began

    def time_scoring() -> float:
        began = time.monotonic()
        for split in job.watched:
            job.evaluate(learner.network, split)
        return time.monotonic() - began

    # The first batch of a shape may wait for XLA, so only batches that have run once are timed.
    sample = min(_SAMPLE_BATCHES, schedule.steps)
    period, _ = time_steps(sample, sample, budget / 6)
    most = max(period, min(schedule.steps // 10, _MOST_TIMED_STEPS))
    steps, seconds = time_steps(period, most, min(budget / 20, _MOST_TIMED_SECONDS))
    checkpoints.restore(learner.variables, state)
    step_seconds = seconds / steps
    if budget / step_seconds > 3 * schedule.scoring_period:  # Else timing costs more than it does.
        time_scoring()
        step_seconds += time_scoring() / schedule.scoring_period

    left = max(budget - (time.monotonic() - began), budget / 2)
    fitting = max(1, int(left / job.config.restarts / step_seconds))
    steps = devices.find().chiefs(min(fitting, schedule.steps))
    _logger.info(
        "Taking %d steps. --steps=%d in place of --max_minutes repeats this.", steps, steps
    )
    return dataclasses.replace(schedule, steps=steps)
