"""Parses JSON from a user's files, within a limit on nesting."""

import itertools
import json
import re
from typing import Any

MAX_LEVELS = 100

# A string that never closes matches too, so that each character is looked at once.
_ALL_BUT_BRACKETS = re.compile(r'(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+"?)++')


def loads(text: str, **options: Any) -> Any:
    """Is `json.loads`, but raises `ValueError` for text that is nested too deeply.

    Catching `RecursionError` would not do: any finalizer that runs at that depth fails as well.
    """
    steps = (1 if bracket in "[{" else -1 for bracket in _ALL_BUT_BRACKETS.sub("", text))
    if max(itertools.accumulate(steps), default=0) > MAX_LEVELS:
        raise ValueError(f"the JSON is nested too deeply. Keep to {MAX_LEVELS} levels")
    return json.loads(text, **options)
