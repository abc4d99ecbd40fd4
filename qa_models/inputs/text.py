"""Reading a user's file as lines or as JSON, within the limits on size and nesting."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qa_models.errors import InputError
from qa_models.paths import user_path

MAX_FILE_BYTES = 2**30

_BAD_BYTE = re.compile("[\udc80-\udcff]")  # What `surrogateescape` makes of one.


def read_lines(path: str | Path, max_bytes: int = MAX_FILE_BYTES) -> Iterator[str]:
    """Yields the lines of a UTF-8 file. Whatever ended a line comes as a line feed.

    Raises:
        InputError: The file cannot be read, is too large, or is not UTF-8 text.
    """
    too_large = f"{path} is larger than the limit of {max_bytes:,} bytes. Split it into parts."
    try:
        file = user_path(path)
        if file.stat().st_size > max_bytes:
            raise InputError(too_large)
        with file.open(encoding="utf-8-sig", errors="surrogateescape") as stream:
            number, left = 0, max_bytes  # A pipe has no size to check beforehand.
            while line := stream.readline(left + 1):
                number, left = number + 1, left - len(line)
                if left < 0:
                    raise InputError(too_large)
                if "\0" in line or (not line.isascii() and _BAD_BYTE.search(line)):
                    cause = "holds a NUL character" if "\0" in line else "is not UTF-8"
                    raise InputError(
                        f"{path}, line {number}: this {cause}. Save the file as UTF-8 text."
                    )
                yield line
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def parse_json(text: str, path: str | Path, first_line: int = 1) -> Any:
    """Parses JSON that begins on `first_line` of `path`. A key given twice is an error.

    A number comes as the text that was written, since an id or an answer such as 1.50 is text.
    """
    place = str(path) if first_line == 1 else f"{path}, line {first_line}"
    try:
        return json.loads(
            text.rstrip(), object_pairs_hook=_without_repeats, parse_int=str, parse_float=str
        )
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(
            f"{path}, line {line}, column {error.colno}: this is not valid JSON ({error.msg})."
        ) from None
    except RecursionError:
        raise InputError(f"{place}: the JSON is nested too deeply. Keep to 100 levels.") from None
    except ValueError as error:  # From `_without_repeats`.
        raise InputError(f"{place}: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in pairs:
        if key in result:
            raise ValueError(f"one object has the key {key!r:.80} twice.")
        result[key] = value
    return result
