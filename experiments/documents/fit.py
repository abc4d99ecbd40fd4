"""Fits how a reader's score and the search's combine, and writes `qa_models/ranking.json`.

The questions are those of SQuAD's validation articles, searched by words among all the training
file's paragraphs. Each is asked again with the validation articles left out, for the thresholds.
"""

import dataclasses
import json
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from experiments.documents import common
from qa_models import Documents, load, ranking
from qa_models.inputs.examples import Example
from qa_models.squad.metrics import score_one

_Prior = Literal["score", "rank"]


class Reading(NamedTuple):
    """The best answer in one passage."""

    score: float
    priors: dict[_Prior, float]
    exact_match: float
    f1: float


def read(documents: Documents, example: Example) -> list[Reading]:
    model, hits = documents.model, documents.search(example.question)
    by_score, by_rank = ranking.by_score([hit.score for hit in hits]), ranking.by_rank(len(hits))
    mix = ranking.mix_for(model, "score")
    chosen = ranking.worth_reading(model, example.question, hits, by_score, mix)
    ranked = model.rank([(example.question, hits[index].passage) for index in chosen])
    return [
        Reading(
            best.score, {"score": by_score[i], "rank": by_rank[i]}, *score_one(example, best.text)
        )
        for i, (best,) in zip(chosen, ranked, strict=True)
    ]


def fit(
    present: Sequence[list[Reading]], absent: Sequence[list[Reading]], prior: _Prior, cost: float
) -> tuple[ranking.Mix, dict[str, float]]:
    """Returns the mix, and what it scores on these questions. `auto` costs at most `cost` F1."""
    readings = [reading for question in present for reading in question]
    features = [(ranking.log_odds(r.score), r.priors[prior]) for r in readings]
    regression = LogisticRegression().fit(features, [r.exact_match for r in readings])
    weights = (round(float(w), 3) for w in (*regression.intercept_, *regression.coef_[0]))
    bias, reader, search = weights
    mix = ranking.Mix(bias, reader, search, thresholds={})

    def best(question: list[Reading]) -> tuple[float, float]:
        scored = ((mix.probability(r.score, r.priors[prior]), r.f1) for r in question)
        return max(scored, key=lambda pair: pair[0], default=(0, 0))

    (chances, f1), (others, _) = (np.array([*map(best, part)]).T for part in (present, absent))
    steps = np.arange(1000) / 1000
    lost = 100 * ((chances < steps[:, None]) * f1).mean(axis=1)  # (steps,)
    abstained = 100 * (others < steps[:, None]).mean(axis=1)  # (steps,)
    # Where only an order is known, a late place alone must not hide a likely answer.
    highest = mix.probability(0.5, min(ranking.by_rank(ranking.HITS))) if prior == "rank" else 1
    auto = np.flatnonzero((lost <= cost) & (steps <= highest))[-1]
    strict = max(auto, np.argmax(abstained - lost))  # Best where half the questions have no answer.
    thresholds = {"auto": float(steps[auto]), "strict": float(steps[strict])}
    scores = {"f1": 100 * f1.mean(), "auto_costs": lost[auto], "auto_abstains": abstained[auto]}
    return dataclasses.replace(mix, thresholds=thresholds), scores


def main() -> None:
    parser = common.parser(__doc__, questions=400)
    parser.add_argument("--models", nargs="+", default=["shipped", "careful"])
    parser.add_argument("--cost", type=float, default=4.5, help="The F1 that `auto` may cost.")
    flags = parser.parse_args()

    data = common.squad()
    examples = common.sample(data.validation, flags.questions)
    whole = common.corpus("training", [*data.train, *data.validation])
    without = common.corpus("without-validation", data.train)
    mixes, result = json.loads(ranking.MIXES.read_text(encoding="utf-8")), {}
    for model in map(load, flags.models):
        present, absent = (
            [read(documents, example) for example in examples]
            for documents in (
                common.open_collection(p, model, search="words") for p in (whole, without)
            )
        )
        for prior in ("score", "rank"):
            name = ranking.mix_name(model, prior)
            mix, result[name] = fit(present, absent, prior, flags.cost)
            mixes[name] = dataclasses.asdict(mix)
    ranking.MIXES.write_text(json.dumps(mixes, indent=2) + "\n", encoding="utf-8")
    common.save("fit", {"questions": len(examples), **result})


if __name__ == "__main__":
    main()
