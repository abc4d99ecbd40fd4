"""Where a folder's index is kept."""

import contextlib
import hashlib
import logging
import os
from collections.abc import Iterator
from pathlib import Path

import filelock

from qa_models.errors import InputError
from qa_models.paths import cache_folder, user_path

_logger = logging.getLogger(__name__)

_FORMAT = 2  # Raise it when passages or embeddings change, so that old indexes are not used.


@contextlib.contextmanager
def held(root: Path, index_dir: str | os.PathLike[str] | None) -> Iterator[Path]:
    """Gives the private folder for the index of `root`, which no other process then writes to."""
    parent = user_path(index_dir or cache_folder() / "indexes").resolve()
    if parent.is_relative_to(root):
        raise InputError(
            f"The index would be kept in {parent}, among the documents. Give another index_dir."
        )
    digest = hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
    place = parent / f"{digest}-v{_FORMAT}"
    try:
        parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        place.mkdir(mode=0o700, exist_ok=True)
        place.chmod(0o700)  # It holds the documents' text.
    except OSError as error:
        raise InputError(f"Cannot keep an index in {parent}: {error.strerror}.") from None

    lock = filelock.FileLock(place / "lock")
    try:
        lock.acquire(timeout=1)
    except filelock.Timeout:
        _logger.info("Waiting for another process, which is indexing the same documents.")
        lock.acquire()
    try:
        yield place
    finally:
        lock.release()
