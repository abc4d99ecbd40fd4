"""`qa-models evaluate`."""

import dataclasses
import json
import logging
from typing import TYPE_CHECKING, cast

from absl import flags

from qa_models.answer import Answer
from qa_models.babi import evaluation as babi_evaluation
from qa_models.cli import flags as _flags
from qa_models.cli import output, questions
from qa_models.inputs.report import Part, Report
from qa_models.squad import evaluation as squad_evaluation

if TYPE_CHECKING:
    from qa_models.babi.answering import BabiAnswerer

_logger = logging.getLogger(__name__)

_NO_ANSWER = Answer("", 0.0)  # A refused question counts as wrong, as it would in `score`.
_FRACTIONS = ("precision", "recall")  # The other scores are percentages.


def define(values: flags.FlagValues) -> None:
    """Declares the command's flags."""
    questions.define(values)
    _flags.add(values, "json", bool, False, "Print one JSON object, in place of the table.")
    _flags.add(values, "wrong_file", str, None, "A file for the wrong answers, as JSON Lines.")


def run(values: flags.FlagValues) -> None:
    """Prints the scores, over all questions and by kind of question."""
    examples = questions.read(values, need_answers=True)
    if values.wrong_file:
        output.check_writable(values.wrong_file, values.input)
    model = _flags.load_model(values)
    by_id = questions.answer(model, examples)
    answers = [by_id.get(example.id, _NO_ANSWER) for example in examples]
    if model.dataset == "babi":
        report = babi_evaluation.evaluate(examples, answers, cast("BabiAnswerer", model).objective)
    else:
        report = squad_evaluation.evaluate(examples, answers)

    print(_as_json(report) if values.json else _as_table(report))
    if values.wrong_file:
        rows = (json.dumps(dataclasses.asdict(wrong)) + "\n" for wrong in report.wrong)
        output.write(values.wrong_file, "".join(rows))
        _logger.info("Wrote the wrong answers (%d) to %s.", len(report.wrong), values.wrong_file)


def _as_json(report: Report) -> str:
    breakdowns = {
        name: {part.label: {**part.scores, "questions": part.questions} for part in parts}
        for name, parts in report.breakdowns.items()
    }
    result = {**report.scores, "questions": report.questions, "breakdowns": breakdowns}
    return json.dumps(result, indent=2)


def _as_table(report: Report) -> str:
    def cells(label: str, part: Part) -> list[str]:
        scores = (f"{part.scores[name]:.{3 if name in _FRACTIONS else 1}f}" for name in names)
        return [output.printable(label), f"{part.questions:,}", *scores]

    names = list(report.scores)
    rows = [["", "questions", *names], cells("all", Part("", report.questions, report.scores))]
    for name, parts in report.breakdowns.items():
        rows += [[""], [f"by {name.replace('_', ' ')}"]]
        rows += [cells(f"  {part.label}", part) for part in parts]
    width = max(len(row[0]) for row in rows)
    lines = (label.ljust(width) + "".join(f"{cell:>13}" for cell in rest) for label, *rest in rows)
    return "\n".join(line.rstrip() for line in lines)
