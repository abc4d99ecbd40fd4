"""Draws the README's picture: F1 against questions a second.

`python -m experiments.speed_picture RESULTS PNG` draws it from the file of the bench's `--results`.
"""

import json
import sys
from collections.abc import Mapping
from pathlib import Path

import matplotlib.figure
import matplotlib.ticker

from experiments.bench_answering import LABELS, OURS, Result


def draw(results: Mapping[str, Result], title: str, path: Path) -> None:
    figure = matplotlib.figure.Figure(figsize=(7, 3.8), dpi=110, layout="constrained")
    axes = figure.subplots()
    for name, result in results.items():
        point, colour = (result.alone, result.f1), "C0" if name in OURS else "dimgray"
        axes.errorbar(*point, result.f1_error, fmt="o", color=colour, markersize=8, elinewidth=1)
        # A peer is slower in float32, so that label goes on the left.
        left = name not in OURS and not name.endswith("int8")
        label, offset = LABELS[name].strip("`").replace(", ", ",\n"), (-8 if left else 8, 0)
        side = "right" if left else "left"
        axes.annotate(
            label, point, offset, textcoords="offset points", color=colour, ha=side, va="center"
        )
    axes.set(xscale="log", xlabel="Questions a second, one at a time", ylabel="F1 on SQuAD 1.1")
    axes.xaxis.set_major_locator(matplotlib.ticker.LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
    axes.set_title(title, fontsize=10)
    axes.margins(x=0.25, y=0.1)
    axes.grid(alpha=0.3, which="both")
    figure.savefig(path)


if __name__ == "__main__":
    saved = json.loads(Path(sys.argv[1]).read_bytes())
    sides = {name: Result(**figures) for name, figures in saved["sides"].items()}
    draw(sides, saved["title"], Path(sys.argv[2]))
