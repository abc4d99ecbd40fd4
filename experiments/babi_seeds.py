"""Trains the default bAbI model with many seeds, and asks each about stories made longer.

    python -m experiments.babi_seeds [--seeds=0,1,2]

No test file is read. A validation story is made longer by adding moves by other people at its end.
"""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from absl import app, flags

import qa_models
from experiments import tables
from qa_models import babi
from qa_models.babi.answering.evaluation import score_answers
from qa_models.babi.data.sources import load_data
from qa_models.inputs.examples import Example

_SEEDS = flags.DEFINE_list("seeds", [str(seed) for seed in range(20)], "The seeds to train.")
_RUN_DIR = flags.DEFINE_string("run_dir", "runs/babi-seeds", "The folder of the runs.")

# How many sentences are added, with the stride through the validation questions at that length.
_LENGTHS = {0: 1, 40: 2, 200: 2, 10_000: 20}


def main(_: Sequence[str]) -> None:
    config = dataclasses.replace(babi.PRESETS["attention"], source="official", score_test=False)
    held_out, rng = load_data(config).examples("validation"), np.random.default_rng(0)
    moves = sorted({line for example in held_out for line in example.context.splitlines()})
    splits = {
        added: [_lengthened(example, moves, added, rng) for example in held_out[::every]]
        for added, every in _LENGTHS.items()
    }
    rows = []
    for seed in _SEEDS.value:
        folder = Path(_RUN_DIR.value, f"seed-{seed}")
        babi.train(dataclasses.replace(config, seed=int(seed)), folder)
        model = qa_models.load(folder)
        rows.append([seed, *(f"{_accuracy(model, split):.0f}" for split in splits.values())])
    columns = (f"{added:,} added ({len(split)} questions)" for added, split in splits.items())
    print(tables.markdown(["Seed", *columns], rows))


def _lengthened(
    example: Example, moves: Sequence[str], count: int, rng: np.random.Generator
) -> Example:
    others = [move for move in moves if move.split()[0] not in example.question]
    added = rng.choice(others, count)
    return dataclasses.replace(example, context="\n".join([example.context, *added]))


def _accuracy(model: qa_models.Answerer, examples: Sequence[Example]) -> float:
    answers = model.answer_batch([(example.question, example.context) for example in examples])
    return score_answers(examples, answers)["accuracy"]


if __name__ == "__main__":
    app.run(main)
