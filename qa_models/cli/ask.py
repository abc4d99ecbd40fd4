"""`qa-models ask`."""

import dataclasses
import json
import logging
import re
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from typing import BinaryIO

from absl.flags import FlagValues

from qa_models.answer import Answer, FoundAnswer, Hit
from qa_models.answerer import Answerer
from qa_models.cli import documents, flags, output
from qa_models.documents import files
from qa_models.documents.blocks import UnreadableError
from qa_models.errors import InputError
from qa_models.inputs.text import decode
from qa_models.paths import user_path

_logger = logging.getLogger(__name__)

_SENTENCE_END = re.compile(r"""[.!?]["')\u201d\u2019]*(?=\s)|[\u3002\uff01\uff1f]|\n\s*\n""")
_REACH = 160  # The characters shown on each side of an answer, at most.
_PASSAGES_SHOWN = 3  # When a collection has no answer.
# These are not taken apart, so that an answer's offsets are those of the user's file.
_AS_WRITTEN = None, "text", "markdown", "rst", "html", "corpus"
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
    documents.refuse_idle_flags(values)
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
            print(_as_json(answers, best), flush=True)
            return
        print(_as_text(answers, best, context), flush=True)
        for note in best.notes:
            _logger.warning("%s", note)

    return ask


def _about_documents(values: FlagValues) -> Callable[[str], None]:
    if values.context is not None or values.context_file is not None:
        raise InputError("Give --documents or a context, not both.")
    collection = documents.open_documents(values)
    assert collection is not None
    threshold = collection.threshold(values.min_score)

    def ask(question: str) -> None:
        hits = collection.search(question)
        ranked = collection.rank(question, hits, values.top_k)
        answers = [answer for answer in ranked if answer.score >= threshold]
        best, shown = next(iter(ranked), None), hits[:_PASSAGES_SHOWN]
        if values.json:
            print(_as_json(answers, best, shown), flush=True)
            return
        print("\n\n".join(map(_show_found, answers)) or _show_miss(best, shown), flush=True)
        for note in best.notes if best else ():
            _logger.warning("%s", note)

    return ask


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
                print(json.dumps({"answers": [], "error": str(error)}), flush=True)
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
        if files.format_of(path.name) not in _AS_WRITTEN:
            return files.read_text(path)
        with path.open("rb") as file:
            return decode(_read(file, name), name)
    except UnreadableError as error:
        raise InputError(f"Cannot read {name}: {error}.") from None
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None


def _read(stream: BinaryIO, name: str) -> bytes:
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


def _as_json(
    answers: Sequence[Answer], best: Answer | None, hits: Sequence[Hit] | None = None
) -> str:
    result: dict[str, object] = {"answers": answers}
    if not answers:
        result |= {"best_guess": best} if hits is None else {"best_guess": best, "passages": hits}
    return json.dumps(result, default=dataclasses.asdict)


def _as_text(answers: list[Answer], best: Answer, context: str) -> str:
    if not answers:
        return f"No answer found.\nBest guess: {_show(best, context)}"
    return "\n".join(_show(answer, context) for answer in answers)


def _show(answer: Answer, context: str) -> str:
    """Returns the answer with its score and, from a reader, the sentence that it stands in."""
    heading = _scored(answer)
    if answer.start is None or answer.end is None:
        return heading
    first, last = max(answer.start - _REACH, 0), answer.end + _REACH
    *earlier, before = _SENTENCE_END.split(context[first : answer.start])
    if first > 0 and not earlier:
        before = "..." + before
    # The search takes in the answer's last character, which may itself end the sentence.
    if stop := _SENTENCE_END.search(context, answer.end - 1, last):
        after = context[answer.end : stop.end()]
    else:
        after = context[answer.end : last] + ("..." if last < len(context) else "")
    return f"{heading}\n  {_one_line(f'{before}[{answer.text}]{after}')}"


def _show_found(answer: FoundAnswer) -> str:
    """Returns the answer with its score, its place, and its passage with the answer marked."""
    text = answer.passage
    marked = f"{text[: answer.start]}[{answer.text}]{text[answer.end :]}"
    return f"{_scored(answer)}\n{_quoted(answer.place, marked)}"


def _show_miss(best: FoundAnswer | None, hits: Sequence[Hit]) -> str:
    if best is None:
        return "No answer found. No passage has any of the question's words."
    passages = "\n\n".join(_quoted(hit.place, hit.passage) for hit in hits)
    guess = f"{_scored(best)}\n  {_one_line(best.place)}"
    return f"No answer found.\nBest guess: {guess}\n\nThe best passages:\n{passages}"


def _quoted(place: str, passage: str) -> str:
    """Keeps a passage's lines as they are, so that a command can be copied from it."""
    return f"  {_one_line(place)}\n{textwrap.indent(output.printable(passage), '    ')}"


def _scored(answer: Answer) -> str:
    return f"{_one_line(answer.text)}  (score {answer.score:.3f})"


def _one_line(text: str) -> str:
    return output.printable(" ".join(text.split()))
