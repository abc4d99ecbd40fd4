"""Measures the shipped readers for their model card: `python -m experiments.reader_card`.

Each part writes its figures into experiments/results/reader-<model>.json.
"""

import collections
import dataclasses
import functools
import json
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from absl import app, flags
from sklearn.metrics import roc_auc_score

import qa_models
from qa_models import Answer, Answerer, squad
from qa_models.inputs.examples import Example
from qa_models.inputs.sources import data_folder, stable_hash
from qa_models.squad.answering.evaluation import evaluate
from qa_models.squad.answering.spans import ranked_spans
from qa_models.squad.data.files import read_examples
from qa_models.squad.data.metrics import score, score_one
from qa_models.squad.data.sources import Data, load_data

_MODEL = flags.DEFINE_string("model", "shipped", "What to load.")
_PARTS = flags.DEFINE_list(
    "parts", "dev,articles,noise,covid", "What to measure. Also: rereading, fine_tuning, peer."
)

_RESULTS = Path(__file__).with_name("results")
_UNRELATED_QUESTIONS, _NOISE_QUESTIONS, _COVID_QUESTIONS, _FEW_QUESTIONS = 1_000, 600, 200, 300
_ARTICLE_QUESTIONS = 800
_LIGATURES = {"ffi": "\ufb03", "ffl": "\ufb04", "ff": "\ufb00", "fi": "\ufb01", "fl": "\ufb02"}

Figures = dict[str, Any]


def main(_: Sequence[str]) -> None:
    model, path = qa_models.load(_MODEL.value), _RESULTS / f"reader-{Path(_MODEL.value).name}.json"
    parts = {f.__name__: f for f in (dev, articles, noise, covid, rereading, fine_tuning, peer)}
    for name in _PARTS.value:
        figures = json.loads(
            json.dumps(parts[name](model)), parse_float=lambda x: round(float(x), 4)
        )
        results = json.loads(path.read_bytes()) if path.exists() else {}
        path.write_text(json.dumps(results | {name: figures}, indent=1) + "\n", encoding="utf-8")
        print(name, json.dumps(figures), flush=True)


def dev(model: Answerer) -> Figures:
    """Scores both dev files, abstaining and calibration. A question in both is asked once."""
    first, second = _data("1.1").dev, _data("2.0").dev
    guesses, bare = _guesses_and_spans(model, first + second)
    bare = bare[: len(first)]
    on_first, on_second = guesses[: len(first)], guesses[len(first) :]
    auto, strict = model.threshold("auto"), model.threshold("strict")
    report = dataclasses.asdict(evaluate(first, on_first))
    unrelated = _guesses(model, _with_other_passages(_some(first, _UNRELATED_QUESTIONS)))

    def kind(unanswerable: bool) -> Figures:
        pairs = [
            p for p in zip(second, on_second, strict=True) if p[0].unanswerable == unanswerable
        ]
        return _score([one for one, _ in pairs], [guess for _, guess in pairs], strict)

    return {
        "thresholds": dict(model.thresholds),
        "1.1": {name: report[name] for name in ("questions", "scores", "breakdowns")},
        "1.1 kinds": collections.Counter(guess.kind for guess in on_first),
        "1.1 f1 of bare spans": _score(first, bare)["f1"],
        "1.1 with auto": _score(first, on_first, auto),
        "2.0 with strict": _score(second, on_second, strict)
        | {"answerable": kind(False), "unanswerable": kind(True)},
        "2.0 with auto": _score(second, on_second, auto),
        "unrelated abstained": 100 * np.mean([guess.score < auto for guess in unrelated]),
        "calibration": _calibration(second, on_second),
    }


