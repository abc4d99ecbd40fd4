"""A row of a bAbI table: our seeds beside the report's figures."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from experiments import tables
from experiments.reproduce import published, spread
from experiments.reproduce.records import Record

TOLERANCE = 0.04

_SCORES = [(split, score) for split in ("train", "test") for score in ("precision", "recall")]
_HEADER = "Seeds", "Train P", "Train R", "Test P", "Test R", "Test accuracy", f"Within {TOLERANCE}"


def table(names: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Returns a table of rows that are some names, and then `cells`."""
    header, body = [*names, *_HEADER], list(rows)
    width = len(header) if any(row[-1] for row in body) else -1  # Nothing published to be near.
    return tables.markdown(header[:width], (row[:width] for row in body), names=len(names))


def cells(runs: Sequence[Record], theirs: published.Row | None = None) -> list[str]:
    """Returns the cells that follow a row's names."""
    scores = [spread.written(spread.values(runs, *key), digits=3) for key in _SCORES]
    if theirs:
        scores = [f"{ours} ({figure:.3f})" for ours, figure in zip(scores, theirs, strict=True)]
    seeds = str(len(runs)) if any("steps" in run for run in runs) else ""  # A rule has none.
    accuracy = spread.written(spread.values(runs, "test", "accuracy"))
    return [seeds, *scores, accuracy, verdict(runs, theirs) if runs and theirs else ""]


def verdict(runs: Sequence[Record], theirs: published.Row) -> str:
    """Says whether the means of test precision and recall are both near the report's."""
    gaps = [
        round(fmean(spread.values(runs, *key)) - figure, 3)
        for key, figure in zip(_SCORES[2:], theirs[2:], strict=True)
    ]
    widest = max(gaps, key=abs)
    return "yes" if abs(widest) <= TOLERANCE else f"**no: {widest:+.3f}**"


def over_tasks(tasks: Iterable[Sequence[Record]]) -> list[Record]:
    """Returns the tasks' mean scores, for each seed that all of them have."""
    return [
        {
            "steps": sum(run["steps"] for run in runs),
            "scores": {
                split: {score: fmean(spread.values(runs, split, score)) for score in scores}
                for split, scores in runs[0]["scores"].items()
            },
        }
        for runs in zip(*tasks, strict=False)
    ]
