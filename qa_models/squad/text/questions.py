"""Tells from a question's wording what it is about, and how much of a passage it needs."""

import re
from typing import Literal

import numpy as np

from qa_models.english import FUNCTION_WORDS
from qa_models.squad.text.features import Text

Need = Literal["value", "yes_no", "how_to", "list"]

_VERB = r"(?:am|is|are|was|were|do|does|did|can|could|may|must|shall|should|will|would|ha[sv]e?)"
_ASKING = r"(?:wh(?:at|ich|o|om|ose|ere|en|y)|how)"
_NEEDS: dict[Need, re.Pattern[str]] = {
    "how_to": re.compile(
        rf"\bhow (?:to|{_VERB} (?:i|we|you|one))\b|\bwhat (?:to|{_VERB} (?:i|we|you)) do\b"
        r"|^(?:what are the )?steps\b"
    ),
    "yes_no": re.compile(
        rf"^(?:if .*, )?(?:{_VERB}(?:n.?t)?|can.t|won.t) (?:i\b|we\b|(?!.* or |.*\b{_ASKING}\W*$))"
    ),
    "list": re.compile(
        r"^(?:list\b|(?:which|what|who) "
        r"(?:are|(?!do|is|was|has)(?:\w+ ){0,2}?(?!does)\w{2,}[^\Wsui]s)\b)"
    ),
}
_TITLE = re.compile(r"\btitle|\bwh(?:at|ich) (?:\w+ ){0,2}(?:heading|section|chapter|clause)\b")


def need(question: str) -> Need:
    """Returns what the wording asks for. Bare keywords count as asking for a value."""
    plain = " ".join(question.lower().split())
    return next((need for need, pattern in _NEEDS.items() if pattern.search(plain)), "value")


def is_bare(question: str) -> bool:
    """Whether it has no word that asks, as "unused days paid out?" has none."""
    return not re.search(rf"\b{_ASKING}\b", question.lower())


def item_number(question: str) -> str | None:
    """Returns the number of the one item that it asks for, if it does."""
    found = re.search(r"(?i)(?<!after )(?<!before )\b(?:step|item|point|rule) (\d+)\b", question)
    return found[1] if found else None


def telling(question: Text) -> np.ndarray:
    """Returns whether each token says something of the question's subject. "Plan A" has two."""
    words = enumerate(question.words)
    return np.array(
        [w[0].isalnum() and (w if at else w.lower()) not in FUNCTION_WORDS for at, w in words]
    )


def asks_for_a_title(question: str) -> bool:
    """Whether a heading may be the answer."""
    return bool(_TITLE.search(question.lower()))
