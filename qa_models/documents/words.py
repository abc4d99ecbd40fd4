"""Compares texts by their words."""

import re


def word_runs(text: str) -> set[tuple[str, ...]]:
    """Returns each run of three words, which is the same whatever format a text was saved in."""
    words = re.findall(r"[^\W_]+", text.lower())
    return set(zip(words, words[1:], words[2:], strict=False)) or {tuple(words)}
