"""Cuts a long passage into overlapping windows, and joins what the network says of them."""

import itertools
import math
from typing import NamedTuple

WINDOW_TOKENS = 320
_OVERLAP_TOKENS = 64


class Window(NamedTuple):
    """The tokens that the network reads, and those among them that this reading decides."""

    read: slice
    owned: slice

    @property
    def owned_within(self) -> slice:
        """`owned`, counted from the window's start."""
        return slice(self.owned.start - self.read.start, self.owned.stop - self.read.start)


def windows(length: int) -> list[Window]:
    """Returns windows of like size. Each token is owned once, well away from any cut."""
    margin = _OVERLAP_TOKENS // 2
    count = max(1, math.ceil((length - _OVERLAP_TOKENS) / (WINDOW_TOKENS - _OVERLAP_TOKENS)))
    cuts = [margin + (length - _OVERLAP_TOKENS) * k // count for k in range(1, count)]
    return [
        Window(slice(max(start - margin, 0), min(stop + margin, length)), slice(start, stop))
        for start, stop in itertools.pairwise([0, *cuts, length])
    ]
