"""Files of stories in bAbI's format, and tables of questions."""

import re
from collections.abc import Iterator
from pathlib import Path

from qa_models.errors import InputError
from qa_models.inputs.examples import Example, Reference
from qa_models.inputs.questions import read_questions
from qa_models.inputs.rows import Needs, QuestionFile, Row, collect
from qa_models.inputs.text import read_lines

_LINE = re.compile(r"\s*([0-9]{1,9})[.):]?\s+(\S.*)", re.DOTALL)
_NUMBERS = re.compile(r"[0-9]+(?:[\s,]+[0-9]+)*")
_WORD = re.compile(r"\w")
_MOST_CHARACTERS = 250_000_000  # A story is held once for each of its questions.
_FORM = "A question line is: number, question?, tab, answer, and if wanted tab, supporting lines."


class _BadLine(Exception):
    """What is wrong with a line, for the parser to add the file and the line's number to."""


def read_file(path: str | Path, needs: Needs) -> QuestionFile:
    """Reads stories in bAbI's format, or any file of questions that the reader takes."""
    return read_questions(path, needs._replace(answerable=True), stories=_read_rows)


def read_examples(path: str | Path, *, need_answers: bool) -> list[Example]:
    """Returns the questions in a file that can be used."""
    return read_file(path, Needs(need_answers)).examples


def read_stories(path: str | Path) -> list[Example]:
    """Reads a file that must be in bAbI's format, with answers."""
    needs = Needs(answers=True)
    return collect(path, _read_rows(path, read_lines(path), needs), needs).examples


def _read_rows(path: str | Path, lines: Iterator[str], needs: Needs) -> Iterator[Row]:
    """Yields each question with the statements of its story that come before it, one a line.

    An id is the story's place in the file and the question's line number in the story, as `7-12`.
    The supporting facts are dropped here, so nothing can learn from them.
    """
    story = last = characters = 0
    statements: dict[int, str] = {}
    for place, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            if not (match := _LINE.match(line)):
                raise _BadLine(f"expected a number and a sentence, not {line.strip()!r:.80}.")
            number, text = int(match[1]), match[2].strip()
            if number == 1 or not story:
                story, statements = story + 1, {}
            elif number <= last:
                raise _BadLine(f"number {number} follows {last}. Numbers rise, or restart at 1.")
            last = number
            if not (asked := _split_question(text, statements)):
                statements[number] = text
                continue
            question, answer = asked
            if not statements:
                raise _BadLine("no statement of the story comes before this question.")
            if needs.answers and not answer:
                raise _BadLine(f"the question has no answer. {_FORM}")
        except _BadLine as error:
            raise InputError(f"{path}, line {place}: {error}") from None
        answers = (Reference(answer),) if answer else ()
        context = "\n".join(statements.values())
        characters += len(context)
        if characters > _MOST_CHARACTERS:
            raise InputError(
                f"{path}, line {place}: counted once for each of their questions, the stories pass "
                f"the limit of {_MOST_CHARACTERS:,} characters. Number each story from 1, or "
                "split the file."
            )
        id_ = f"{story}-{number}"
        yield Row(
            place=f"line {place}",
            id=id_,
            question=question,
            context=context,
            answers=answers,
            group=str(story),
            columns={"id": id_, "context": context, "question": question, "answer": answer},
        )
    if not characters:
        raise InputError(f"{path} has no questions. {_FORM}")


def _split_question(text: str, statements: dict[int, str]) -> tuple[str, str] | None:
    """Returns a line's question and its answer, which may be empty, or None for a statement."""
    question, mark, rest = text.partition("?")
    if not mark:
        if "\t" not in text:
            return None
        question, _, rest = text.partition("\t")
        if not _NUMBERS.fullmatch(rest.partition("\t")[2].strip()):
            raise _BadLine(f"it has a tab but no question mark. {_FORM}")
        return question.strip(), _tabbed_answer(rest)
    if rest.strip(" ").startswith("\t"):
        return question + mark, _tabbed_answer(rest.partition("\t")[2])
    if "\t" in rest:
        return question + mark, _tabbed_answer(rest)
    if rest.endswith("."):
        if _WORD.search(rest):
            raise _BadLine(f"it may be a statement, or a question and its answer. {_FORM}")
        return None  # Statements of the Hindi task 15 end in "?.".
    return question + mark, _spaced_answer(rest, statements)


def _tabbed_answer(text: str) -> str:
    """Returns the answer from the fields after the question. Doubled tabs may line them up."""
    first, *_ = cells = [cell.strip() for cell in text.split("\t")]
    answer, *support = [cell for cell in cells if cell] or [""]
    if not first and not support and _NUMBERS.fullmatch(answer):
        return ""  # The answer's field is empty, and these are the supporting lines.
    if support and not _NUMBERS.fullmatch(" ".join(support)):
        raise _BadLine(f"expected the numbers of supporting lines, not {support[0]!r:.80}. {_FORM}")
    return answer


def _spaced_answer(text: str, statements: dict[int, str]) -> str:
    """Returns the answer from a line whose tabs have become spaces."""
    words = text.split()
    while words and words[-1].isascii() and _NUMBERS.fullmatch(words[-1].rstrip(",")):
        number = words.pop().rstrip(",")
        if not words or not all(
            len(n) < 10 and int(n) in statements for n in number.split(",") if n
        ):
            raise _BadLine(f"without tabs, {number:.20} may be an answer or a line number. {_FORM}")
    return " ".join(words)
