"""Finds the paragraphs, lists and definitions in lines that were laid out for a page or screen."""

import dataclasses
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from qa_models.documents.blocks import Block
from qa_models.english import FUNCTION_WORDS

SOFT_HYPHEN = "\xad"  # Ends a line whose hyphen may be the typesetter's, or the word's own.
LEADER = re.compile(r"(?:\. ?){4}\s{0,9}(\d{1,5}|[ivxl]{1,8})$")  # "Care . . . . 12"
LISTING_TITLE = re.compile(
    r"(?i)\W*(?:(?:table of )?contents|list of \w+|(?P<index>(?:[\w ]{1,40} )?index))\W*"
)
MARKER = re.compile(  # Of a list's item, or of a clause such as "4.2".
    r"(?P<bullet>[-*+\xb7\u2013\u2014\u2022\u2023\u2043\u2192\u25a0-\u25ff\u2713\u2714\u2794\u27a2])\s+"
    r"|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5})[.)]\s+|\d{1,2}(?:\.\d{1,2})+\.?\s+(?![a-z\d\s])|\[[x ]\] "
)
_TIME = re.compile(r"\W?\d{1,4}[-/:.]\d\d?[-/:.]\d\d|\w{3} [ \d]\d \d\d:")  # A log's line has one.
_LABEL = re.compile(r"[A-Z][\w ]{1,30}: ")
_DOTTED = re.compile(r"(.{0,99}?[^\s.]) ?(?:\. ?){5,}\s*([^\s.].{0,39})")  # "Oil . . . . $5"
_COUNTED = re.compile(r"([A-Z][a-z][^:]{0,40}[^\s:,.]) +([$\xa3\u20ac]?\d(?:[\d,.]*\d)?%?)")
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
    alone: bool = False  # Whether it is a block by itself.


class Typesetting:
    """Undoes the line breaks of one document. Its other uses of a word settle a doubtful hyphen."""

    def __init__(self, lines: Iterable[str]) -> None:
        whole = re.sub(rf"\b\w+[-{SOFT_HYPHEN}]\n\w+", " ", "\n".join(lines))
        self._words = set(_WORD.findall(whole.lower()))
        self._terms: list[tuple[str, float]] = []  # The open definitions, each with its indent.
        self._lists: list[float] = []  # The indents of the open lists.

    def blocks(self, parts: Sequence[Block | list[Line]]) -> Iterator[Block]:
        """Yields the blocks of headings and paragraphs: runs of lines with no gap between them."""
        for part in _with_terms_attached(parts):
            if isinstance(part, Block):
                self._terms, self._lists = [], []
                yield part
                continue
            margin = max(line.right for line in part)
            for lines in _items(list(_with_values_named(part)), margin):
                yield self._block(lines, margin)

    def join(self, before: str, after: str) -> str:
        """Returns two lines as one, with a word, a path or an address made whole again."""
        return self.opened(before, after) + after

    def opened(self, before: str, after: str) -> str:
        """Returns a line as it must end for the next to follow on."""
        end, start = before.rsplit(None, 1)[-1], after.split(None, 1)[0]
        if re.fullmatch(rf"[\w*][-{SOFT_HYPHEN}]", end[-2:]) and start not in ("and", "or"):
            return before[:-1] + ("-" if self._keeps_hyphen(end, start) else "")
        return before.replace(SOFT_HYPHEN, "-") + ("" if _continues_path(end, start) else " ")

    def _block(self, lines: Sequence[Line], margin: float) -> Block:
        first, left = lines[0], min(line.left for line in lines)
        self._terms = [(term, indent) for term, indent in self._terms if indent < left - 1]
        self._lists = [indent for indent in self._lists if indent < first.left - 1.5]
        if count := _term_lines(lines):
            term = ", ".join(line.text.removesuffix("::") for line in lines[:count])
            self._terms.append((term, first.left))
        if marker := _marker(first):
            text = self._unwrap(lines, margin)[marker.end() :]
            sign = "-" if marker["bullet"] else marker[0].strip()
            text = f"{'  ' * len(self._lists)}{sign} {text}"
            self._lists.append(first.left)
        else:
            text = self._unwrap(lines[count:], max(line.right for line in lines[count:]))
        return Block(text, terms=tuple(term for term, _ in self._terms))

    def _unwrap(self, lines: Sequence[Line], margin: float) -> str:
        indent, item = min(line.left for line in lines), _marker(lines[0])
        texts = [lines[0].text]
        for line, following in itertools.pairwise(lines):
            code = line.code and following.code
            cut = line.text.endswith(SOFT_HYPHEN) or (
                not code and line.text.endswith("/") and "/" in following.text.split(None, 1)[0][1:]
            )
            hangs = item and not (line.code or following.code) and line.text[-1] not in ".:"
            if cut or hangs or (not code and _wraps(line, following, indent, margin)):
                texts[-1] = self.opened(texts[-1], following.text)
            else:
                texts[-1] += "\n" + " " * round(following.left - indent) * code
            texts.append(following.text)
        return "".join(texts)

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


