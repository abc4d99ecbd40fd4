"""Finds the paragraphs and definitions in lines that were laid out for a page or a screen."""

import dataclasses
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence

from qa_models.documents.blocks import Block
from qa_models.documents.words import FUNCTION_WORDS

SOFT_HYPHEN = "\xad"  # Ends a line whose hyphen may be the typesetter's, or the word's own.
LEADER = re.compile(r"(?:\. ?){4}\s{0,9}(\d{1,5}|[ivxl]{1,8})$")  # "Care . . . . 12"
_BULLET = re.compile(r"(?:[-*+\u2022\u2013\u25aa\u25cf\u25e6]|\(?\d{1,2}[.)]|\(?[a-z]\))\s")
_WORD = re.compile(r"\w+(?:-\w+)*")
_AFTER_A_PATH = FUNCTION_WORDS.union(
    ("directory", "folder", "subdirectory", "tree", "instead", "rather", "except", "without"),
    ("unless", "until", "because", "since", "although", "while", "whenever", "before", "after"),
)
_LONGEST_TERM, _SHORTEST_WRAPPED = 60, 30  # In characters.


@dataclasses.dataclass(frozen=True)
class Line:
    """One line. `left` and `right` are where it begins and ends, in widths of a character."""

    text: str
    left: float
    right: float
    code: bool = False


class Typesetting:
    """Undoes the line breaks of one document. Its other uses of a word settle a doubtful hyphen."""

    def __init__(self, lines: Iterable[str]) -> None:
        whole = re.sub(rf"\b\w+[-{SOFT_HYPHEN}]\n\w+", " ", "\n".join(lines))
        self._words = set(_WORD.findall(whole.lower()))
        self._terms: list[tuple[str, float]] = []  # The open definitions, each with its indent.

    def blocks(self, parts: Sequence[Block | list[Line]]) -> Iterator[Block]:
        """Yields the blocks of headings and paragraphs: runs of lines with no gap between them."""
        for part in _with_terms_attached(parts):
            if isinstance(part, Block):
                self._terms = []
                yield part
                continue
            starts = [i for i in range(1, len(part) - 1) if _is_next_term(*part[i - 1 : i + 2])]
            for start, stop in itertools.pairwise([0, *starts, len(part)]):
                yield self._block(part[start:stop])

    def join(self, before: str, after: str) -> str:
        """Returns two lines as one, with a word, a path or an address made whole again."""
        end, start = before.rsplit(None, 1)[-1], after.split(None, 1)[0]
        if re.search(rf"[\w*][-{SOFT_HYPHEN}]$", end) and start not in ("and", "or"):
            return before[:-1] + ("-" if self._keeps_hyphen(end, start) else "") + after
        glue = "" if _continues_path(end, start) else " "
        return before.replace(SOFT_HYPHEN, "-") + glue + after

    def _block(self, lines: Sequence[Line]) -> Block:
        left = min(line.left for line in lines)
        self._terms = [(term, indent) for term, indent in self._terms if indent < left - 1]
        if count := _term_lines(lines):
            term = ", ".join(line.text.removesuffix("::") for line in lines[:count])
            self._terms.append((term, lines[0].left))
        return Block(self._unwrap(lines[count:]), terms=tuple(term for term, _ in self._terms))

    def _unwrap(self, lines: Sequence[Line]) -> str:
        margin, indent = max(line.right for line in lines), min(line.left for line in lines)
        whole = [lines[0].text]
        for line, following in itertools.pairwise(lines):
            # A line was wrapped if the next one's first word would not have fitted on it.
            room = margin - line.right - len(following.text.split(None, 1)[0])
            full = room < 0.12 * (margin - indent) and len(line.text) >= _SHORTEST_WRAPPED
            code = line.code and following.code
            cut = line.text.endswith(SOFT_HYPHEN) or (
                not code and line.text.endswith("/") and "/" in following.text.split(None, 1)[0][1:]
            )
            if cut or (full and not code and not _BULLET.match(following.text)):
                whole[-1] = self.join(whole[-1], following.text)
            else:
                whole.append(" " * round(following.left - indent) * code + following.text)
        return "\n".join(whole)

    def _keeps_hyphen(self, end: str, start: str) -> bool:
        heads, tails = re.findall(r"\w+", end.lower()), re.findall(r"\w+", start.lower())
        if not (heads and tails) or f"{heads[-1]}-{tails[0]}" in self._words:
            return True
        if heads[-1] + tails[0] in self._words:
            return False
        two_words = heads[-1] in self._words and tails[0] in self._words and len(tails[0]) > 3
        # Typesetters break plain words alone: not options, paths, numbers or names.
        plain = re.fullmatch(r"\W?[^\W\d_]+.", end) and end[0] != "-" and start[0].islower()
        return end.endswith("-") or two_words or not plain


def is_table_of_contents(lines: Iterable[str], last_page: float = math.inf) -> bool:
    """Tells whether rows of dots lead to page numbers, which rise, and not to other values."""
    leaders = filter(None, map(LEADER.search, lines))
    pages = [int(leader[1]) for leader in leaders if leader[1].isdecimal()]
    return len(pages) >= 3 and pages == sorted(pages) and pages[-1] <= last_page


def _continues_path(end: str, start: str) -> bool:
    if "://" in end and end.endswith((".", ":")):
        return "/" in start[1:] and "://" not in start
    if not re.search(r"[\w:/]/$|[^\W_]_$", end) or start.startswith(("/", "(", "-")):
        return False
    word = start.rstrip(".,;:)")
    return not (word.lower() in _AFTER_A_PATH or re.fullmatch(r"[A-Z][a-z]*|.*://.*", word))


def _term_lines(lines: Sequence[Line]) -> int:
    """Returns how many short lines stand above an indented description, as its terms."""
    for count, line in enumerate(lines[:5]):
        if line.left > lines[0].left + 1.5:
            return 0 if line.code and not re.match(r"[A-Z]", line.text) else count
        sentence = re.search(r"[^:]:$|\w[.,]$", line.text)
        unlike = sentence or _BULLET.match(line.text) or line.left < lines[0].left - 1.5
        if unlike or len(line.text) > _LONGEST_TERM:
            break
    return 0


def _with_terms_attached(parts: Sequence[Block | list[Line]]) -> list[Block | list[Line]]:
    """Closes the gap between a term that stands alone and the description or synonym below it."""
    attached: list[Block | list[Line]] = []
    for part in reversed(parts):
        below = attached[-1] if attached else None
        if isinstance(part, list) and len(part) == 1 and isinstance(below, list):
            lines = part + below
            count = _term_lines(lines)
            if count and all(line.left > part[0].left + 1.5 for line in lines[count:]):
                attached[-1] = lines
                continue
        attached.append(part)
    return attached[::-1]


def _is_next_term(before: Line, line: Line, after: Line) -> bool:
    """Tells whether a term follows the last one's description, with no gap between them."""
    return before.left > line.left + 1.5 and _term_lines([line, after]) == 1
