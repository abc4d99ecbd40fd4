"""What the reader is told of a token besides its vector. The run folder's format covers this."""

import dataclasses
import functools
import re
import sys
import zlib

import numpy as np

from qa_models.squad.tokens import Tokens

FEATURES = 13
OVERLAP = 3  # The column that says how much of the other text a token's sentence holds.
CASE = slice(5, 7)  # The columns that say whether it has capitals.

# Word vectors have entries of unit variance. Flags of 0 or 1 would be faint beside them.
_GAIN = 2.0
_ENDING = re.compile(r"(?<=...)(ing|ed|es|s|e|ly)$")


@dataclasses.dataclass(frozen=True, eq=False, slots=True)
class Text:
    """A question or a passage, with all that can be known of it without the other.

    Attributes:
        words: The tokens.
        keys: Hashes of each token's lower case and stem: (2, tokens).
        sentences: The number of each token's sentence.
        traits: The last features, which do not depend on the other text: (tokens, 8).
    """

    words: list[str]
    keys: np.ndarray
    sentences: np.ndarray
    traits: np.ndarray


def describe(tokens: Tokens, part: slice = slice(None)) -> Text:
    """Returns the `Text` of some tokens, or of a part of them."""
    words = list(map(sys.intern, tokens.words[part]))
    facts = np.array(list(map(_facts, words)), np.uint32).T
    keys, shapes, stop, short = facts[:2], facts[2:7], facts[7] > 0, facts[8] > 0
    spaced = np.append(True, tokens.starts[part][1:] > tokens.ends[part][:-1])
    begins = spaced.copy()
    begins[1:] &= stop[:-1]
    begins[2:] &= ~short[:-2]  # The stop of an initial or of "Dr." ends no sentence.
    _, kinds, counts = np.unique(keys[0], return_inverse=True, return_counts=True)
    traits = np.vstack([shapes, spaced, begins, 1 / counts[kinds]]).T.astype(np.float16)
    return Text(words, keys.copy(), np.cumsum(begins, dtype=np.int32) - 1, traits)


def relate(text: Text, other: Text) -> np.ndarray:
    """Returns the features of `text`'s tokens, given the other text: (tokens, FEATURES)."""
    same, alike = text.keys[:, :, None] == other.keys[:, None, :]  # (tokens, other's tokens) each
    features = np.zeros((len(text.words), FEATURES), np.float32)
    features[:, 0] = same.any(axis=1)
    features[:, 1] = alike.any(axis=1)
    pairs = (alike[:-1, :-1] & alike[1:, 1:]).any(axis=1)
    features[:-1, 2] += pairs / 2
    features[1:, 2] += pairs / 2
    # A word that many sentences have says little about any of them.
    held = np.logical_or.reduceat(alike, np.flatnonzero(text.traits[:, -2]))
    overlap = (held / np.maximum(held.sum(axis=0), 1)).sum(axis=1)[text.sentences]
    features[:, OVERLAP] = overlap / max(overlap.max(), 1)
    features[:, 4] = np.minimum(overlap / 8, 1)
    features[:, 5:] = text.traits
    return features * _GAIN


@functools.lru_cache(2**16)
def _facts(word: str) -> tuple[int, ...]:
    lower = word.lower()
    stem = _ENDING.sub("", lower)[:6] if lower.isalpha() else lower
    return (
        zlib.crc32(lower.encode(errors="surrogatepass")),
        zlib.crc32(stem.encode(errors="surrogatepass")),
        word[0].isupper(),
        len(word) > 1 and word.isupper(),
        word[0].isdigit(),
        len(word) == 4 and word.isdigit(),
        not word[0].isalnum(),
        word in ".!?",
        len(word) <= 2 and word.istitle(),
    )
