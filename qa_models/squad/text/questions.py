"""Tells from a question's wording what it is about, and how much of a passage it needs."""

import re
from typing import Literal

import numpy as np

from qa_models.english import FUNCTION_WORDS
from qa_models.squad.text.features import Text

Need = Literal["value", "yes_no", "how_to", "list"]

_VERB = r"(?:am|is|are|was|were|do|does|did|can|could|may|must|shall|should|will|would|ha[sv]e?)"
_NEEDS: dict[Need, re.Pattern[str]] = {
    "how_to": re.compile(
        rf"\bhow (?:to|{_VERB} (?:i|we|you|one))\b|\bwhat (?:to|{_VERB} (?:i|we|you)) do\b"
        r"|^(?:what are the )?steps\b"
    ),
    "yes_no": re.compile(
        rf"^(?!.*\b(?:wh(?:at|ich|o|om|ere|y)|how)\b)(?:if .*, )?{_VERB}(?:n.?t)? "
        r"(?:i\b|we\b|you\b|(?!.* or ))"
    ),
    "list": re.compile(r"^(?:list\b|(?:which|what) (?:are|(?:\w+ ){0,2}?\w{2,}[^\Wsui]s)\b)"),
}
_TITLE = re.compile(r"\b(?:titled?|heading|section|chapter|called|named?)\b")


def need(question: str) -> Need:
    """Returns what the wording asks for. Bare keywords count as asking for a value."""
    plain = " ".join(question.lower().split())
    return next((need for need, pattern in _NEEDS.items() if pattern.search(plain)), "value")


def telling(question: Text) -> np.ndarray:
    """Returns whether each token says something of the question's subject. "Plan A" has two."""
    words = enumerate(question.words)
    return np.array(
        [w[0].isalnum() and (w if at else w.lower()) not in FUNCTION_WORDS for at, w in words]
    )


def asks_for_a_title(question: str) -> bool:
    """Whether a heading may be the answer."""
    return bool(_TITLE.search(question.lower()))
