"""Answers as `ask` prints them for a person."""

import collections
import re
import textwrap
from collections.abc import Sequence

from qa_models.answer import Answer, FoundAnswer, Hit
from qa_models.cli.output import printable
from qa_models.english import SENTENCE_END

_SENTENCE_END = re.compile(rf"{SENTENCE_END.pattern}|\n\s*\n")
_REACH = 160  # The characters shown on each side of an answer, at most.
_LIST_CHARACTERS = 50  # Of a list within its passage, since it stands whole above that.


def in_context(answer: Answer, context: str) -> str:
    """Returns the answer and its score, above a phrase's sentence or a longer answer's heading."""
    if answer.start is None or answer.end is None:
        return _scored(answer)
    if answer.kind in ("sentence", "list"):
        return _scored(answer) + (
            f"\n  Under: {_one_line(answer.heading)}" if answer.heading else ""
        )
    first, last = max(answer.start - _REACH, 0), answer.end + _REACH
    *earlier, before = _SENTENCE_END.split(context[first : answer.start])
    if first > 0 and not earlier:
        before = "..." + before
    # The search takes in the answer's last character, which may itself end the sentence.
    if stop := _SENTENCE_END.search(context, answer.end - 1, last):
        after = context[answer.end : stop.end()]
    else:
        after = context[answer.end : last] + ("..." if last < len(context) else "")
    return f"{_scored(answer)}\n  {_one_line(f'{before}[{answer.text}]{after}')}"


def by_passage(answers: Sequence[FoundAnswer]) -> str:
    """Returns each passage once, with its place, below the answers that are marked in it."""
    groups = collections.defaultdict(list)
    for answer in answers:
        groups[answer.place, answer.passage].append(answer)
    return "\n\n".join(
        "\n".join([*map(_scored, own), _quoted(place, _marked(passage, own))])
        for (place, passage), own in groups.items()
    )


def miss(best: FoundAnswer | None, hits: Sequence[Hit]) -> str:
    """Returns what a collection shows in place of an answer."""
    if best is None:
        return "No answer found. No passage has any of the question's words."
    passages = "\n\n".join(_quoted(hit.place, hit.passage) for hit in hits)
    guess = f"{_scored(best)}\n  {_one_line(best.place)}"
    return f"No answer found.\nBest guess: {guess}\n\nThe best passages:\n{passages}"


def _marked(passage: str, answers: Sequence[Answer]) -> str:
    """Puts each answer in brackets, unless it overlaps a better one."""
    marks: list[tuple[int, int, str]] = []
    for answer in answers:
        start, end, text = answer.start or 0, answer.end or 0, answer.text
        if answer.kind == "list":
            text = textwrap.shorten(text, _LIST_CHARACTERS, placeholder=" ...")
        if all(end <= first or last <= start for first, last, _ in marks):
            marks.append((start, end, text))
    for start, end, text in sorted(marks, reverse=True):
        passage = f"{passage[:start]}[{text}]{passage[end:]}"
    return passage


def _quoted(place: str, passage: str) -> str:
    """Keeps a passage's lines as they are, so that a command can be copied from it."""
    return f"  {_one_line(place)}\n{textwrap.indent(printable(passage), '    ')}"


def _scored(answer: Answer) -> str:
    score = f"  (score {answer.score:.3f})"
    lines = [line.rstrip() for line in answer.text.splitlines() if line.strip()]
    # A sentence's line breaks are only those of its file. A list's or a command's have a meaning.
    if len(lines) > 1 and (answer.kind == "list" or lines[0].endswith("\\")):
        return printable("\n".join([*lines, score]))
    return _one_line(answer.text) + score


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))
