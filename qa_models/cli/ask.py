"""`qa-models ask`."""

import dataclasses
import io
import json
import logging
import re
import sys
from collections.abc import Callable, Iterator
from typing import BinaryIO

from absl.flags import FlagValues

from qa_models.answer import Answer
from qa_models.answerer import Answerer
from qa_models.cli import flags, output
from qa_models.errors import InputError
from qa_models.paths import user_path

_logger = logging.getLogger(__name__)

_SENTENCE_END = re.compile(r"""[.!?]["')\u201d\u2019]*(?=\s)|[\u3002\uff01\uff1f]|\n\s*\n""")
_REACH = 160  # The characters shown on each side of an answer, at most.
_MAX_BYTES = 4 * Answerer.max_context_characters


def define(values: FlagValues) -> None:
    """Declares the command's flags."""
    flags.add_model(values)
    help = "Without it, each line of standard input is a question."
    flags.add(values, "question", str, None, help)
    help = "The passage or story. Else --context_file, else standard input."
    flags.add(values, "context", str, None, help)
    flags.add(values, "context_file", str, None, "A UTF-8 file with the passage or story.")
    flags.add(values, "top_k", int, 1, "How many answers to show, at most.", low=1)
    flags.add_min_score(values)
    flags.add(values, "json", bool, False, "Print a line of JSON for each question.")


def run(values: FlagValues) -> None:
    """Answers `--question`, or each question that is typed."""
    context = _context(values)
    for name, text in (("question", values.question), ("context", context)):
        if text is not None and not text.strip():
            raise InputError(f"The {name} is empty.")  # Said before the model's slow start.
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

    if values.question is None:
        _ask_each_line(ask, as_json=values.json)
    else:
        ask(values.question)


def _ask_each_line(ask: Callable[[str], None], *, as_json: bool) -> None:
    """Goes on past a question that is refused, and fails at the end if all were."""
    accepted = refused = 0
    for line in _typed_lines():
        try:
            if question := _read(io.BytesIO(line), "The question").strip():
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
        try:
            with user_path(values.context_file).open("rb") as file:
                return _read(file, values.context_file)
        except OSError as error:
            raise InputError(f"Cannot read {values.context_file}: {error.strerror}.") from None
    if sys.stdin.isatty():
        _logger.info("Paste the passage or story, then press Ctrl-D on a new line.")
    elif values.question is None:
        raise InputError(
            "Standard input cannot bring both the context and the questions. "
            "Give --question, --context or --context_file."
        )
    return _read(sys.stdin.buffer, "Standard input")


def _read(stream: BinaryIO, name: str) -> str:
    """Keeps line ends as they are, so that an answer's offsets are those of the user's file."""
    data = stream.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        limit = Answerer.max_context_characters
        raise InputError(f"{name} is longer than the limit of {limit:,} characters.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name}, line {line}: this is not UTF-8 text. Save it as UTF-8."
        ) from None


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


def _as_json(answers: list[Answer], best: Answer) -> str:
    if not answers:
        return json.dumps({"answers": [], "best_guess": dataclasses.asdict(best)})
    return json.dumps({"answers": [dataclasses.asdict(answer) for answer in answers]})


def _as_text(answers: list[Answer], best: Answer, context: str) -> str:
    if not answers:
        return f"No answer found.\nBest guess: {_show(best, context)}"
    return "\n".join(_show(answer, context) for answer in answers)


def _show(answer: Answer, context: str) -> str:
    """Returns the answer with its score and, from a reader, the sentence that it stands in."""
    heading = f"{_one_line(answer.text)}  (score {answer.score:.3f})"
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


def _one_line(text: str) -> str:
    return output.printable(" ".join(text.split()))
