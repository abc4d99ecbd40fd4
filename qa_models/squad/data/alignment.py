"""Finds an answer in its passage, where the file gives no start or a wrong one."""

import bisect
import collections
import functools
import itertools
import math
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import regex

from qa_models.english import SENTENCE_END
from qa_models.inputs.examples import Reference

_NEAR = 10  # A start that is this many characters off still tells which part of a word is meant.
_STEM_LETTERS = 5
_IN_WORDS = ("Ll", "Lu", "Lo", "Nd")  # Unicode's categories of letters and digits.

_TYPED = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2011\u2013\u2014\u2212", "''\"\"-----")
_IDLE_SPACE = regex.compile(r"(?<=\s\p{Cf}{0,3})\s|(?<=\xad)\s")
_SPACED_LETTER = r"[\p{L}\p{Nd}--\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Hangul}]"
# Each matches at a place in the text where an answer's edge would cut a word or a number.
_IN_A_VALUE = regex.compile(
    rf"""
      (?<={_SPACED_LETTER}\p{{M}}{{0,3}}) (?={_SPACED_LETTER}) | (?=\p{{M}})
    | (?<=\d) (?=[.,:/]\d) | (?<=\d[.,:/]) (?=\d)      # 2.5, 1,000, 12:30, 1/2
    | (?<=(?<![\w.)%])[-.]) (?=\.?\d)                  # -5, .5
    """,
    regex.VERBOSE | regex.VERSION1,
)
_BEFORE_A_UNIT = regex.compile(r"(?<=\d)(?=\p{L})")
_WORD = regex.compile(r"\w+")
# A line that goes on in lower case was only wrapped.
_BREAK = regex.compile(rf"{SENTENCE_END.pattern}|\n(?!\p{{Ll}})")


class _Match(NamedTuple):
    """Where an answer stands, as a slice of the passage."""

    start: int
    end: int
    cuts: int  # 0 for a whole value, 1 for the number in "12kg", 2 for part of a word or number.


class _Passage:
    """A passage folded as people type it: lower case, single spaces, nothing invisible."""

    def __init__(self, context: str) -> None:
        pieces = list(map(_fold_character, _IDLE_SPACE.sub("\u200b", context)))
        self.folded = "".join(pieces)
        # For each folded character, the place of the one that it came from.
        self._origins = np.repeat(np.arange(len(pieces)), list(map(len, pieces)))

    def matches(self, text: str) -> Iterator[_Match]:
        """Yields each place that reads as `text` does, once both are folded."""
        wanted = _Passage(text).folded.strip()
        first = self.folded.find(wanted) if wanted else -1
        while first >= 0:
            stop = first + len(wanted)
            unit = _BEFORE_A_UNIT.match(self.folded, stop)
            cuts = 2 if self._cuts(first) else 1 if unit else 2 * self._cuts(stop)
            yield _Match(int(self._origins[first]), int(self._origins[stop - 1]) + 1, cuts)
            first = self.folded.find(wanted, first + 1)

    def _cuts(self, place: int) -> bool:
        return bool(_IN_A_VALUE.match(self.folded, place))


def locate(answer: Reference, question: str, context: str) -> Reference:
    """Returns the answer as a slice of the context, or with no start if it is not there.

    With a start, it is the nearest match. With none, it is a match of whole words and numbers,
    in the sentence that fits the question best.
    """
    text, start = answer.text, answer.start
    if start is not None and start >= 0 and context.startswith(text, start):
        return answer
    matches = [
        match
        for match in _passage(context).matches(text)
        if match.cuts < 2
        or (start is not None and start >= 0 and abs(match.start - start) <= _NEAR)
    ]
    if not matches:
        return Reference(text)

    def rank(match: _Match) -> tuple[int, bool]:
        return match.cuts, context[match.start : match.end] != text

    if start is None or start < 0:
        best_rank = min(map(rank, matches))
        matches = [match for match in matches if rank(match) == best_rank]
        best = _in_best_sentence(matches, question, context) if len(matches) > 1 else matches[0]
    else:
        best = min(matches, key=lambda match: abs(match.start - start) + _NEAR * any(rank(match)))
    return Reference(context[best.start : best.end], best.start)


def _in_best_sentence(matches: list[_Match], question: str, context: str) -> _Match:
    """Returns the first match in the sentence that has most of the question's words.

    A word counts for more, the fewer sentences have it.
    """
    starts = [0, *(end.end() for end in _BREAK.finditer(context))]
    asked = _stems(question)
    shared = [asked & _stems(context[a:b]) for a, b in itertools.pairwise([*starts, len(context)])]
    spread = collections.Counter(itertools.chain.from_iterable(shared))
    fits = [math.fsum(1 / spread[stem] for stem in stems) for stems in shared]
    return max(matches, key=lambda match: fits[bisect.bisect(starts, match.start) - 1])


_passage = functools.lru_cache(maxsize=1)(_Passage)  # A passage's questions come together.


@functools.lru_cache(maxsize=2**14)
def _fold_character(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Cf" or character == "\ufffe":  # A PDF's hyphen at a line's end may be either.
        return ""
    if character.isspace():
        return " "
    # Only letters and digits are taken apart fully: a footnote's ¹ must not join a number.
    parts = unicodedata.normalize("NFKD" if category in _IN_WORDS else "NFD", character)
    return parts.casefold().translate(_TYPED)


def _stems(text: str) -> set[str]:
    return {word[:_STEM_LETTERS] for word in _WORD.findall("".join(map(_fold_character, text)))}
