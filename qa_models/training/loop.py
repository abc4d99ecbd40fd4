"""A run from start to finish. Call `backend.start()` before importing this."""

import contextlib
import dataclasses
import logging
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tensorflow as tf

from qa_models.errors import InputError
from qa_models.paths import user_path
from qa_models.storage import runs
from qa_models.storage.config import TrainingConfig
from qa_models.training import budget, checkpoints, identity, results
from qa_models.training import devices as _devices
from qa_models.training.checkpoints import Checkpoint
from qa_models.training.devices import Devices
from qa_models.training.folder import RunFolder
from qa_models.training.job import Job
from qa_models.training.learner import Learner
from qa_models.training.schedules import Schedule
from qa_models.training.signals import Signals, Stop
from qa_models.training.summaries import Summaries
from qa_models.training.trainer import Trainer

_logger = logging.getLogger(__name__)


def run(job: Job, config: TrainingConfig, run_dir: str | Path | None) -> dict[str, Any]:
    """Starts a run, resumes it, or finds it finished. Returns the content of `metrics.json`."""
    default = identity.default_folder(job, config)
    path = default if run_dir is None else user_path(run_dir)
    devices = _devices.find()
    _logger.info("Run folder: %s", path)
    with _plain_errors(path, devices), contextlib.ExitStack() as stack:
        if devices.anyone(devices.chiefs(default.name) != default.name):
            raise InputError("The workers were started with different settings or data.")
        if not devices.is_chief:
            # The others do all that the chief does, and throw away what they write.
            path = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder = RunFolder(path, job, config)
        metrics = devices.chiefs(folder.finished_metrics())
        if metrics:
            _logger.info("This run has already finished.")
        else:
            with folder.claimed():
                metrics = _train(job, config, folder, devices)
    if job.source == "sample":
        _logger.warning("These scores are on generated sample data: they are not benchmark scores.")
    return metrics


def _train(job: Job, config: TrainingConfig, folder: RunFolder, devices: Devices) -> dict[str, Any]:
    recorded_steps = devices.chiefs(folder.recorded_steps())
    learner = Learner(job, config, devices)
    parameters = learner.task.network.count_params()
    _logger.info("Training %s parameters on %s.", f"{parameters:,}", devices.description)
    schedule = _schedule(learner, config, devices, recorded_steps)
    checkpoint = _resume(learner, folder, devices)
    progress = checkpoint.progress
    if recorded_steps is None:
        folder.write_config(schedule.steps)

    with (
        _stoppable() as signals,
        contextlib.closing(Summaries(folder.path / runs.TENSORBOARD)) as summaries,
    ):
        trainer = Trainer(learner, schedule, checkpoint, folder, devices, signals)
        if not checkpoint.state:
            summaries.settings({"dataset": job.dataset, **identity.settings(config)})
            trainer.save()
        trainer.train(summaries)
        results.save_model(learner, checkpoint, folder)
        if splits := ", ".join(learner.task.final_splits):
            _logger.info("Saved the model. Scoring it on %s.", splits)
        else:
            _logger.info("Saved the model. No questions were held out, so it has no scores.")
        with signals.at_once():
            scores = results.final_scores(
                learner, checkpoint, trainer.chosen_evaluations, summaries
            )
    metrics = {
        "dataset": job.dataset,
        "source": job.source,
        "preset": config.preset,
        "seed": config.seed,
        "parameters": parameters,
        "steps": schedule.steps,
        "replicas": devices.strategy.num_replicas_in_sync,
        "train_seconds": round(progress.seconds, 3),
        "examples_per_second": round(progress.examples / max(progress.seconds, 1e-9), 1),
        "steps_taken": progress.steps_taken,
        "seeds_tried": progress.attempt + 1,
        "chosen_seed": config.seed + (progress.chosen_attempt or 0),
        "chosen_step": progress.chosen_step,
        **scores,
    }
    folder.write_json(runs.METRICS, metrics)
    return devices.chiefs(metrics)  # Also keeps any worker from leaving while the chief needs it.


def _schedule(
    learner: Learner, config: TrainingConfig, devices: Devices, recorded_steps: int | None
) -> Schedule:
    per_epoch = learner.feed.steps_per_epoch
    schedule = Schedule(
        config, recorded_steps or config.steps or config.epochs * per_epoch, per_epoch
    )
    if config.max_minutes and recorded_steps is None:
        steps = budget.steps_that_fit(learner, schedule, devices, config.max_minutes)
        _logger.info(
            "Taking %d steps. --steps=%d in place of --max_minutes repeats this.", steps, steps
        )
        return dataclasses.replace(schedule, steps=steps)
    return schedule


def _resume(learner: Learner, folder: RunFolder, devices: Devices) -> Checkpoint:
    """Restores the chief's latest checkpoint and returns it, or else returns an empty one."""
    content = devices.chiefs_bytes(checkpoints.latest(folder))
    if not content:
        return Checkpoint()
    checkpoint = Checkpoint.from_bytes(content)
    learner.restore(checkpoint.state)
    _logger.info("Resuming from step %d.", checkpoint.progress.step)
    return checkpoint


@contextlib.contextmanager
def _stoppable() -> Iterator[Signals]:
    with Signals() as signals:
        try:
            yield signals
        except Stop:
            _logger.warning("Stopped and saved. Run the same command to resume.")
            raise


@contextlib.contextmanager
def _plain_errors(path: Path, devices: Devices) -> Iterator[None]:
    """Turns the machine's failures into messages that say what to do."""
    try:
        yield
    except (tf.errors.ResourceExhaustedError, MemoryError) as error:
        raise InputError(
            "Out of memory. Raise --accumulation, which takes the same batch in parts and can "
            "resume this run, or lower --batch_size or the network's sizes for a new one."
        ) from error
    except OSError as error:
        raise InputError(
            f"Cannot write the run in {path}: {error.strerror or error}. What was saved before "
            "is whole: make room or mend the cause, and run the same command to resume."
        ) from error
    except (
        tf.errors.UnavailableError,
        tf.errors.AbortedError,
        tf.errors.CancelledError,
        tf.errors.DeadlineExceededError,
    ) as error:
        if not devices.clustered:
            raise
        raise InputError("Lost another worker. Start all of them again to resume.") from error
