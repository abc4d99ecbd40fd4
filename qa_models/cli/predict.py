"""`qa-models predict`."""

import json
import logging
from collections.abc import Sequence
from typing import Any

from absl.flags import FlagValues

from qa_models.answer import Answer
from qa_models.answerer import Answerer
from qa_models.cli import documents, flags, output, questions
from qa_models.documents.collection import Documents
from qa_models.errors import InputError
from qa_models.inputs import results
from qa_models.inputs.examples import Example
from qa_models.inputs.rows import QuestionFile

_logger = logging.getLogger(__name__)

# The columns that a table gains after `prediction`. Each is an attribute of the answer.
_COLUMNS = "score", "start", "end", "kind", "heading"
_PLACE_COLUMNS = "source", "page", "page_label", "record", "passage"


def define(values: FlagValues) -> None:
    """Declares the command's flags."""
    questions.define(values)
    help = (
        "A .csv, .tsv, .xlsx or .jsonl file gets each row of the input with its prediction and "
        "score. Another file, or else standard output, gets a JSON object of id to answer."
    )
    flags.add(values, "output", str, None, help)
    help = "Ask every question of every document: a row for each file, a column for each question."
    flags.add(values, "each_file", bool, False, help)
    documents.tie_to_documents(values, "each_file")


def run(values: FlagValues) -> None:
    """Writes each question's answer: in a table, or as SQuAD's official scorer reads them."""
    path = values.output
    if path:
        output.check_writable(path, flags.required(values, "input"), values.documents)
    file = questions.read(values, need_answers=False)
    table, texts = _by_file(values, file) if values.each_file else _by_question(values, file)
    if path and results.table_format(path):
        output.write_table(path, table)
    else:
        text = json.dumps(texts, indent=1)  # ASCII, as the official scorer names no encoding.
        if not path:
            print(text)
            return
        with output.writing(path) as stream:
            stream.write(f"{text}\n".encode())
    _logger.info("Wrote the answers to %s.", path)


def _by_question(values: FlagValues, file: QuestionFile) -> tuple[results.Table, dict[str, Any]]:
    """Returns the input's rows with their answers, and each answer's text by its id."""
    columns = _COLUMNS if values.documents is None else _COLUMNS + _PLACE_COLUMNS
    results.check_fits(values.output or "", _table(file, {}, columns))
    answers = _answers(values, documents.load(values, values.input), file.examples)
    texts = {entry.id: "" for entry in file.entries} | {i: one.text for i, one in answers.items()}
    return _table(file, answers, columns), texts


def _by_file(values: FlagValues, file: QuestionFile) -> tuple[results.Table, dict[str, Any]]:
    """Returns a row for each document, and each answer's text by its document and its question."""
    if any(example.source for example in file.examples):
        raise InputError("--each_file asks every file, so the questions cannot name a source.")
    collection = documents.open_documents(values, values.input)
    asked, sources = list(dict.fromkeys(e.question for e in file.examples)), collection.sources
    examples = {(s, q): Example(f"{s}: {q}", q, "", source=s) for s in sources for q in asked}
    answers = _answers(values, collection, list(examples.values()))

    # A document that could not be read keeps its row, so that no reader takes the table for whole.
    unread = collection.skipped
    rows: dict[str, dict[str, Any]] = {s: {} for s in sorted({*sources, *dict(unread)})}
    for (source, question), example in examples.items():
        answer = answers.get(example.id)
        rows[source] |= {
            question: answer.text if answer else "",
            f"{question} (score)": answer and answer.score,
            f"{question} (page)": getattr(answer, "page", None) if answer and answer.text else None,
        }
    texts = {source: {q: row.get(q, "") for q in asked} for source, row in rows.items()}
    causes = [{"not read": "; ".join(c for at, c in unread if at == source)} for source in rows]
    table = results.Table.of([{"source": source} for source in rows])
    table = table.beside(results.Table.of(list(rows.values())))
    return table.beside(results.Table.of(causes)) if unread else table, texts


def _answers(
    values: FlagValues, model: Answerer | Documents, examples: list[Example]
) -> dict[str, Answer]:
    threshold = model.threshold(values.min_score)
    guesses = questions.answer(model, examples)
    if abstained := sum(guess.score < threshold for guess in guesses.values()):
        _logger.info("Abstained on %d of %d. --min_score=0 never does.", abstained, len(guesses))
    return {id_: guess.or_abstain(threshold) for id_, guess in guesses.items()}


def _table(file: QuestionFile, answers: dict[str, Answer], columns: Sequence[str]) -> results.Table:
    """Returns every row of the file with its answer. A row that got none has no score either."""

    def cells(answer: Answer | None) -> dict[str, Any]:
        text = answer.text if answer else ""
        return {"prediction": text} | {name: getattr(answer, name, None) for name in columns}

    added = [cells(answers.get(entry.id) if entry.read else None) for entry in file.entries]
    own = results.Table.of([entry.columns for entry in file.entries])
    return own.beside(results.Table.of(added))
