"""How time and memory grow with the length of a text, and with the size of a training file."""

import dataclasses
import itertools
import json
import time
from pathlib import Path

import qa_models
from experiments.meters import median_seconds, resident_gib, watch_memory
from qa_models import babi, backend, squad
from qa_models.inputs.sources import data_folder
from qa_models.storage import runs

_TRAINING_STEPS = 100


def train_memory(folder: Path) -> None:
    """Saves a `memory` model to time. What it has learnt does not change its speed."""
    babi.train(dataclasses.replace(babi.PRESETS["memory"], source="sample", steps=1), folder)


def story(folder: Path, sentences: int) -> tuple[float, float]:
    """Returns the seconds and the extra GiB that one answer about a story takes."""
    moves = itertools.cycle(itertools.product(("Ada", "Bruno"), ("barn", "attic")))
    context = " ".join("{} ran to the {}.".format(*next(moves)) for _ in range(sentences))
    return _cost(folder, "Where is Ada?", context)


def passage(text: str) -> tuple[float, float]:
    """Returns the seconds and the extra GiB that the shipped reader takes for one answer."""
    return _cost(None, "Who founded the company?", text)


def _cost(folder: Path | None, question: str, context: str) -> tuple[float, float]:
    model, calls = qa_models.load(folder), itertools.count()
    model.answer(question, context[:200])
    before, peak = resident_gib(), watch_memory()
    # A new text each time, as the reader remembers its last few passages' tokens.
    seconds = median_seconds(lambda: model.answer(question, context + " " * next(calls)), 3)
    return seconds, peak() - before


def write_copies(path: Path, copies: int) -> None:
    """Writes SQuAD's training file several times over, with no passage, title or id repeated."""
    original = (data_folder(None) / "squad" / "train-v1.1.json").read_bytes()
    articles = []
    for copy in range(copies):
        for article in json.loads(original)["data"]:
            article["title"] += f" {copy}"
            for paragraph in article["paragraphs"]:
                paragraph["context"] += f" {copy}"
                for question in paragraph["qas"]:
                    question["id"] += f"-{copy}"
            articles.append(article)
    path.write_text(json.dumps({"data": articles}), encoding="utf-8")


def training(path: Path) -> tuple[float, float]:
    """Returns the seconds from opening a training file to the first step, and a run's peak GiB."""
    peak, folder = watch_memory(), path.with_suffix(".run")
    backend.start()
    config = dataclasses.replace(squad.PRESETS["fast"], train_file=str(path), steps=_TRAINING_STEPS)
    began = time.time()
    squad.train(config, folder)
    # A run writes its config once its data is ready.
    return (folder / runs.CONFIG).stat().st_mtime - began, peak()