def title_key(title: str) -> str:
    """Returns what a heading shares with its entry in the contents: its words, but no number."""
    unnumbered = re.sub(r"^(?:(?:Chapter|Appendix|Part) \w+|[A-Z]?[\d.]+)[:.]? ", "", title)
    return " ".join(re.findall(r"[^\W_]+", unnumbered.lower()))


def _marker(line: Line) -> re.Match[str] | None:
    return None if line.code else MARKER.match(line.text)


def _wraps(line: Line, following: Line, indent: float, margin: float) -> bool:
    """Tells whether a line ended because the next one's first word would not have fitted on it."""
    room = margin - line.right - len(following.text.split(None, 1)[0])
    records = any(kind.match(line.text) and kind.match(following.text) for kind in (_TIME, _LABEL))
    narrow = following.text[0].islower() and line.text.count(" ") > 2 and not following.code
    long = line.right - line.left >= _SHORTEST_WRAPPED or narrow
    ended = records or line.text.endswith("\\")
    return room < 0.12 * (margin - indent) and long and not ended


def _with_values_named(lines: list[Line]) -> Iterator[Line]:
    """Writes "Oil: 50" for a name and a value that dots join, or in a run of three such lines."""
    for counted, group in itertools.groupby(lines, lambda one: bool(_COUNTED.fullmatch(one.text))):
        run = list(group)
        for line in run:
            pair = _DOTTED.fullmatch(line.text) if ".." in line.text or ". ." in line.text else None
            if pair := pair or (_COUNTED.fullmatch(line.text) if counted and run[2:3] else None):
                yield Line(f"{pair[1].rstrip(':')}: {pair[2]}", line.left, line.right, alone=True)
            else:
                yield line


def _items(lines: list[Line], margin: float) -> Iterator[list[Line]]:
    """Cuts a run of lines before each item, term or named value, and after a list."""
    start, indent = 0, min(line.left for line in lines)
    for at, (before, line) in enumerate(itertools.pairwise(lines), 1):
        item, wraps = _marker(lines[start]), _wraps(before, line, indent, margin)
        labels = _LABEL.match(line.text) and _LABEL.match(lines[start].text)
        if before.alone or line.alone or (labels and abs(line.left - lines[start].left) < 1):
            cuts = True
        elif marker := _marker(line):  # A sentence, too, may wrap before a dash or a number.
            in_line = item and (line.left < before.left + 1.5 or at == start + 1)
            sure = marker["bullet"] and marker["bullet"] not in "-\u2013\u2014"
            cuts = bool(sure or in_line) or not wraps or before.text[-1] in ".:;"
        elif item:
            outside = line.left < lines[start].left + 1 and not line.text[0].islower()
            cuts = outside and (not wraps or before.left > line.left + 1)
        else:
            cuts = before.left > line.left + 1.5 and _term_lines(lines[at : at + 2]) == 1
        if cuts:
            yield lines[start:at]
            start = at
    yield lines[start:]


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
        unlike = sentence or MARKER.match(line.text) or line.left < lines[0].left - 1.5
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
