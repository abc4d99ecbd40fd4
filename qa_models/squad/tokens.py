"""Splits text into tokens that remember where they stood. The run folder's format covers this."""

import dataclasses

import numpy as np
import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_TOKEN = regex.compile(
    rf"""
      \d{{1,20}}(?:[.,]\d{{1,20}}){{1,8}}         # 1,000.5
    | (?:[\p{{L}}\p{{N}}--{_UNSPACED}]\p{{M}}*){{1,40}}  # a word, with its accents
    | (?=\S)\X                                    # any other character, as a reader sees one
    """,
    regex.VERBOSE | regex.VERSION1,
)


@dataclasses.dataclass(frozen=True, eq=False)
class Tokens:
    """A text's tokens: `words[i] == text[starts[i]:ends[i]]`."""

    words: list[str]
    starts: np.ndarray
    ends: np.ndarray

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """Returns the first and the last token, inclusive, that overlap `text[start:end]`."""
        first = np.searchsorted(self.ends, start, side="right")
        last = np.searchsorted(self.starts, end, side="left") - 1
        return int(first), int(last)


def tokenize(text: str) -> Tokens:
    """Returns words, numbers and single marks. Everything but white space is in some token."""
    spans = [match.span() for match in _TOKEN.finditer(text)]
    starts, ends = np.array(spans, np.int32).reshape(-1, 2).T
    return Tokens([text[start:end] for start, end in spans], starts, ends)
