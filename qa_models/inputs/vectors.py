"""Frozen word vectors, and their files in a run folder.

Saved weights depend on the values that `embed` gives, so the run folder's format version covers
every rule here.
"""

import abc
import functools
import hashlib
import json
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers

from qa_models.errors import InputError
from qa_models.inputs.vector_files import count_pieces, read_model, read_tokenizer, read_word_table
from qa_models.paths import user_path

_DESCRIPTION = "vectors.json"
_TABLE = "vectors.npy"
_TOKENIZER = "tokenizer.json"

_RANDOM_WIDTH = 64
_MAX_WORD_CHARACTERS = 100
_CACHED_WORDS = 2**16
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*(?<!\.txt)(?<!\.vec)(?<!\.bin)")


class WordVectors(abc.ABC):
    """A vector for every string. Safe to share between threads.

    Attributes:
        width: The size of a vector.
        fingerprint: A hash of the vocabulary and of the table as it was read.
    """

    def __init__(self, width: int, fingerprint: str) -> None:
        self.width = width
        self.fingerprint = fingerprint
        self._cached_vector = functools.lru_cache(_CACHED_WORDS)(self._vector)

    def embed(self, words: Sequence[str]) -> np.ndarray:
        """Returns float32 `(words, width)`. Only a word's first 100 characters count."""
        vectors = np.empty((len(words), self.width), np.float32)
        for index, word in enumerate(words):
            vectors[index] = self._cached_vector(word[:_MAX_WORD_CHARACTERS])
        return vectors

    def save(self, run_folder: Path) -> None:
        """Writes the files that `load_vectors` reads."""
        description = {"width": self.width, "fingerprint": self.fingerprint}
        description |= self._save_table(run_folder)
        (run_folder / _DESCRIPTION).write_text(json.dumps(description), encoding="utf-8")

    @abc.abstractmethod
    def _vector(self, word: str) -> np.ndarray:
        """Returns float32 `(width,)`."""

    @abc.abstractmethod
    def _save_table(self, run_folder: Path) -> dict[str, Any]:
        """Writes this kind's own files, and returns its own part of the description."""


class _PieceVectors(WordVectors):
    """The mean of a word's pieces. Zeros for a word with none, such as a control character."""

    def __init__(self, tokenizer: tokenizers.Tokenizer, table: np.ndarray, fingerprint: str):
        super().__init__(table.shape[1], fingerprint)
        self._tokenizer, self._table = tokenizer, table

    def _vector(self, word: str) -> np.ndarray:
        # The tokenizer refuses lone surrogates. The space tells byte-level ones that a word begins.
        text = " " + word.encode(errors="ignore").decode()
        pieces = self._tokenizer.encode(text, add_special_tokens=False).ids
        total = np.zeros(self.width, np.float32)
        for piece in pieces:
            total += self._table[piece]
        return total / len(pieces) if len(pieces) > 1 else total

    def _save_table(self, run_folder: Path) -> dict[str, Any]:
        np.save(run_folder / _TABLE, self._table)
        (run_folder / _TOKENIZER).write_text(self._tokenizer.to_str(), encoding="utf-8")
        return {"kind": "pieces"}


class _TableVectors(WordVectors):
    """The row of the word, else of its lower case, else zeros. Of repeated words, the first."""

    def __init__(self, words: list[str], table: np.ndarray, fingerprint: str) -> None:
        super().__init__(table.shape[1], fingerprint)
        self._words, self._table = words, table
        self._rows = {words[row]: row for row in reversed(range(len(words)))}

    def _vector(self, word: str) -> np.ndarray:
        row = self._rows.get(word, self._rows.get(word.lower()))
        if row is None:
            return np.zeros(self.width, np.float32)
        return self._table[row].astype(np.float32)

    def _save_table(self, run_folder: Path) -> dict[str, Any]:
        np.save(run_folder / _TABLE, self._table)
        return {"kind": "words", "words": self._words}


class _RandomVectors(WordVectors):
    """Uniform entries of unit variance, from a hash of the word's lower case."""

    def __init__(self, width: int) -> None:
        super().__init__(width, "random")

    def _vector(self, word: str) -> np.ndarray:
        # Not one of NumPy's generators, whose streams may change between releases.
        digest = hashlib.shake_128(word.lower().encode(errors="surrogatepass"))
        numbers = np.frombuffer(digest.digest(2 * self.width), "<i2")
        return (numbers * (math.sqrt(3) / 2**15)).astype(np.float32)

    def _save_table(self, run_folder: Path) -> dict[str, Any]:
        return {"kind": "random"}


def open_vectors(name: str, width: int | None) -> WordVectors:
    """Opens the vectors that `--vectors` names.

    Args:
        name: "random", a GloVe or word2vec text file, or a Hugging Face model's folder or name.
        width: The size wanted, or None for the table's own. A model's table is projected down.
    """
    if name == "random":
        return _RandomVectors(width or _RANDOM_WIDTH)
    path = user_path(name)
    if not (path.is_dir() or (not path.exists() and _HUB_NAME.fullmatch(name))):
        words, table = read_word_table(path, width)
        return _TableVectors(words, table, _fingerprint(words, table))
    tokenizer, table = read_model(name)
    if width is not None and width > table.shape[1]:
        raise InputError(
            f"The vectors in {name} have width {table.shape[1]}, but the model takes {width}."
        )
    fingerprint = _fingerprint(sorted(tokenizer.get_vocab().items()), table)
    return _PieceVectors(tokenizer, _standardise(table, width or table.shape[1]), fingerprint)


def load_vectors(run_folder: Path) -> WordVectors:
    """Opens the vectors that `WordVectors.save` wrote, with no network."""
    try:
        saved = json.loads((run_folder / _DESCRIPTION).read_bytes())
        if saved["kind"] == "random":
            return _RandomVectors(saved["width"])
        table = np.load(run_folder / _TABLE, allow_pickle=False)
        tokenizer = read_tokenizer(run_folder / _TOKENIZER) if saved["kind"] == "pieces" else None
        rows = count_pieces(tokenizer) if tokenizer else len(saved["words"])
        if table.shape != (rows, saved["width"]):
            raise ValueError(f"{_TABLE} has the wrong shape")
        if tokenizer:
            return _PieceVectors(tokenizer, table, saved["fingerprint"])
        return _TableVectors(saved["words"], table, saved["fingerprint"])
    except (OSError, EOFError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"The run folder {run_folder} is half-written or damaged: its word vectors cannot be "
            f"read ({error})."
        ) from None


def _fingerprint(vocabulary: Sequence[object], table: np.ndarray) -> str:
    digest = hashlib.sha256(json.dumps(vocabulary).encode())
    digest.update(np.ascontiguousarray(table, table.dtype.newbyteorder("<")).data)
    return digest.hexdigest()


def _standardise(raw: np.ndarray, width: int) -> np.ndarray:
    """Centres a table, gives its rows one length, and projects it. Entries get unit variance."""
    table = raw.astype(np.float64)  # So that machines differ by far less than float16 keeps.
    table -= table.mean(axis=0)
    table /= np.maximum(np.sqrt(np.einsum("pw,pw->p", table, table)), 1e-12)[:, None]
    if width < table.shape[1]:
        axes = np.linalg.eigh(table.T @ table).eigenvectors[:, ::-1][:, :width]
        axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(width)])
        table = table @ axes  # (pieces, width)
    table /= np.sqrt(np.einsum("pw,pw->", table, table) / table.size)
    return table.astype(np.float16)
