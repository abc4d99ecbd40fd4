"""What `predict` and `evaluate` share: answering a file of questions."""

import collections
import logging
from collections.abc import Iterator

from absl.flags import FlagValues
from tqdm import tqdm

from qa_models.answer import Answer
from qa_models.answerer import Answerer
from qa_models.babi.data import files as babi_files
from qa_models.cli import documents, flags
from qa_models.documents.collection import Documents
from qa_models.errors import InputError
from qa_models.inputs.examples import Example
from qa_models.inputs.rows import Needs, QuestionFile, name_rows
from qa_models.squad.data import files as squad_files
from qa_models.storage.shipped import find_run

_logger = logging.getLogger(__name__)

_CHUNK = 512  # Enough questions for the model to find full batches of one length among them.


def define(values: FlagValues) -> None:
    """Declares `--input`, `--min_score`, and the flags that name the model and the documents."""
    flags.add_model(values)
    documents.define(values)
    help = "A file of questions: JSON, JSON Lines, CSV, TSV, XLSX, Parquet or bAbI's format."
    flags.add(values, "input", str, None, help)
    flags.add_min_score(values)


def read(values: FlagValues, *, need_answers: bool) -> QuestionFile:
    """Reads `--input` as the model's kind does, so a bad file is named before the model loads."""
    path = flags.required(values, "input")
    if values.model is not None and find_run(values.model).dataset == "babi":
        return babi_files.read_file(path, Needs(need_answers))
    return squad_files.read_file(path, Needs(need_answers, context=values.documents is None))


def answer(model: Answerer | Documents, examples: list[Example]) -> dict[str, Answer]:
    """Returns the best guesses by id. Questions that the model refuses are named, and have none."""
    if isinstance(model, Documents):
        _check_sources(model, examples)
    usable = []
    refused = collections.defaultdict(list)
    for example in examples:
        try:
            if isinstance(model, Documents):
                model.check(example.question)
            else:
                model.check(example.question, example.context)
            usable.append(example)
        except InputError as error:
            refused[str(error)].append(f"id {example.id!r:.80}")
    notes = [f"Not answered: {name_rows(names)}. {why}" for why, names in refused.items()]
    if not usable:
        raise InputError(" ".join(["The model can answer none of the questions.", *notes[:20]]))
    for note in notes:
        _logger.warning("%s", note)

    guesses = tqdm(_guesses(model, usable), "Answering", len(usable), unit=" questions")
    answers = {example.id: best for example, best in zip(usable, guesses, strict=True)}
    if noted := [id_ for id_, best in answers.items() if best.notes]:
        _logger.warning(
            "%d of the answers come with notes. The first is for id %.80r: %s",
            len(noted),
            noted[0],
            " ".join(answers[noted[0]].notes),
        )
    return answers


def _check_sources(collection: Documents, examples: list[Example]) -> None:
    for source, id_ in {example.source: example.id for example in reversed(examples)}.items():
        try:
            collection.check("?", source=source)
        except InputError as error:
            raise InputError(
                f"Question {id_!r:.80}: {error} If the column source means something else, "
                "rename it."
            ) from None


def _guesses(model: Answerer | Documents, examples: list[Example]) -> Iterator[Answer]:
    if isinstance(model, Documents):
        yield from (model.answer(e.question, min_score=0, source=e.source) for e in examples)
        return
    for first in range(0, len(examples), _CHUNK):
        pairs = [(e.question, e.context) for e in examples[first : first + _CHUNK]]
        yield from (best for (best,) in model.rank(pairs))
