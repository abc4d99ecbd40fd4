import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qa_models.squad.spans import greedy_span, ranked_spans
from qa_models.squad.windows import WINDOW_TOKENS, windows


@given(
    st.lists(st.tuples(*[st.sampled_from([0.0, 0.1, 0.25, 0.7])] * 2), min_size=1, max_size=9),
    st.integers(1, 12),
)
def test_the_search_ranks_every_span_as_trying_them_all_does(pairs, longest):
    start, end = np.array(pairs).T
    every = [
        (first, last, start[first] * end[last])
        for first in range(len(start))
        for last in range(first, min(first + longest, len(start)))
    ]
    assert list(ranked_spans(start, end, longest)) == sorted(every, key=lambda span: -span[2])


def test_greedy_pointers_can_miss_the_likeliest_span():
    start, end = np.array([0.4, 0.0, 0.6]), np.array([0.0, 0.9, 0.1])
    assert greedy_span(start, end) == (2, 2, pytest.approx(0.06))
    assert next(ranked_spans(start, end, 15)) == (0, 1, pytest.approx(0.36))


@given(st.integers(1, 5_000))
def test_windows_own_each_token_once_and_away_from_their_cuts(length):
    tokens, parts = list(range(length)), windows(length)
    assert [t for part in parts for t in tokens[part.read][part.owned_within]] == tokens
    assert (len(parts) == 1) == (length <= WINDOW_TOKENS)
    for part in parts:
        assert len(tokens[part.read]) <= WINDOW_TOKENS
        assert part.read.start == 0 or part.owned.start - part.read.start >= 32
        assert part.read.stop == length or part.read.stop - part.owned.stop >= 32
