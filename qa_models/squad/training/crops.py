"""Shortens a batch's passages to the parts that teach the most."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qa_models.squad.text.features import GAIN, OVERLAP, sentence_starts
from qa_models.squad.training import stacks
from qa_models.squad.training.stacks import Stack
from qa_models.squad.training.training_set import Item, TokenSpan


class Draw(NamedTuple):
    """An item, with all that chance decides about its crop.

    Attributes:
        item: The question and the passage.
        anchor: The tokens to crop around, if any.
        luck: What is added to the worth of each sentence.
        stray: How far the crop's centre is from the anchor, as a share of the spare room.
    """

    item: Item
    anchor: TokenSpan | None
    luck: np.ndarray
    stray: float = 0.0


def luck(item: Item, rng: np.random.Generator | None) -> np.ndarray:
    """Returns a `Draw`'s luck. A passage that is kept whole needs no generator."""
    sentences = item.context.sentences.item(-1) + 1
    return rng.gumbel(scale=0.5, size=sentences) if rng else np.zeros(sentences)


def decoy(item: Item, rng: np.random.Generator) -> TokenSpan:
    """Returns a token of the sentence most like the question, to crop around for want of an answer.

    Without it, how a passage was cropped would tell whether it has an answer.
    """
    context = item.context
    alike = item.question.stems[:, None] == context.stems
    held = np.logical_or.reduceat(alike, sentence_starts(context.sentences), axis=1)
    overlap = (1 / np.maximum(held.sum(axis=1), 1)) @ held
    likest = np.flatnonzero((overlap > overlap.max() - 1e-9)[context.sentences])
    place = int(likest[rng.integers(len(likest))])
    return place, place


def keep(draws: Sequence[Draw], contexts: Stack, costs: np.ndarray, room: np.ndarray) -> np.ndarray:
    """Returns whether each token is kept: as many as fit, and at least one of each passage.

    Args:
        draws: The batch.
        contexts: Its passages.
        costs: The room that each token takes.
        room: What each passage may take.
    """
    lengths = contexts.lengths
    rows, starts = np.arange(len(draws)).repeat(lengths), stacks.starts(lengths)
    order = np.lexsort((-_worth(draws, contexts, costs, room), rows))
    spent = costs[order].cumsum() - stacks.starts(stacks.totals(costs, lengths))[rows]
    kept = np.zeros(len(rows), bool)
    kept[order[spent <= room[rows]]] = kept[order[starts]] = True
    return kept


def _worth(
    draws: Sequence[Draw], contexts: Stack, costs: np.ndarray, room: np.ndarray
) -> np.ndarray:
    """Returns a number for each token, the highest for those to keep first.

    The anchor comes first, then its sentences, and then, by chance, those that look most like the
    question. Sentences that no reader would mistake for the answer cost time and teach little.
    """
    sentences = contexts.sentences
    chance = np.concatenate([draw.luck for draw in draws])[sentences]
    worth = contexts.shared[:, OVERLAP] * GAIN + chance

    anchors = np.array([draw.anchor or (0, 0) for draw in draws])
    first, last = anchors.T + stacks.starts(contexts.lengths)
    spent = costs.cumsum()
    spare = np.maximum(room - (spent[last] - spent[first] + costs[first]), 0)
    shift = (np.array([draw.stray for draw in draws]) * spare).astype(int)
    begin = sentences.searchsorted(sentences[first])
    end = sentences.searchsorted(sentences[last], "right") - 1
    low = np.maximum(first + np.minimum(shift, 0), begin)
    high = np.minimum(last + np.maximum(shift, 0), end)
    before = np.maximum(sentences.searchsorted(sentences[first] - 1), first - anchors[:, 0])

    anchored = np.array([draw.anchor is not None for draw in draws])
    worth[_between(before, begin, anchored)[0]] += 0.7  # Pronouns point back to that sentence.
    own, rows = _between(begin, end + 1, anchored)
    worth[own] = 1e9 - np.maximum(low[rows] - own, own - high[rows]).clip(0)
    worth[_between(first, last + 1, anchored)[0]] = 2e9
    return worth


def _between(
    starts: np.ndarray, stops: np.ndarray, wanted: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Returns the places in the wanted rows' ranges, and the row of each."""
    lengths = (stops - starts) * wanted
    rows = np.arange(len(lengths)).repeat(lengths)
    return np.arange(len(rows)) + (starts - stacks.starts(lengths))[rows], rows
