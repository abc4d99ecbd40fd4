"""Tells columns of text from the columns of a table, and reads them one after another."""

import dataclasses
import itertools
import math
from collections.abc import Iterator

from qa_models.documents.formats.pdf.bands import bands_of, gaps_in, regions
from qa_models.documents.formats.pdf.printed import Piece, Span, baselines, joined
from qa_models.english import FUNCTION_WORDS, SENTENCE_END


def split(pieces: list[Piece]) -> Iterator[list[Piece]]:
    """Yields each column of text, and then all that is in none."""
    bands = bands_of(pieces)
    for start, stop, gaps in regions(bands, lambda *_: False):
        region = sorted(itertools.chain(*bands[start:stop]), key=lambda piece: piece.order)
        for _, edge in sorted(gaps, key=lambda gap: gap[0] - gap[1]):
            if columns := _divided(region, edge, gaps):
                bands[start:stop] = [[]] * (stop - start)
                for column in columns:
                    yield from split(column)
                break
    yield list(itertools.chain(*bands))


def _divided(region: list[Piece], edge: float, gaps: list[Span]) -> list[list[Piece]]:
    """Returns the columns of text on either side of a gap, or none if it is a table's."""
    left, right = [p for p in region if p.left < edge], [p for p in region if p.left >= edge]
    lefts, rights = baselines(left), baselines(right)
    if len(lefts) < 2 or not rights:
        return []
    runs = [list(run) for _, run in itertools.groupby(region, lambda piece: piece.left < edge)]
    start = max((b for _, b in gaps if b < edge), default=-math.inf)
    stop = min((a for a, _ in gaps if a > edge), default=math.inf)
    near = [p for p in left if p.left >= start], [p for p in right if p.right <= stop]
    prose = all(map(_is_prose, near))
    fewer = min(len(lefts), len(rights))
    if len(runs) <= 3:  # One was drawn after the other.
        rises = any(before[-1].top < run[0].y for before, run in itertools.pairwise(runs))
        if not rises or (not prose and _is_one_table(lefts, rights)):
            return []
    elif prose and len(runs) > 1.5 * fewer:  # They were drawn row by row.
        last, step = left[-1].order, 0.01 / (len(right) + 1)
        after = [dataclasses.replace(p, order=last + n * step) for n, p in enumerate(right, 1)]
        runs = [left, after]
    elif not (prose and fewer > 3 * len(runs)):
        return []
    shift = edge - min(piece.left for piece in left)
    return [
        [dataclasses.replace(p, shift=p.shift + shift) if p.left >= edge else p for p in run]
        for run in runs
    ]


def _is_one_table(lefts: list[list[Piece]], rights: list[list[Piece]]) -> bool:
    """Tells whether the lines on two sides make rows, although each side was drawn by itself."""
    left, right = list(itertools.chain(*lefts)), list(itertools.chain(*rights))
    values = sum(line[0].is_value for line in rights) > 0.6 * len(rights)
    labels = sum(line[-1].text.endswith(":") for line in lefts) > 0.6 * len(lefts)
    lopsided = bool(gaps_in(left)) != bool(gaps_in(right))
    paired = len(lefts) + len(rights) - len(baselines(left + right))
    least = 0.8 if _is_prose(left) or _is_prose(right) else 0.3
    return (values or labels or lopsided) and paired > least * min(len(lefts), len(rights))


def _is_prose(pieces: list[Piece]) -> bool:
    """Tells lines that sentences run through from cells that each stand alone."""
    texts = [joined(line).text for line in baselines(pieces)]
    text = " ".join(texts)
    stops = {end.end() for end in SENTENCE_END.finditer(text.replace("..", "  "))}  # No leaders.
    ends = itertools.accumulate(len(line) + 1 for line in texts[:-1])
    # The next line may begin with a name, but no cell ends in "the".
    runs_on = sum(
        end - 1 not in stops and (text[end].islower() or line.split()[-1] in FUNCTION_WORDS)
        for line, end in zip(texts, ends, strict=False)
    )
    wordy = len(text.split()) > 3 * len(texts)
    return bool(stops) and wordy and runs_on >= max(0.4 * (len(texts) - 1), 1)
