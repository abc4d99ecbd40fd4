"""Finds the documents in a folder."""

import collections
import dataclasses
import fnmatch
import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from qa_models.documents.files import format_of

_logger = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class File:
    """A document. `source` is its path within the folder, and `stamp` changes whenever it does."""

    path: Path
    source: str
    size: int
    stamp: str

    @classmethod
    def at(cls, path: Path, source: str) -> "File":
        """Returns the file as it is now."""
        status = path.stat()
        # The last of these moves even when a copy restores the time of modification.
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        return cls(path, os.fsencode(source).decode(errors="replace"), status.st_size, stamp)


def find(root: Path, include: Sequence[str], exclude: Sequence[str]) -> list[File]:
    """Returns the documents under `root`, or `root` if it is a file. Says what it leaves out."""
    if not root.is_dir():
        return [File.at(root, root.name)]
    files = []
    others: collections.Counter[str] = collections.Counter()
    for path in _walk(root, root, exclude):
        source = path.relative_to(root).as_posix()
        if include and not _matches(source, include):
            continue
        if format_of(path.name) is None:
            others[path.suffix.lower() or "no ending"] += 1
        elif not path.is_file():
            warn_skipped(source, "it is a broken link, or not a regular file")
        else:
            files.append(File.at(path, source))
    if others:
        kinds = ", ".join(f"{kind} ({count:,})" for kind, count in others.most_common(8))
        _logger.info("Left out files of other kinds: %s%s.", kinds, " and more" * (len(others) > 8))
    # A link to a file that is read under its own name would only add copies.
    paths = {file.path for file in files}
    return [f for f in files if not (f.path.is_symlink() and f.path.resolve() in paths)]


def warn_skipped(source: str, cause: str) -> None:
    """Names a file that is not read."""
    _logger.warning("Skipped %s: %s.", source, cause)


def _walk(root: Path, folder: Path, exclude: Sequence[str]) -> Iterator[Path]:
    try:
        paths = sorted(folder.iterdir())
        folders = {path for path in paths if path.is_dir()}
    except OSError as error:
        warn_skipped(folder.relative_to(root).as_posix(), str(error.strerror))
        return
    for path in paths:
        source = path.relative_to(root).as_posix()
        # Word keeps a `~$` file beside each document that is open.
        if path.name.startswith((".", "~$")) or _matches(source, exclude):
            continue
        if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
            warn_skipped(source, "it is a link out of the folder")
        elif path.name == "_sources" and folder / "searchindex.js" in paths:
            _logger.info("Left out %s, where Sphinx keeps a copy of each page.", source)
        elif path not in folders:
            yield path
        elif not path.is_symlink():  # A linked folder is read under its own name.
            yield from _walk(root, path, exclude)


def _matches(source: str, patterns: Sequence[str]) -> bool:
    """Tells whether a pattern fits the path, a folder on it, or the end of either."""
    for pattern in patterns:
        pattern = pattern.removeprefix("./").replace("**/", "*").strip("/")
        if fnmatch.fnmatch(f"/{source}/", f"*/{pattern}/*"):
            return True
    return False
