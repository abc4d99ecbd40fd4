"""Ranks a reader's answers across the passages that a search found."""

from __future__ import annotations

import dataclasses
import json
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Protocol

from qa_models.answer import Answer, FoundAnswer, Passage

MIXES = Path(__file__).with_suffix(".json")  # Written by `python -m experiments.documents.fit`.
HITS = 8  # How many passages of a collection are read.
_REREAD = 3
_SHARPNESS = 10  # A hit with 80% of the best one's search score is a tenth as likely to be right.
_LOWEST_LEAD = -8.0
_LEAST = 1e-9
# What hits score by chance. In a small collection the others score less, so one shared word would
# stand out. With these, `auto` costs as much F1 on a few validation paragraphs as on all of them.
_CHANCE = {"words": 0.1, "hybrid": 0.2}

# What is known of the hits: the scores of one of our searches, or only their order.
Search = Literal["words", "hybrid", "rank"]
Clues = Sequence[float]  # What a search says of one hit.


class Reader(Protocol):
    """What ranking needs of an `Answerer`."""

    @property
    def skimmer(self) -> Reader | None: ...
    @property
    def thresholds(self) -> Mapping[str, float]: ...
    def threshold(self, min_score: Any) -> float: ...
    def rank(self, pairs: Sequence[tuple[str, str]], top_k: int) -> list[list[Answer]]: ...


@dataclasses.dataclass(frozen=True)
class Mix:
    """A logistic regression from the reader's and the search's opinions to one probability.

    Attributes:
        bias: The constant term.
        reader: The weight of the log-odds of the reader's score.
        rivals: The weight of `rivalry`. It is 0 for hits that have only an order.
        search: The weight of each of the passage's clues, from `by_score` or `by_rank`.
        thresholds: What "auto" and "strict" stand for across passages.
    """

    bias: float
    reader: float
    rivals: float
    search: Sequence[float]
    thresholds: Mapping[str, float]

    def probability(self, score: float, clues: Clues, rivalry: float = 0.0) -> float:
        """Returns the chance that an answer is right, from its score and its passage's clues."""
        logit = self.bias + self.reader * log_odds(score) + self.rivals * rivalry
        logit += sum(weight * clue for weight, clue in zip(self.search, clues, strict=True))
        return 1 / (1 + math.exp(-logit))

    def threshold(self, model: Reader, min_score: Any) -> float:
        """Returns the score below which to abstain. A model that never learnt to, does not."""
        own = model.threshold(min_score)
        return self.thresholds[min_score] if min_score in model.thresholds else own


def mix_name(model: Reader, search: Search) -> str:
    """Returns the key in `MIXES` for this kind of model and this search."""
    return f"{'small' if model.skimmer is None else 'careful'}_by_{search}"


def mix_for(model: Reader, search: Search) -> Mix:
    """Returns the mix that was fitted for this kind of model and this search."""
    return Mix(**json.loads(MIXES.read_text(encoding="utf-8"))[mix_name(model, search)])


def by_score(scores: Sequence[float], search: Search) -> list[Clues]:
    """Returns three clues for each hit: its lead, its score, and how far the best one stands out.

    The lead is its log-probability of being the right one, which a close field lowers for all.
    Where the collection has no answer, scores are low and none stands out.
    """
    best = max([_LEAST, *scores])
    weights = [max((score / best) ** _SHARPNESS, _LEAST) for score in scores]
    leads = (max(math.log(weight / sum(weights)), _LOWEST_LEAD) for weight in weights)
    standing = best - max(sum(scores[:HITS]) / HITS, _CHANCE[search])
    return [(lead, score, standing) for lead, score in zip(leads, scores, strict=True)]


def by_rank(count: int) -> list[Clues]:
    """Returns one clue each for hits that have only an order.

    They fall no further after the third, since another engine's order may mean less than BM25's.
    """
    return [(-math.log(min(rank + 1, 3)),) for rank in range(count)]


def read(
    model: Reader,
    question: str,
    hits: Sequence[Passage],
    clues: Sequence[Clues],
    mix: Mix,
    top_k: int,
) -> list[FoundAnswer]:
    """Returns up to `top_k` different answers, best first. It never abstains."""
    if not hits:
        return []
    chosen = worth_reading(model, question, hits, clues, mix)
    ranked = model.rank([(question, hits[index].passage) for index in chosen], top_k)
    bests = {index: answers[0] for index, answers in zip(chosen, ranked, strict=True)}
    found = []
    for index, answers in zip(chosen, ranked, strict=True):
        for answer in answers:
            against = rivalry(answer, index, bests, clues)
            found.append(
                _found(answer, hits[index], mix.probability(answer.score, clues[index], against))
            )
    different: dict[str, FoundAnswer] = {}
    for answer in sorted(found, key=lambda answer: -answer.score):
        different.setdefault(_wording(answer.text), answer)
    return list(different.values())[:top_k]


def worth_reading(
    model: Reader, question: str, hits: Sequence[Passage], clues: Sequence[Clues], mix: Mix
) -> list[int]:
    """Returns the positions of the hits to read: all, or the best few for a model that skims."""
    if model.skimmer is None or len(hits) <= _REREAD:
        return list(range(len(hits)))
    # The search's favourite is reread whatever a skim would make of it.
    skimmed = model.skimmer.rank([(question, hit.passage) for hit in hits[1:]], 1)
    chances = {i: mix.probability(best.score, clues[i]) for i, (best,) in enumerate(skimmed, 1)}
    return [0, *sorted(chances, key=lambda index: -chances[index])][:_REREAD]


def rivalry(answer: Answer, hit: int, bests: Mapping[int, Answer], clues: Sequence[Clues]) -> float:
    """Returns the chance that another hit is the right one, and rightly answers something else.

    Args:
        answer: An answer from the hit at position `hit`.
        hit: That position.
        bests: The best answer of each hit that was read, by position.
        clues: Those of all the hits. Each begins with its lead.
    """
    wording = _wording(answer.text)
    return sum(
        math.exp(clues[index][0]) * best.score
        for index, best in bests.items()
        if index != hit and _wording(best.text) != wording
    )


def log_odds(probability: float) -> float:
    """Returns the logit, which stays finite at 0 and at 1."""
    return math.log(max(probability, _LEAST) / max(1 - probability, 1e-3))


def _found(answer: Answer, hit: Passage, score: float) -> FoundAnswer:
    where = {field.name: getattr(hit, field.name) for field in dataclasses.fields(Passage)}
    return FoundAnswer(**vars(answer) | where | {"score": score})


def _wording(text: str) -> str:
    """Returns what repeats of one answer share. Case counts in options and paths: `-f`, `-F`."""
    text = re.sub(r"(?i)^(?:an?|the) ", "", " ".join(text.split()))
    return text.casefold() if re.fullmatch(r"[\w ]+", text) else text
