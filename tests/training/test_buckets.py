import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from qa_models.training.batches import padded_length, plan


def test_lengths_round_up_a_ladder():
    assert sorted({padded_length(n) for n in range(49)}) == [4, 6, 8, 12, 16, 24, 32, 48]
    assert [padded_length(n, per_doubling=1) for n in (8, 9, 1358)] == [8, 16, 2048]


@given(st.lists(st.integers(0, 900), min_size=1), st.integers(1, 12), st.integers(1, 8))
def test_each_epoch_has_each_example_once_in_the_same_shapes(lengths, size, per_doubling):
    lengths, shapes = np.array(lengths), []
    for seed in (0, 1):
        batches = plan(lengths, size, np.random.default_rng(seed), per_doubling)
        assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
        assert len(batches) == math.ceil(len(lengths) / size)
        assert sum(len(batch) != size for batch in batches) <= 1
        padded = [padded_length(lengths[batch].max(), per_doubling) for batch in batches]
        assert all(lengths[batch].max() <= n for batch, n in zip(batches, padded, strict=True))
        shapes.append(sorted(zip(map(len, batches), padded, strict=True)))
    assert shapes[0] == shapes[1]


def test_like_lengths_meet_in_every_text_and_in_new_company_each_epoch():
    lengths = np.array([[5, 100] * 32, [5, 5, 30, 30] * 16])
    first, second = (plan(lengths, 4, np.random.default_rng(seed)) for seed in (0, 1))
    assert all(np.ptp(lengths[:, batch], axis=1).max() == 0 for batch in first)
    assert set(map(frozenset, first)) != set(map(frozenset, second))
