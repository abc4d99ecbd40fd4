"""Draws the README's picture: F1 against questions a second."""

from collections.abc import Mapping
from pathlib import Path

import matplotlib.figure

from experiments.bench_answering import CAREFUL, FLOAT32, INT8, SMALL, Result


def draw(results: Mapping[str, Result], title: str, path: Path) -> None:
    figure = matplotlib.figure.Figure(figsize=(7, 3.8), dpi=110, layout="constrained")
    axes = figure.subplots()
    for name, result in results.items():
        if name == FLOAT32:
            continue  # It would hide PyTorch's point.
        point, colour = (result.alone, result.f1), "C0" if name in (SMALL, CAREFUL) else "dimgray"
        axes.plot(*point, "o", color=colour, markersize=8)
        label, offset = name.strip("`"), (0, -17 if name == INT8 else 9)
        axes.annotate(label, point, offset, textcoords="offset points", color=colour, ha="center")
    axes.set(xscale="log", xlabel="Questions a second, one at a time", ylabel="F1 on SQuAD 1.1")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_title(title, fontsize=10)
    axes.margins(x=0.2, y=0.15)
    axes.grid(alpha=0.3, which="both")
    figure.savefig(path)
