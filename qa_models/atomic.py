"""Writes files whole or not at all, whenever the process is killed or the disk fills."""

import contextlib
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

PREFIX = ".partial"


@contextlib.contextmanager
def adding_to(folder: Path) -> Iterator[Path]:
    """Gives an empty folder, and afterwards moves what was written there into `folder`.

    A file takes the place and the permissions of its namesake. A folder can replace only an empty
    one. After an exception nothing is moved.
    """
    folder.mkdir(parents=True, exist_ok=True)
    staging = folder / f"{PREFIX}{secrets.token_hex(6)}"
    # On Windows, a file that is made in a private folder stays private once it is moved out.
    staging.mkdir(0o777 if sys.platform == "win32" else 0o700)
    try:
        yield staging
        for path in filter(Path.is_file, staging.rglob("*")):
            with path.open("rb+") as file:
                os.fsync(file.fileno())
        for path in sorted(staging.iterdir()):
            target = folder / path.name
            if target.exists():
                shutil.copymode(target, path)
                if path.is_dir():
                    target.rmdir()  # Windows renames nothing onto a folder.
            path.replace(target)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


@contextlib.contextmanager
def writing(path: Path) -> Iterator[Path]:
    """Gives a path at which to make a file or a folder, and afterwards moves that to `path`."""
    path = path.resolve()  # A symbolic link stays one, and its target is replaced.
    with adding_to(path.parent) as staging:
        yield staging / path.name
