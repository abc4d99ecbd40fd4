"""Where a folder's index is kept, and the seal that shows damage to it."""

import contextlib
import hashlib
import json
import logging
import os
import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path

import filelock

from qa_models.errors import InputError
from qa_models.paths import cache_folder, user_path

_logger = logging.getLogger(__name__)

WORDS = "words"  # The folder with the text.
_LOCK, _SEAL, _DRAFT = _NOT_SEALED = "lock", "seal.json", "draft"
_IN_USE = "in use"  # The seal while a process writes, and so after one was killed.


def place_for(root: Path, index_dir: str | os.PathLike[str] | None) -> Path:
    """Returns the folder for the index of `root`."""
    parent = user_path(index_dir or cache_folder() / "indexes").resolve()
    if parent.is_relative_to(root):
        raise InputError(
            f"The index would be kept in {parent}, among the documents. Give another index_dir."
        )
    return parent / hashlib.sha256(os.fsencode(root)).hexdigest()[:16]


@contextlib.contextmanager
def held(place: Path) -> Iterator[None]:
    """Makes `place` private, clears it of whatever is damaged, and keeps other writers out."""
    try:
        place.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        place.mkdir(mode=0o700, exist_ok=True)
        place.chmod(0o700)  # It holds the documents' text.
        for earlier in place.parent.glob(f"{place.name}-v*"):  # So does that of a past release.
            shutil.rmtree(earlier, ignore_errors=True)
        with _locked(place):
            _remove_damaged(place)
            write_json(place / _SEAL, _IN_USE)
            try:
                yield
            finally:
                write_json(place / _SEAL, _checksums(place))
    except OSError as error:
        cause = str(error.strerror or error).rstrip(".")
        raise InputError(f"Cannot keep an index in {place.parent}: {cause}.") from error


def write_json(path: Path, value: object) -> None:
    """Writes a file whole or not at all. Unlike `atomic`, it leaves no folder behind a kill."""
    draft = path.with_name(_DRAFT)
    draft.write_text(json.dumps(value))
    draft.replace(path)


def forget_text(root: Path, index_dir: str | os.PathLike[str] | None) -> None:
    """Removes the text of a folder or file that is gone. Its embeddings wait for it to return."""
    for spelling in {Path(os.path.realpath(root)), root.absolute()}:
        if (place := place_for(spelling, index_dir)).is_dir():
            with held(place):
                shutil.rmtree(place / WORDS, ignore_errors=True)


def discard(part: Path) -> None:
    """Removes a damaged file or folder of an index."""
    _logger.warning("The index is damaged, so its %s are made again.", part.name.partition("-")[0])
    if part.is_dir():
        shutil.rmtree(part)
    else:
        part.unlink()


def _locked(place: Path) -> filelock.AcquireReturnProxy:
    lock = filelock.FileLock(place / _LOCK)
    try:
        return lock.acquire(timeout=1)
    except filelock.Timeout:
        _logger.info("Waiting for another process, which is indexing the same documents.")
        return lock.acquire()


def _remove_damaged(place: Path) -> None:
    try:
        seal = json.loads((place / _SEAL).read_bytes())
    except (OSError, ValueError):
        seal = {}
    if seal != _IN_USE:
        for name, checksum in _checksums(place).items():
            if not isinstance(seal, dict) or seal.get(name) != checksum:
                discard(place / name)


def _checksums(place: Path) -> dict[str, int | None]:
    return {p.name: _checksum(p) for p in place.iterdir() if p.name not in _NOT_SEALED}


def _checksum(part: Path) -> int | None:
    checksum = 0
    try:
        for path in sorted(part.iterdir()) if part.is_dir() else [part]:
            checksum = zlib.crc32(os.fsencode(path.name), checksum)
            with path.open("rb") as file:
                while data := file.read(2**20):
                    checksum = zlib.crc32(data, checksum)
    except OSError:
        return None
    return checksum
