"""Splits text into tokens that remember where they stood. The run folder's format covers this."""

import dataclasses
import functools
import re
import unicodedata

import numpy as np
import regex

# Soft hyphens, zero-width spaces, direction marks, controls, and a PDF's U+FFFE for a hyphen.
_INVISIBLE = r"[[\p{Default_Ignorable_Code_Point}\p{Cc}\ufffe]--\s]"
_HIDDEN = rf"(?:[\xad\ufffe]\r?\n[ \t]{{0,40}}|{_INVISIBLE}){{1,8}}"  # What may stand inside a word
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_LETTER = rf"[\p{{L}}\p{{N}}--{_UNSPACED}--{_INVISIBLE}]\p{{M}}*"
_VISIBLE = rf"[^\s\x1c-\x1f{_INVISIBLE}]"
_TOKEN = regex.compile(
    rf"""(
      [A-Za-z]{{1,40}}+(?=[ ,.])                                # the commonest case, quickly
    | \d{{1,20}}(?:[.,]\d{{1,20}}){{1,8}}                       # 1,000.5
    | {_LETTER}(?:(?:{_HIDDEN})?{_LETTER}){{0,39}}              # a word, with its accents
    | \p{{Regional_Indicator}}{{1,2}}                           # a flag
    | {_VISIBLE}                                                # any other character,
      (?:\u200d\p{{Extended_Pictographic}}|\p{{Grapheme_Extend}}|\p{{M}}|\p{{Emoji_Modifier}})*
    )""",
    regex.VERBOSE | regex.VERSION1,
)
# The same tokens, found four times as quickly, in a text of Latin letters and common marks.
_LATIN_TEXT = re.compile(r"[ -~\t\n\r\xa0-\xac\xae-\u02af\u2010-\u2027€]*")
_LATIN_TOKEN = re.compile(r"(\d{1,20}(?:[.,]\d{1,20}){1,8}|[^\W_]{1,40}|\S)")
_UNSEEN = regex.compile(rf"\s|{_INVISIBLE}", regex.VERSION1)
_ANYTHING_VISIBLE = regex.compile(_VISIBLE, regex.VERSION1)
_TYPED = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2212", "''\"\"--")
_BLANK_LINE = regex.compile(
    rf"(?>\r\n|[\n\r])[[^\S\n\r]>{_INVISIBLE}]*+[\n\r]|[\f\u2029]", regex.VERSION1
)
_LIST_ITEM = regex.compile(r"[\n\r][ \t]*+(?=(?:[-*+•|]|#{1,6}|\d{1,2}[.)])[ \t])")


@dataclasses.dataclass(frozen=True, eq=False)
class Tokens:
    """A text's tokens.

    Attributes:
        words: Each token as it would be typed: no ligatures, curly quotes or invisible characters.
        starts: Where each begins in the text.
        ends: Where each ends, exclusive.
        paragraphs: How many blank lines come before each.
        items: How many lines that begin with a list's or a heading's mark come before each.
    """

    words: list[str]
    starts: np.ndarray
    ends: np.ndarray
    paragraphs: np.ndarray
    items: np.ndarray

    def first(self, count: int | None) -> "Tokens":
        """Returns the first tokens, or all of them for None."""
        return Tokens(*(values[:count] for values in vars(self).values()))

    def within(self, start: int, end: int) -> slice:
        """Returns the tokens that begin in `text[start:end]`."""
        return slice(*self.starts.searchsorted([start, end]))

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """Returns the first and the last token, inclusive, that overlap `text[start:end]`."""
        first = np.searchsorted(self.ends, start, side="right")
        last = np.searchsorted(self.starts, end, side="left") - 1
        return int(first), int(last)


def tokenize(text: str) -> Tokens:
    """Returns words, numbers and single marks. Every visible character is in some token."""
    parts = (_LATIN_TOKEN if _LATIN_TEXT.fullmatch(text) else _TOKEN).split(text)  # Gap, token...
    stops = np.fromiter(map(len, parts), np.int32, len(parts)).cumsum(dtype=np.int32)
    words, starts, ends = parts[1::2], stops[:-1:2], stops[1::2]
    if text.isascii() and text.isprintable():  # So it is one line, as it would be typed.
        return Tokens(words, starts, ends, *np.zeros((2, len(words)), np.int32))
    words = [word if word.isascii() and word.isalnum() else _plain(word) for word in words]

    def count_before(pattern: regex.Pattern[str]) -> np.ndarray:
        places = [match.end() for match in pattern.finditer(text)]
        return np.searchsorted(places, starts, side="right").astype(np.int32)

    return Tokens(words, starts, ends, count_before(_BLANK_LINE), count_before(_LIST_ITEM))


def has_tokens(text: str) -> bool:
    """Whether anything in the text can be seen."""
    return _ANYTHING_VISIBLE.search(text) is not None


@functools.lru_cache(2**12)
def _plain(word: str) -> str:
    return _UNSEEN.sub("", unicodedata.normalize("NFKC", word)).translate(_TYPED) or word
