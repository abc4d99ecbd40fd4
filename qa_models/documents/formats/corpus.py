"""A corpus as JSON Lines of `{"id": ..., "title": ..., "text": ...}`, read a line at a time."""

import json
from collections.abc import Iterator
from typing import IO

from qa_models.answer import Passage
from qa_models.documents.blocks import UnreadableError, tidy
from qa_models.documents.passages import split

_MAX_LINE_BYTES = 2**26


def read(stream: IO[bytes]) -> Iterator[Passage]:
    """Yields each record's passages. Only `text` is needed."""
    for number, line in enumerate(iter(lambda: stream.readline(_MAX_LINE_BYTES), b""), 1):
        if len(line) == _MAX_LINE_BYTES:
            raise UnreadableError(f"line {number} is longer than {_MAX_LINE_BYTES >> 20} MiB")
        if not (text := line.decode("utf-8-sig").strip()):
            continue
        try:
            row = json.loads(text, parse_float=str)
        except ValueError:
            raise UnreadableError(f"line {number} is not JSON") from None
        if not isinstance(row, dict) or not isinstance(row.get("text", 0), str | None):
            raise UnreadableError(f'line {number} is not an object with a "text" string')
        record, title = (_field(row.get(key)) for key in ("id", "title"))
        for piece in split(tidy(row["text"] or "").strip()):
            if piece:
                yield Passage(passage=piece, heading=title, record=record)


def _field(value: object) -> str | None:
    return None if value in (None, "") else tidy(str(value))
