"""Frozen word vectors, and their files in a run folder.

Saved weights depend on the values that `embed` gives, so the run folder's format version covers
every rule here.
"""

import abc
import hashlib
import json
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers

from qa_models import atomic, shallow_json
from qa_models.encoders.vector_cache import cached_table, map_table
from qa_models.encoders.vector_files import (
    count_pieces,
    read_piece_table,
    read_tokenizer,
    read_word_table,
)
from qa_models.errors import InputError
from qa_models.inputs.hub import hub_file
from qa_models.paths import user_path

_DESCRIPTION = "vectors.json"
_TABLE = "vectors.npy"
_TOKENIZER = "tokenizer.json"

_RANDOM_WIDTH = 64
MAX_WORD_CHARACTERS = 100
_CACHED_WORDS = 2**16
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*(?<!\.txt|\.vec|\.bin|\.zip)(?<!\.gz)")


class WordVectors(abc.ABC):
    """A vector for every string. Safe to share between threads.

    Attributes:
        width: The size of a vector.
        fingerprint: A hash of the vocabulary and of the table as it was read.
    """

    def __init__(self, width: int, fingerprint: str) -> None:
        self.width = width
        self.fingerprint = fingerprint

    def embed(self, words: Sequence[str]) -> np.ndarray:
        """Returns float32 `(words, width)`. Only a word's first 100 characters count."""
        return self._vectors([word[:MAX_WORD_CHARACTERS] for word in words])

    def save(self, run_folder: Path) -> None:
        """Writes the files that `load_vectors` reads."""
        description = {"width": self.width, "fingerprint": self.fingerprint}
        with atomic.adding_to(run_folder) as staging:  # A table that is mapped must not be emptied.
            description |= self._save_table(staging)
            (staging / _DESCRIPTION).write_text(json.dumps(description), encoding="utf-8")

    @abc.abstractmethod
    def _vectors(self, words: list[str]) -> np.ndarray:
        """Returns float32 `(words, width)`."""

    @abc.abstractmethod
    def _save_table(self, run_folder: Path) -> dict[str, Any]:
        """Writes this kind's own files, and returns its own part of the description."""


class PieceVectors(WordVectors):
    """The mean of a word's pieces. Zeros for a word with none, such as a control character."""

    def __init__(self, tokenizer: tokenizers.Tokenizer, table: np.ndarray, fingerprint: str):
        super().__init__(table.shape[1], fingerprint)
        self.tokenizer, self.table = tokenizer, table
        self._known: dict[str, list[int]] = {}
        self._only_lowers = _only_lowers(tokenizer)

    def rows(self, ids: np.ndarray) -> np.ndarray:
        """Returns rows of the float16 table in float32, in a quarter of the time of `astype`."""
        bits = self.table[ids].view(np.int16).astype(np.int32)
        bits <<= 13  # The fraction and the exponent go to their new places,
        bits &= ~0x70000000  # with one copy of the sign,
        rows = bits.view(np.float32)
        rows *= 2.0**112  # and the exponent gets its new bias.
        return rows

    def _vectors(self, words: list[str]) -> np.ndarray:
        pieces = self.pieces(words)
        others = [(place, ids) for place, ids in enumerate(pieces) if len(ids) != 1]
        firsts = [ids[0] if ids else 0 for ids in pieces]
        rows = self.rows(np.array(firsts + [one for _, ids in others for one in ids], np.intp))
        start = len(words)
        for place, ids in others:
            rows[place] = np.add.reduce(rows[start : start + len(ids)]) / max(len(ids), 1)
            start += len(ids)
        return rows[: len(words)]

    def pieces(self, words: list[str]) -> list[list[int]]:
        """Returns the ids of each word's pieces."""
        if len(self._known) > _CACHED_WORDS:
            self._known = {}  # Not cleared, as another thread may be reading it.
        known = self._known
        new, split = [], self.tokenizer.model.tokenize
        for word in {word for word in words if word not in known}:
            if self._only_lowers and word.isascii() and word.isalnum():  # Seven times as quick.
                known[word] = [piece.id for piece in split(word.lower())]
            else:
                new.append(word)
        if new:
            # Tokenizers refuse lone surrogates. A space tells byte-level ones that a word begins.
            texts = [" " + word.encode(errors="ignore").decode() for word in new]
            encoded = self.tokenizer.encode(texts, is_pretokenized=True, add_special_tokens=False)
            found: list[list[int]] = [[] for _ in new]
            for piece, word in zip(encoded.ids, encoded.word_ids, strict=True):
                found[word].append(piece)
            known.update(zip(new, found, strict=True))
        return [known[word] for word in words]

    def _save_table(self, run_folder: Path) -> dict[str, Any]:
        np.save(run_folder / _TABLE, self.table)
        (run_folder / _TOKENIZER).write_text(self.tokenizer.to_str(), encoding="utf-8")
        return {"kind": "pieces"}


