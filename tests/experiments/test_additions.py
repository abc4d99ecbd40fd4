import numpy as np
import pytest

from experiments.additions import paired_interval


def test_independent_questions_give_the_normal_interval():
    changes = np.tile([3.0, -1.0], 200)  # Mean 1, and standard error 2 / sqrt(400).
    interval = paired_interval(changes, [str(number) for number in range(400)])
    assert interval == pytest.approx((1 - 0.196, 1 + 0.196), abs=0.015)


def test_repeating_a_passages_questions_does_not_narrow_it():
    changes, passages = np.tile([3.0, -1.0], 50), [str(number) for number in range(100)]
    repeated = paired_interval(np.tile(changes, 5), passages * 5)
    assert repeated == pytest.approx(paired_interval(changes, passages))
