"""Puts results on the screen and into files."""

import contextlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from qa_models import atomic
from qa_models.errors import InputError
from qa_models.inputs import results
from qa_models.paths import user_path

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_WEIGHTS = (".keras", ".onnx", ".safetensors", ".npy", ".npz", ".pb")
_BESIDE_WEIGHTS = re.compile(
    r"(config|metrics|examples|vocabulary|vectors|tokenizer|(skimmer-)?calibration)\.json|NOTICE"
)


def printable(text: str) -> str:
    """Spells out control characters, which a terminal would obey. Tabs and new lines stay."""
    return _CONTROLS.sub(lambda found: f"\\x{ord(found[0]):02x}", text)


def check_writable(path: str, source: str) -> None:
    """Raises `InputError` now, before the slow work on `source`, for a file not to be written."""
    results.check_name(path)
    file, source_file = user_path(path), user_path(source)
    with _failing_clearly(path):
        if file.is_dir():
            raise InputError(f"Cannot write {path}: it is a folder. Name a file.")
        if file.is_file() and source_file.exists() and file.samefile(source_file):
            raise InputError(f"Cannot write {path}: it is the input. Name another file.")
        if _standard_stream(file) is not None or _is_stream(file):
            return
        if _is_part_of_a_model(file) or _is_part_of_a_model(file.resolve()):
            raise InputError(f"Cannot write {path}: it belongs to a model. Name another file.")
        # Replacing a file asks only its folder for leave. And `os.access` lets root write anything.
        if file.exists() and not (file.stat().st_mode & 0o222 and os.access(file, os.W_OK)):
            raise InputError(f"Cannot write {path}: it is read-only. Name another file.")
        with atomic.adding_to(file.resolve().parent):
            pass


@contextlib.contextmanager
def writing(path: str) -> Iterator[IO[bytes]]:
    """Opens an output. A file is replaced whole or not at all, and a stream is added to."""
    file = user_path(path)
    with _failing_clearly(path), contextlib.ExitStack() as stack:
        if (descriptor := _standard_stream(file)) is not None:
            sys.stdout.flush()
            yield stack.enter_context(os.fdopen(os.dup(descriptor), "wb"))
        elif _is_stream(file):
            yield stack.enter_context(file.open("ab"))
        else:
            yield stack.enter_context(stack.enter_context(atomic.writing(file)).open("wb"))


def write_table(path: str, table: results.Table) -> None:
    """Writes a table in the format that the name says, or else as JSON Lines."""
    results.check_fits(path, table)
    with writing(path) as stream:
        results.write_table(stream, results.table_format(path) or "jsonl", table)


def _standard_stream(file: Path) -> int | None:
    """Returns 1 or 2 if this is where standard output or standard error goes, by any name."""
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            if os.path.samestat(file.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def _is_stream(file: Path) -> bool:
    """Tells a pipe, a device or a descriptor that the shell opened. None may be replaced."""
    is_descriptor = file.parent.resolve() == Path("/dev/fd").resolve()
    return is_descriptor or (file.exists() and not file.is_file())


def _is_part_of_a_model(file: Path) -> bool:
    if file.suffix in _WEIGHTS:
        return file.exists()
    return bool(_BESIDE_WEIGHTS.fullmatch(file.name)) and any(
        other.suffix in _WEIGHTS or other.name == "checkpoints" for other in file.parent.glob("*")
    )


@contextlib.contextmanager
def _failing_clearly(path: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