def articles(model: Answerer) -> Figures:
    """Replaces the paragraph of some dev questions with its whole article."""
    paragraphs: dict[str, dict[str, None]] = collections.defaultdict(dict)
    for example in _data("1.1").dev:
        paragraphs[example.group][example.context] = None
    texts = {title: "\n\n".join(own) for title, own in paragraphs.items()}
    some = sorted(_some(_data("1.1").dev, _ARTICLE_QUESTIONS), key=lambda one: one.group)
    whole = [dataclasses.replace(example, context=texts[example.group]) for example in some]
    return {
        "questions": len(some),
        "mean_characters": np.mean([len(example.context) for example in whole]),
        "paragraph_f1": _f1(model, some),
        "article_f1": _f1(model, whole),
    }


def noise(model: Answerer) -> Figures:
    """Scores validation questions as they are, in lower case, with typos, and as from a PDF."""
    some, rng = _some(_data("1.1").validation, _NOISE_QUESTIONS), np.random.default_rng(0)

    def mistype(word: str) -> str:
        """Swaps two neighbouring letters in a fifth of the longer words."""
        if len(word) < 5 or rng.random() > 0.2:
            return word
        at = rng.integers(1, len(word) - 2)
        return word[:at] + word[at + 1] + word[at] + word[at + 2 :]

    def typeset(text: str) -> str:
        text = re.sub(r"\b([^\W\d]{4})(?=[^\W\d]{4})", "\\1\xad", text)
        return re.sub("|".join(_LIGATURES), lambda found: _LIGATURES[found[0]], text)

    replace = dataclasses.replace
    lower = [replace(e, question=e.question.lower(), context=e.context.lower()) for e in some]
    typos = [replace(e, question=" ".join(map(mistype, e.question.split()))) for e in some]
    from_pdf = _guesses(model, [replace(e, context=typeset(e.context)) for e in some])
    typed = str.maketrans({"\xad": "", **{one: two for two, one in _LIGATURES.items()}})
    return {
        "questions": len(some),
        "clean_f1": _f1(model, some),
        "lower_case_f1": _f1(model, lower),
        "typos_f1": _f1(model, typos),
        "pdf_f1": _score(some, [replace(g, text=g.text.translate(typed)) for g in from_pdf])["f1"],
    }


def covid(model: Answerer) -> Figures:
    """Asks some of COVID-QA's questions, each of its whole paper."""
    every = read_examples(data_folder(None) / "covid" / "covid-qa.json", need_answers=True)
    some = _some(every, _COVID_QUESTIONS)
    return {"questions": len(some)} | _score(some, _guesses(model, some))


def rereading(model: Any) -> Figures:
    """Says how much `careful` rereads on validation, and the ceiling that its skim sets."""
    some = _some(_data("1.1").validation, _NOISE_QUESTIONS)
    reread, reachable = [], []
    for one, reading in zip(
        some, model.readings([(e.question, e.context) for e in some]), strict=True
    ):
        tokens, start = reading.passage.tokens, one.answers[0].start or 0
        first, last = tokens.covering(start, start + len(one.answers[0].text))
        reread.append(sum(b - a + 1 for a, b in reading.reread) / len(tokens.words))
        inside = any(a <= first and last <= b for a, b in reading.reread)
        reachable.append(inside or score_one(one, model.answers(reading)[0].text)[1])
    return {
        "questions": len(some),
        "tokens_reread": 100 * np.mean(reread),
        "ceiling_f1": 100 * np.mean(reachable),
    }


def fine_tuning(model: Answerer) -> Figures:
    """Trains on some validation articles, and scores on the others."""
    validation = _data("1.1").validation
    titles = sorted({example.group for example in validation}, key=stable_hash)
    taught = _some([one for one in validation if one.group in titles[::2]], _FEW_QUESTIONS)
    held_out = [example for example in validation if example.group not in titles[::2]]
    rows = (
        {"question": e.question, "context": e.context, "answer": e.answers[0].text} for e in taught
    )
    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch, "train.jsonl")).write_text("\n".join(map(json.dumps, rows)))
        start: dict[str, Any] = {"init_from": _MODEL.value, "train_file": str(file)}
        squad.train(dataclasses.replace(squad.PRESETS["fine-tune"], **start), Path(scratch, "run"))
        after = _f1(qa_models.load(Path(scratch, "run")), held_out)
    counts = {"trained_on": len(taught), "scored_on": len(held_out)}
    return counts | {"before_f1": _f1(model, held_out), "after_f1": after}


