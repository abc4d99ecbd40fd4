"""Turns `--max_minutes` into a number of steps."""

import logging
import time

from qa_models.training.devices import Devices
from qa_models.training.learner import Learner
from qa_models.training.schedules import Schedule

_logger = logging.getLogger(__name__)

_SAMPLE_BATCHES = 48
_MOST_TIMED_STEPS = 500
_MOST_TIMED_SECONDS = 20.0


def steps_that_fit(learner: Learner, schedule: Schedule, devices: Devices, minutes: float) -> int:
    """Times real steps, undoes them, and returns how many of the schedule's fit in the time."""
    _logger.info("Measuring speed, to fit the run into %g minutes.", minutes)
    config, budget = schedule.config, 60 * minutes
    began, state = time.monotonic(), learner.state()

    # The first batch of a shape may wait for XLA, so only batches that have run once are timed.
    sample = min(_SAMPLE_BATCHES, schedule.steps)
    period, _ = _time_steps(learner, schedule, devices, sample, sample, budget / 6)
    most = max(period, min(schedule.steps // 10, _MOST_TIMED_STEPS))
    steps, seconds = _time_steps(
        learner, schedule, devices, period, most, min(budget / 20, _MOST_TIMED_SECONDS)
    )
    learner.restore(state)
    step_seconds = seconds / steps

    scoring_period = schedule.scoring_period
    if budget / step_seconds > 3 * scoring_period:  # Else timing it would cost more than it does.
        _time_scoring(learner)
        step_seconds += _time_scoring(learner) / scoring_period

    left = max(budget - (time.monotonic() - began), budget / 2)
    fitting = max(1, int(left / config.restarts / step_seconds))
    return devices.chiefs(min(fitting, schedule.steps))


def _time_steps(
    learner: Learner, schedule: Schedule, devices: Devices, period: int, most: int, limit: float
) -> tuple[int, float]:
    """Cycles through the first `period` batches for `most` steps or `limit` seconds."""
    with learner.feed.batches(schedule, schedule.config.seed, period=period) as batches:
        began, steps = time.monotonic(), 0
        while steps < most and not (steps and devices.anyone(time.monotonic() - began > limit)):
            steps += len(learner.step(batches, most - steps))
        return steps, time.monotonic() - began


def _time_scoring(learner: Learner) -> float:
    began = time.monotonic()
    for split in learner.task.epoch_splits:
        learner.task.evaluate(split)
    return time.monotonic() - began
