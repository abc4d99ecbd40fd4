"""What changes over a run, as a function of the step alone."""

import dataclasses
import math
from typing import NamedTuple

from qa_models.storage.config import TrainingConfig


class Rates(NamedTuple):
    """The optimizer's settings for one step."""

    learning_rate: float
    momentum: float
    average_decay: float


@dataclasses.dataclass(frozen=True)
class Schedule:
    """One seed's training, from step 0 to `steps - 1`."""

    config: TrainingConfig
    steps: int
    steps_per_epoch: int

    @classmethod
    def planned(cls, config: TrainingConfig, steps_per_epoch: int) -> "Schedule":
        """Returns the schedule that the config asks for, before any limit on time."""
        epochs = max(config.epochs, math.ceil(config.min_steps / steps_per_epoch))
        return cls(config, config.steps or epochs * steps_per_epoch, steps_per_epoch)

    @property
    def epochs(self) -> int:
        """The number of epochs, of which the last may be cut short."""
        return self.epochs_begun(self.steps)

    @property
    def scoring_period(self) -> int:
        """The steps between two scorings."""
        return self.config.score_steps or self.steps_per_epoch * self.config.score_every

    def epochs_begun(self, steps_done: int) -> int:
        """Returns the epochs that so many steps reach into."""
        return math.ceil(steps_done / self.steps_per_epoch)

    def next_scoring(self, steps_done: int) -> int:
        """Returns the first number of steps above this one after which the network is scored."""
        return self.next_multiple(steps_done, self.scoring_period)

    def next_multiple(self, steps_done: int, period: int) -> int:
        """Returns the next multiple of `period` steps, or the end if that is sooner."""
        return min((steps_done // period + 1) * period, self.steps)

    def rates(self, step: int) -> Rates:
        """Returns the settings for a step."""
        config = self.config
        warmup = round(config.warmup * self.steps)
        rise = min(1.0, (step + 1) / max(warmup, 1))
        fall = self._share(step, first=warmup)
        rate = _between(config.schedule, config.learning_rate, config.final_learning_rate, fall)
        momentum = _between(
            config.momentum_schedule, config.momentum, config.final_momentum, self._share(step, 0)
        )
        # A young average forgets faster, or the random weights that it began with would linger.
        return Rates(rise * rate, momentum, min(config.average_decay, (1 + step) / (10 + step)))

    def _share(self, step: int, first: int) -> float:
        """Returns 0 up to step `first`, rising to 1 at the last step."""
        unit = self.steps_per_epoch if self.config.schedule_by_epoch else 1
        now, start, end = step // unit, first // unit, (self.steps - 1) // unit
        return max(now - start, 0) / max(end - start, 1)


def _between(path: str, start: float, end: float, share: float) -> float:
    match path:
        case "linear":
            return start + (end - start) * share
        case "log":
            return start * (end / start) ** share
        case "cosine":
            return end + (start - end) * (1 + math.cos(math.pi * share)) / 2
    return start
