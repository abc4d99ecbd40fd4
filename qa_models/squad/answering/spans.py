"""From the pointer's two distributions to spans of a passage."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from qa_models.squad.text.values import Units

_MOST_WIDENING = 3  # The units that a span may gain, to take in a bracket's partner.
_RULED_OUT = -1.0


class Span(NamedTuple):
    """A slice of the text, and the product of its two ends' probabilities."""

    start: int
    end: int
    probability: float


def ranked_spans(pointer: np.ndarray, units: Units, max_units: int) -> Iterator[Span]:
    """Yields spans that do not overlap, likeliest first, and at least one.

    None cuts a value, crosses a blank line, holds one bracket of a pair or opens with a heading's
    mark.

    Args:
        pointer: Each token's probability of being the answer's first, and its last: (2, tokens).
        units: The passage's units. Each has the probabilities of all its tokens.
        max_units: The length of the longest span, before it is widened to a bracket.
    """
    start, end = np.add.reduceat(pointer, units.tokens, axis=1).astype(np.float32)
    band = start[:, None] * _ahead(end, max_units)  # (first, length - 1)
    band[_ahead(units.paragraphs, max_units) != units.paragraphs[:, None]] = _RULED_OUT
    band[units.heading_marks] = _RULED_OUT
    best, taken = band.max(axis=1), np.zeros(len(band), bool)
    while best[row := int(best.argmax())] != _RULED_OUT:
        extra = int(band[row].argmax())
        first, last = _with_partners(row, row + extra, units.brackets)
        # One unit alone may widen as far as it must, so that some span is always left.
        if (extra and last - first > extra + _MOST_WIDENING) or taken[first : last + 1].any():
            band[row, extra] = _RULED_OUT
            best[row] = band[row].max()
            continue
        yield Span(int(units.starts[first]), int(units.ends[last]), float(band[row, extra]))
        taken[first : last + 1] = True
        rows = np.arange(max(first - max_units, 0), last + 1)
        overlapping = rows[:, None] + np.arange(max_units) >= first
        band[rows] = np.where(overlapping, _RULED_OUT, band[rows])
        best[rows] = band[rows].max(axis=1)


def greedy_span(pointer: np.ndarray, units: Units) -> Span:
    """Returns the likeliest start, with the likeliest end after it in its paragraph."""
    start, end = np.add.reduceat(pointer, units.tokens, axis=1)
    first = int(start.argmax())
    stop = units.paragraphs.searchsorted(units.paragraphs[first], "right")
    last = first + int(end[first:stop].argmax())
    probability = float(start[first] * end[last])
    first, last = _with_partners(first, last, units.brackets)
    return Span(int(units.starts[first]), int(units.ends[last]), probability)


def _ahead(values: np.ndarray, count: int) -> np.ndarray:
    """Returns each value with those after it, and -1 past the end: (values, count)."""
    padded = np.concatenate([values, np.full(count - 1, -1, values.dtype)])
    return np.lib.stride_tricks.sliding_window_view(padded, count)


def _with_partners(first: int, last: int, brackets: np.ndarray) -> tuple[int, int]:
    """Widens a span of units, inclusive, until it holds both brackets of a pair or neither."""
    while True:
        opening, closing = (first <= brackets) & (brackets <= last)
        halved = brackets[:, opening != closing]
        if not halved.size:
            return first, last
        first, last = min(first, int(halved.min())), max(last, int(halved.max()))