def peer(model: Answerer) -> Figures:
    """Scores TinyRoBERTa on some of SQuAD 2.0's dev file. It needs the extra `bench`."""
    from experiments import peers

    some = _some(_data("2.0").dev, _FEW_QUESTIONS)
    pairs = [(example.question, example.context) for example in some]
    texts = peers.in_pytorch(peers.TINYROBERTA).answer(pairs, abstain=True)
    return {"questions": len(some)} | _score(some, [Answer(text, 1) for text in texts])


@functools.cache
def _data(variant: str) -> Data:
    return load_data(squad.SquadConfig(source="official", variant=variant))


def _some(examples: Sequence[Example], count: int) -> list[Example]:
    return sorted(examples, key=lambda example: stable_hash(example.question))[:count]


def _with_other_passages(examples: list[Example]) -> list[Example]:
    rng, asked = np.random.default_rng(0), []
    for example in examples:
        others = [other.context for other in examples if other.group != example.group]
        asked.append(dataclasses.replace(example, context=others[rng.integers(len(others))]))
    return asked


def _guesses(model: Answerer, examples: Sequence[Example]) -> list[Answer]:
    return _guesses_and_spans(model, examples)[0]


def _guesses_and_spans(
    model: Any, examples: Sequence[Example]
) -> tuple[list[Answer], list[Answer]]:
    """Returns what `answer` gives with `min_score=0`, and the pointers' likeliest spans."""
    pairs = [(example.question, example.context) for example in examples]
    distinct, guesses, spans = sorted(set(pairs), key=lambda pair: pair[::-1]), {}, {}
    for pair, reading in zip(distinct, model.readings(distinct), strict=True):
        (guesses[pair],) = model.answers(reading)
        span = next(
            ranked_spans(reading.pointer, reading.passage.units, model.config.max_answer_tokens)
        )
        spans[pair] = Answer(pair[1][span.start : span.end], 1)
    return [guesses[pair] for pair in pairs], [spans[pair] for pair in pairs]


def _score(examples: Sequence[Example], guesses: Sequence[Answer], threshold: float = 0) -> Figures:
    texts = {e.id: g.or_abstain(threshold).text for e, g in zip(examples, guesses, strict=True)}
    return score(examples, texts) | {"abstained": 100 * np.mean([not t for t in texts.values()])}


def _f1(model: Answerer, examples: Sequence[Example]) -> float:
    return _score(examples, _guesses(model, examples))["f1"]


def _is_right(example: Example, guess: Answer) -> bool:
    """A phrase must match an answer exactly, and a sentence must hold one."""
    holds = guess.kind != "phrase" and any(one.text in guess.text for one in example.answers)
    return holds or bool(score_one(example, guess.text)[0])


def _calibration(examples: Sequence[Example], guesses: Sequence[Answer]) -> Figures:
    """Sets each best guess's score against whether it is right, in ten equal bins."""
    scores = np.array([guess.score for guess in guesses])
    pairs = zip(examples, guesses, strict=True)
    right = np.array([bool(one.answers) and _is_right(one, guess) for one, guess in pairs])
    insides = (np.minimum(scores * 10 // 1, 9) == tenth for tenth in range(10))
    bins = [
        {
            "questions": int(inside.sum()),
            "score": scores[inside].mean(),
            "right": right[inside].mean(),
        }
        for inside in insides
        if inside.any()
    ]
    error = sum(one["questions"] * abs(one["score"] - one["right"]) for one in bins) / len(scores)
    return {"error": error, "auroc": roc_auc_score(right, scores), "bins": bins}


if __name__ == "__main__":
    app.run(main)
