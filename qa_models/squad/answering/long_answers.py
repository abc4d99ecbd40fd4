"""Answers that are made of whole statements: sentences, steps and lists."""

import bisect
import re

import numpy as np

from qa_models.squad.answering.reading import Reading, Shape
from qa_models.squad.text import questions
from qa_models.squad.text.outline import Statement

_MOST_STATEMENTS = 40  # Between the pointers' two ends.
_LONGEST_RUN, _LONGEST_STEPS = 65, 120  # Words
_WORTH_A_SENTENCE = 0.08  # The least chance that a neighbour must add.


class LongAnswers:
    """Lays a reading's pointers over its passage's statements.

    Attributes:
        need: What the question's wording asks for.
        says: Whether each statement may be an answer. A heading, for one, may not.
    """

    def __init__(self, reading: Reading, pointer: np.ndarray) -> None:
        self._reading, self._outline = reading, reading.passage.outline
        self._statements = statements = self._outline.statements
        self._starts, self.need = [one.start for one in statements], questions.need(reading.asked)
        self.says = np.array(list(map(self._says, statements)))
        # Each pointer's chance in each statement, and at its edge: (2, statements).
        total = np.zeros((2, pointer.shape[1] + 1))
        np.cumsum(pointer, axis=1, out=total[:, 1:])
        places = reading.passage.tokens.starts
        firsts, stops = places.searchsorted([self._starts, [one.end for one in statements]])
        before = total[:, np.append(0, stops[:-1])]
        self._inside = total[:, stops] - before
        opening = total[0, np.minimum(firsts + 1, stops)] - before[0]
        closing = total[1, stops] - total[1, np.maximum(stops - 2, firsts)]
        self._edges = np.array([opening, closing]) * self.says
        for at in np.flatnonzero(~self.says).tolist():  # A heading stands for the text below it.
            self._inside[:, at + 1 : at + 2] += self._inside[:, at : at + 1]
            self._inside[:, at] = 0

    def statement_at(self, place: int) -> int:
        """Returns the last statement that begins at or before a place in the text."""
        return max(bisect.bisect(self._starts, place) - 1, 0)

    def likeliest_run(self) -> tuple[int, int, float]:
        """Returns the likeliest run of statements, and the chance that the answer is such a run."""
        (starts, ends), runs = self._inside, []
        for first in np.argsort(-starts - self.says)[:3].tolist():
            # An answer that runs on ends before the next heading.
            silent = np.flatnonzero(~self.says[first + 1 : first + _MOST_STATEMENTS])
            ahead = slice(first, first + (int(silent[0]) + 1 if silent.size else _MOST_STATEMENTS))
            last = first + int(ends[ahead].argmax())
            if silent.size and ends[ahead.stop :].sum() > ends[ahead].sum():
                last = ahead.stop - 1
            whole = float(self._edges[0, first] * self._edges[1, ahead].sum())
            runs.append((starts[first] * ends[last] + self.says[first], first, last, whole))
        return max(runs)[1:]

    def whole(self, first: int, last: int) -> Shape:
        """Returns a run of statements, or the whole list that they lead into or are part of."""
        statements, listed = self._statements, self._list(first, last)
        if self.need == "yes_no":
            best = max(
                (first, last), key=lambda at: (not self._leads(at), self._inside[:, at].sum())
            )
            if self._leads(best) and listed and self._words(listed) <= _LONGEST_RUN:
                return self._sentences(best, self.statement_at(listed.end - 1))
            return self._sentences(best, best + self._leads(best))
        if listed:
            several = statements[first].block != statements[last].block
            if several or listed.statement > last or self.wants_list(first):
                return listed
        return self._sentences(first, last + self._leads(last))

    def wants_list(self, index: int) -> bool:
        """Whether the question asks for all of the list that a statement is in, or leads into."""
        if self.need == "yes_no" or not (listed := self._list(index, index)):
            return False
        marker = self._outline.blocks[self._statements[listed.statement].block].marker
        above = self._outline.above(listed.statement)[-1:]
        if self.need == "how_to" and marker:
            led = above and above[0].role == "lead"
            return self._words(listed) <= (
                _LONGEST_STEPS if "0" in marker else _LONGEST_RUN * bool(led)
            )
        own, every = (self._reading.holds(*one[:2]) for one in (self._statements[index], listed))
        named = self._reading.holds(*above[0][:2]) if above else np.zeros_like(own)
        # "Which plan costs $12?" singles an item out, and "suppliers" only names the list.
        if self.need == "list":
            numbers = re.findall(r"\d+", self._reading.asked)
            return bool(marker) and not (numbers and (own & ~named).any())
        next_to = bool(above) and above[0].block + 1 == self._statements[listed.statement].block
        return bool(marker and next_to and named.size and named.all() and not every.any())

    def wider(self, shape: Shape) -> list[Shape]:
        """Returns what holds an answer that is in doubt: its sentence, its neighbours, its list."""
        first, last = shape.statement, self.statement_at(shape.end - 1)
        if shape.kind == "list" or self._statements[first].role == "row":
            return []
        options = [sentence := self._sentences(first, last), self._list(first, last)]
        for start, end in (first - 1, last), (first, last + 1), (first - 1, last + 1):
            own = self._statements[max(start, 0) : end + 1]
            prose = all(one.role == "text" and one.block == own[0].block for one in own)
            if prose and len(own) > end - start:
                run, added = self._sentences(start, end), end - start - (last - first)
                gain = run.probability - sentence.probability
                if gain > added * _WORTH_A_SENTENCE and self._words(run) <= _LONGEST_RUN:
                    options.append(run)
        return [one for one in options if one and one[:2] != shape[:2]]

    def _says(self, statement: Statement) -> bool:
        if statement.start < self._reading.passage.body or statement.role in ("question", "frame"):
            return False
        if statement.role not in ("heading", "title") or questions.asks_for_a_title(
            self._reading.asked
        ):
            return True
        # A short line that has none of the question's words may well be a name.
        unasked = not self._reading.holds(*statement[:2]).any()
        return statement.role == "title" and self.need == "value" and unasked

    def _leads(self, index: int) -> bool:
        return self._statements[index].role == "lead" and index + 1 < len(self._statements)

    def _list(self, first: int, last: int) -> Shape | None:
        """Returns the list or the table that a run of statements is in, or that it leads into."""
        statements, blocks = self._statements, self._outline.blocks
        run = range(statements[first].block, statements[last + self._leads(last)].block + 1)
        if not (items := [at for at in run if blocks[at].marker or blocks[at].row]):
            return None
        # Of two lists with a paragraph between them, the first is meant.
        plain = (at for at in run if at > items[0] and not (at in items or blocks[at].indent))
        stop = next(plain, run.stop)
        items = [at for at in items if at < stop]
        outer = min(reversed(items), key=lambda at: blocks[at].indent)
        if len(items) > 1 and outer == run[0]:
            outer = items[1]  # An item that leads into a list of its own.
        top, bottom = self._outline.list_around(outer)
        if top == bottom or "0.0" in (blocks[outer].marker or ""):  # Clauses are no list.
            return None
        opening, closing = (
            self.statement_at(blocks[top].words),
            self.statement_at(blocks[bottom].end - 1),
        )
        chance = self._holds(min(first, opening), max(last, closing))
        if number := questions.item_number(self._reading.asked):  # "What is step 3?"
            for item in blocks[top : bottom + 1]:
                if re.findall(r"\d+", self._outline.text[item.start : item.words]) == [number]:
                    own = self.statement_at(item.words)
                    return Shape(item.words, item.end, chance, "sentence", own)
        return Shape(blocks[top].start, blocks[bottom].end, chance, "list", opening)

    def _sentences(self, first: int, last: int) -> Shape:
        """Returns a run of statements. An item that ends a sentence comes with its beginning."""
        text, own = self._outline.text, self._statements[first]
        run = Shape(
            own.start, self._statements[last].end, self._holds(first, last), "sentence", first
        )
        if self._outline.blocks[own.block].marker and (
            text[run.start].islower() or text[run.end - 1] not in ".!"
        ):
            for lead in self._outline.above(first)[-1:]:
                led = run._replace(start=lead.start)
                if lead.role == "lead" and self._says(lead) and self._words(led) <= _LONGEST_RUN:
                    return led
        return run

    def _words(self, shape: Shape) -> int:
        return len(self._outline.text[shape.start : shape.end].split())

    def _holds(self, first: int, last: int) -> float:
        return float(self._inside[:, first : last + 1].sum(axis=1).prod())
