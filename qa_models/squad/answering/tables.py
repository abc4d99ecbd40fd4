"""Finds the row, and then the cell. A network reads a table as prose, and confuses its rows."""

import numpy as np

from qa_models.squad.answering.reading import Reading
from qa_models.squad.text.outline import Statement

_ROW, _COLUMN = 1.5, 2.0  # What a word of the question adds to a cell's logits, at most.


def row_matches(reading: Reading) -> dict[Statement, float]:
    """Returns, for each row, how many of the question's words tell it from the other rows."""
    rows = [one for one in reading.passage.outline.statements if one.role == "row"]
    if len(rows) < 2:
        return {}
    # A word counts again in a row's first cell, which names it.
    names = (
        next((cell for _, cell in reading.passage.outline.cells(row)), row[:2]) for row in rows
    )
    held = np.array(
        [
            np.append(reading.holds(*row[:2]), reading.holds(*name))
            for row, name in zip(rows, names, strict=True)
        ]
    )
    rarity = np.log(len(rows) / np.maximum(held.sum(axis=0), 1)) / np.log(len(rows))
    return dict(zip(rows, (held @ rarity).tolist(), strict=True))


def pointed(reading: Reading) -> np.ndarray:
    """Returns the pointers, moved within tables toward the row and the column asked for."""
    if not (matches := row_matches(reading)):
        return reading.pointer
    outline, tokens = reading.passage.outline, reading.passage.tokens
    gains = np.zeros(len(tokens.words))
    for row, match in matches.items():
        gains[tokens.within(row.start, row.end)] = np.exp(min(_ROW * match, 20))
        for name, cell in outline.cells(row):
            if not reading.holds(*cell).any():  # The cell that names the row is not asked for.
                gains[tokens.within(*cell)] *= np.exp(_COLUMN * min(reading.holds(*name).sum(), 4))
    inside, pointer = gains > 0, reading.pointer.copy()
    moved = pointer[:, inside] * gains[inside] + 1e-30
    shares = pointer[:, inside].sum(axis=1, keepdims=True)
    pointer[:, inside] = moved / moved.sum(axis=1, keepdims=True) * shares
    return pointer
