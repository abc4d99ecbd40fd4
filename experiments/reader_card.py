"""Measures the shipped reader for its model card: `python -m experiments.reader_card`.

Each part writes its figures into experiments/results/reader.json.
"""

import collections
import dataclasses
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib.figure
import numpy as np
from absl import app, flags

import qa_models
from qa_models import squad
from qa_models.inputs.examples import Example
from qa_models.inputs.sources import stable_hash
from qa_models.squad.evaluation import evaluate
from qa_models.squad.metrics import exact_match, f1
from qa_models.squad.sources import Data, load_data

_PARTS = flags.DEFINE_list("parts", "dev,declining,articles,noise,fine_tuning", "What to measure.")

_RESULTS = Path(__file__).parent / "results" / "reader.json"
_CURVE = Path(__file__).parents[1] / "docs" / "images" / "declining.png"
_THRESHOLDS = 0.0, 0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7
_ARTICLE_QUESTIONS, _NOISE_QUESTIONS, _TUNING_QUESTIONS = 300, 1_000, 300


def main(_: Sequence[str]) -> None:
    data, model = load_data(squad.SquadConfig(source="official")), qa_models.load()
    parts = {part.__name__: part for part in (dev, declining, articles, noise, fine_tuning)}
    results = json.loads(_RESULTS.read_bytes()) if _RESULTS.exists() else {}
    for name in _PARTS.value:
        results[name] = parts[name](model, data)
        _RESULTS.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
        print(name, json.dumps(results[name]), flush=True)


def dev(model: Any, data: Data) -> dict[str, Any]:
    """Scores on the whole dev file, by question type and by length."""
    report = dataclasses.asdict(evaluate(data.dev, _answers(model, data.dev)))
    return {name: report[name] for name in ("questions", "scores", "breakdowns")}


def declining(model: Any, data: Data) -> list[dict[str, float]]:
    """Asks each validation question of its own passage, and of one from another article."""
    own, rng = data.validation, np.random.default_rng(0)
    unrelated = []
    for example in own:
        others = [other for other in own if other.group != example.group]
        context = others[rng.integers(len(others))].context
        unrelated.append(dataclasses.replace(example, context=context))
    answers = _answers(model, own + unrelated)
    scores = np.array([answer.score for answer in answers])
    right = np.zeros(len(answers))  # An answer from an unrelated passage is always wrong.
    right[: len(own)] = [
        exact_match(answer.text, example.answers[0].text)
        for example, answer in zip(own, answers, strict=False)
    ]
    rows = [
        {
            "min_score": threshold,
            "own_answered": 100 * np.mean(scores[: len(own)] >= threshold),
            "unrelated_answered": 100 * np.mean(scores[len(own) :] >= threshold),
            "exact_match": 100 * right[scores >= threshold].mean(),
        }
        for threshold in _THRESHOLDS
    ]
    _draw_curve(right[np.argsort(-scores)], rows)
    return rows


def articles(model: Any, data: Data) -> dict[str, float]:
    """Replaces the paragraph of some dev questions with its whole article."""
    paragraphs: dict[str, dict[str, None]] = collections.defaultdict(dict)
    for example in data.dev:
        paragraphs[example.group][example.context] = None
    texts = {title: "\n\n".join(own) for title, own in paragraphs.items()}
    some = _some(data.dev, _ARTICLE_QUESTIONS)
    whole = [dataclasses.replace(example, context=texts[example.group]) for example in some]
    return {
        "questions": len(some),
        "mean_characters": float(np.mean([len(example.context) for example in whole])),
        "paragraph_f1": _f1(model, some),
        "article_f1": _f1(model, whole),
    }


def noise(model: Any, data: Data) -> dict[str, float]:
    """Scores validation questions as they are, in lower case, and with typos in the question."""
    some, rng = _some(data.validation, _NOISE_QUESTIONS), np.random.default_rng(0)

    def mistype(word: str) -> str:
        """Swaps two neighbouring letters in a fifth of the longer words."""
        if len(word) < 5 or rng.random() > 0.2:
            return word
        at = rng.integers(1, len(word) - 2)
        return word[:at] + word[at + 1] + word[at] + word[at + 2 :]

    replace = dataclasses.replace
    lower = [replace(e, question=e.question.lower(), context=e.context.lower()) for e in some]
    typos = [replace(e, question=" ".join(map(mistype, e.question.split()))) for e in some]
    scores = {"clean_f1": some, "lower_case_f1": lower, "typos_f1": typos}
    return {"questions": len(some)} | {name: _f1(model, own) for name, own in scores.items()}


def fine_tuning(model: Any, data: Data) -> dict[str, float]:
    """Trains on some validation articles, from the shipped reader and from nothing."""
    titles = sorted({example.group for example in data.validation}, key=stable_hash)
    taught = [example for example in data.validation if example.group in titles[::2]]
    held_out = [example for example in data.validation if example.group not in titles[::2]]
    results = {"trained_on": _TUNING_QUESTIONS, "scored_on": len(held_out)}
    scores = {"shipped_f1": _f1(model, held_out)}
    with tempfile.TemporaryDirectory() as scratch:
        train_file = Path(scratch, "train.jsonl")
        rows = (
            {
                "question": e.question,
                "context": e.context,
                "answer": a.text,
                "answer_start": a.start,
            }
            for e in _some(taught, _TUNING_QUESTIONS)
            for a in e.answers[:1]
        )
        train_file.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
        for name, config in {
            "fine_tuned": dataclasses.replace(squad.PRESETS["fine-tune"], init_from="shipped"),
            "from_nothing": dataclasses.replace(squad.PRESETS["fast"], epochs=15),
        }.items():
            squad.train(
                dataclasses.replace(config, train_file=str(train_file)), Path(scratch, name)
            )
            scores[f"{name}_f1"] = _f1(qa_models.load(Path(scratch, name)), held_out)
    return results | scores


def _some(examples: Sequence[Example], count: int) -> list[Example]:
    return sorted(examples, key=lambda example: stable_hash(example.question))[:count]


def _answers(model: Any, examples: Sequence[Example]) -> list[qa_models.Answer]:
    return list(model.answer_batch([(example.question, example.context) for example in examples]))


def _f1(model: Any, examples: Sequence[Example]) -> float:
    pairs = zip(examples, _answers(model, examples), strict=True)
    return 100 * float(np.mean([max(f1(a.text, r.text) for r in e.answers) for e, a in pairs]))


def _draw_curve(right_by_score: np.ndarray, rows: list[dict[str, float]]) -> None:
    figure = matplotlib.figure.Figure(figsize=(6, 3.6), dpi=110, layout="constrained")
    axes, answered = figure.subplots(), np.arange(1, len(right_by_score) + 1)
    accuracy = 100 * right_by_score.cumsum() / answered
    axes.plot(100 * answered[30:] / len(answered), accuracy[30:])
    for row in rows[1:]:
        point = (row["own_answered"] + row["unrelated_answered"]) / 2, row["exact_match"]
        axes.plot(*point, "o", color="C1")
        axes.annotate(f"{row['min_score']:g}", point, (5, 5), textcoords="offset points")
    axes.set(xlabel="Questions answered (%)", ylabel="Exact match of those (%)", ylim=(0, 100))
    axes.set_title("Half of the passages are unrelated. Dots mark --min_score.", fontsize=10)
    axes.grid(alpha=0.3)
    _CURVE.parent.mkdir(exist_ok=True)
    figure.savefig(_CURVE)


if __name__ == "__main__":
    app.run(main)
