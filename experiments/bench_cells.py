"""A training step of bAbI's `optimal`, tuned and plain, through the loop that `train-babi` runs."""

import contextlib
import dataclasses
import statistics
from collections.abc import Callable

from experiments.meters import seconds
from qa_models import babi, backend
from qa_models.babi.config import PRESETS, BabiConfig

TASKS = "1", "3"
_BATCHES = 20  # Both forms get the same ones: the first of a real run.
_ROUNDS = 3


def measure(task: str) -> dict[str, float]:
    """Returns the milliseconds that a step takes in each form. The forms take turns."""
    backend.start()
    config = dataclasses.replace(PRESETS["optimal"], task=task, source="official", score_test=False)
    with contextlib.ExitStack() as stack:
        forms = {
            form: _steps(dataclasses.replace(config, plain=form == "plain"), stack)
            for form in ("plain", "tuned")
        }
        rounds = [{form: seconds(forms[form]) for form in forms} for _ in range(1 + _ROUNDS)]
    timed = rounds[1:]  # The first compiles.
    return {form: 1000 * statistics.median(t[form] for t in timed) / _BATCHES for form in forms}


def _steps(config: BabiConfig, stack: contextlib.ExitStack) -> Callable[[], None]:
    import tensorflow as tf

    from qa_models.training.schedule import Schedule
    from qa_models.training.step import Learner

    job = babi.prepare(config)
    learner, feed = Learner(job, job.network(), tf.distribute.get_strategy()), job.feed("train")
    schedule = Schedule(config, _BATCHES, feed.steps_per_epoch)
    cycle = tf.data.Dataset.range(_BATCHES).repeat()
    batches = stack.enter_context(feed.iterate(cycle, config.seed))

    def take() -> None:
        done = 0
        while done < _BATCHES:
            done += len(learner.train(batches, schedule, done, _BATCHES - done))

    return take
