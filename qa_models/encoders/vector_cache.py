"""Keeps a table that took a second to make in the user's cache, where it is mapped into memory."""

import contextlib
import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from qa_models import atomic
from qa_models.paths import cache_folder
from qa_models.storage import runs

_LEAST_BYTES = 2**20  # A smaller model is as quick to read again.


def map_table(path: Path) -> np.ndarray:
    """Opens a `.npy` file read-only. Only the rows that are used take up memory."""
    return np.asarray(np.lib.format.open_memmap(path, mode="r"))


def cached_table(
    sources: Sequence[Path], recipe: str, make: Callable[[], tuple[np.ndarray, str]]
) -> tuple[np.ndarray, str]:
    """Returns the table and fingerprint that `make` gives from the files `sources`.

    A copy that is stale or damaged is made again. A cache that cannot be written costs only time.

    Args:
        recipe: Names all else that the table depends on.
    """
    stats = [source.stat() for source in sources]
    if sum(stat.st_size for stat in stats) < _LEAST_BYTES:
        return make()
    key = json.dumps([recipe, *(str(source.resolve()) for source in sources)])
    path = cache_folder() / "vectors" / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.npy"
    stamp = [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in stats]
    with contextlib.suppress(OSError, ValueError):
        fingerprint, checksum = path.with_suffix(".txt").read_text("ascii").split()
        if checksum == runs.checksum(path, f"{stamp} {fingerprint}"):
            return map_table(path), fingerprint

    table, fingerprint = make()
    with contextlib.suppress(OSError), atomic.adding_to(path.parent) as staging:
        new = staging / path.name
        np.save(new, table)
        checksum = runs.checksum(new, f"{stamp} {fingerprint}")
        new.with_suffix(".txt").write_text(f"{fingerprint} {checksum}\n", "ascii")
    return table, fingerprint
