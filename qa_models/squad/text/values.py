"""Finds the values that an answer holds whole or not at all: numbers, links, paths and the like."""

import bisect
import collections
import dataclasses

import numpy as np
import regex

from qa_models.squad.text.tokens import Tokens

# Every repeat is bounded, so that time grows with a text's length and no faster.
_VALUE = regex.compile(
    r"""
    (?(DEFINE)
      (?<sign> (?<![\w)\]%.-] | \d[ ](?=[\u2013+]\d)) [-+±\u2013] )
      (?<amount> \p{Sc}? (?: \d{1,20}+ | (?<!\.)(?=\.\d) ) (?:[.,\u2044]\d{1,20}+){0,8}+ )
      (?<clock> \d{1,4} (?::\d{1,4}){1,3} (?:\.\d{1,9})? (?: [ap]m | Z | \+\d\d:\d\d )? \b )
      (?<name> \w [\w+-]{0,80}+ )
      (?<part> (?&name) | \*{1,2}(?=[./]) | <\w{1,40}> | \$\{\w{1,40}\} | %\w{1,40}% )
      (?<root> (?: ~ | \.{1,2} | [A-Za-z]: )? [/\\]{1,2} (?:\.\./){0,8} \.? )
      (?<next_sentence> \. (?: The | An? | I | I[nt] | S?[Hh]e | They | We | This | But | And ) \b )
      (?<joint> (?!(?&next_sentence))
          (?: [/\\] (?:\.\./){0,8} \.? | \. | :: | (?<= \.\w{1,20} | localhost ) :(?=\d)
            | (?<=\\\w{1,30}) [ ] (?=\w{1,30}\\) ) )
      (?<group> \( [^\s()]{0,200}+ \) | \[ [^\s\[\]]{0,200}+ \] | \{ [^\s{}]{0,200}+ \}
              | < [^\s<>]{0,200}+ > )
      (?<inner> [\w/%&=+~#@$^\\-] )
      (?<rest> (?: (?!,\w{1,20}://) [.,;:!?*]{0,3}+ (?: (?&inner) | (?&group) ) ){1,2000}+ )
    )
    (?<![A-Za-z]) (?: [A-Za-z]{1,40}+ [,.;:]? [ ] )++ (*SKIP)(*FAIL)       # plain words, quickly
    | (?<markup> \*{2,3}+(?!/\*) | `{2,3} )                                # Markdown's marks
    | (?<!\w) (?= \w{0,80}+ [^\w\s] \S | \d | \w{0,80}_ ) (?:
      (?: [A-Za-z][\w+]{1,20}+ :// | www\. | mailto: ) (?&rest)            # a link,
    | (?: (?&name) \. ){1,8}+ [a-z]{2,12} / (?&rest)                       # or one with no scheme
    | \w [\w.+'-]{0,64}+ @ (?&name) (?:[.:/](?&name)){0,20}+               # an address
    | \p{AHex}{1,4} (?: ::? \p{AHex}{1,4} ){2,7}+ (?!\+|\.?\w)             # a network address
    | (?<![-.]) --? \p{L} (?&name)? (?:[-.](?&name)){0,8}+                 # an option
        (?: = (?&rest) | \[= [^\s\]]{1,80}+ \] )?
    | (?:\+\d{1,3}[ ])? \(\d{2,4}\) [ ]? \d{3,4} [- ] \d{3,4} \b           # a telephone number
    | \d{1,4} (?:-\d{1,4}){2,4} (?: T (?&clock) | \b ) | (?&clock)         # a date or a time
    | (?&sign)? (?&amount) (?:[eE][-+]?\d{1,3})? (?: % | [ ]?°[CF]?\b )?   # a number
        (?! (?!(?&next_sentence)) [./_]\w | -?(?:rc|alpha|beta|dev|pre)\d*\b | [ab]\d )
        (?<! \.\d+\.\d+ )
    | \p{L} (?: \+\+ | \# ) (?!\w)                                         # C++
    | (?<start> (?&root) | (?<!\.) \*?\. | \$(?!\{) )?                     # a path or a version
        (?&part) (?: (?&joint) (?: (?&part) | (?<=/)\*(?!\*) ) ){0,80}+
        (?(start) | (?<= [./\\:_] [\w<>${}%+*-]{0,81} ) ) (?:/(?![\w.]))?
    )
    """,
    regex.VERBOSE | regex.VERSION1,
)
_MARK = regex.compile(r"""[()\[\]{}«»<>"]|`+|\*+""")
_HEADING_MARK = regex.compile(r"#(?<=^#{1,6})(?=#{0,5} \S)", regex.MULTILINE)
_OPENER_OF = {")": "(", "]": "[", "}": "{", "»": "«", ">": "<"}
_NESTING = "(", "[", "{"
_LONGEST_TAG = 60
_THIN_SPACES = "\u2009", "\u202f"  # Between digits they separate thousands.


