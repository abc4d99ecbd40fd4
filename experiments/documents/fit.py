"""Fits how a reader's score and the search's combine, and writes `qa_models/ranking.json`.

The questions are those of SQuAD's validation articles, searched among all the training file's
paragraphs. Each is asked again with the validation articles left out, where it has no answer.
Questions about manuals, which no reader was trained on, count toward the weights too.
"""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from experiments.documents import common, manuals, written
from qa_models import Documents, load, ranking
from qa_models.inputs.examples import Example, Reference
from qa_models.squad.data.metrics import score_one

# The mixes that are fitted on the hits of each search.
_FITTED: dict[ranking.Search, list[ranking.Search]] = {
    "words": ["words", "rank"],
    "hybrid": ["hybrid"],
}


class Reading(NamedTuple):
    """The best answer in one passage."""

    score: float
    clues: ranking.Clues
    rivalry: float
    f1: float


Asked = Sequence[list[Reading]]  # Each question's readings.


def read(
    documents: Documents, search: ranking.Search, example: Example
) -> dict[ranking.Search, list[Reading]]:
    """Returns a question's readings as this search knows them, and as an order alone would."""
    model, hits = documents.model, documents.search(example.question)
    by_score = ranking.by_score([hit.score for hit in hits], search)
    by_rank = ranking.by_rank(len(hits))
    mix = ranking.mix_for(model, search)
    chosen = ranking.worth_reading(model, example.question, hits, by_score, mix)
    ranked = model.rank([(example.question, hits[index].passage) for index in chosen])
    bests = {index: best for index, (best,) in zip(chosen, ranked, strict=True)}
    readings: dict[ranking.Search, list[Reading]] = {search: [], "rank": []}
    for index, best in bests.items():
        f1, rivalry = (
            score_one(example, best.text)[1],
            ranking.rivalry(best, index, bests, by_score),
        )
        readings[search].append(Reading(best.score, by_score[index], rivalry, f1))
        readings["rank"].append(Reading(best.score, by_rank[index], 0.0, f1))
    return readings


def fit(
    present: Asked, absent: Asked, others: Asked, search: ranking.Search, cost: float
) -> tuple[ranking.Mix, dict[str, float]]:
    """Returns the mix, and what it scores. `auto` costs at most `cost` F1 on those `present`."""
    readings = [reading for question in (*present, *absent, *others) for reading in question]
    features = [(ranking.log_odds(r.score), r.rivalry, *r.clues) for r in readings]
    # Each reading counts as right by its F1, and as wrong by the rest.
    right = np.array([reading.f1 for reading in readings])
    regression = LogisticRegression(C=10, max_iter=1000)
    regression.fit(2 * features, np.repeat([1, 0], len(right)), np.append(right, 1 - right))
    weights = (round(float(w), 3) for w in (*regression.intercept_, *regression.coef_[0]))
    bias, reader, rivals, *by_clue = weights
    mix = ranking.Mix(bias, reader, rivals, by_clue, thresholds={})

    def best(question: list[Reading]) -> tuple[float, float]:
        scored = ((mix.probability(r.score, r.clues, r.rivalry), r.f1) for r in question)
        return max(scored, key=lambda pair: pair[0], default=(0, 0))

    (chances, f1), (wrong, _) = (np.array([*map(best, part)]).T for part in (present, absent))
    steps = np.arange(1000) / 1000
    lost = 100 * ((chances < steps[:, None]) * f1).mean(axis=1)  # (steps,)
    abstained = 100 * (wrong < steps[:, None]).mean(axis=1)  # (steps,)
    # Where only an order is known, a late place alone must not hide a likely answer.
    highest = mix.probability(0.5, ranking.by_rank(ranking.HITS)[-1]) if search == "rank" else 1
    auto = np.flatnonzero((lost <= cost) & (steps <= highest))[-1]
    strict = max(auto, np.argmax(abstained - lost))  # Best where half the questions have no answer.
    thresholds = {"auto": float(steps[auto]), "strict": float(steps[strict])}
    scores = {"f1": 100 * f1.mean(), "auto_costs": lost[auto], "auto_abstains": abstained[auto]}
    return dataclasses.replace(mix, thresholds=thresholds), scores


def main() -> None:
    parser = common.parser(__doc__, questions=2000)  # All of them, since a threshold is noisy.
    parser.add_argument("manuals", type=Path, help="A folder with a folder for each package.")
    parser.add_argument("--models", nargs="+", default=["shipped", "careful"])
    parser.add_argument("--searches", nargs="+", choices=_FITTED, default=list(_FITTED))
    parser.add_argument("--cost", type=float, default=3.8, help="The F1 that `auto` may cost.")
    flags = parser.parse_args()

    data = common.squad()
    examples = common.sample(data.validation, flags.questions)
    held_out = list(written.read(flags.manuals, held_out=True))
    pages = {*manuals.files().values(), *(question.file for question in held_out)}
    on_manuals = [Example("", one.text, "", (Reference(one.answer),)) for one in held_out]
    on_manuals = manuals.questions("choose") + common.sample(on_manuals, flags.questions // 5)
    collections = [
        (common.corpus("training", [*data.train, *data.validation]), None, examples),
        (common.corpus("without-validation", data.train), None, examples),
        (flags.manuals, pages, on_manuals),
    ]
    mixes, result = {}, {}
    for model in map(load, flags.models):
        for search in flags.searches:
            asked = []
            for path, include, own in collections:
                documents = common.open_collection(path, model, include=include, search=search)
                asked.append([read(documents, search, example) for example in own])
            for kind in _FITTED[search]:
                present, absent, others = ([each[kind] for each in part] for part in asked)
                name = ranking.mix_name(model, kind)
                mix, result[name] = fit(present, absent, others, kind, flags.cost)
                mixes[name] = dataclasses.asdict(mix)
    mixes = json.loads(ranking.MIXES.read_text(encoding="utf-8")) | mixes
    ranking.MIXES.write_text(json.dumps(mixes, indent=2) + "\n", encoding="utf-8")
    common.save("fit", {"questions": len(examples), **result}, keep=True)


if __name__ == "__main__":
    main()
