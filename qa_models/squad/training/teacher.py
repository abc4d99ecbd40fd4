"""What a teacher makes of each training question, worked out once and kept in the user's cache."""

import contextlib
import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np
from tqdm import tqdm

from qa_models.answerer import Pair
from qa_models.errors import InputError
from qa_models.paths import cache_folder, user_path
from qa_models.squad import opening
from qa_models.squad.answering.reader import SpanReader
from qa_models.squad.text.tokens import tokenize
from qa_models.squad.training.hub_teacher import HubTeacher
from qa_models.storage import runs, shipped

_CHUNK = 256  # Questions between writes to the cache.
_LIMIT = 60.0  # A logit beyond this says no more, and one of infinity would give NaN.
_SURE = 20.0  # The log-odds of an answer, from a reader that always gives one.


class Teacher(Protocol):
    """A model to learn from.

    Attributes:
        fingerprint: A hash of its weights.
    """

    fingerprint: str

    def logits(self, pairs: Sequence[Pair]) -> Iterator[np.ndarray]:
        """Yields each of our tokens' logits for start and end: (2, tokens). No answer's is 0."""

    def close(self) -> None:
        """Frees the memory that it has taken, for training to use."""


class ReaderTeacher:
    """One of our own readers."""

    def __init__(self, run: runs.SavedRun) -> None:
        if run.dataset != "squad":
            raise InputError(f"{run.folder} holds a {run.dataset} model, not a reader.")
        self.run, self.fingerprint = run, run.weights_hash()
        self._reader: SpanReader | None = None

    def logits(self, pairs: Sequence[Pair]) -> Iterator[np.ndarray]:
        self._reader = self._reader or opening.open_reader(self.run)
        for (_, context), reading in zip(pairs, self._reader.readings(pairs), strict=True):
            odds = reading.odds.mean(axis=0)[:, None] if len(reading.odds) else _SURE
            logits = np.full((2, len(tokenize(context).words)), -np.inf)  # It may read only some.
            logits[:, : reading.pointer.shape[1]] = np.log(reading.pointer + 1e-30) + odds
            yield logits

    def close(self) -> None:
        self._reader = None


def open_teacher(name: str) -> Teacher:
    """Opens what `--teacher` names. No network is loaded until it is asked something."""
    folder = user_path(name)
    config = folder / runs.CONFIG  # A Hugging Face model's folder has a file of this name too.
    if b'"format_version"' in config.read_bytes() if config.is_file() else name in shipped.NAMES:
        return ReaderTeacher(shipped.find_run(name))
    return HubTeacher(name)


def logits_of(teacher: Teacher, pairs: Sequence[Pair]) -> list[np.ndarray]:
    """Returns the teacher's logits for each pair, in float16. A stopped pass loses little."""
    path = cache_folder() / "teachers" / f"{teacher.fingerprint[:32]}.sqlite"
    keys = [hashlib.sha256(json.dumps(pair).encode()).digest() for pair in pairs]
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.closing(sqlite3.connect(path, timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS logits (pair BLOB PRIMARY KEY, logits BLOB)")
            known = dict(cache.execute("SELECT pair, logits FROM logits"))
            missing = {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in known}
            for rows in _ask(teacher, missing):
                known.update(rows)
                with cache:
                    cache.executemany("INSERT OR IGNORE INTO logits VALUES (?, ?)", rows)
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            f"Cannot keep the teacher's logits in {path}: {error}. Make room there, or delete the "
            "file to have them computed again."
        ) from error
    return [np.frombuffer(known[key], "<f2").reshape(2, -1) for key in keys]


def _ask(teacher: Teacher, pairs: dict[bytes, Pair]) -> Iterator[list[tuple[bytes, bytes]]]:
    """Yields the cache's new rows, a few at a time."""
    keys = list(pairs)
    bar = tqdm(desc="teacher", total=len(keys), unit="question", disable=not keys)
    with bar, contextlib.closing(teacher):
        for first in range(0, len(keys), _CHUNK):
            chunk = keys[first : first + _CHUNK]
            found = teacher.logits([pairs[key] for key in chunk])
            packed = (logits.clip(-_LIMIT, _LIMIT).astype("<f2").tobytes() for logits in found)
            yield list(zip(chunk, packed, strict=True))
            bar.update(len(chunk))