@dataclasses.dataclass(frozen=True, eq=False)
class Units:
    """A passage in the pieces that an answer is made of: tokens, and values of several tokens.

    Attributes:
        tokens: Each one's first token.
        starts: Where each begins in the text.
        ends: Where each ends, exclusive.
        paragraphs: How many blank lines come before each.
        brackets: The units that open and that close each pair of brackets or quotes: (2, pairs).
        heading_marks: The units that are Markdown's `#` before a heading.
    """

    tokens: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    paragraphs: np.ndarray
    brackets: np.ndarray
    heading_marks: np.ndarray


def find_units(text: str, tokens: Tokens) -> Units:
    """Joins the tokens of each value, and pairs the brackets."""
    typed, ends = _as_typed(text, tokens)
    begins, stops = np.ones(len(ends) + 1, bool), ends.tolist()  # One more begins at the end.

    def join(value: regex.Match[str]) -> str:
        """Marks a value's tokens, and hides its own brackets from those around it."""
        first, last = bisect.bisect(stops, value.start()), bisect.bisect_left(stops, value.end())
        begins[first + 1 : last + 1] = False
        return value["markup"] or "x" * len(value[0])

    typed = _VALUE.sub(join, typed)
    (bounds,) = begins.nonzero()
    firsts, lasts = bounds[:-1], bounds[1:] - 1
    brackets = ends[lasts].searchsorted(np.array(_pairs(typed), int).reshape(-1, 2).T, "right")
    paragraphs = tokens.paragraphs[firsts]
    together = paragraphs[brackets[0]] == paragraphs[brackets[1]]
    marks = ends[lasts].searchsorted([m.start() for m in _HEADING_MARK.finditer(typed)], "right")
    return Units(
        firsts, tokens.starts[firsts], tokens.ends[lasts], paragraphs, brackets[:, together], marks
    )


def _as_typed(text: str, tokens: Tokens) -> tuple[str, np.ndarray]:
    """Returns the text as the network reads it, and where each token ends in that."""
    if text.isascii() and text.isprintable():
        return text[: tokens.ends[-1]], tokens.ends
    gaps = map(slice, [0, *tokens.ends[:-1].tolist()], tokens.starts.tolist())
    words = [
        _space(text[gap], word[0].isdigit() and text[gap.start - 1].isdigit()) + word
        for gap, word in zip(gaps, tokens.words, strict=True)
    ]
    return "".join(words), np.cumsum(list(map(len, words)))


def _space(gap: str, between_digits: bool) -> str:
    if gap in ("", " "):
        return gap
    if between_digits and gap in _THIN_SPACES:
        return ","
    return "\n" if any(map(str.isspace, gap)) else ""


def _pairs(text: str) -> list[tuple[int, int]]:
    """Returns where each pair opens and closes. A bracket with no partner, as in "1)", is none."""
    waiting: dict[str, list[int]] = collections.defaultdict(list)
    pairs = []
    for found in _MARK.finditer(text):
        mark, (place, end) = found[0], found.span()
        before, after = text[place - 1 : place], text[end : end + 1]
        opener = _OPENER_OF.get(mark, mark)
        stack = waiting["(" if opener in _NESTING else opener]
        if opener in _NESTING or opener == "«":
            opens, closes = mark == opener, mark != opener
        elif opener == "<":  # Otherwise they compare or redirect.
            opens = mark == "<" and after.isalpha()
            near = bool(stack) and place - stack[-1] <= _LONGEST_TAG
            closes = mark == ">" and near and not before.isspace() and not after.isalnum()
        else:  # A quotation mark or markup leans on what it encloses. Otherwise it is inches.
            opens, closes = bool(after.strip()) and not before.isalnum(), bool(before.strip())
        if closes and stack:
            if text[start := stack.pop()] == opener[0]:  # Not so in "[0, 1)".
                pairs.append((start, place))
        elif opens:
            stack.append(place)
    return pairs
