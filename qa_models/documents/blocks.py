"""What every format is read into, and the error for a file that cannot be."""

import dataclasses
import re
import unicodedata

_LIGATURES = {chr(c): unicodedata.normalize("NFKC", chr(c)) for c in range(0xFB00, 0xFB07)}
_PLAIN = {**_LIGATURES, "\xa0": " ", "\u202f": " ", "\u2010": "-", "\u2011": "-"}
# The rest of this class is invisible, or half of a surrogate pair.
_ODD = re.compile(f"[{''.join(_PLAIN)}\0\xad\u200b\u2060\ufeff\ud800-\udfff]")


class UnreadableError(Exception):
    """A file has to be skipped. The message is the cause, as in "it is damaged"."""


@dataclasses.dataclass(frozen=True)
class Block:
    """A heading, paragraph, list item, table row or piece of code.

    Attributes:
        text: Its text, with a line feed only where a line ends on purpose. An item of a list
            begins with its marker, after two spaces for each list that it is nested in.
        level: For a heading, its depth: a higher one stands under a lower one. Otherwise 0.
        terms: The terms that it defines, outermost first.
        page: The page of a PDF, counted from 1.
        page_label: The number printed on that page, where it differs.
    """

    text: str
    level: int = 0
    terms: tuple[str, ...] = ()
    page: int | None = None
    page_label: str | None = None


@dataclasses.dataclass(frozen=True)
class Unread:
    """A part of a file that was not read, with its cause, as in "page 2 is a scan with no text"."""

    cause: str


def tidy(text: str) -> str:
    """Returns the text as one would type it: no ligatures, and no invisible characters."""
    if text.isascii() and "\0" not in text:
        return text
    return unicodedata.normalize("NFC", _ODD.sub(lambda odd: _PLAIN.get(odd[0], ""), text))
