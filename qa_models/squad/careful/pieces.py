"""From words to MiniLM's word pieces, and from those to the rereader's inputs."""

from collections.abc import Sequence

import numpy as np

from qa_models.encoders.vectors import PieceVectors, WordVectors
from qa_models.errors import InputError
from qa_models.squad.text.encoding import EncodedPair
from qa_models.squad.text.features import FEATURES

MAX_QUESTION_PIECES = 240  # With the longest rereading, this fills 512 positions.
_MAX_WORD_PIECES = 12


class Pieces:
    """A BERT tokenizer with its table of vectors. Safe to share between threads."""

    def __init__(self, vectors: WordVectors) -> None:
        if not isinstance(vectors, PieceVectors) or vectors.tokenizer.token_to_id("[CLS]") is None:
            raise InputError("To reread, the skimmer's word vectors must be those of a BERT model.")
        self._vectors, self.table = vectors, vectors.table
        self.first, self.separator, self._unknown = map(
            vectors.tokenizer.token_to_id, ("[CLS]", "[SEP]", "[UNK]")
        )

    def counts(self, words: Sequence[str]) -> np.ndarray:
        """Returns how many pieces each word has."""
        return np.array([len(pieces) for pieces in self.split(words)])

    def room(self, question: Sequence[str], length: int) -> int:
        """Returns the context's pieces that fit beside a question. A long one takes only half."""
        return max(length - int(self.counts(question).sum()), length // 2)

    def to_inputs(self, pairs: Sequence[EncodedPair]) -> dict[str, np.ndarray]:
        """Lays each pair out as `[CLS] question [SEP] context [SEP]`, and pads them."""
        rows = [self._lay_out(pair) for pair in pairs]
        return {name: _stack([row[name] for row in rows]) for name in rows[0]}

    def _lay_out(self, pair: EncodedPair) -> dict[str, np.ndarray]:
        whole, context = self.split(pair.question), self.split(pair.context)
        asked = fitting_words(np.array(list(map(len, whole))))
        question = [whole[index] for index in asked]
        words = [[self.first], *question, [self.separator], *context, [self.separator]]
        counts = np.array([len(word) for word in words])
        stops, first_word = np.cumsum(counts), len(question) + 2
        ids = np.array([piece for word in words for piece in word], np.int32)
        blank = np.zeros((1, FEATURES), np.float32)
        features = [blank, pair.question_features[asked], blank, pair.context_features, blank]
        return {
            "pieces": self._vectors.rows(ids),
            "piece_ids": ids,
            "piece_features": np.concatenate(features).repeat(counts, axis=0),
            "segments": (np.arange(stops[-1]) >= stops[first_word - 1]).astype(np.int32),
            "piece_mask": np.ones(stops[-1], bool),
            "first_pieces": (stops - counts)[first_word:-1].astype(np.int32),
            "last_pieces": (stops - 1)[first_word:-1].astype(np.int32),
            "context_mask": np.ones(len(context), bool),
        }

    def split(self, words: Sequence[str]) -> list[list[int]]:
        found = self._vectors.pieces(list(words))
        return [pieces[:_MAX_WORD_PIECES] or [self._unknown] for pieces in found]


def fitting_words(counts: np.ndarray) -> np.ndarray:
    """Returns the places of a question's words that fit: of a long one, its start and its end."""
    places = np.arange(len(counts))
    from_the_ends = np.argsort(np.minimum(places, places[::-1]), kind="stable")
    return np.sort(from_the_ends[np.cumsum(counts[from_the_ends]) <= MAX_QUESTION_PIECES])


def _stack(arrays: Sequence[np.ndarray]) -> np.ndarray:
    if len(arrays) == 1:
        return arrays[0][None]
    shape = len(arrays), max(map(len, arrays)), *arrays[0].shape[1:]
    stacked = np.zeros(shape, arrays[0].dtype)
    for row, array in enumerate(arrays):
        stacked[row, : len(array)] = array
    return stacked
