"""`qa-models evaluate`."""

import dataclasses
import functools
import json
import logging
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

from absl.flags import FlagValues

from qa_models.answer import Answer
from qa_models.answerer import Answerer
from qa_models.babi.answering import evaluation as babi_evaluation
from qa_models.cli import documents, flags, output, questions
from qa_models.documents.collection import Documents
from qa_models.inputs.examples import Example
from qa_models.inputs.report import Report, WrongAnswer, count_unread
from qa_models.inputs.results import Table
from qa_models.squad.answering import evaluation as squad_evaluation

if TYPE_CHECKING:
    from qa_models.babi.answering.answerer import BabiAnswerer

_logger = logging.getLogger(__name__)

_NO_ANSWER = Answer("", 0.0)  # What `predict` gives a question that the model refuses.
_FRACTIONS = ("precision", "recall")  # The other scores are percentages.


def define(values: FlagValues) -> None:
    """Declares the command's flags."""
    questions.define(values)
    flags.add(values, "json", bool, False, "Print one JSON object, in place of the table.")
    help = "A file for the wrong answers: .csv, .tsv or .xlsx, or else JSON Lines."
    flags.add(values, "wrong_file", str, None, help)


def run(values: FlagValues) -> None:
    """Prints the scores, over all questions and by kind of question."""
    if values.wrong_file:
        output.check_writable(values.wrong_file, flags.required(values, "input"), values.documents)
    file = questions.read(values, need_answers=True)
    model = documents.load(values, values.input)
    threshold = model.threshold(values.min_score)
    by_id = questions.answer(model, file.examples)

    guesses = [by_id.get(example.id, _NO_ANSWER) for example in file.examples]
    abstained = sum(guess.score < threshold for guess in by_id.values())
    evaluate = _evaluator(model, [example for example in file.examples if example.id in by_id])
    report = evaluate(file.examples, [guess.or_abstain(threshold) for guess in guesses])
    always = evaluate(file.examples, guesses) if abstained else report
    result = {
        **count_unread(report.scores, file),
        "questions": len(file.entries),
        "unread": file.unread,
        "min_score": threshold,
        "abstained": abstained,
        "always_answering": count_unread(always.scores, file),
        **{part.label: part.as_json() for part in report.parts},
        "breakdowns": {
            name: {part.label: part.as_json() for part in parts}
            for name, parts in report.breakdowns.items()
        },
    }
    print(json.dumps(result, indent=2) if values.json else _as_table(result, report))
    if values.wrong_file:
        headings = [field.name for field in dataclasses.fields(WrongAnswer)]
        output.write_table(values.wrong_file, Table(headings, list(map(vars, report.wrong))))
        _logger.info("Wrote the wrong answers (%d) to %s.", len(report.wrong), values.wrong_file)


def _evaluator(
    model: Answerer | Documents, answered: Sequence[Example]
) -> Callable[[Sequence[Example], Sequence[Answer]], Report]:
    if isinstance(model, Documents):
        from qa_models.documents import evaluation  # It brings the search engine.

        found = ((e, model.search(e.question, source=e.source)) for e in answered)
        ranks = {example.id: evaluation.right_rank(example, hits) for example, hits in found}
        return functools.partial(evaluation.evaluate, ranks=ranks)
    if model.dataset == "babi":
        objective = cast("BabiAnswerer", model).objective
        return functools.partial(babi_evaluation.evaluate, objective=objective)
    return squad_evaluation.evaluate


def _as_table(result: Mapping[str, Any], report: Report) -> str:
    def cells(label: str, part: Mapping[str, Any]) -> list[str]:
        scores = (
            f"{part[name]:.{3 if name in _FRACTIONS else 1}f}" if name in part else ""
            for name in report.scores
        )
        return [output.printable(label), f"{part['questions']:,}", *scores]

    rows = [["", "questions", *report.scores], cells("all", result)]
    rows += [cells(f"  {part.label}", part.as_json()) for part in report.parts]
    if result["unread"]:
        rows += [["  unread, so wrong", f"{result['unread']:,}"]]
    if result["min_score"]:
        # A model that abstains only on a score of 0 has the least number as its threshold.
        below = f" below {result['min_score']:.3g}" if result["min_score"] >= 1e-4 else ""
        rows += [[f"  abstained{below}", f"{result['abstained']:,}"]]
        rows += [cells("all, if always answering", {**result, **result["always_answering"]})]
    for name, parts in report.breakdowns.items():
        rows += [[""], [f"by {name.replace('_', ' ')}"]]
        rows += [cells(f"  {part.label}", part.as_json()) for part in parts]
    width = max(len(row[0]) for row in rows)
    lines = (label.ljust(width) + "".join(f"{cell:>13}" for cell in rest) for label, *rest in rows)
    return "\n".join(line.rstrip() for line in lines)
