"""Gives an answer the length that its question needs: a phrase, a sentence or a list."""

import bisect
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from qa_models.answer import Kind
from qa_models.english import FUNCTION_WORDS
from qa_models.squad.answering import tables
from qa_models.squad.answering.reading import Reading
from qa_models.squad.answering.spans import Span, ranked_spans
from qa_models.squad.text import questions

_MOST_STATEMENTS = 40  # In one answer.
_LONGEST_CELL, _LONGEST_RUN, _LONGEST_STEPS = 12, 65, 120  # Words
_WORTH_A_SENTENCE = 0.08  # The least chance that a neighbour must add.
_GUESSING = 0.05  # Pointers that know nothing give whole statements up to this chance.
_WORD = re.compile(r"[^\W_]+")
_COMMAND = re.compile(r"(?:^|\s)(?:[-~.]{1,2}[/\w]|[/\\$`]\S)|\w[_=(\\]|^[A-Z]{4,}$")
_UNSAYING = FUNCTION_WORDS - {"may", "us", "will", "it", "who", "i", "can"}  # Those can be names.


class Shape(NamedTuple):
    """A slice of a passage that could be given as the answer.

    Attributes:
        start: Where it begins.
        end: Where it ends.
        probability: The pointers' chance that it is the answer or, unless a phrase, holds it.
        kind: What it is.
        statement: The place in the outline of the first one that it touches.
    """

    start: int
    end: int
    probability: float
    kind: Kind
    statement: int


