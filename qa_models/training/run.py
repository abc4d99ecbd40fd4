"""A run from its command to its folder. Call `backend.start()` before importing this."""

import contextlib
import dataclasses
import functools
import logging
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from qa_models.errors import InputError
from qa_models.paths import user_path
from qa_models.storage import identity, runs, writing
from qa_models.storage.runs import SavedRun
from qa_models.training import checkpoints, devices, loop
from qa_models.training.job import Evaluation, Job
from qa_models.training.schedule import Schedule
from qa_models.training.signals import Signals
from qa_models.training.step import Learner
from qa_models.training.summaries import Summaries

_logger = logging.getLogger(__name__)

Metrics = dict[str, Any]

_RESAMPLES = 2_000


def run(job: Job, run_dir: str | Path | None, kind: type[keras.Model] | None = None) -> Metrics:
    """Starts a run, resumes it, mends it or finds it finished. Returns what `metrics.json` holds.

    Args:
        job: The settings and the data.
        run_dir: The run's folder, or None for one under `runs/`.
        kind: The network's class, or None for the job's own.
    """
    config, wanted, workers = job.config, job.record(kind), devices.find()
    if (config.keep_best or config.restarts > 1) and "validation" not in job.watched:
        raise InputError("--keep_best and --restarts choose by validation: this run has none.")
    folder = user_path(run_dir) if run_dir else identity.default_folder(wanted, type(config))
    _logger.info("Run folder: %s", folder)
    with _plain_errors(folder), contextlib.ExitStack() as stack:
        signature = [identity.digest(wanted), job.hashes]
        if workers.anyone(workers.chiefs(signature) != signature):
            raise InputError("The workers were started with different settings or data.")
        if not workers.is_chief:
            # The others do all that the chief does, and throw away what they write.
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        saved = identity.find(folder, wanted, type(config))
        metrics = workers.chiefs(runs.read_metrics(folder))
        damaged = workers.chiefs(saved.damaged_files() if saved else [])
        if workers.chiefs(
            bool(saved and metrics and not damaged and job.hashes.items() <= saved.hashes.items())
        ):
            _logger.info("This run has already finished.")
        else:
            stack.enter_context(writing.claimed(folder))
            if metrics and damaged:
                _logger.warning("Mending what is missing or damaged: %s.", ", ".join(damaged))
            if not metrics or runs.MODEL in damaged:
                metrics = _train(job, kind, saved or dataclasses.replace(wanted, folder=folder))
            elif saved:  # A worker other than the chief has none, and nothing to mend.
                metrics = _complete(job, kind, saved, metrics)
            metrics = workers.chiefs(metrics)  # Also keeps any worker from leaving too soon.
    if advice := job.advice(metrics):
        _logger.warning("%s", advice)
    if job.source == "sample":
        _logger.warning("These scores are on generated sample data: they are not benchmark scores.")
    return metrics


def _train(job: Job, kind: type[keras.Model] | None, run: SavedRun) -> Metrics:
    """Trains to the end, then saves the chosen weights and scores them."""
    config, workers = job.config, devices.find()
    with workers.strategy.scope():
        network = job.network(kind)
    learner = Learner(job, network, workers.strategy)
    _logger.info(
        "Training %s parameters on %s.", f"{network.count_params():,}", workers.description
    )
    schedule = Schedule.planned(config, job.feed("train").steps_per_epoch)
    if recorded := workers.chiefs(run.steps):
        schedule = dataclasses.replace(schedule, steps=recorded)
    elif config.max_minutes:
        schedule = loop.fit_into(config.max_minutes, job, learner, schedule)
        _foretell_scoring(job, network)
    run = dataclasses.replace(run, steps=schedule.steps, source=job.source, hashes=job.hashes)
    (run.folder / runs.METRICS).unlink(missing_ok=True)
    writing.write_config(run)
    initial = network.get_weights() if job.compared else []

    with Signals() as signals:
        checkpoint = loop.train(job, learner, schedule, run.folder, signals)
        progress, first = checkpoint.progress, {}
        with signals.at_once():
            before = _score_start(job, network, initial)
            if progress.chosen_attempt:
                checkpoints.restore(learner.weights, checkpoint.first)
                first = {split: job.evaluate(network, split).scores for split in job.scored}
            checkpoints.restore(learner.weights, checkpoint.chosen)
            job.calibrate(network)
        writing.write_files(run, functools.partial(job.write_model, network))
        _logger.info("Saved the model in %s.", run.folder)
        with signals.at_once():
            scores = _score(job, network, before, run.folder, progress.step)

    metrics = job.describe(network) | {
        "steps": schedule.steps,
        "replicas": workers.strategy.num_replicas_in_sync,
        "train_seconds": round(progress.seconds, 3),
        "examples_per_second": round(progress.examples / max(progress.seconds, 1e-9), 1),
        "steps_taken": progress.steps_taken,
        "seeds_tried": progress.attempt + 1,
        "chosen_seed": config.seed + (progress.chosen_attempt or 0),
        "chosen_step": progress.chosen_step,
        **scores,
        "first_seed_scores": _plain(first) or scores["scores"],
    }
    writing.write_metrics(run.folder, metrics)
    return metrics


