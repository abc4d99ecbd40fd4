"""How a training command ends: a few lines on a terminal, and JSON in a pipe."""

import json
import sys
from collections.abc import Iterator, Mapping
from typing import Any


def show(metrics: Mapping[str, Any]) -> None:
    """Prints what `metrics.json` holds."""
    print("\n".join(_lines(metrics)) if sys.stdout.isatty() else json.dumps(metrics, indent=2))


def _lines(metrics: Mapping[str, Any]) -> Iterator[str]:
    minutes, seconds = divmod(round(metrics["train_seconds"]), 60)
    time = f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
    yield (
        f"\nTrained {metrics['preset']} ({metrics['parameters']:,} parameters) for "
        f"{metrics['steps_taken']:,} steps, in {time}."
    )
    if metrics["seeds_tried"] > 1:
        yield f"Of {metrics['seeds_tried']} seeds, validation chose seed {metrics['chosen_seed']}."
    for split, scores in metrics["scores"].items():
        count = metrics.get("questions", {}).get(split)  # Format 1 did not record it.
        label = f"{split} ({count:,} question{'s' * (count > 1)})" if count else split
        yield f"  {label:<32}" + "  ".join(f"{name} {x:.2f}" for name, x in scores.items())
    for split, changes in metrics.get("change", {}).items():
        yield f"Before and after this run, on {split}:"
        for name, change in changes.items():
            before, after, low, high = (change[key] for key in ("before", "after", "low", "high"))
            yield (
                f"  {name} {before:.1f} -> {after:.1f}: {after - before:+.1f} "
                f"(95% interval {low:+.1f} to {high:+.1f})"
            )
