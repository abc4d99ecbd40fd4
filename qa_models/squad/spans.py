"""From the pointer's two distributions to spans. Token spans are inclusive."""

from collections.abc import Iterator

import numpy as np


def ranked_spans(
    start: np.ndarray, end: np.ndarray, max_tokens: int
) -> Iterator[tuple[int, int, float]]:
    """Yields each `(first, last, probability)` of up to `max_tokens` tokens, likeliest first."""
    beyond = np.full(max_tokens - 1, np.nan, end.dtype)
    ends = np.lib.stride_tricks.sliding_window_view(np.append(end, beyond), max_tokens)
    band = (start[:, None] * ends).ravel()  # (first, length - 1)

    def span(place: np.integer) -> tuple[int, int, float]:
        first, extra = divmod(int(place), max_tokens)
        return first, first + extra, float(band[place])

    yield span(np.nanargmax(band))  # Most callers stop here, and need no sort.
    yield from map(span, np.argsort(-band, kind="stable")[1 : np.count_nonzero(~np.isnan(band))])


def greedy_span(start: np.ndarray, end: np.ndarray) -> tuple[int, int, float]:
    """Returns the likeliest start, the likeliest end that is not before it, and their product."""
    first = int(start.argmax())
    last = first + int(end[first:].argmax())
    return first, last, float(start[first] * end[last])
