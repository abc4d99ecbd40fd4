"""Measures what each of `fast`'s additions is worth: `python -m experiments.additions`.

Each is taken away in turn. Every run gets the same minutes on a core of its own, and is scored on
the validation articles. The same command skips finished runs.
"""

import collections
import dataclasses
import functools
import json
import shlex
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from absl import app, flags

import qa_models
from experiments import tables, workers
from qa_models import squad
from qa_models.inputs.examples import Example
from qa_models.inputs.sources import data_folder
from qa_models.squad.data.metrics import f1
from qa_models.squad.data.sources import load_data

_MINUTES = flags.DEFINE_float("minutes", 2, "How long each run trains.")
_SEEDS = flags.DEFINE_integer("seeds", 1, "Runs of each row.", lower_bound=1)
_EXAMPLES = flags.DEFINE_integer("examples", 20_000, "Questions to train on.")

_RESULTS = Path(__file__).parent / "results" / "additions.md"
_RESAMPLES = 10_000
_ADDITIONS = (
    "projection",
    "features",
    "align_words",
    "share_encoder",
    "stepwise_match",
    "self_attention",
    "top_layers",
    "question_pointer",
    "distractors",
    "restyle_share",
    "crop_share",
    "caseless_share",
)
_OFF = {name: getattr(squad.PRESETS["match-lstm"], name) for name in _ADDITIONS}
_FULL, _RESEEDED = "`fast`", "`fast` with other seeds"
_ROWS: dict[str, dict[str, Any]] = {
    _FULL: {},
    _RESEEDED: {},
    "without any addition": _OFF | {"conditioned": True},
    **{f"`--{name}={off}`": {name: off} for name, off in _OFF.items()},
}


def main(_: Sequence[str]) -> None:
    base = dataclasses.replace(
        squad.PRESETS["fast"],
        train_file=str(data_folder(None) / "squad" / "train-v1.1.json"),  # So dev goes unread.
        max_train_examples=_EXAMPLES.value,
        max_minutes=_MINUTES.value,
    )
    seeds = _SEEDS.value
    jobs = [
        (row, dataclasses.replace(base, seed=seed + seeds * (row == _RESEEDED), **changes))
        for seed in range(seeds)
        for row, changes in _ROWS.items()
    ]
    steps, scores = collections.defaultdict(list), collections.defaultdict(list)
    for (row, _config), (taken, each) in workers.run_all(_run, jobs, len(workers.cores())):
        print(f"{row}: {np.mean(each):.1f} F1 after {taken} steps.", file=sys.stderr)
        steps[row].append(taken)
        scores[row].append(each)

    passages = [example.context for example in _validation(base.train_file)]
    body = []
    for row in _ROWS:
        own = np.mean(scores[row], axis=0)
        changes = own - np.mean(scores[_FULL], axis=0)
        low, high = paired_interval(changes, passages)
        change = "" if row == _FULL else f"{changes.mean():+.1f} ({low:+.1f} to {high:+.1f})"
        body.append([row, f"{np.mean(steps[row]):.0f}", f"{own.mean():.1f}", change])
    command = shlex.join(["python", "-m", "experiments.additions", *sys.argv[1:]])
    text = (
        "# What each addition is worth\n\n"
        f"`{command}`: {_MINUTES.value:g} minutes of one core a run, {seeds} seed(s) a row, scored "
        f"on {len(passages):,} validation questions.\n\n"
        f"{tables.markdown(['Reader', 'Steps', 'F1', 'Change (95% interval)'], body)}\n"
    )
    _RESULTS.write_text(text, encoding="utf-8")
    print(text)


def paired_interval(changes: np.ndarray, groups: Sequence[str]) -> tuple[float, float]:
    """Returns the 95% bootstrap interval of the mean change. A group's questions go together."""
    _, group = np.unique(groups, return_inverse=True)
    sums, counts = np.bincount(group, changes), np.bincount(group)
    drawn = np.random.default_rng(0).integers(len(sums), size=(_RESAMPLES, len(sums)))
    low, high = np.percentile(sums[drawn].sum(axis=1) / counts[drawn].sum(axis=1), [2.5, 97.5])
    return float(low), float(high)


def _run(job: tuple[str, squad.SquadConfig]) -> tuple[int, list[float]]:
    """Returns the steps that fitted in the time, and each validation question's F1."""
    _, config = job
    off = "+".join(name for name, value in _OFF.items() if getattr(config, name) == value) or "none"
    budget = f"{config.max_minutes:g}-minutes-{config.max_train_examples}-examples"
    folder = Path("runs", "additions", budget, f"without-{off}-seed-{config.seed}")
    saved = folder / "validation-f1.json"
    if not saved.exists():
        _warm_up(config.train_file)
        steps, examples = squad.train(config, folder)["steps"], _validation(config.train_file)
        answers = qa_models.load(folder).answer_batch([(e.question, e.context) for e in examples])
        pairs = zip(examples, answers, strict=True)
        each = [100 * f1(answer.text, example.answers[0].text) for example, answer in pairs]
        saved.write_text(json.dumps([steps, each]), encoding="utf-8")
    steps, each = json.loads(saved.read_bytes())
    return steps, each


@functools.cache
def _warm_up(train_file: str) -> None:
    """Compiles the Match-LSTM's usual shapes, so that a worker's first run is not charged."""
    config = dataclasses.replace(
        squad.PRESETS["fast"], train_file=train_file, max_train_examples=1_500, epochs=1
    )
    with tempfile.TemporaryDirectory() as scratch:
        squad.train(config, scratch)


@functools.cache
def _validation(train_file: str) -> list[Example]:
    return load_data(squad.SquadConfig(train_file=train_file)).validation


if __name__ == "__main__":
    app.run(main)
