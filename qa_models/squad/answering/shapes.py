"""Gives an answer the length that its question needs: a phrase, a sentence or a list."""

import dataclasses
import itertools
import re
from collections.abc import Iterator

import numpy as np

from qa_models.english import FUNCTION_WORDS
from qa_models.squad.answering import tables
from qa_models.squad.answering.long_answers import LongAnswers
from qa_models.squad.answering.reading import Reading, Shape
from qa_models.squad.answering.spans import Span, ranked_spans
from qa_models.squad.text import lines, questions
from qa_models.squad.text.values import Units

_LONGEST_CELL = 12  # Words
_GUESSING = 0.05  # Pointers that know nothing give whole statements up to this chance.
_WORD = re.compile(r"[^\W_]+")
_COMMAND = re.compile(r"(?:^|\s)(?:[-~.]{1,2}[/\w]|[/\\$`]\S)|\w[_=(\\]|^[A-Z]{4,}$")
_DENIAL = re.compile(r"\b(?:not|never|cannot)\b|n['\u2019]t\b")
_UNSAYING = FUNCTION_WORDS - {"may", "us", "will", "it", "who", "i", "can"}  # Those can be names.


class Shaper:
    """Chooses between a reading's phrases and its long answers.

    Attributes:
        long: Those long answers.
    """

    def __init__(self, reading: Reading, max_units: int) -> None:
        self._reading, self._outline, self._max_units = reading, reading.passage.outline, max_units
        self._pointer = tables.pointed(reading)
        self._asked = {word.lower() for word in reading.question.words}
        self.long = LongAnswers(reading, self._pointer)

    def shapes(self) -> Iterator[Shape]:
        """Yields answers that do not overlap, best first. A passage of headings has none."""
        taken: list[Shape] = []

        def is_free(shape: Shape) -> bool:
            # A phrase that touches a better one is what that left over, as "within" is.
            gap = 2 * (shape.kind == "phrase")
            return all(
                shape.end + gap <= one.start or one.end + gap <= shape.start for one in taken
            )

        spans = ranked_spans(self._pointer, self._units(), self._max_units)
        phrases = filter(None, map(self._phrase, spans))
        best = next(phrases, None)
        first, last, chance = self.long.likeliest_run()
        found = filter(is_free, itertools.chain([best] if best else [], phrases))
        shapes: Iterator[Shape] = map(self._as_needed, found)
        if self.long.says.any() and not (best and self._is_enough(best, chance)):
            shapes = itertools.chain([self.long.whole(first, last)], shapes)
        for shape in filter(is_free, shapes):
            taken.append(shape)
            yield shape

    def heading(self, shape: Shape) -> str | None:
        """Returns the headings and the lead-in above an answer, which may decide its sense."""
        body, text = self._reading.passage.body, self._outline.text
        above = (one for one in self._outline.above(shape.statement) if one.start >= body)
        return " > ".join(" ".join(text[one.start : one.end].split()) for one in above) or None

    def _units(self) -> Units:
        """Returns the passage's units, with breaks that keep a phrase in its cell or its line."""
        units, outline = self._reading.passage.units, self._outline
        breaks: list[int] = []
        for one, says in zip(outline.statements, self.long.says, strict=True):
            if one.role == "row":
                breaks += [edge for _, cell in outline.cells(one) for edge in cell]
            elif not says:
                breaks += one[:2]
            elif one.start == outline.blocks[one.block].start and lines.LABELLED.match(
                outline.text, one.start
            ):
                breaks.append(one.start)
        if not breaks:
            return units
        passed = np.searchsorted(breaks, units.starts, "right")
        return dataclasses.replace(units, paragraphs=units.paragraphs + passed)

    def _is_enough(self, phrase: Shape, chance_of_whole: float) -> bool:
        """Whether the best phrase beats the best run of whole statements."""
        own, text = self._outline.statements[phrase.statement], self._outline.text
        # A line such as "Ines Varga" is both, and is no sentence.
        both = phrase[:2] == own[:2] and text[own.end - 1] not in ".!?:"
        likelier = max(phrase.probability, _GUESSING) >= chance_of_whole * (0.7 if both else 1)
        return likelier and self._as_needed(phrase) is phrase

    def _phrase(self, span: Span) -> Shape | None:
        """Returns a span as an answer, or None for one that says nothing by itself."""
        (start, end, probability), statements, text = (
            span,
            self._outline.statements,
            self._outline.text,
        )
        first, last = self.long.statement_at(start), self.long.statement_at(end - 1)
        if not statements[last].start < end <= statements[last].end:  # A marker, or it ends in one.
            asked = (
                questions.asks_for_a_title(self._reading.asked)
                and start >= self._reading.passage.body
            )
            return Shape(*span, "phrase", last) if asked and first == last else None
        first += start >= statements[first].end
        own, start = statements[first], max(start, statements[first].start)
        if not self.long.says[first : last + 1].all():
            return None
        unsaying = _UNSAYING
        if own.role == "row":
            cells = [
                (a, b) for _, (a, b) in self._outline.cells(own) if max(a, start) < min(b, end)
            ]
            if not cells:
                return None
            if len(cells) == 1 and len(text[slice(*cells[0])].split()) <= _LONGEST_CELL:
                (start, end), unsaying = cells[0], frozenset()
                inside = self._pointer[:, self._reading.passage.tokens.within(start, end)]
                probability = inside.sum(axis=1).prod()
        elif (start, text[end : end + 1]) == (own.start, ":") and not self._reading.holds(
            end, own.end
        ).any():
            return None  # A label, unless it is asked for by its value.
        repeated = set() if "or" in self._asked else self._asked  # A choice is answered by a part.
        words = set(_WORD.findall(text[start:end].lower()))
        if words <= repeated | unsaying and not (words and _COMMAND.search(text[start:end])):
            return None
        return Shape(start, end, float(probability), "phrase", first)

    def _as_needed(self, phrase: Shape) -> Shape:
        """Returns the phrase if it is what the question needs, and otherwise what holds it."""
        own, text, need = (
            self._outline.statements[phrase.statement],
            self._outline.text,
            self.long.need,
        )
        block = self._outline.blocks[own.block]
        command = _COMMAND.search(text[phrase.start : phrase.end]) or block.code
        alone = phrase[:2] == (block.start, block.end) and not block.row
        # "Unused days paid out?" wants no name from "Acme does not pay out unused days."
        denied = questions.is_bare(self._reading.asked) and _DENIAL.search(text, *own[:2])
        if (
            need == "yes_no"
            or (need == "how_to" and not (command or alone))
            or (denied and own.role == "text" and not re.search(r"\d", text[slice(*phrase[:2])]))
            or (not command and self.long.wants_list(phrase.statement))
        ):
            return self.long.whole(phrase.statement, phrase.statement)
        return phrase
