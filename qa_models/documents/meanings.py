"""Search by meaning: a sentence embedding for each passage, kept in SQLite under its key."""

import contextlib
import logging
import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from tqdm import tqdm

from qa_models.documents.index import WordIndex, searched_text

_logger = logging.getLogger(__name__)

BATCH = 128  # Passages that are embedded and saved together.


class Embedder(Protocol):
    """Turns texts into vectors of length 1, whose dot product says how alike they are."""

    def embed(self, texts: Sequence[str]) -> np.ndarray: ...


class MeaningIndex:
    """The embeddings of an index's passages. Those that the file at `path` lacks are made now.

    With `prune`, the file forgets all other passages.
    """

    def __init__(self, path: Path, index: WordIndex, embedder: Embedder, *, prune: bool) -> None:
        self._embedder = embedder
        self.addresses = index.addresses()
        try:
            stored = self._update(path, index, prune)
        except sqlite3.OperationalError as error:  # Such as a full disk.
            raise OSError(f"Cannot write {path}: {error}.") from None
        except sqlite3.DatabaseError:
            _logger.warning("The embeddings cannot be opened, so they are made again.")
            path.unlink()
            stored = self._update(path, index, prune)
        self._keys = sorted(self.addresses)
        self._rows = {key: row for row, key in enumerate(self._keys)}
        vectors = np.frombuffer(b"".join(stored[key] for key in self._keys), np.float16)
        self._vectors = vectors.reshape(len(self._keys), -1).astype(np.float32)  # (passages, width)

    def search(self, question: str, limit: int, also: Sequence[int]) -> dict[int, float]:
        """Returns the cosine, by key, of the `limit` nearest passages and of those in `also`."""
        # Not `@`: BLAS's threads would go on spinning on the cores that the reader needs next.
        cosines = np.einsum("pw,w->p", self._vectors, self._embedder.embed([question])[0])
        nearest = np.argpartition(-cosines, min(limit, len(cosines)) - 1)[:limit]
        rows = [*nearest.tolist(), *(self._rows[key] for key in also)]
        return {self._keys[row]: float(cosines[row]) for row in rows}

    def _update(self, path: Path, index: WordIndex, prune: bool) -> dict[int, bytes]:
        with contextlib.closing(sqlite3.connect(path)) as file:
            file.execute(
                "CREATE TABLE IF NOT EXISTS vectors (key INTEGER PRIMARY KEY, vector BLOB)"
            )
            stored = dict(file.execute("SELECT key, vector FROM vectors"))
            missing = [key for key in self.addresses if key not in stored]
            with tqdm(
                total=len(self.addresses),
                initial=len(self.addresses) - len(missing),
                desc="Embedding",
                unit=" passages",
                disable=not missing,
            ) as bar:
                for start in range(0, len(missing), BATCH):
                    keys = missing[start : start + BATCH]
                    texts = [searched_text(index.passage(self.addresses[key])) for key in keys]
                    vectors = self._embedder.embed(texts).astype(np.float16)
                    new = {key: row.tobytes() for key, row in zip(keys, vectors, strict=True)}
                    with file:  # One transaction.
                        file.executemany("INSERT INTO vectors VALUES (?, ?)", new.items())
                    stored |= new
                    bar.update(len(keys))
            if prune:
                gone = [(key,) for key in stored if key not in self.addresses]
                with file:
                    file.executemany("DELETE FROM vectors WHERE key = ?", gone)
        return stored