class Shaper:
    """Lays a reading's pointers over its passage's outline."""

    def __init__(self, reading: Reading, max_units: int) -> None:
        self._reading, self._outline = reading, reading.passage.outline
        self._pointer = tables.pointed(reading)
        self._need, self._max_units = questions.need(reading.asked), max_units
        self._asked = {word.lower() for word in reading.question.words}
        tokens, statements = reading.passage.tokens, self._outline.statements
        self._starts = [one.start for one in statements]
        titles = questions.asks_for_a_title(reading.asked)
        self._says = np.array(
            [
                one.start >= reading.passage.body
                and (one.role not in ("heading", "question") or titles)
                for one in statements
            ]
        )
        # Each pointer's chance in each statement, and at its edge: (2, statements).
        total = np.zeros((2, len(tokens.words) + 1))
        np.cumsum(self._pointer, axis=1, out=total[:, 1:])
        firsts, stops = tokens.starts.searchsorted([self._starts, [s.end for s in statements]])
        self._inside = total[:, stops] - total[:, np.append(0, stops[:-1])]
        opening = total[0, np.minimum(firsts + 1, stops)] - total[0, np.append(0, stops[:-1])]
        closing = total[1, stops] - total[1, np.maximum(stops - 2, firsts)]
        self._edges = np.array([opening, closing]) * self._says
        for at in np.flatnonzero(~self._says).tolist():  # A heading stands for the text below it.
            self._inside[:, at + 1 : at + 2] += self._inside[:, at : at + 1]
            self._inside[:, at] = 0

    def shapes(self) -> Iterator[Shape]:
        """Yields answers that do not overlap, best first. A passage of headings has none."""
        taken: list[Shape] = []
        spans = ranked_spans(self._pointer, self._reading.passage.units, self._max_units)
        phrases = filter(None, map(self._phrase, spans))
        best = next(phrases, None)
        first, last, chance = self._likeliest_run()
        found = itertools.chain([best] if best else [], phrases)
        shapes: Iterator[Shape] = map(self._as_needed, found)
        if self._says.any() and not (best and self._is_enough(best, chance)):
            shapes = itertools.chain([self._whole(first, last)], shapes)
        for shape in shapes:
            if all(shape.end <= other.start or other.end <= shape.start for other in taken):
                taken.append(shape)
                yield shape

    def wider(self, shape: Shape) -> list[Shape]:
        """Returns what holds an answer that is in doubt: its sentence, its neighbours, its list."""
        statements, first = self._outline.statements, shape.statement
        last = bisect.bisect(self._starts, shape.end - 1) - 1
        if shape.kind == "list" or statements[first].role == "row":
            return []
        options = [sentence := self._sentences(first, last), self._list(first, last)]
        for start, end in (first - 1, last), (first, last + 1), (first - 1, last + 1):
            own = statements[max(start, 0) : end + 1]
            if len(own) > end - start and all(
                s.role == "text" and s.block == own[0].block for s in own
            ):
                run, added = self._sentences(start, end), end - start - (last - first)
                gain = run.probability - sentence.probability
                if gain > added * _WORTH_A_SENTENCE and self._words(*run[:2]) <= _LONGEST_RUN:
                    options.append(run)
        return [one for one in options if one and one[:2] != shape[:2]]

    def heading(self, shape: Shape) -> str | None:
        """Returns the heading and the lead-in above an answer, which may decide its sense."""
        body, text = self._reading.passage.body, self._outline.text
        above = (s for s in self._outline.above(shape.statement) if s and s.start >= body)
        return " > ".join(" ".join(text[s.start : s.end].split()) for s in above) or None

    def _is_enough(self, phrase: Shape, chance_of_whole: float) -> bool:
        """Whether the best phrase beats the best run of whole statements."""
        own, text = self._outline.statements[phrase.statement], self._outline.text
        # A line such as "Ines Varga" is both, and is no sentence.
        both = (phrase.start, phrase.end) == own[:2] and text[own.end - 1] not in ".!?"
        likelier = max(phrase.probability, _GUESSING) >= chance_of_whole * (0.7 if both else 1)
        return likelier and self._as_needed(phrase) is phrase

    def _likeliest_run(self) -> tuple[int, int, float]:
        """Returns the likeliest run of statements, and the chance that the answer is such a run."""
        starts, ends = self._inside
        runs = []
        for first in np.argsort(-starts - self._says)[:3].tolist():
            ahead = slice(first, first + _MOST_STATEMENTS)
            last = first + int(ends[ahead].argmax())
            whole = float(self._edges[0, first] * self._edges[1, ahead].sum())
            runs.append((starts[first] * ends[last] - (not self._says[first]), first, last, whole))
        return max(runs)[1:]

    def _phrase(self, span: Span) -> Shape | None:
        """Returns a span as an answer, or None for one that says nothing by itself."""
        outline, (start, end, probability) = self._outline, span
        first, last = (max(bisect.bisect(self._starts, at) - 1, 0) for at in (start, end - 1))
        if end <= outline.statements[last].start or end > outline.statements[last].end:
            return None  # It is a marker, or ends in one.
        if start >= outline.statements[first].end:
            first += 1
        start = max(start, self._starts[first])
        rows = any(one.role == "row" for one in outline.statements[first : last + 1])
        if not self._says[first : last + 1].all() or (rows and last > first):
            return None
        if rows:
            cells = [
                (a, b) for a, b in outline.cells(outline.statements[first]) if a < end and start < b
            ]
            if not cells:
                return None
            if len(cells) == 1 and self._words(*cells[0]) <= _LONGEST_CELL:
                start, end = cells[0]
                own = self._reading.passage.tokens.covering(start, end)
                probability = self._pointer[:, own[0] : own[1] + 1].sum(axis=1).prod()
        words = set(_WORD.findall(outline.text[start:end].lower()))
        repeated = set() if "or" in self._asked else self._asked  # A choice is answered by a part.
        label = outline.text[end : end + 1] == ":" and start == self._starts[first]
        empty = words <= repeated | _UNSAYING and not _COMMAND.search(outline.text[start:end])
        if empty or (label and end + 1 < outline.statements[first].end and self._need != "value"):
            return None
        return Shape(start, end, float(probability), "phrase", first)

    def _as_needed(self, phrase: Shape) -> Shape:
        """Returns the phrase if it is what the question needs, and otherwise what holds it."""
        statement = self._outline.statements[phrase.statement]
        block, text = self._outline.blocks[statement.block], self._outline.text
        command = _COMMAND.search(text[phrase.start : phrase.end])
        alone = (phrase.start, phrase.end) == (block.start, block.end) and not block.row
        if (
            self._need == "yes_no"
            or (self._need == "how_to" and not (command or alone))
            or (self._need == "list" and (block.marker or statement.role == "lead") and not command)
        ):
            return self._whole(phrase.statement, phrase.statement)
        return phrase

    def _whole(self, first: int, last: int) -> Shape:
        """Returns a run of statements, or the whole list that they lead into or are part of."""
        statements = self._outline.statements
        if self._need == "yes_no":
            best = max((first, last), key=lambda at: self._inside[:, at].sum())
            return self._sentences(best, best)
        if listed := self._list(first, last):
            several = statements[first].block != statements[last].block
            marker = self._outline.blocks[statements[listed.statement].block].marker or ""
            steps = "0" in marker and self._words(*listed[:2]) <= _LONGEST_STEPS
            needed = (self._need == "list" and marker) or (self._need == "how_to" and steps)
            if several or needed or listed.statement > last:
                return listed
        led = statements[last].role == "lead" and last + 1 < len(statements)
        return self._sentences(first, last + led)

    def _list(self, first: int, last: int) -> Shape | None:
        """Returns the list or the table that a run of statements is in, or that it leads into."""
        outline, statements = self._outline, self._outline.statements
        led = statements[last].role == "lead" and last + 1 < len(statements)
        blocks = range(statements[first].block, statements[last + led].block + 1)
        items = [at for at in blocks if outline.blocks[at].marker or outline.blocks[at].row]
        if not items:
            return None
        outer = min(reversed(items), key=lambda at: outline.blocks[at].indent)
        if len(items) > 1 and outer == blocks[0]:
            outer = items[1]  # An item that leads into a list of its own.
        top, bottom = outline.list_around(outer)
        if top == bottom or "0.0" in (outline.blocks[outer].marker or ""):  # Clauses are no list.
            return None
        own = [at for at, one in enumerate(statements) if top <= one.block <= bottom]
        chance = self._holds(min(first, own[0]), max(last, own[-1]))
        return Shape(outline.blocks[top].start, outline.blocks[bottom].end, chance, "list", own[0])

    def _sentences(self, first: int, last: int) -> Shape:
        """Returns a run of statements. An item that ends a sentence comes with its beginning."""
        outline = self._outline
        start, end = self._starts[first], outline.statements[last].end
        if outline.blocks[outline.statements[first].block].marker:
            _, lead = outline.above(first)
            part = outline.text[start].islower() or outline.text[end - 1] not in ".!"
            if lead and part and self._words(lead.start, end) <= _LONGEST_RUN:
                start = lead.start
        return Shape(start, end, self._holds(first, last), "sentence", first)

    def _words(self, start: int, end: int) -> int:
        return len(self._outline.text[start:end].split())

    def _holds(self, first: int, last: int) -> float:
        return float(self._inside[:, first : last + 1].sum(axis=1).prod())
