"""Chooses what to reread: as much of the passage as the skim's doubt calls for."""

import numpy as np

from qa_models.squad.text.features import sentence_starts

_LONGEST_CLAUSE = 64  # Word pieces. A longer sentence is cut into several clauses.

# For a short passage.
_DOUBT = 0.08  # A rereading grows until the answer's chance of lying outside it is this small.
_DOUBT_FOR_ANOTHER = 0.15
_MOST_REREADINGS = 3
_NEIGHBOUR = 0.1  # The share of a clause's worth that the one before it gets.

# For a long one.
_DOUBT_FOR_ANOTHER_EXCERPT = 0.03
_MOST_EXCERPTS = 4
_SHORTEST_EXCERPT = 64  # Word pieces. A shorter one goes on into the next paragraph.
_NEARNESS = 0.01  # Decides between clauses that have next to no chance.


def choose(
    pointer: np.ndarray, sentences: np.ndarray, pieces: np.ndarray, room: int
) -> list[np.ndarray]:
    """Returns the places of the tokens in each rereading of a short passage, in its order.

    Args:
        pointer: The skim's chance of each token being the answer's first, and last: (2, tokens).
        sentences: The number of each token's sentence.
        pieces: The word pieces in each token.
        room: The pieces that fit into one rereading. Its first clause always fits.
    """
    starts, stops, sizes, chances = _clauses(pointer, sentences, pieces)
    # Pronouns point back, and the rest of a cut sentence may hold the rest of the answer.
    worth = chances.copy()
    worth[:-1] += _NEIGHBOUR * chances[1:]
    worth[1:] += _NEIGHBOUR * chances[:-1] * (np.diff(sentences[starts]) == 0)

    waiting = np.argsort(-worth, kind="stable")[: _MOST_REREADINGS * room].tolist()
    rereadings: list[np.ndarray] = []
    doubt = 1.0
    while waiting and doubt > _DOUBT_FOR_ANOTHER and len(rereadings) < _MOST_REREADINGS:
        taken: list[int] = []
        size = 0
        for clause in waiting:
            if not taken or size + sizes[clause] <= room:
                taken.append(clause)
                size += sizes[clause]
                doubt -= chances[clause]
            if doubt < _DOUBT and size >= room // 2:
                break
        waiting = [clause for clause in waiting if clause not in taken]
        rereadings.append(np.concatenate([np.arange(starts[s], stops[s]) for s in sorted(taken)]))
    return rereadings


def excerpts(
    pointer: np.ndarray,
    sentences: np.ndarray,
    paragraphs: np.ndarray,
    pieces: np.ndarray,
    room: int,
) -> list[np.ndarray]:
    """Like `choose`, for a long passage: each rereading is unbroken, around one likely clause.

    Sentences from far apart would be read as one text, and lend each other the question's words.
    """
    starts, stops, sizes, chances = _clauses(pointer, sentences, pieces)
    paragraphs, unread = paragraphs[starts], np.ones(len(starts), bool)

    def around(middle: int) -> slice:
        first = last = middle
        while True:
            size = sizes[first : last + 1].sum()
            options = [
                (own, chances[s] + _NEARNESS / (abs(s - middle) + (s > middle)), s)
                for s in (first - 1, last + 1)
                if 0 <= s < len(starts) and unread[s] and size + sizes[s] <= room
                if (own := paragraphs[s] == paragraphs[middle]) or size < _SHORTEST_EXCERPT
            ]
            if not options:
                return slice(first, last + 1)
            *_, best = max(options)
            first, last = min(first, best), max(last, best)

    rereadings: list[np.ndarray] = []
    while chances[unread].sum() > _DOUBT_FOR_ANOTHER_EXCERPT and len(rereadings) < _MOST_EXCERPTS:
        taken = around(int((chances * unread).argmax()))
        unread[taken] = False
        rereadings.append(np.arange(starts[taken][0], stops[taken][-1]))
    return rereadings


def _clauses(
    pointer: np.ndarray, sentences: np.ndarray, pieces: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Returns the start, stop, pieces and chance of each sentence, or equal part of a long one."""
    starts, before = sentence_starts(sentences), np.cumsum(pieces) - pieces
    lengths = np.add.reduceat(pieces, starts)[sentences]
    parts = (before - before[starts][sentences]) * np.ceil(lengths / _LONGEST_CLAUSE) // lengths
    starts = np.flatnonzero(np.append(True, (np.diff(sentences) != 0) | (np.diff(parts) != 0)))
    sizes, chances = (np.add.reduceat(each, starts) for each in (pieces, pointer.mean(axis=0)))
    return starts, np.append(starts[1:], len(pieces)), sizes, chances
