"""Draws an `Explanation` as a labelled heat map."""

import textwrap
import warnings
from collections.abc import Sequence

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from qa_models.answer import Explanation

_MOST_ROWS = 50
_MOST_COLUMNS = 30
_LONGEST_LABEL = 60
_CELL_INCHES = 0.2
_CHARACTER_INCHES = 0.075


def draw(explanation: Explanation, caption: Sequence[str] = ()) -> np.ndarray:
    """Returns RGB pixels: a row for each piece of the context, a column for each set of weights."""
    tokens = explanation.context_tokens
    columns = list(zip(explanation.attention_labels, explanation.attention, strict=True))
    columns = columns[:_MOST_COLUMNS]
    if explanation.start is not None and explanation.end is not None:
        columns += [("START", explanation.start), ("END", explanation.end)]
        telling = explanation.start + explanation.end
        first = np.clip(telling.argmax() - _MOST_ROWS // 2, 0, max(len(tokens) - _MOST_ROWS, 0))
        rows = np.arange(first, min(first + _MOST_ROWS, len(tokens)))
    else:
        rows = np.sort(np.argsort(-explanation.attention.max(axis=0), kind="stable")[:_MOST_ROWS])
    weights = np.array([column[rows] for _, column in columns], np.float32).T  # (rows, columns)
    row_labels = [f"{_cut(tokens[row])}  {row + 1}" for row in rows]
    column_labels = [_cut(label) for label, _ in columns]

    width = max(_room(row_labels) + 1.5 * _CELL_INCHES * len(columns) + 1.2, 4.5)
    title = textwrap.fill(" ".join(explanation.question_tokens), int(width * 10), max_lines=3)
    title = "\n".join([title, *(textwrap.shorten(line, int(width * 10)) for line in caption)])
    height = _CELL_INCHES * (max(len(rows), 5) + title.count("\n")) + _room(column_labels) + 0.7
    figure = Figure((width, height), dpi=100, layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(weights, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    figure.colorbar(image, aspect=8 * height)
    # Without `parse_math=False`, text between two dollar signs would be read as a formula.
    figure.suptitle(title, fontsize=11, parse_math=False)
    axes.set_yticks(range(len(rows)), row_labels, fontsize=9, parse_math=False)
    axes.set_xticks(range(len(columns)), column_labels, fontsize=9, rotation=90, parse_math=False)
    axes.xaxis.tick_top()
    canvas = FigureCanvasAgg(figure)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # It is drawn as a box.
        canvas.draw()
    return np.array(canvas.buffer_rgba())[..., :3]


def _cut(label: str) -> str:
    label = " ".join(label.split())
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"


def _room(labels: list[str]) -> float:
    return _CHARACTER_INCHES * max(map(len, labels), default=0)
