"""Fits a reader's score on SQuAD's validation and on the "choose" halves together.

It writes a new run folder. docs/documents.md says how to unpack the handbooks and the manuals.
"""

import argparse
import dataclasses
import random
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

import qa_models
from experiments.documents import questions
from qa_models.answer import Hit
from qa_models.inputs.examples import Example
from qa_models.squad.answering import choosing, evidence
from qa_models.squad.answering.reading import Reading
from qa_models.squad.answering.scoring import Calibration
from qa_models.squad.config import SquadConfig
from qa_models.squad.data.sources import load_data
from qa_models.squad.training import fitting
from qa_models.storage import runs, writing

_STRANGERS = 300  # Validation questions that are also asked of another article's passage.
_LIKELIEST_HIT = 4.0  # What its answers count in the fit, since they are those that users see.
_HITS_AUTO_COST = 0.03  # The share of right answers that "auto" may give up among hits.


class Searched(NamedTuple):
    """A question, its hits, and what the reader made of each."""

    question: questions.Question
    hits: Sequence[Hit]
    readings: Sequence[Reading]


def validation() -> list[Example]:
    """Returns SQuAD 2.0's validation questions, and some with a passage on another subject."""
    own, rng = load_data(SquadConfig(variant="2.0")).validation, random.Random(0)
    strangers = []
    for one in rng.sample(own, _STRANGERS):
        context = rng.choice([other for other in own if other.group != one.group]).context
        strangers.append(dataclasses.replace(one, context=context, answers=(), unanswerable=True))
    return own + strangers


def trials(searched: Searched, config: SquadConfig) -> Iterator[fitting.Trial]:
    """Yields the answers in each hit, and those of the first one as a passage by itself."""
    question, _, readings = searched
    searches = evidence.of_hits(readings)
    likeliest = max(searches, key=lambda search: search["hit_share"])
    for reading, search in [*zip(readings, searches, strict=True), (readings[0], {})]:
        for shape in fitting.options(reading, config):
            right = question.is_right(reading.passage.context[shape.start : shape.end])
            count = _LIKELIEST_HIT if search is likeliest else 1.0
            yield fitting.Trial(evidence.of_answer(reading, shape, search), right, count)


def fit(
    examples: Sequence[Example],
    readings: Sequence[Reading],
    searched: Sequence[Searched],
    config: SquadConfig,
    skim_weight: float,
) -> Calibration:
    more = [trial for one in searched for trial in trials(one, config)]
    fitted = fitting.fit(examples, readings, config, Calibration(skim_weight=skim_weight), more)
    found = [choosing.in_hits(one.readings, one.hits, config, fitted, 1) for one in searched]
    asked = [(one.question, best[0]) for one, best in zip(searched, found, strict=True) if best]
    scores = np.array([answer.score for _, answer in asked])
    right = np.array([question.is_right(answer.text) for question, answer in asked])
    thresholds = {
        "auto": fitting.cautious(scores, right, _HITS_AUTO_COST),
        "strict": fitting.best_threshold(scores, 2 * right - 1),
    }
    return dataclasses.replace(fitted, hit_thresholds=thresholds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="A run folder, or the name of a reader that ships.")
    parser.add_argument("output", help="A new folder.")
    parser.add_argument("--skim_weight", type=float, default=0.3, help="For a run that rereads.")
    flags = parser.parse_args()

    model: Any = qa_models.load(flags.model)
    if model.skimmer:  # As it will be once it ships.
        model.skimmer = qa_models.load()
    model.calibration = Calibration(skim_weight=flags.skim_weight)
    examples, searched = validation(), []
    readings = list(model.readings([(one.question, one.context) for one in examples]))
    for question in tqdm(questions.on_handbooks("choose") + questions.on_manuals("choose")):
        hits = questions.collection(question.collection).search(question.text)
        searched.append(Searched(question, hits, model.read_hits(question.text, hits)))
    fitted = fit(examples, readings, searched, model.config, flags.skim_weight)

    def fill(folder: Path) -> None:
        for name in model.run.files:
            shutil.copy(model.run.folder / name, folder)
        fitted.save(folder)

    writing.write_run(flags.output, model.run, fill, runs.read_metrics(model.run.folder))
    print(fitted)


if __name__ == "__main__":
    main()
