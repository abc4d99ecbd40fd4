"""Scores a story model as a user asks it: `python -m experiments.stories.score [MODEL] [HALF]`.

The typed stories are model-labelled. `choose` is the half for choosing settings, and goes with
bAbI's validation questions. `report`, the default, goes with bAbI's test files, and is written to
`experiments/results/stories.md`. Giving no answer counts as an error on bAbI.
"""

import csv
import dataclasses
import sys
from pathlib import Path
from statistics import fmean

import qa_models
from experiments import tables
from qa_models import Answer, babi
from qa_models.answerer import Answerer
from qa_models.babi.answering.evaluation import score_answers
from qa_models.babi.data.sources import load_data

TYPED = Path(__file__).with_name("typed.tsv")

_RESULTS = Path(__file__).parents[1] / "results" / "stories.md"
_OUTCOMES = "right", "no answer", "wrong"
_FAILED_ABOVE = 5.0


def ask_typed(model: Answerer, half: str) -> list[dict[str, str]]:
    """Returns a half's rows, each with the model's `answer` and its `outcome`.

    A row's `answers` are set apart by slashes, and are empty if the story settles nothing. Any
    answer is then wrong.
    """
    with TYPED.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["half"] == half]
    answers = model.answer_batch([(r["question"], r["story"].replace("\\n", "\n")) for r in rows])
    return [
        row | {"answer": answer.text, "outcome": _outcome(answer, row["answers"])}
        for row, answer in zip(rows, answers, strict=True)
    ]


def _outcome(answer: Answer, right: str) -> str:
    if not answer.text:
        return "no answer"
    return "right" if answer.text.casefold() in right.casefold().split("/") else "wrong"


def _typed_tables(model: Answerer, half: str) -> list[str]:
    rows = ask_typed(model, half)
    groups = {
        "In bAbI's forms, with any names": [row for row in rows if row["forms"] == "known"],
        "Others, with an answer": [r for r in rows if r["forms"] == "other" and r["answers"]],
        "Others, with none": [row for row in rows if not row["answers"]],
        "All": rows,
    }
    counts = [
        [name, str(len(own)), *(str(sum(r["outcome"] == o for r in own)) for o in _OUTCOMES)]
        for name, own in groups.items()
    ]
    missed = [
        [row["story"], row["question"], row["answer"] or "(no answer)"]
        for row in rows
        if row["outcome"] == "wrong" or (row["forms"] == "known" and row["outcome"] != "right")
    ]
    return [
        tables.markdown(["Typed stories", "Stories", *map(str.capitalize, _OUTCOMES)], counts),
        tables.markdown(["Missed story", "Question", "Got"], missed, names=3),
    ]


def _babi_table(model: Answerer, split: str) -> str:
    config = dataclasses.replace(
        babi.PRESETS["joint"], source="official", score_test=split == "test"
    )
    rows, errors = [], []
    for task, examples in load_data(config).splits[split].items():
        answers = model.answer_batch([(one.question, one.context) for one in examples])
        errors.append(100 - score_answers(examples, answers)["accuracy"])
        abstained = 100 * fmean(not answer.text for answer in answers)
        rows.append([str(task), f"{errors[-1]:.1f}", f"{abstained:.1f}"])
    failed = sum(error > _FAILED_ABOVE for error in errors)
    rows.append(["Mean (tasks above 5%)", f"{fmean(errors):.2f} ({failed})", ""])
    return tables.markdown(["bAbI task", f"Error on {split} %", "Of which no answer"], rows)


def main(name: str = "stories", half: str = "report") -> None:
    split = {"choose": "validation", "report": "test"}[half]
    model = qa_models.load(name)
    opening = (
        f"# `{name}`\n\n`python -m experiments.stories.score`, on one seed. The typed stories are "
        f"model-labelled, and these are the half named `{half}`."
    )
    text = "\n\n".join([opening, *_typed_tables(model, half), _babi_table(model, split)]) + "\n"
    if (name, half) == ("stories", "report"):
        _RESULTS.write_text(text, encoding="utf-8")
    print(text)


if __name__ == "__main__":
    main(*sys.argv[1:])
