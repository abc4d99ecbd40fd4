"""Finds the values that an answer holds whole or not at all: numbers, links, paths and the like."""

import dataclasses

import numpy as np
import regex

from qa_models.squad.tokens import Tokens

# Every repeat is bounded, so that time grows with a text's length and no faster.
_VALUE = regex.compile(
    r"""
    (?(DEFINE)
      (?<sign> (?<![\w)\]%.-] | \d[ ](?=[\u2013+]\d)) [-+±\u2212\u2013] )
      (?<amount> \p{Sc}? (?: \d{1,20}+ | (?<!\.)(?=\.\d) ) (?:[.,]\d{1,20}+){0,8}+ )
      (?<name> [\w\p{Cf}] [\w\p{Cf}+-]{0,80}+ )
      (?<group> \( [^\s()]{0,200}+ \) | \[ [^\s\[\]]{0,200}+ \] | \{ [^\s{}]{0,200}+ \}
              | < [^\s<>]{0,200}+ > )
      (?<inner> [^\s<>"'\u2018-\u201d\u2014`()\[\]{}|.,;:!?] )
      (?<rest> (?: [.,;:!?]{0,3}+ (?: (?&inner) | (?&group) ) ){1,2000}+ )
      (?<root> (?: ~ | \.{1,2} | [A-Za-z]: )? [/\\]{1,2} (?:\.\./){0,8} \.? )
      (?<joint> [/\\] (?:\.\./){0,8} \.? | \. | :: | (?<= \.\w{1,20} | localhost ) :(?=\d) )
    )
    (?: [A-Za-z]++ ,? [ ] )++ (*SKIP)(*FAIL)                               # plain words, quickly
    | (?<![\w\p{Cf}]) (?= [\w\p{Cf}]{0,80}+ [^\w\s] \S | \d | \w{0,80}_ ) (?:
      (?: [A-Za-z][\w+]{1,20}+ :// | www\. | mailto: ) (?&rest)            # a link
    | [\w.+'-]{1,64}+ @ (?&name) (?:[.:/](?&name)){0,20}+                  # an address
    | (?<![-.]) [-\u2212]{1,2} \p{L} (?&name)? (?:[-.](?&name)){0,8}+      # an option
        (?: = (?&rest) | \[= [^\s\]]{1,80}+ \] )?
    | (?:\+\d{1,3}[ ])? \(\d{2,4}\) [ ]? \d{3,4} [- ] \d{3,4} \b           # a telephone number
    | \d{1,4} (?:-\d{1,4}){2,4} \b | \d{1,4} (?::\d{1,4}){1,3} \b          # a date or a time
    | (?&sign)? (?&amount) (?:[eE][-+]?\d{1,3})? (?: % | [ ]?°[CF]?\b )?   # a number
        (?! [./_]\w | -(?:rc|alpha|beta|dev|pre)\d*\b ) (?<! \.\d+\.\d+ )
    | \p{L}\p{Ll}{1,40}+ (?=\.\p{Lu}\p{Ll}*\b(?!\.\w))                          # a space forgotten
    | (?<start> (?&root) | (?<!\.) \*?\. | \$ )?                           # a path or a version
        (?&name) (?: (?&joint) (?: (?&name) | \* ) ){0,80}+
        (?(start) | (?<= [./\\:_] [\w\p{Cf}+*-]{0,81} ) ) (?:/(?![\w.]))?
    )
    """,
    regex.VERBOSE | regex.VERSION1,
)
_BRACKET = regex.compile(r"""[()\[\]{}<>"\u201c\u201d«»]""")
_OPENER_OF = dict(zip(')]}>"\u201d»', '([{<"\u201c«', strict=True))


@dataclasses.dataclass(frozen=True, eq=False)
class Units:
    """A passage in the pieces that an answer is made of: tokens, and values of several tokens.

    Attributes:
        tokens: Each one's first token.
        starts: Where each begins in the text.
        ends: Where each ends, exclusive.
        paragraphs: How many blank lines come before each.
        brackets: The units that open and that close each pair of brackets or quotes: (2, pairs).
    """

    tokens: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    paragraphs: np.ndarray
    brackets: np.ndarray


def find_units(text: str, tokens: Tokens) -> Units:
    """Joins the tokens of each value, and pairs the brackets."""
    text = text[: tokens.ends[-1]]
    begins = np.ones(len(tokens.words), bool)
    for value in _VALUE.finditer(text):
        first, last = tokens.covering(*value.span())
        begins[first + 1 : last + 1] = False
    firsts = np.flatnonzero(begins)
    starts, ends = tokens.starts[firsts], tokens.ends[np.append(firsts[1:], len(begins)) - 1]
    brackets = starts.searchsorted(np.reshape(_pairs(text), (-1, 2)).T, "right") - 1
    paragraphs = tokens.paragraphs[firsts]
    together = paragraphs[brackets[0]] == paragraphs[brackets[1]]
    return Units(firsts, starts, ends, paragraphs, brackets[:, together])


def _pairs(text: str) -> list[tuple[int, int]]:
    """Returns where each pair opens and closes. A bracket with no partner, as in "1)", is none."""
    waiting: dict[str, list[int]] = {opener: [] for opener in _OPENER_OF.values()}
    pairs = []
    for bracket in _BRACKET.finditer(text):
        mark, place = bracket[0], bracket.start()
        # These also mean "less", "more" and inches, unless they lean on what they enclose.
        before, after = text[place - 1 : place], text[place + 1 : place + 2]
        can_close = mark not in '>"' or bool(before.strip())
        can_open = mark not in '<"' or (bool(after.strip()) and not before.isdigit())
        if can_close and mark in _OPENER_OF and waiting[_OPENER_OF[mark]]:
            pairs.append((waiting[_OPENER_OF[mark]].pop(), place))
        elif can_open and mark in waiting:
            waiting[mark].append(place)
    return pairs
