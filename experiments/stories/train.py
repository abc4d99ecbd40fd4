"""Trains `stories`: `python -m experiments.stories.train JOINT_RUN RUN_FOLDER`.

It goes on from a run of the preset `joint`, on bAbI's training files and the generated lessons
together. No test file is read. `python -m experiments.ship RUN_FOLDER` then ships it.
"""

import dataclasses
import logging
import sys
from typing import Any

from experiments.stories import lessons
from qa_models import babi, backend
from qa_models.babi.data.sources import StorySplits, load_data

_SETTINGS: dict[str, Any] = {"epochs": 5, "batch_size": 64, "score_every": 1, "hide_names": 0.5}
_BABI_REPEATS = 2  # In an epoch, so that the lessons do not crowd it out.
_HELD_OUT = 300  # Questions of each lesson.


def with_lessons(data: StorySplits) -> StorySplits:
    """Returns bAbI's splits, with each lesson as one more task."""
    train = {task: examples * _BABI_REPEATS for task, examples in data.splits["train"].items()}
    validation = dict(data.splits["validation"])
    for lesson, (_, count) in lessons.LESSONS.items():
        train[lesson] = lessons.generate(lesson, "train", count)
        validation[lesson] = lessons.generate(lesson, "validation", _HELD_OUT)
    return StorySplits(data.source, {"train": train, "validation": validation})


def main(joint: str, folder: str) -> None:
    backend.start()
    from qa_models.babi.training.job import BabiJob
    from qa_models.training import run

    config = dataclasses.replace(
        babi.PRESETS["joint"], init_from=joint, source="official", score_test=False, **_SETTINGS
    )
    job = BabiJob(config, with_lessons(load_data(config)))
    job.scored = ["validation"]
    run.run(job, folder)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    main(*sys.argv[1:])
