"""What the reader is told of a token besides its vector. The run folder's format covers this."""

import dataclasses
import functools
import re
import struct
import sys
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qa_models.squad.text.tokens import Tokens

# How a token relates to the other text:
_SHARED = "same_word", "same_stem", "same_pair", "relative_overlap", "overlap"
# What can be seen in its own:
_SHAPES = "capital", "all_capitals", "digit", "year", "mark"
_OWN = *_SHAPES, "spaced", "begins_sentence", "rarity"

COLUMNS = {name: column for column, name in enumerate((*_SHARED, *_OWN))}
FEATURES = len(COLUMNS)
OVERLAP = COLUMNS["relative_overlap"]  # How much of the other text a token's sentence holds.
CASE = [COLUMNS["capital"], COLUMNS["all_capitals"]]

# Word vectors have entries of unit variance. Flags of 0 or 1 would be faint beside them.
GAIN = 2.0
FULL_OVERLAP = 8  # Words
_ENDING = re.compile(r"(?<=...)(ing|ed|es|s|e|ly)$")


@dataclasses.dataclass(frozen=True, eq=False, slots=True)
class Text:
    """A question or a passage, with all that can be known of it without the other.

    Attributes:
        words: The tokens.
        lowers: A hash of each token's lower case.
        stems: A hash of each token's stem.
        sentences: The number of each token's sentence.
        traits: The features that do not depend on the other text: (tokens, 8).
    """

    words: list[str]
    lowers: np.ndarray
    stems: np.ndarray
    sentences: np.ndarray
    traits: np.ndarray


class _Facts(NamedTuple):
    """What the spelling says of each word."""

    lower: np.ndarray
    stem: np.ndarray
    capital: np.ndarray
    all_capitals: np.ndarray
    digit: np.ndarray
    year: np.ndarray
    mark: np.ndarray
    stop: np.ndarray
    initial: np.ndarray


_PACK = struct.Struct(f"={len(_Facts._fields)}I").pack


def describe(tokens: Tokens, part: slice = slice(None)) -> Text:
    """Returns the `Text` of some tokens, or of a part of them."""
    words = list(map(sys.intern, tokens.words[part]))
    packed = np.frombuffer(b"".join(map(_facts, words)), np.uint32).reshape(len(words), -1)
    facts, blocks = _Facts(*packed.T), tokens.paragraphs[part] + tokens.items[part]
    spaced = np.ones(len(words), bool)
    spaced[1:] = tokens.starts[part][1:] > tokens.ends[part][:-1]
    begins = spaced.copy()
    begins[1:] &= facts.stop[:-1] > 0
    begins[2:] &= facts.initial[:-2] == 0  # The stop of an initial or of "Dr." ends no sentence.
    begins[1:] |= blocks[1:] > blocks[:-1]
    shapes = (getattr(facts, name) for name in _SHAPES)
    return Text(
        words,
        lowers=facts.lower.copy(),
        stems=facts.stem.copy(),
        sentences=begins.cumsum(dtype=np.int32) - 1,
        traits=np.array([*shapes, spaced, begins, _rarity(facts.lower)], np.float16).T,
    )


def join(texts: Sequence[Text]) -> Text:
    """Returns the `Text` of several passages, one after another."""
    lowers = np.concatenate([text.lowers for text in texts])
    begins = np.concatenate([np.diff(text.sentences, prepend=-1) for text in texts])
    traits = np.concatenate([text.traits for text in texts])
    traits[:, _OWN.index("rarity")] = _rarity(lowers)
    return Text(
        [word for text in texts for word in text.words],
        lowers=lowers,
        stems=np.concatenate([text.stems for text in texts]),
        sentences=np.cumsum(begins, dtype=np.int32) - 1,
        traits=traits,
    )


def relate(text: Text, other: Text) -> np.ndarray:
    """Returns the features of `text`'s tokens, given the other text: (tokens, FEATURES)."""
    same = text.lowers[:, None] == other.lowers  # (tokens, other's tokens)
    alike = text.stems[:, None] == other.stems
    pairs = (alike[:-1, :-1] & alike[1:, 1:]).any(axis=1) / 2
    # A word that many sentences have says little about any of them.
    held = np.logical_or.reduceat(alike, sentence_starts(text.sentences))
    overlap = (held / np.maximum(held.sum(axis=0), 1)).sum(axis=1)[text.sentences]

    features = np.zeros((len(text.words), FEATURES), np.float32)
    features[:, COLUMNS["same_word"]] = same.any(axis=1)
    features[:, COLUMNS["same_stem"]] = alike.any(axis=1)
    features[:-1, COLUMNS["same_pair"]] = pairs  # With the next token,
    features[1:, COLUMNS["same_pair"]] += pairs  # and with the one before.
    features[:, COLUMNS["relative_overlap"]] = overlap / max(overlap.max(), 1)
    features[:, COLUMNS["overlap"]] = np.minimum(overlap / FULL_OVERLAP, 1)
    features[:, len(_SHARED) :] = text.traits
    return features * GAIN


def trait(text: Text, name: str) -> np.ndarray:
    """Returns whether each token has one of the features that do not depend on the other text."""
    return text.traits[:, _OWN.index(name)] > 0


def names_and_numbers(text: Text) -> np.ndarray:
    """Returns 1 for each token that is a name, 2 for a number, 3 for a year and otherwise 0."""
    name = trait(text, "capital") & ~trait(text, "begins_sentence")
    return name + 2 * trait(text, "digit") + trait(text, "year")


def sentence_starts(sentences: np.ndarray) -> np.ndarray:
    """Returns the place of each sentence's first token, given each token's sentence."""
    return sentences.searchsorted(np.arange(sentences[-1] + 1))


def _rarity(lowers: np.ndarray) -> np.ndarray:
    ordered = np.sort(lowers)
    return 1 / (ordered.searchsorted(lowers, "right") - ordered.searchsorted(lowers))


@functools.lru_cache(2**16)
def _facts(word: str) -> bytes:
    """Returns the word's `_Facts` as packed numbers, which are quick to join into an array."""
    lower = word.lower()
    stem = _ENDING.sub("", lower)[:6] if lower.isalpha() else lower
    return _PACK(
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