class _TableVectors(WordVectors):
    """The row of the word, else of its lower case, else zeros. Of repeated words, the first."""

    def __init__(self, words: list[str], table: np.ndarray, fingerprint: str) -> None:
        super().__init__(table.shape[1], fingerprint)
        self._words, self._table = words, table
        self._rows = {words[row]: row for row in reversed(range(len(words)))}

    def _vectors(self, words: list[str]) -> np.ndarray:
        row_of = self._rows.get
        rows = np.array([row_of(word, row_of(word.lower(), -1)) for word in words], np.intp)
        vectors = self._table[rows].astype(np.float32)
        vectors[rows < 0] = 0
        return vectors

    def _save_table(self, run_folder: Path) -> dict[str, Any]:
        np.save(run_folder / _TABLE, self._table)
        return {"kind": "words", "words": self._words}


class _RandomVectors(WordVectors):
    """Uniform entries of unit variance, from a hash of the word's lower case."""

    def __init__(self, width: int) -> None:
        super().__init__(width, "random")

    def _vectors(self, words: list[str]) -> np.ndarray:
        # Not one of NumPy's generators, whose streams may change between releases.
        hashes = (hashlib.shake_128(word.lower().encode(errors="surrogatepass")) for word in words)
        digests = b"".join(hash_.digest(2 * self.width) for hash_ in hashes)
        numbers = np.frombuffer(digests, "<i2").reshape(len(words), self.width)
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
    files = [hub_file(name, file) for file in (_TOKENIZER, "model.safetensors")]
    tokenizer = read_tokenizer(files[0])

    def make() -> tuple[np.ndarray, str]:
        raw = read_piece_table(files[1], count_pieces(tokenizer))
        if width is not None and width > raw.shape[1]:
            raise InputError(
                f"The vectors in {name} have width {raw.shape[1]}, but the model takes {width}."
            )
        fingerprint = _fingerprint(sorted(tokenizer.get_vocab().items()), raw)
        return _standardise(raw, width or raw.shape[1]), fingerprint

    return PieceVectors(tokenizer, *cached_table(files, f"standardised to {width}", make))


def load_vectors(run_folder: Path) -> WordVectors:
    """Opens the vectors that `WordVectors.save` wrote, with no network."""
    try:
        saved = shallow_json.loads((run_folder / _DESCRIPTION).read_text("utf-8"))
        if saved["kind"] == "random":
            return _RandomVectors(saved["width"])
        table = map_table(run_folder / _TABLE)
        tokenizer = read_tokenizer(run_folder / _TOKENIZER) if saved["kind"] == "pieces" else None
        rows = count_pieces(tokenizer) if tokenizer else len(saved["words"])
        if table.shape != (rows, saved["width"]) or (tokenizer and table.dtype != np.float16):
            raise ValueError(f"{_TABLE} has the wrong shape or type")
        if tokenizer:
            return PieceVectors(tokenizer, table, saved["fingerprint"])
        return _TableVectors(saved["words"], table, saved["fingerprint"])
    except (OSError, EOFError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"The run folder {run_folder} is half-written or damaged: its word vectors cannot be "
            f"read ({error})."
        ) from None


def _only_lowers(tokenizer: tokenizers.Tokenizer) -> bool:
    """Whether a word of ASCII letters and digits reaches the tokenizer's model whole, lowered."""
    return (
        isinstance(tokenizer.normalizer, tokenizers.normalizers.BertNormalizer)
        and tokenizer.normalizer.lowercase
        and isinstance(tokenizer.pre_tokenizer, tokenizers.pre_tokenizers.BertPreTokenizer)
        and all("[" in added.content for added in tokenizer.get_added_tokens_decoder().values())
    )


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
