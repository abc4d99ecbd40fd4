"""Puts results on the screen and into files."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from qa_models.errors import InputError
from qa_models.paths import user_path

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Spells out control characters, which a terminal would obey. Tabs and new lines stay."""
    return _CONTROLS.sub(lambda found: f"\\x{ord(found[0]):02x}", text)


def check_writable(path: str, source: str) -> None:
    """Raises `InputError` now, before the slow work on `source`, for what would stop `write`."""
    file, source_file = user_path(path), user_path(source)
    if file.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder. Name a file.")
    if file.is_file() and source_file.exists() and file.samefile(source_file):
        raise InputError(f"Cannot write {path}: it is the input. Name another file.")
    if not _is_stream(file):
        with _partial(path) as partial:
            partial.touch()


def write(path: str, text: str) -> None:
    """Writes the whole of `text`, or leaves any earlier file as it was."""
    file = user_path(path)
    if _is_stream(file):
        file.write_text(text, encoding="utf-8")
        return
    with _partial(path) as partial:
        with partial.open("w", encoding="utf-8") as stream:
            stream.write(text)
            stream.flush()
            os.fsync(stream.fileno())
        if file.exists():
            partial.chmod(file.stat().st_mode)
        partial.replace(file.resolve())


def _is_stream(file: Path) -> bool:
    """Tells whether this is a pipe or a device, which must be written to and not replaced."""
    return file.exists() and not file.is_file()


@contextlib.contextmanager
def _partial(path: str) -> Iterator[Path]:
    """Gives a name beside `path` to write under. Nothing is left under that name afterwards."""
    file = user_path(path).resolve()
    partial = file.with_name(f".qa-models-{os.getpid()}.partial")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
