"""CSV and TSV, as a table."""

import collections
import csv
import io
import itertools
import re
from collections.abc import Iterator

from qa_models.documents.blocks import Block
from qa_models.documents.formats import sheets

_SEPARATORS = "\t;|,"  # Of two that fit, the first is less likely to stand inside a value.
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 2**17


def read(text: str) -> Iterator[Block]:
    """Yields the rows. The separator is the one that gives most of them the same width."""
    if told := re.match(r'"?sep=(.)"?\r?\n', text):  # As Excel reads it.
        text, separator = text[told.end() :], told[1]
    else:
        separator = max(_SEPARATORS, key=lambda each: _fit(text[:_SAMPLE_CHARACTERS], each))
    try:
        rows = list(_rows(text, separator, strict=True))
    except csv.Error:
        # A quotation mark that is never closed is text, and must not swallow the rows after it.
        rows = [_line(line, separator) for line in text.splitlines()]
    return sheets.rows(rows)


def _rows(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _line(line: str, separator: str) -> list[str]:
    try:
        return next(_rows(line, separator, strict=True), [])
    except csv.Error:
        return line.split(separator)


def _fit(text: str, separator: str) -> int:
    rows = itertools.islice(_rows(text, separator, strict=False), _SAMPLE_ROWS)
    return max(collections.Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
