"""Paths as users type them, and the cache folder."""

import os
from pathlib import Path

import platformdirs


def user_path(path: str | os.PathLike[str]) -> Path:
    """Expands `~`. Unlike `Path.expanduser`, it takes a name such as `~draft.csv` as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def is_within(path: Path, folder: str) -> bool:
    """Tells whether an absolute path lies in a folder, by whatever name or link that is given."""
    outer = user_path(folder)
    return outer.is_dir() and any(up.is_dir() and up.samefile(outer) for up in path.parents)


def cache_folder() -> Path:
    """Returns this package's folder in the user's cache. It may not exist, or be read-only."""
    return platformdirs.user_cache_path("qa-models", appauthor=False)
