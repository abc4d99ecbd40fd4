"""Paths as users type them."""

import os
from pathlib import Path


def user_path(path: str | os.PathLike[str]) -> Path:
    """Expands `~`. Unlike `Path.expanduser`, it takes a name such as `~draft.csv` as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
