"""A text's words, and those of English that say nothing of its subject."""

import re

FUNCTION_WORDS = frozenset(
    """
    a about after an and any are as at be been before being but by can could did do does for from
    had has have he her him his how i if in into is it its many may me much must my of on or our
    s shall she should so some t than that the their them then there these they this those to us
    was we were what when where which while who whom whose why will with would you your
    """.split()  # noqa: SIM905
)


def word_runs(text: str) -> set[tuple[str, ...]]:
    """Returns each run of three words, which is the same whatever format a text was saved in."""
    words = re.findall(r"[^\W_]+", text.lower())
    return set(zip(words, words[1:], words[2:], strict=False)) or {tuple(words)}
