"""Shortens a training passage to the part that teaches the most."""

import numpy as np

from qa_models.squad.text.features import Text

TokenSpan = tuple[int, int]  # A first and a last token, inclusive.


def crop(
    context: Text,
    overlap: np.ndarray,
    span: TokenSpan | None,
    length: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Returns the places of at most `length` tokens, in order."""
    if len(context.words) <= length:
        return np.arange(len(context.words))
    return np.sort(by_worth(context, overlap, span, rng)[:length])


def by_worth(
    context: Text, overlap: np.ndarray, span: TokenSpan | None, rng: np.random.Generator
) -> np.ndarray:
    """Returns the places of all tokens, those to keep first.

    The span's sentences come first, and then, by chance, those that look most like the question.
    Sentences that no reader would mistake for the answer cost time and teach little.
    """
    places, sentences = np.arange(len(context.words)), context.sentences
    priority = overlap + rng.gumbel(scale=0.5, size=sentences[-1] + 1)[sentences]
    if span:
        first, last = sentences[list(span)]
        priority[sentences == first - 1] += 0.7  # Pronouns point back to it.
        own = (first <= sentences) & (sentences <= last)
        distance = np.maximum(span[0] - places, places - span[1]).clip(0)
        priority[own] = 1e9 - distance[own]
    return np.argsort(-priority, kind="stable")


def decoy(overlap: np.ndarray, rng: np.random.Generator) -> TokenSpan:
    """Returns a token of the sentence most like the question, to crop around for want of an answer.

    Without it, how a passage was cropped would tell whether it has an answer.
    """
    place = int(rng.choice(np.flatnonzero(overlap == overlap.max())))
    return place, place


def moved(span: TokenSpan | None, kept: np.ndarray) -> TokenSpan | None:
    """Returns where a span stands among the tokens that were kept."""
    if span is None:
        return None
    first, last = np.searchsorted(kept, span, side="right") - 1
    return int(first), int(last)
