"""Finds the documents in a folder."""

import dataclasses
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from qa_models.documents.formats.kinds import format_of
from qa_models.documents.patterns import Choice


class Skip(NamedTuple):
    """A file or a folder that was not read, or not all of it, and why."""

    source: str
    cause: str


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
        # The last two move even when a copy restores the time of modification.
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
        return cls(path, source, status.st_size, stamp)

    def is_current(self) -> bool:
        """Tells whether the file is still there, as it was."""
        try:
            return self == File.at(self.path, self.source)
        except OSError:
            return False

    def opens(self) -> bool:
        """Tells whether the system lets the file be read."""
        try:
            with self.path.open("rb") as stream:
                stream.read(1)
        except OSError:
            return False
        return True


def find(root: Path, choice: Choice) -> tuple[list[File], list[Skip]]:
    """Returns the documents under `root`, or `root` if it is a file, and what has to be skipped."""
    if root.is_file():
        found = [] if choice.excludes(root.name) else [_file(root, _source(root, root.parent))]
    else:
        found = list(_walk(root, root, choice))
    files = [each for each in found if isinstance(each, File)]
    # A link to a file that is read under its own name would only add copies.
    paths = {file.path for file in files}
    files = [f for f in files if not (f.path.is_symlink() and f.path.resolve() in paths)]
    return files, [each for each in found if isinstance(each, Skip)]


def _walk(root: Path, folder: Path, choice: Choice) -> Iterator[File | Skip]:
    try:
        paths = sorted(folder.iterdir())
        folders = {path for path in paths if path.is_dir()}
    except OSError as error:
        yield Skip(_source(folder, root), str(error.strerror))
        return
    for path in paths:
        source = _source(path, root)
        target = Path(os.path.realpath(path)) if path.is_symlink() else path
        # Word keeps a `~$` file beside each document that is open.
        if path.name.startswith((".", "~$")) or choice.excludes(source):
            continue
        if path not in folders and not choice.includes(source):
            continue
        if target != path and not target.is_relative_to(root):
            yield Skip(source, "it is a link out of the folder")
        elif target != path and (path in folders or choice.excludes(_source(target, root))):
            continue  # What it leads to is read, or left out, under its own name.
        elif path.name == "_sources" and folder / "searchindex.js" in paths:
            yield Skip(source, "Sphinx keeps a copy of each page there")
        elif path in folders:
            yield from _walk(root, path, choice)
        elif format_of(path.name) is None:
            kind = f"{path.suffix.lower()} files" if path.suffix else "files with no ending"
            yield Skip(source, f"{kind} are not read")
        else:
            yield _file(path, source)


def _file(path: Path, source: str) -> File | Skip:
    try:
        if path.is_file():
            return File.at(path, source)
    except OSError as error:
        return Skip(source, str(error.strerror))
    return Skip(source, "it is a broken link, or not a regular file")


def _source(path: Path, root: Path) -> str:
    return os.fsencode(path.relative_to(root).as_posix()).decode(errors="backslashreplace")
