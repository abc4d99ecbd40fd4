import pytest

from qa_models.errors import InputError
from qa_models.storage.config import TrainingConfig
from qa_models.training.schedule import Schedule


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"schedule": "fixed"}, [16, 16, 16, 16, 16]),
        ({"schedule": "linear"}, [16, 12.25, 8.5, 4.75, 1]),
        ({"schedule": "log"}, [16, 8, 4, 2, 1]),
        ({"schedule": "cosine"}, [16, 13.8033, 8.5, 3.1967, 1]),
        ({"schedule": "linear", "warmup": 0.4}, [8, 16, 16, 8.5, 1]),
        ({"schedule": "log", "schedule_by_epoch": True}, [16, 16, 4, 4, 1]),
    ],
)
def test_the_learning_rate_follows_its_path(settings, expected):
    config = TrainingConfig(learning_rate=16, final_learning_rate=1, **settings)
    schedule = Schedule(config, steps=5, steps_per_epoch=2)
    rates = [schedule.rates(step).learning_rate for step in range(5)]
    assert rates == pytest.approx(expected, abs=1e-4)


def test_momentum_has_its_own_path_and_no_warmup():
    config = TrainingConfig(
        momentum=0.5, final_momentum=0.9, momentum_schedule="linear", warmup=0.5
    )
    momenta = [Schedule(config, 3, 1).rates(step).momentum for step in range(3)]
    assert momenta == pytest.approx([0.5, 0.7, 0.9])


def test_every_nth_epoch_and_the_last_step_are_scored():
    schedule = Schedule(TrainingConfig(score_every=2), steps=14, steps_per_epoch=3)
    assert [schedule.next_scoring(step) for step in (0, 5, 6, 12, 13)] == [6, 6, 12, 14, 14]


def test_score_steps_take_the_place_of_epochs():
    schedule = Schedule(TrainingConfig(score_every=2, score_steps=4), steps=10, steps_per_epoch=3)
    assert [schedule.next_scoring(step) for step in (0, 4, 8)] == [4, 8, 10]


def test_a_log_schedule_cannot_reach_zero():
    with pytest.raises(InputError, match="final_learning_rate above 0"):
        TrainingConfig(schedule="log")


@pytest.mark.parametrize(
    ("settings", "steps"),
    [
        ({}, 21),
        ({"min_steps": 10}, 21),
        ({"min_steps": 50}, 56),
        ({"min_steps": 50, "steps": 4}, 4),
    ],
)
def test_a_small_file_gets_whole_epochs_up_to_the_floor(settings, steps):
    assert Schedule.planned(TrainingConfig(epochs=3, **settings), steps_per_epoch=7).steps == steps
