"""`qa-models predict`."""

import json
import logging
from typing import Any

from absl.flags import FlagValues

from qa_models.answer import Answer
from qa_models.cli import flags, output, questions
from qa_models.inputs import results
from qa_models.inputs.rows import QuestionFile

_logger = logging.getLogger(__name__)

# The columns that a table gains, and the attribute of an answer that fills each.
_COLUMNS = {"prediction": "text", "score": "score", "start": "start", "end": "end"}
_PLACE_COLUMNS = {
    name: name for name in ("source", "page", "page_label", "heading", "record", "passage")
}


def define(values: FlagValues) -> None:
    """Declares the command's flags."""
    questions.define(values)
    help = (
        "A .csv, .tsv, .xlsx or .jsonl file gets each row of the input with its prediction, score, "
        "start and end. Another file, or else standard output, gets a JSON object of id to answer."
    )
    flags.add(values, "output", str, None, help)


def run(values: FlagValues) -> None:
    """Writes each question's answer: beside its row, or as SQuAD's official scorer reads them."""
    path = values.output
    if path:
        output.check_writable(path, flags.required(values, "input"), values.documents)
    file = questions.read(values, need_answers=False)
    columns = _COLUMNS if values.documents is None else _COLUMNS | _PLACE_COLUMNS
    as_table = path and results.table_format(path)
    if as_table:
        results.check_fits(path, _table(file, {}, columns))
    model = questions.load(values)
    threshold = model.threshold(values.min_score)
    guesses = questions.answer(model, file.examples)

    answers = {id_: guess.or_abstain(threshold) for id_, guess in guesses.items()}
    if abstained := sum(guess.score < threshold for guess in guesses.values()):
        _logger.info("Abstained on %d of %d. --min_score=0 never does.", abstained, len(answers))
    if not path:
        print(_as_json(file, answers))
        return
    if as_table:
        output.write_table(path, _table(file, answers, columns))
    else:
        with output.writing(path) as stream:
            stream.write(f"{_as_json(file, answers)}\n".encode())
    _logger.info("Wrote the answers to %s.", path)


def _as_json(file: QuestionFile, answers: dict[str, Answer]) -> str:
    texts = {entry.id: "" for entry in file.entries} | {i: one.text for i, one in answers.items()}
    return json.dumps(texts, indent=1)  # ASCII, as the official scorer names no encoding.


def _table(
    file: QuestionFile, answers: dict[str, Answer], columns: dict[str, str]
) -> results.Table:
    """Returns every row of the file with its answer. A row that got none has no score either."""

    def cells(answer: Answer | None) -> dict[str, Any]:
        if answer is None:
            return dict.fromkeys(columns) | {"prediction": ""}
        return {heading: getattr(answer, attribute) for heading, attribute in columns.items()}

    added = [cells(answers.get(entry.id) if entry.read else None) for entry in file.entries]
    own = results.Table.of([entry.columns for entry in file.entries])
    return own.beside(results.Table(list(columns), added))
