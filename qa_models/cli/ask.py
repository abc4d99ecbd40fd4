"""`qa-models ask`."""

import dataclasses
import json
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import BinaryIO

from absl.flags import FlagValues

from qa_models.answer import Answer, FoundAnswer
from qa_models.answerer import Answerer
from qa_models.cli import display, documents, flags
from qa_models.documents import files
from qa_models.documents.blocks import UnreadableError
from qa_models.documents.formats import kinds
from qa_models.errors import InputError
from qa_models.inputs.text import decode
from qa_models.paths import user_path

_logger = logging.getLogger(__name__)

_RIVALS_SOUGHT = 4  # Answers beyond those asked for, among which another document may disagree.
_NEAR = 0.5  # The least share of the best answer's score that such an answer has.
_PASSAGES_SHOWN = 3  # When a collection has no answer.
_MAX_BYTES = 4 * Answerer.max_context_characters


def define(values: FlagValues) -> None:
    """Declares the command's flags."""
    flags.add_model(values)
    help = "Without it, each line of standard input is a question."
    flags.add(values, "question", str, None, help)
    help = "The passage or story. Else --context_file, else standard input."
    flags.add(values, "context", str, None, help)
    flags.add(values, "context_file", str, None, "A text file or a document with the context.")
    documents.define(values)
    flags.add(values, "source", str, None, "Ask only this file or folder within --documents.")
    documents.tie_to_documents(values, "source")
    flags.add(values, "top_k", int, 1, "How many answers to show, at most.", low=1)
    flags.add_min_score(values)
    flags.add(values, "json", bool, False, "Print a line of JSON for each question.")


def run(values: FlagValues) -> None:
    """Answers `--question`, or each question that is typed."""
    if values.question is not None and not values.question.strip():
        raise InputError("The question is empty.")  # Said before the model's slow start.
    ask = _about_context(values) if values.documents is None else _about_documents(values)
    if values.question is None:
        _ask_each_line(ask, as_json=values.json)
    else:
        ask(values.question)


def _about_context(values: FlagValues) -> Callable[[str], None]:
    context = _context(values)
    if not context.strip():
        raise InputError("The context is empty.")
    model = flags.load_model(values)
    threshold = model.threshold(values.min_score)

    def ask(question: str) -> None:
        ranked = model.candidates(question, context, values.top_k, min_score=0)
        answers = [answer for answer in ranked if answer.score >= threshold]
        best = ranked[0]
        if values.json:
            _print_json(answers, **{} if answers else {"best_guess": best})
        else:
            shown = "\n".join(display.in_context(one, context) for one in answers or [best])
            _print(shown if answers else f"No answer found.\nBest guess: {shown}", best)

    return ask


def _about_documents(values: FlagValues) -> Callable[[str], None]:
    if values.context is not None or values.context_file is not None:
        raise InputError("Give --documents or a context, not both.")
    collection = documents.open_documents(values)
    collection.check("?", source=values.source)  # Named once, and before any question is typed.
    threshold = collection.threshold(values.min_score)

    def ask(question: str) -> None:
        hits = collection.search(question, source=values.source)
        ranked = collection.rank(question, hits, values.top_k + _RIVALS_SOUGHT)
        sure = [answer for answer in ranked if answer.score >= threshold]
        answers, rivals = sure[: values.top_k], _rivals(sure, values.top_k)
        best, closest = next(iter(ranked), None), hits[:_PASSAGES_SHOWN]
        if values.json:
            more = {"rivals": rivals} if answers else {"best_guess": best, "passages": closest}
            _print_json(answers, **more)
        elif rivals:
            shown = map(display.by_passage, (answers, rivals))
            _print("\n\nAnother document answers differently:\n".join(shown), best)
        else:
            _print(display.by_passage(answers) or display.miss(best, closest), best)

    return ask


def _rivals(ranked: Sequence[FoundAnswer], shown: int) -> list[FoundAnswer]:
    """Returns the best answer of each further document, where that is nearly as likely."""
    seen, rivals = {(answer.source, answer.record) for answer in ranked[:shown]}, []
    for answer in ranked[shown:]:
        if (answer.source, answer.record) not in seen and answer.score >= _NEAR * ranked[0].score:
            seen.add((answer.source, answer.record))
            rivals.append(answer)
    return rivals


def _ask_each_line(ask: Callable[[str], None], *, as_json: bool) -> None:
    """Goes on past a question that is refused, and fails at the end if all were."""
    accepted = refused = 0
    for line in _typed_lines():
        try:
            if question := _as_utf_8(line, "The question").strip():
                ask(question)
                accepted += 1
        except InputError as error:
            refused += 1
            _logger.error("%s", error)
            if as_json:  # A script counts on one line for each question.
                _print_json([], error=str(error))
    if refused and not accepted:
        raise InputError("Every question was refused.")


def _context(values: FlagValues) -> str:
    if values.context is not None:
        if values.context_file is not None:
            raise InputError("Give --context or --context_file, not both.")
        return values.context
    if values.context_file is not None:
        return _read_file(values.context_file)
    if sys.stdin.isatty():
        _logger.info("Paste the passage or story, then press Ctrl-D on a new line.")
    elif values.question is None:
        raise InputError(
            "Standard input cannot bring both the context and the questions. "
            "Give --question, --context or --context_file."
        )
    return _as_utf_8(_read(sys.stdin.buffer, "Standard input"), "Standard input")


def _read_file(name: str) -> str:
    path = user_path(name)
    try:
        if kinds.format_of(path.name) in kinds.ENCODED:
            return files.read_text(path)
        with path.open("rb") as file:
            return decode(_read(file, name), name)
    except UnreadableError as error:
        raise InputError(f"Cannot read {name}: {error}.") from None
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None


def _read(stream: BinaryIO, name: str) -> bytes:
    """Keeps line ends as they are, so that an answer's offsets are those of the user's file."""
    data = stream.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        limit = Answerer.max_context_characters
        raise InputError(f"{name} is longer than the limit of {limit:,} characters.")
    return data


def _as_utf_8(data: bytes, name: str) -> str:
    """What is typed is too short to tell its encoding by."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8.") from None


def _typed_lines() -> Iterator[bytes]:
    prompt = "\nQuestion: " if sys.stdin.isatty() else ""
    if prompt:
        _logger.info("Ready. Ctrl-D ends.")
    while True:
        print(prompt, end="", file=sys.stderr, flush=True)
        line = sys.stdin.buffer.readline()
        if not line:
            return
        yield line


def _print_json(answers: Sequence[Answer], **more: object) -> None:
    print(json.dumps({"answers": answers, **more}, default=dataclasses.asdict), flush=True)


def _print(text: str, best: Answer | None) -> None:
    print(text, flush=True)
    for note in best.notes if best else ():
        _logger.warning("%s", note)
