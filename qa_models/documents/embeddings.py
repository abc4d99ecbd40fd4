"""Search by meaning: a sentence embedding for each passage, kept in SQLite under its key."""

import contextlib
import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from tqdm import tqdm

from qa_models.documents import cache
from qa_models.documents.index import Scope, WordIndex, searched_text

BATCH = 128  # Passages that are embedded and saved together.
CHECKED = 8  # Stored passages that are embedded again, to see that the embedder is the same.
_PROBE = 0  # The key of a text that is always stored, so that there is always one to check.


class Embedder(Protocol):
    """Turns texts into vectors of length 1, whose dot product says how alike they are."""

    def embed(self, texts: Sequence[str]) -> np.ndarray: ...


class EmbeddingIndex:
    """The embeddings of an index's passages. Those that the folder `place` lacks are made now.

    With `prune`, it forgets those of all other passages.
    """

    def __init__(self, place: Path, words: WordIndex, embedder: Embedder, *, prune: bool) -> None:
        self._words, self._embedder = words, embedder
        self._keys = words.keys(None)
        self._rows = {key: row for row, key in enumerate(self._keys)}
        path = place / f"embeddings-{type(embedder).__name__}.sqlite"
        try:
            stored = self._update(path, prune)
        except sqlite3.OperationalError as error:  # Such as a full disk.
            raise OSError(str(error)) from None
        except sqlite3.DatabaseError:
            cache.discard(path)
            stored = self._update(path, prune)
        self._vectors = _matrix([stored[key] for key in self._keys])  # (passages, width)

    def search(
        self, question: str, limit: int, scope: Scope, also: Sequence[int]
    ) -> dict[int, float]:
        """Returns the cosine, by key, of the `limit` nearest passages and of those in `also`."""
        # Not `@`: BLAS's threads would go on spinning on the cores that the reader needs next.
        cosines = np.einsum("pw,w->p", self._vectors, self._embedder.embed([question])[0])
        rows = np.arange(len(cosines))
        if scope is not None:
            rows = np.array([self._rows[key] for key in self._words.keys(scope)])
        nearest = rows[np.argpartition(-cosines[rows], min(limit, len(rows)) - 1)[:limit]]
        chosen = [*nearest.tolist(), *(self._rows[key] for key in also)]
        return {self._keys[row]: float(cosines[row]) for row in chosen}

    def _update(self, path: Path, prune: bool) -> dict[int, bytes]:
        with contextlib.closing(sqlite3.connect(path)) as file:
            file.execute("PRAGMA secure_delete = ON")
            file.execute(
                "CREATE TABLE IF NOT EXISTS vectors (key INTEGER PRIMARY KEY, vector BLOB)"
            )
            stored = dict(file.execute("SELECT key, vector FROM vectors"))
            trusted = self._are_ours(stored)
            wanted = dict.fromkeys([_PROBE, *self._keys])
            gone = [key for key in stored if not trusted or (prune and key not in wanted)]
            with file:  # One transaction.
                file.executemany("DELETE FROM vectors WHERE key = ?", zip(gone))
            missing = [key for key in wanted if not trusted or key not in stored]
            with tqdm(
                total=len(self._keys),
                initial=len(self._keys) - sum(key != _PROBE for key in missing),
                desc="Embedding",
                unit=" passages",
                disable=not missing,
            ) as bar:
                for start in range(0, len(missing), BATCH):
                    keys = missing[start : start + BATCH]
                    new = dict(zip(keys, self._embed(keys), strict=True))
                    with file:
                        file.executemany("INSERT INTO vectors VALUES (?, ?)", new.items())
                    stored |= new
                    bar.update(sum(key != _PROBE for key in keys))
        return stored

    def _are_ours(self, stored: dict[int, bytes]) -> bool:
        """Tells whether this embedder made the stored vectors, which its name cannot."""
        keys = [key for key in (_PROBE, *self._keys) if key in stored][:CHECKED]
        if not keys:
            return False
        old, new = _matrix([stored[key] for key in keys]), _matrix(self._embed(keys))
        return old.shape == new.shape and np.allclose(old, new, atol=2e-3)

    def _embed(self, keys: list[int]) -> list[bytes]:
        vectors = self._embedder.embed([self._text(key) for key in keys])
        return [row.tobytes() for row in vectors.astype(np.float16)]

    def _text(self, key: int) -> str:
        if key == _PROBE:
            return "Who keeps the bees?"
        return searched_text(self._words.passage(self._words.find(None, key)[0]))


def _matrix(rows: list[bytes]) -> np.ndarray:
    vectors = np.frombuffer(b"".join(rows), np.float16)
    return vectors.reshape(len(rows), -1 if rows else 0).astype(np.float32)
