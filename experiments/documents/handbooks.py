"""Asks the questions about handbooks, office files and manuals, and scores them by kind."""

import argparse
from collections.abc import Sequence
from typing import Any

import numpy as np
from tqdm import tqdm

import qa_models
from experiments.documents import common, questions
from experiments.documents.questions import KINDS, Question
from qa_models.answer import Answer, Hit

_SURE = 0.5


def figures(
    asked: Sequence[Question], guesses: Sequence[Answer], threshold: float
) -> dict[str, Any]:
    """Returns percentages. All but those named for the manuals leave the manuals out."""
    scores, kinds = np.array([one.score for one in guesses]), np.array([one.kind for one in asked])
    pairs = zip(asked, guesses, strict=True)
    guessed = np.array([bool(one.needs) and one.is_right(guess.text) for one, guess in pairs])
    given, own = scores >= threshold, kinds != "manual"
    right = np.where(given, guessed, kinds == "none")
    near = np.array([one.near_miss for one in asked])
    office = np.array([one.collection == "office" for one in asked])
    bins = np.minimum(scores[own] * 10, 9).astype(int)
    shares = {
        "right": right[own].mean(),
        **{kind: right[kinds == kind].mean() for kind in KINDS},
        "right in Word and PDF": right[office].mean(),
        "near misses with no answer": right[near].mean(),
        "other subjects with no answer": right[(kinds == "none") & ~near].mean(),
        "answerable with no answer": (~given)[own & (kinds != "none")].mean(),
        "best guess right": guessed[own & (kinds != "none")].mean(),
        "wrong and sure": (~guessed & (scores >= _SURE))[own].mean(),
        "manuals right": right[~own].mean(),
        "manuals with no answer": (~given)[~own].mean(),
    }
    error = np.abs(np.bincount(bins, (scores - guessed)[own])).sum() / own.sum()
    return {name: 100 * share for name, share in shares.items()} | {"calibration error": error}


def _is_found(question: Question, hits: Sequence[Hit]) -> bool:
    return any(question.is_held_by(hit.passage) for hit in hits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["choose", "report"], default="report")
    help = "Readers, and `peer`, which needs the extra `bench`."
    parser.add_argument("--models", nargs="*", default=["shipped", "careful"], help=help)
    flags = parser.parse_args()

    asked = questions.on_handbooks(flags.half) + questions.on_manuals(flags.half)
    hits = [questions.collection(one.collection).search(one.text) for one in asked]
    work = list(zip(asked, hits, strict=True))
    result: dict[str, Any] = {"questions": len(asked), "among the hits": {}}
    for name, manual in ("handbooks", False), ("manuals", True):
        own = [
            (one, found) for one, found in work if one.needs and (one.kind == "manual") == manual
        ]
        result["among the hits"][name] = 100 * np.mean([_is_found(*pair) for pair in own])
    for name in flags.models:
        if name == "peer":
            answer = common.peer()
            said = (answer(one.text, found) for one, found in tqdm(work))
            guesses, threshold = [Answer(text, float(sure)) for text, sure in said], _SURE
        else:
            model: Any = qa_models.load(name)
            ranked = (model.rank_hits(one.text, found, 1) for one, found in tqdm(work))
            guesses = [best[0] if best else Answer("", 0) for best in ranked]
            threshold = model.hit_thresholds["auto"]
        result[name] = figures(asked, guesses, threshold)
    common.save(f"handbooks-{flags.half}", result, keep=True)


if __name__ == "__main__":
    main()