def _foretell_scoring(job: Job, network: keras.Model) -> None:
    """Says how long the work after training will take, from one pass over validation."""
    # The last epoch's scoring and the calibration each read validation too.
    splits = *job.watched, *job.watched, *job.scored, *job.compared
    questions = sum(len(job.splits[split]) for split in splits)
    if "validation" in job.splits:
        began = time.monotonic()
        job.evaluate(network, "validation")
        seconds = (time.monotonic() - began) * questions / len(job.splits["validation"])
        _logger.info("Scoring will then take about %.1f minutes more.", seconds / 60)
    elif questions:
        _logger.info("The time to score %s questions comes on top.", f"{questions:,}")


def _complete(job: Job, kind: type[keras.Model] | None, run: SavedRun, old: Metrics) -> Metrics:
    """Writes a finished run's damaged files again and scores it anew. Its network stays."""
    network = job.network(kind)
    before = _score_start(job, network, network.get_weights())
    network.set_weights(run.load_network(type(network)).get_weights())
    job.calibrate(network, run)
    run = writing.write_files(run, job.save_assets, keep=run.files.keys() - run.damaged_files())

    metrics = {key: value for key, value in old.items() if key not in ("scores_by_task", "change")}
    metrics |= _score(job, network, before, run.folder, old.get("chosen_step", 0))
    if old.get("chosen_seed", job.config.seed) == job.config.seed:
        metrics["first_seed_scores"] = metrics["scores"]
    else:  # The first seed's scores still hold where the questions are the same.
        same = [split for split in job.scored if run.hashes.get(split) == job.hashes[split]]
        metrics["first_seed_scores"] = {split: old["first_seed_scores"][split] for split in same}
    writing.write_metrics(run.folder, metrics)
    writing.write_config(dataclasses.replace(run, hashes=job.hashes))
    return metrics


def _score_start(job: Job, network: keras.Model, weights: list[Any]) -> dict[str, Evaluation]:
    """Scores the weights that fine-tuning started from, on the splits that the job compares."""
    if job.compared:
        network.set_weights(weights)
    return {split: job.evaluate(network, split) for split in job.compared}


def _score(
    job: Job, network: keras.Model, before: Mapping[str, Evaluation], folder: Path, step: int
) -> Metrics:
    """Returns the final scores, and shows them in TensorBoard."""
    if job.scored:
        _logger.info("Scoring it on %s.", ", ".join(job.scored))
    else:
        _logger.info("No questions were held out, so it has no scores.")
    results = {split: job.evaluate(network, split) for split in job.scored}
    with contextlib.closing(Summaries(folder / runs.TENSORBOARD, job)) as summaries:
        summaries.final(results, network, step)
    optional = {
        "scores_by_task": {split: _plain(r.parts) for split, r in results.items() if r.parts},
        "change": {split: _change(before[split], results[split]) for split in before},
    }
    return {
        "questions": {split: len(examples) for split, examples in job.splits.items()},
        "scores": _plain({split: result.scores for split, result in results.items()}),
        **{key: value for key, value in optional.items() if value},
    }


def _change(before: Evaluation, after: Evaluation) -> dict[str, dict[str, float]]:
    """Returns each score before and after, and a paired bootstrap's 95% interval for its gain."""
    change = {}
    for name in after.each:
        gains, rng = np.subtract(after.each[name], before.each[name]), np.random.default_rng(0)
        means = [rng.choice(gains, len(gains)).mean() for _ in range(_RESAMPLES)]
        low, high = np.percentile(means, [2.5, 97.5])
        scores = {"before": before.scores[name], "after": after.scores[name]}
        change[name] = scores | {"low": low, "high": high}
    return _plain(change)


def _plain(tables: Mapping[str, Mapping[str, float]]) -> dict[str, dict[str, float]]:
    return {key: {name: float(x) for name, x in table.items()} for key, table in tables.items()}


@contextlib.contextmanager
def _plain_errors(folder: Path) -> Iterator[None]:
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
            f"Cannot write the run in {folder}: {error.strerror or error}. What was saved before "
            "is whole: make room or mend the cause, and run the same command to resume."
        ) from error
    except (
        tf.errors.UnavailableError,
        tf.errors.AbortedError,
        tf.errors.CancelledError,
        tf.errors.DeadlineExceededError,
    ) as error:
        if not devices.find().clustered:
            raise
        raise InputError("Lost another worker. Start all of them again to resume.") from error
